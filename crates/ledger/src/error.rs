//! Why the ledger could not do what was asked.

use std::io;
use std::path::{Path, PathBuf};

use crate::{Id, Line, LineError, Problem, SignError, StoreError};

/// A failure to read or write a ledger.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the fields")]
#[non_exhaustive]
pub enum LedgerError {
    /// A file could not be read or written.
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    /// The fields cannot be made into a line.
    #[error("the record cannot be written: {0}")]
    Unwritable(LineError),
    /// An append failed, and the file is as it was.
    #[error("cannot append to {}: {cause}. The file is unchanged. The next `bench claim` or `bench gate` here appends a run that was lost so; elsewhere, add this line by hand:\n{line}", path.display())]
    Unsaved {
        path: PathBuf,
        cause: io::Error,
        line: Box<Line>,
    },
    /// The line was appended, but without the signature that was asked for.
    #[error("{id} was recorded, but not signed: {cause}. Sign it with `bench ledger attest {id} --sign KEY`", id = line.id().short())]
    Unsigned { cause: SignError, line: Box<Line> },
    /// What was to be looked up is not the start of an id.
    #[error("{prefix:?} is neither a file nor the start of an id; `bench log` lists the ids")]
    BadPrefix { prefix: String },
    /// No id starts so.
    #[error("{} has no line whose id starts with {prefix}; `bench log` lists the ids", path.display())]
    NotFound { path: PathBuf, prefix: String },
    /// Several ids start so.
    #[error("{} ids start with {prefix}, such as {}; give more digits", ids.len(), some_of(ids))]
    Ambiguous { prefix: String, ids: Vec<Id> },
    /// A file that was to be merged holds something else.
    #[error("{} holds no ledger lines; for another tool's records use `bench ledger import --from`", path.display())]
    NotALedger { path: PathBuf },
    /// Signing failed, and nothing was written.
    #[error(transparent)]
    Sign(#[from] SignError),
    /// Evidence could not be copied.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// A line that is needed is damaged.
    #[error("{}: {problem}", path.display())]
    Damaged { path: PathBuf, problem: Problem },
}

impl LedgerError {
    /// Whether a file is not what its hash says, as against a job that could not be done.
    pub fn is_integrity(&self) -> bool {
        matches!(
            self,
            Self::Damaged { .. }
                | Self::Store(StoreError::Corrupt { .. } | StoreError::LineEnds { .. })
        )
    }

    pub(crate) fn io(path: &Path) -> impl Fn(io::Error) -> Self + '_ {
        move |cause| Self::Io {
            path: path.to_owned(),
            cause,
        }
    }
}

fn some_of(ids: &[Id]) -> String {
    let shown: Vec<String> = ids.iter().take(2).map(Id::short).collect();
    shown.join(" and ")
}
