//! Exit codes, and the errors that lead to them.

use std::fmt::Display;
use std::io;

use benchclaim_corpus::{CorpusError, Drift};
use benchclaim_gate::Outcome;
use benchclaim_ledger::LedgerError;
use benchclaim_runner::RunError;
use benchclaim_tasks::TaskError;

/// What each exit code means, for the help and the manual pages.
pub const EXIT_CODES: &str = "\
Exit codes:
  0  yes: the claim holds, the ledger is intact, the replay agrees, the release may go
  1  no: a gate failed, the replay disagrees, the release is blocked
  2  the job could not be done: bad arguments or input
  3  undecided: no gate failed, but one was skipped or inconclusive, or the replay partly agrees
  4  integrity: a ledger, corpus or evidence file is not what its hash says";

/// What a command answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Yes = 0,
    No = 1,
    CouldNot = 2,
    Undecided = 3,
    Integrity = 4,
}

impl From<Outcome> for Exit {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Pass => Self::Yes,
            Outcome::Fail => Self::No,
            Outcome::Undecided | Outcome::Interrupted => Self::Undecided,
        }
    }
}

pub type Result<T = Exit> = std::result::Result<T, Failure>;

/// A command that ends with a message.
#[derive(Debug)]
pub struct Failure {
    pub exit: Exit,
    pub message: String,
}

impl Failure {
    /// The job could not be done. `message` names the place and the remedy.
    pub fn new(message: impl Display) -> Self {
        Self::of(false, message)
    }

    /// An integrity failure if `integrity`, and otherwise a job that could not be done.
    pub fn of(integrity: bool, message: impl Display) -> Self {
        Self {
            exit: if integrity {
                Exit::Integrity
            } else {
                Exit::CouldNot
            },
            message: message.to_string(),
        }
    }

    /// For `map_err` on anything that went wrong in `place`.
    pub fn at<E: Display>(place: impl Display) -> impl FnOnce(E) -> Self {
        move |error| Self::new(format_args!("{place}: {error}"))
    }

    /// For `map_err` on any use of `path`.
    pub fn io(path: &std::path::Path) -> impl FnOnce(io::Error) -> Self {
        Self::at(path.display())
    }

    /// For `map_err` on a read of standard input.
    pub fn stdin(error: impl Display) -> Self {
        Self::new(format_args!("standard input: {error}"))
    }
}

/// Even a broken pipe is a failure here: only `print` knows that its own reader may go.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::new(error)
    }
}

impl From<RunError> for Failure {
    fn from(error: RunError) -> Self {
        Self::of(error.is_integrity(), error)
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        Self::new(error)
    }
}

macro_rules! through_run_error {
    ($($error:ty),*) => {$(
        impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                RunError::from(error).into()
            }
        }
    )*};
}
through_run_error!(CorpusError, Drift, LedgerError, TaskError);
