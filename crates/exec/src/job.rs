//! What to run, and what was seen.

use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use benchclaim_types::{Bytes, Nanos};
use serde::{Deserialize, Serialize};

use crate::{GpuMemory, Sandbox, Trace, Tracing};

/// One process to start, with its surroundings and limits.
#[derive(Clone, Debug)]
pub struct Job {
    /// The program, already resolved by [`find_program`](crate::find_program), and its arguments.
    pub argv: Vec<OsString>,
    /// The working folder.
    pub cwd: PathBuf,
    /// The whole environment. Nothing is inherited.
    pub env: Vec<(OsString, OsString)>,
    /// The file on standard input, which is empty if there is none.
    pub stdin: Option<PathBuf>,
    /// The file that standard output replaces. With none, see [`Observation::stdout_tail`].
    pub stdout: Option<PathBuf>,
    /// Files that the tool is to write. Naming them lets a flood be called one even when the tool
    /// catches the write error.
    pub outputs: Vec<PathBuf>,
    /// How long the job may run. A [`Session`](crate::Session) has a timeout per answer instead.
    pub timeout: Nanos,
    /// The most that the job may write to either stream or to any one file.
    pub max_output: Bytes,
    /// Whether to measure memory. This slows the job, so do not use the time of such a run.
    pub watch_memory: bool,
    /// Whether to measure how long the job waits for a processor. Its time stays fit for use.
    pub watch_waits: bool,
    /// Whether to watch what the job does to files, programs and sockets.
    pub tracing: Tracing,
    /// The confinement to run in. Share one `Arc` between jobs: it is then set up only once.
    pub sandbox: Option<Arc<Sandbox>>,
}

impl Job {
    /// A job with an empty environment, a minute to run and 1 GiB to write.
    pub fn new(
        argv: impl IntoIterator<Item = impl Into<OsString>>,
        cwd: impl Into<PathBuf>,
    ) -> Self {
        Self {
            argv: argv.into_iter().map(Into::into).collect(),
            cwd: cwd.into(),
            env: Vec::new(),
            stdin: None,
            stdout: None,
            outputs: Vec::new(),
            timeout: Nanos::secs(60),
            max_output: Bytes::mib(1024),
            watch_memory: false,
            watch_waits: false,
            tracing: Tracing::Off,
            sandbox: None,
        }
    }
}

/// What was seen of a job. Its whole process tree is gone by now.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Observation {
    /// How it ended.
    pub end: End,
    /// From just before the spawn to the end of the first process.
    pub wall: Nanos,
    /// User and system time of the whole tree, where the platform tells. It is `None` too if some of
    /// it was lost, as that of a child is when its parent ignores SIGCHLD.
    pub cpu: Option<Nanos>,
    /// The part of `cpu` that was spent in the kernel, unless the job was traced.
    #[serde(default)]
    pub system: Option<Nanos>,
    /// The waits are present if the job asked for them and the platform can measure them.
    pub waits: Option<Waits>,
    /// The largest resident set of any one process, which costs nothing to measure. It is `None` if
    /// it is so small that it may be the launcher's, which a process inherits.
    pub max_rss: Option<Bytes>,
    /// The last 2 KB of standard output, unless it went to a file.
    pub stdout_tail: String,
    /// The last 2 KB of standard error.
    pub stderr_tail: String,
    /// Present if the job asked for it and the platform can measure it.
    pub memory: Option<Memory>,
    /// If the job asked to be traced: what it did, or why that could not be seen. It is `None` too on
    /// a platform that has no tracing.
    pub trace: Option<Result<Trace, String>>,
}

impl Observation {
    /// An observation of nothing but an end and a time.
    pub fn new(end: End, wall: Nanos) -> Self {
        Self {
            end,
            wall,
            cpu: None,
            system: None,
            waits: None,
            max_rss: None,
            stdout_tail: String::new(),
            stderr_tail: String::new(),
            memory: None,
            trace: None,
        }
    }

    pub(crate) fn never_ran(end: End) -> Self {
        Self::new(end, Nanos(0))
    }
}

/// How a job ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum End {
    /// It exited with this status.
    Exited(i32),
    /// This signal ended it.
    Signalled(i32),
    /// It ran out of time.
    TimedOut,
    /// It wrote more than [`Job::max_output`].
    Flooded,
    /// It passed a memory limit, or the kernel killed it for want of memory.
    OutOfMemory,
    /// It passed its sandbox's limit on processes.
    TooManyProcesses,
    /// It could not be started, for this reason.
    NotStarted(String),
    /// The harness was asked to stop.
    Interrupted,
}

impl End {
    /// Whether it exited with status 0.
    pub fn is_success(&self) -> bool {
        *self == Self::Exited(0)
    }
}

impl fmt::Display for End {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited(status) => write!(f, "exited with status {status}"),
            Self::Signalled(signal) => match signal_hook::low_level::signal_name(*signal) {
                Some(name) => write!(f, "was ended by signal {signal} ({name})"),
                None => write!(f, "was ended by signal {signal}"),
            },
            Self::TimedOut => f.write_str("timed out"),
            Self::Flooded => f.write_str("flooded its output"),
            Self::OutOfMemory => f.write_str("ran out of memory and was killed"),
            Self::TooManyProcesses => f.write_str("started too many processes"),
            Self::NotStarted(why) => write!(f, "could not be started: {why}"),
            Self::Interrupted => f.write_str("was interrupted"),
        }
    }
}

/// The wall time that a job may have lost while other work held its processors.
///
/// The time in which its own threads wait for each other is left out, as far as it can be told apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Waits {
    /// The loss from the spawn to the job's end, or to a served tool's last reply.
    pub whole: Nanos,
    /// The part of that loss which came before a served tool's first request.
    pub loading: Nanos,
}

/// The memory of a whole process tree.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Memory {
    /// The most that it held.
    pub peak: Bytes,
    /// The median over the second half of the run, if that was long enough to sample.
    pub steady: Option<Bytes>,
    /// How it was measured. Figures from different methods cannot be compared.
    pub method: String,
    /// What it held on GPUs besides, if it used any.
    #[serde(default)]
    pub gpu: Option<GpuMemory>,
}

impl Memory {
    /// The larger of the figures of two jobs, with the most that either held on GPUs.
    pub fn larger(mut self, mut other: Self) -> Self {
        let on_gpus = self.gpu.take().into_iter().chain(other.gpu.take());
        Self {
            gpu: on_gpus.reduce(GpuMemory::join),
            ..std::cmp::max_by_key(self, other, |memory| memory.peak)
        }
    }
}
