//! What can go wrong, where, and what to do about it.

use std::io;
use std::path::{Path, PathBuf};

use benchclaim_types::text::printable;
use benchclaim_types::{BadDigest, Bytes};

use crate::drift::shown;
use crate::{BadSplit, Drift, Split, limits};

/// Why a corpus cannot be made or used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CorpusError {
    /// A manifest is malformed or breaks a rule.
    #[error("{}{}: {problem}", shown(file), line.map(|line| format!(": line {line}")).unwrap_or_default())]
    Manifest {
        /// The manifest.
        file: PathBuf,
        /// The place, counted from 1.
        line: Option<usize>,
        /// What is wrong there.
        problem: Box<Problem>,
    },
    /// Files cannot be made into a corpus.
    #[error("{}: {problem}", shown(path))]
    Import {
        /// The file or folder at fault.
        path: PathBuf,
        /// What is wrong with it.
        problem: ImportProblem,
    },
    /// An import would replace a file from which it cannot go on.
    #[error("{0}\nChoose another --name, or give --fresh to replace that manifest.")]
    InTheWay(String),
    /// A file cannot be read or written.
    #[error("{}: {error}; check the path and its permissions", shown(path))]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        error: io::Error,
    },
    /// Files are not what the manifest pins.
    #[error(transparent)]
    Drift(#[from] Drift),
    /// A fetch left files missing or wrong.
    #[error(transparent)]
    Fetch(Box<crate::Unfetched>),
}

impl CorpusError {
    /// Whether bytes differ from their hash, as opposed to a mistake in what was asked.
    pub fn is_integrity(&self) -> bool {
        match self {
            Self::Drift(drift) => drift.is_integrity(),
            Self::Fetch(unfetched) => unfetched.is_integrity(),
            _ => false,
        }
    }

    /// For `map_err`: names the file that an I/O error is about.
    pub(crate) fn io(path: &Path) -> impl Fn(io::Error) -> Self + '_ {
        |error| Self::Io {
            path: path.to_owned(),
            error,
        }
    }

    pub(crate) fn manifest(file: &Path, line: Option<usize>, problem: Problem) -> Self {
        Self::Manifest {
            file: file.to_owned(),
            line,
            problem: Box::new(problem),
        }
    }

    pub(crate) fn import(path: &Path, problem: ImportProblem) -> Self {
        Self::Import {
            path: path.to_owned(),
            problem,
        }
    }
}

/// What is wrong with a manifest.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant means")]
pub enum Problem {
    #[error("no such manifest; check the path, or make one with `bench corpus import`")]
    NotFound,
    #[error("this is a folder, not a manifest; make one from it with `bench corpus import`")]
    Folder,
    #[error("{0}")]
    Encoding(#[from] benchclaim_types::text::NotText),
    #[error("{}; {remedy}", printable(message))]
    Toml {
        message: String,
        remedy: &'static str,
    },
    #[error("{0}")]
    Digest(#[from] BadDigest),
    #[error("{0}")]
    Split(#[from] BadSplit),
    #[error("`{0}` is missing or empty; give it a value")]
    Missing(&'static str),
    #[error("`{0}` has no meaning without `{1}`; add that, or remove this")]
    Needs(&'static str, &'static str),
    #[error("`{0}` holds a value that JSON cannot, such as nan or inf; write it as a string")]
    NotJson(&'static str),
    #[error("there are no clips; add [[clips]] tables, or run `bench corpus import`")]
    NoClips,
    #[error(
        "no clip has split = \"{0}\"; give some that split, or import again with another --holdout"
    )]
    EmptySplit(Split),
    #[error("the id {id:?} is used twice{}; give each clip its own", also(*other))]
    RepeatedId { id: String, other: Option<usize> },
    #[error(
        "the path {0:?} leaves the corpus; write it relative to the root, and set `root` to a folder that holds every clip"
    )]
    Escapes(String),
    #[error(
        "the path {0:?} leaves the corpus by a symbolic link; put a copy in its place (`cp -L`), or set `root` to a folder that holds both ends"
    )]
    LinkEscapes(String),
    #[error(
        "{0:?} cannot be the path of a clip; name a file under the root, outside any .git folder"
    )]
    BadPath(String),
    #[error("the group {group:?} has clips on both sides of the split{}; give them all one split", also(*other))]
    Straddles { group: String, other: Option<usize> },
    #[error("a leak: the clips {id:?} and {twin:?} have the same input on both sides of the split{}; remove one, or give both one split", also(*other))]
    Leak {
        id: String,
        twin: String,
        other: Option<usize>,
    },
    #[error("a [[source]] needs exactly one of `url`, `archive`, `git` and `generator`")]
    SourceKind,
    #[error("`params.inputs` must list files, each as {{ path = \"...\", sha256 = \"...\" }}")]
    Inputs,
    #[error("{0:?} is not a URL that can be fetched; begin it with https:// or http://")]
    Url(String),
    #[error(
        "this source's URL holds a password, and a manifest is published with every claim; keep secrets in variables: write {{secret:NAME}} in its place, and fetch with `bench corpus fetch --secret NAME`"
    )]
    Password,
    #[error(
        "{0:?} is not a full commit id; write all its hex digits, as `git rev-parse` prints them"
    )]
    Commit(String),
    #[error("there are more than {} clips; split the corpus", limits::CLIPS)]
    TooManyClips,
    #[error(
        "the clips' `meta` tables hold more than {} values; keep long lists in files, or split the corpus",
        limits::META_VALUES
    )]
    TooMuchMeta,
    #[error("{what} is over the limit of {limit}; {remedy}")]
    TooLarge {
        what: &'static str,
        limit: Bytes,
        remedy: &'static str,
    },
}

impl Problem {
    pub(crate) fn too_large(what: &'static str, limit: Bytes, remedy: &'static str) -> Self {
        Self::TooLarge {
            what,
            limit,
            remedy,
        }
    }
}

fn also(line: Option<usize>) -> String {
    line.map(|line| format!(" (see also line {line})"))
        .unwrap_or_default()
}

/// Why files cannot be made into a corpus.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant means")]
pub enum ImportProblem {
    #[error("there is no input here that this task takes; check the folder and --task")]
    NoInputs,
    #[error("--whole takes a folder; name one")]
    NotAFolder,
    #[error("the name is not UTF-8 or holds a backslash, so no manifest can carry it; rename it")]
    Name,
    #[error(
        "it lies outside the corpus's root, perhaps by a symbolic link; put a copy there (`cp -L`), or import a folder that holds both ends"
    )]
    Outside,
    #[error("{0:?} is also a truth for the same input; remove one")]
    TwoTruths(String),
    #[error("--holdout is a share above 0 and at most 1, such as 0.8, not {0}")]
    Share(f64),
    #[error(
        "none of its {0} groups falls in the holdout; use --holdout 1 to hold out all, or add clips"
    )]
    EmptyHoldout(usize),
    #[error(
        "clips that are packed in it have changed, so their places are no longer known; restore it, or import again"
    )]
    PackEdited,
    #[error("it is a symbolic link to {0:?}, which does not exist; mend the link, or remove it")]
    BrokenLink(PathBuf),
    #[error("{}", benchclaim_types::saved::LFS_PROBLEM)]
    LfsPointer,
}
