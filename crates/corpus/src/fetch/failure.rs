//! Why a fetch fell short.

use std::collections::BTreeSet;
use std::{fmt, io};

use benchclaim_types::text::printable;
use benchclaim_types::{Bytes, Digest};

use crate::drift::shown;
use crate::{Change, Drift};

/// The files that a fetch could not put right.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub struct Unfetched {
    /// What is still missing or wrong.
    pub drift: Drift,
    /// What went wrong on the way.
    pub failures: Vec<Failure>,
}

/// A source or mirror that did not deliver.
#[derive(Debug, thiserror::Error)]
#[error("{}: {}", printable(place), printable(&reason.to_string()))]
#[non_exhaustive]
pub struct Failure {
    /// The source or mirror.
    pub place: String,
    /// Why not.
    pub reason: Reason,
}

/// Why a source or mirror did not deliver.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant means")]
pub enum Reason {
    #[error("its {0:?} has another hash than the manifest pins, and was not kept")]
    WrongHash(String),
    #[error("the archive has the hash {found}, not {pinned}, and was not kept")]
    WrongArchive { pinned: Digest, found: Digest },
    #[error("it holds no {0:?}; check the source's `member` and `path`")]
    Absent(String),
    #[error("it needs the network, and this fetch is offline")]
    Offline,
    #[error("it needs a secret; export it, and name it with `bench corpus fetch --secret NAME`")]
    Secret,
    #[error("the server answered {}; {}", .0, remedy(*.0))]
    Status(u16),
    #[error("{0}; check the connection, HTTPS_PROXY and SSL_CERT_FILE, then fetch again to resume")]
    Network(String),
    #[error("git failed: {0}")]
    Git(String),
    #[error("it cannot be read as tar, tar.gz or zip: {0}")]
    Archive(String),
    #[error("it is over the limit of {0}; get it by hand and give its folder to --mirror")]
    TooLarge(Bytes),
    #[error(
        "it has more than {} entries; unpack it by hand and give the folder to --mirror",
        crate::limits::ENTRIES
    )]
    TooManyEntries,
    #[error("this program cannot run it: {0}")]
    Generator(String),
    #[error("no source gave its input {0:?}; give a folder that holds it to --mirror")]
    Input(String),
    #[error("{0}")]
    Io(#[from] io::Error),
}

fn remedy(status: u16) -> &'static str {
    match status {
        401 | 403 => {
            "it wants a login, as a gated data set does. Get access, write https://{secret:NAME}@HOST/... as the URL, and give your token with --secret NAME"
        }
        429 | 500.. => "it is busy or limits downloads, so fetch again later",
        _ => "check the URL",
    }
}

impl Unfetched {
    /// Whether any bytes had another hash, as opposed to being out of reach.
    pub(crate) fn is_integrity(&self) -> bool {
        let wrong = |it: &Reason| matches!(it, Reason::WrongHash(_) | Reason::WrongArchive { .. });
        let absent = |it: &Change| matches!(it, Change::Missing | Change::Escapes);
        self.failures.iter().any(|failure| wrong(&failure.reason))
            || !self.drift.files.iter().all(|file| absent(&file.change))
    }
}

impl fmt::Display for Unfetched {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { drift, failures } = self;
        let (corpus, root) = (printable(&drift.corpus), shown(&drift.root));
        write!(f, "corpus {corpus} is not complete, in {root}")?;
        let mut remedies = BTreeSet::new();
        for file in &drift.files {
            write!(f, "\n  {}: {}", printable(&file.path), file.change)?;
            remedies.insert(match file.change {
                Change::Missing => "Give `--mirror DIR` a folder that holds the missing files under any names, or name a [[source]] for them in the manifest.".to_owned(),
                Change::Edited { .. } | Change::Packed { .. } => "Fetch never overwrites: move changed files away, then fetch again.".to_owned(),
                _ => drift.remedy(file),
            });
        }
        failures
            .iter()
            .try_for_each(|failure| write!(f, "\n{failure}"))?;
        remedies
            .iter()
            .try_for_each(|remedy| write!(f, "\n{remedy}"))
    }
}
