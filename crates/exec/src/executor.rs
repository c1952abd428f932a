//! The ways to run a tool: a process per job, one process that answers lines, or a server under load.

use std::time::{Duration, Instant};

use benchclaim_load::{Load, Outcome};
use benchclaim_types::Nanos;
use serde::{Deserialize, Serialize};

use crate::{CpuSet, ExecError, Host, Job, Observation};

/// How long a served tool has to exit once its standard input is closed.
pub(crate) const CLOSING_TIME: Duration = Duration::from_secs(2);

/// The longest line that a served tool may print, whatever [`Job::max_output`] says.
pub const LONGEST_LINE: u64 = 64 << 20;

/// Somewhere to run jobs.
///
/// Whatever a tool does wrong is an [`Observation`]. An error means that the executor itself failed.
pub trait Executor: Send {
    /// Runs a job to its end.
    fn run(&mut self, job: &Job) -> Result<Observation, ExecError>;

    /// Starts a job whose standard input and output carry lines.
    fn serve(&mut self, job: &Job) -> Result<Box<dyn Session + '_>, ExecError>;

    /// Starts a job that is an HTTP server, puts it under `load`, and ends it.
    ///
    /// The observation has [`End::Exited`](crate::End::Exited) with 0 if the server lasted until then.
    #[doc(hidden)]
    fn load(&mut self, _job: &Job, _load: &Load) -> Result<(Observation, Outcome), ExecError> {
        Err(ExecError::Unsupported("putting a server under load"))
    }

    /// The machine as jobs see it.
    fn machine(&mut self) -> Result<Host, ExecError>;

    /// The clock by which jobs take their time, and by which a run's budget is therefore spent.
    fn now(&self) -> Instant {
        Instant::now()
    }
}

/// A running tool that answers lines with lines. Dropping it ends the tool.
pub trait Session {
    /// Writes `request` and a line end, if there is a request, and waits for the next line.
    ///
    /// A timeout ends the tool. Once it has ended, every call gives the same [`Answer::Ended`].
    fn ask(&mut self, request: Option<&str>, timeout: Nanos) -> Result<Answer, ExecError>;

    /// Closes standard input, waits two seconds at most, and ends the tree.
    ///
    /// The observation covers the tool's whole life. A tool that did not leave by itself has
    /// [`End::TimedOut`](crate::End::TimedOut).
    fn close(self: Box<Self>) -> Result<Observation, ExecError>;
}

/// What came of waiting for a line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(clippy::large_enum_variant, reason = "answers are taken one at a time")]
pub enum Answer {
    /// The tool printed a line.
    Line {
        /// The line without its `\n`.
        bytes: Vec<u8>,
        /// From the write of the last request, or from the spawn before any, to this line.
        wall: Nanos,
        /// The end of what came on standard error since the last answer.
        stderr_tail: String,
    },
    /// The tool ended instead.
    Ended(Observation),
}

/// Settings of [`Local`](crate::Local).
#[derive(Clone, Debug, Default)]
pub struct LocalOptions {
    /// The processors that jobs are pinned to.
    pub cpuset: Option<CpuSet>,
}
