//! Why a task could not do its job. A tool's bad output is not one of these: it is a `Flaw`.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use benchclaim_corpus::CorpusError;

/// Bad input from the user, with its place and remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TaskError {
    /// No task has this name.
    #[error("there is no task {name:?}; choose one of: {known}")]
    Unknown {
        /// The name asked for.
        name: String,
        /// The names that exist.
        known: String,
    },
    /// The task belongs to a cargo feature that this build lacks.
    #[error("this bench was built without the task {0}; build it with the feature `{1}`")]
    NotBuilt(&'static str, &'static str),
    /// The task's options are wrong.
    #[error("the task's options: {0}; mend [options] in the manifest, or the flag that sets them")]
    Options(String),
    /// A file, or a clip, is not in the form that the task reads.
    #[error("{place}: {problem}")]
    Input {
        /// The file and line, or the clip.
        place: String,
        /// What is wrong, and what to do.
        problem: String,
    },
    /// A file could not be read.
    #[error("cannot read {}: {source}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// The corpus could not be read.
    #[error(transparent)]
    Corpus(#[from] CorpusError),
}

impl TaskError {
    /// Bad input at `place`. `problem` says what is wrong and what to do.
    pub fn input(place: impl Display, problem: impl Display) -> Self {
        Self::Input {
            place: place.to_string(),
            problem: problem.to_string(),
        }
    }

    /// Bad input on one line of a file.
    pub fn line(path: &Path, line: usize, problem: impl Display) -> Self {
        Self::input(format_args!("{}, line {line}", path.display()), problem)
    }

    /// Bad input in one clip.
    pub fn clip(id: &str, problem: impl Display) -> Self {
        Self::input(format_args!("clip {id:?}"), problem)
    }

    /// For `map_err` on a read of `path`.
    pub fn reading(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Read {
            path: path.to_owned(),
            source,
        }
    }
}
