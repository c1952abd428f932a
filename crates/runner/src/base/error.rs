//! Why a run could not be made. What a tool does wrong is evidence, and never one of these.

use std::io;
use std::path::{Path, PathBuf};

use benchclaim_corpus::{CorpusError, Drift};
use benchclaim_exec::{ExecError, Unavailable};
use benchclaim_ledger::{LedgerError, StoreError};
use benchclaim_scoring::TaskError;
use benchclaim_types::Digest;
use benchclaim_types::git::GitError;

use super::Shard;

/// A failure to plan or make a run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RunError {
    /// The configuration, or a choice among it, is wrong.
    #[error("{place}: {problem}")]
    Config {
        /// The file, and the line if there is one.
        place: String,
        /// What is wrong, and what to do.
        problem: String,
    },
    /// A tool that is needed cannot be run.
    #[error("{tool:?} cannot be run: {problem}")]
    Tool {
        /// The tool.
        tool: String,
        /// What is wrong, and what to do.
        problem: String,
    },
    /// A declared file is not the one that was pinned.
    #[error(
        "{path}, a file of {tool:?}, hashes to {found} and not to {pinned}; restore it, or pin the new file"
    )]
    FileChanged {
        /// The tool.
        tool: String,
        /// The file.
        path: String,
        /// The hash that was asked for.
        pinned: Digest,
        /// The hash that it has.
        found: Digest,
    },
    /// A declared file would be the one that was pinned, with its line ends converted.
    #[error("{0}: only its line ends have changed (CRLF and LF). {remedy}", remedy = benchclaim_types::saved::line_ends_remedy("its folder"))]
    LineEnds(String),
    /// What a source gave for a declared file has another hash than the file must have.
    #[error(
        "what was fetched for {0:?} ({1}) has another hash than its `files` entry demands, and was not kept; check the source"
    )]
    WrongDownload(String, String),
    /// A replay could not run the tools, for this reason.
    #[error("the replay could not run, so it refutes nothing and nothing was appended: {0}")]
    CouldNotRun(String),
    /// A corpus is not the one that a line names.
    #[error(
        "the corpus {name:?} has the digest {found}, and the line names {pinned}; restore the manifest that the claim was made with"
    )]
    CorpusChanged {
        /// The corpus.
        name: String,
        /// The digest in the line.
        pinned: Digest,
        /// The digest that it has.
        found: Digest,
    },
    /// Git failed.
    #[error("`git {command}` failed: {message}")]
    Git {
        /// Its subcommand.
        command: String,
        /// What it said.
        message: String,
    },
    /// A file could not be read or written.
    #[error("{}: {source}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// The machine kept a tool from its work, in this way.
    #[error("{0}. That is no fault of a tool, so there is no verdict")]
    Machine(String),
    /// The user stopped the run before anything was measured.
    #[error("interrupted before anything was measured")]
    Interrupted,
    /// A shard was stopped, so it has no result.
    #[error(
        "shard {0} was stopped, and wrote no file; run it again, with --resume to keep its finished rounds"
    )]
    ShardStopped(Shard),
    /// A shard's file is not what its hash says.
    #[error("{}: this shard does not match its own hash; copy it again byte for byte, or run it again", .0.display())]
    ShardChanged(PathBuf),
    /// A release was asked of a ledger with these faults.
    #[error("the ledger cannot support a release until it verifies:\n{}", .0.join("\n"))]
    Unverified(Vec<String>),
    /// Confinement was asked for, and this machine has none.
    #[error(transparent)]
    Unconfinable(#[from] Unavailable),
    /// The corpus could not be read.
    #[error(transparent)]
    Corpus(#[from] CorpusError),
    /// The task refused the corpus or its options.
    #[error(transparent)]
    Task(#[from] TaskError),
    /// The executor itself failed.
    #[error(transparent)]
    Exec(#[from] ExecError),
    /// The ledger could not be read or written.
    #[error(transparent)]
    Ledger(#[from] LedgerError),
    /// Evidence could not be stored or read.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// A record could not be written as JSON, or read back.
    #[error("a record is not valid JSON: {0}")]
    Json(#[from] serde_json::Error),
}

impl From<Drift> for RunError {
    fn from(drift: Drift) -> Self {
        Self::Corpus(drift.into())
    }
}

impl From<GitError> for RunError {
    fn from(GitError { command, message }: GitError) -> Self {
        Self::Git { command, message }
    }
}

impl RunError {
    /// Whether a file is not what its hash says, as against a job that could not be done.
    pub fn is_integrity(&self) -> bool {
        match self {
            Self::FileChanged { .. }
            | Self::LineEnds(_)
            | Self::WrongDownload(..)
            | Self::ShardChanged(_)
            | Self::Unverified(_)
            | Self::CorpusChanged { .. }
            | Self::Store(StoreError::Corrupt { .. } | StoreError::LineEnds { .. }) => true,
            Self::Corpus(error) | Self::Task(TaskError::Corpus(error)) => error.is_integrity(),
            Self::Ledger(error) => error.is_integrity(),
            _ => false,
        }
    }

    /// For `map_err` on any use of `path`.
    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io {
            path: path.to_owned(),
            source,
        }
    }

    pub(crate) fn config(place: impl ToString, problem: impl ToString) -> Self {
        Self::Config {
            place: place.to_string(),
            problem: problem.to_string(),
        }
    }

    pub(crate) fn unreplayable(problem: impl ToString) -> Self {
        Self::config("the line cannot be replayed", problem)
    }

    pub(crate) fn tool(tool: &str, problem: impl ToString) -> Self {
        Self::Tool {
            tool: tool.to_owned(),
            problem: problem.to_string(),
        }
    }
}
