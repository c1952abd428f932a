//! What can be wrong with a line of a ledger file.

use serde::Serialize;

use crate::{Id, LineError};

/// A fault in a ledger file. `number` counts the file's lines from 1.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[serde(tag = "problem", rename_all = "snake_case")]
#[allow(missing_docs, reason = "the messages describe the fields")]
#[non_exhaustive]
pub enum Problem {
    /// Text that is not a line.
    #[error(
        "line {number} is unreadable ({reason}); restore it, or set it aside with `bench ledger repair`"
    )]
    Unreadable { number: usize, reason: String },
    /// What an interrupted write leaves.
    #[error(
        "line {number} is torn, as by an interrupted write; `bench ledger repair` sets it aside"
    )]
    Torn { number: usize },
    /// What an unfinished git merge leaves.
    #[error("line {number} is a git conflict marker; `bench ledger merge` resolves it")]
    ConflictMarker { number: usize },
    /// A body that is not the one that its id names.
    #[error("line {number} was changed after it was written: its id is {}, but its body hashes to {}; restore it from version control", stated.short(), actual.short())]
    Altered {
        number: usize,
        stated: Id,
        actual: Id,
    },
    /// A line that was there when a later one was written is gone.
    #[error("line {number} follows {}, which is gone; restore that line from version control", parent.short())]
    MissingParent { number: usize, parent: Id },
    /// A signature that does not verify.
    #[error("line {number} has a bad signature: {reason}")]
    BadSignature { number: usize, reason: String },
    /// An import whose wrapped line is not intact.
    #[error("line {number} imports a line that does not verify: {reason}")]
    BadImport { number: usize, reason: String },
}

impl Problem {
    /// The line of the file, counted from 1.
    pub fn number(&self) -> usize {
        match *self {
            Self::Unreadable { number, .. }
            | Self::Torn { number }
            | Self::ConflictMarker { number }
            | Self::Altered { number, .. }
            | Self::MissingParent { number, .. }
            | Self::BadSignature { number, .. }
            | Self::BadImport { number, .. } => number,
        }
    }

    pub(crate) fn of_line(number: usize, error: LineError) -> Self {
        match error {
            LineError::Unreadable(reason) => Self::Unreadable { number, reason },
            LineError::CutShort => Self::Torn { number },
            LineError::IdMismatch { stated, actual } => Self::Altered {
                number,
                stated,
                actual,
            },
        }
    }
}
