//! Runs one job and observes its time and memory.
//!
//! On Linux the jobs are started by a *launcher*: the calling program run again with a hidden
//! argument, which takes jobs over a pipe and does all the measuring. It is small, because a child
//! inherits its parent's `ru_maxrss`; it is a subreaper, because daemons escape otherwise; and it
//! ends the job when the pipe closes, so nothing outlives a killed harness. Elsewhere
//! [`Portable`] does what the standard library can.
//!
//! ```
//! use benchclaim_exec::{End, Executor, Fake, Job, Observation};
//! use benchclaim_types::Nanos;
//!
//! fn best_of_three(executor: &mut dyn Executor, job: &Job) -> Option<Nanos> {
//!     let runs = (0..3).filter_map(|_| executor.run(job).ok());
//!     runs.filter(|run| run.end.is_success()).map(|run| run.wall).min()
//! }
//!
//! let mut fake = Fake::new(|_| Observation::new(End::Exited(0), Nanos::millis(7)));
//! let job = Job::new(["/bin/true"], "/");
//! assert_eq!(best_of_three(&mut fake, &job), Some(Nanos::millis(7)));
//! ```

mod container;
mod cpuset;
mod error;
mod executor;
mod fake;
mod host;
mod install;
pub mod interrupt;
mod job;
mod paths;
mod portable;
mod sandbox;
mod tail;

#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(not(target_os = "linux"), path = "elsewhere.rs")]
mod platform;

// The other platforms' module is compiled and tested on Linux too.
#[cfg(test)]
#[cfg(target_os = "linux")]
#[allow(dead_code)]
mod elsewhere;

pub use container::{ContainerError, ContainerOptions, Engine, Image, Program};
pub use cpuset::{BadCpuSet, CpuSet};
pub use error::ExecError;
pub use executor::{Answer, Executor, LocalOptions, Session};
pub use fake::Fake;
pub use host::Host;
pub use install::install_roots;
pub use job::{End, Job, Memory, Observation};
pub use paths::{change_mark, find_program, own_scratch_root};
pub use platform::{Container, Local, confinement, launcher_entry};
pub use portable::Portable;
pub use sandbox::{Limits, Sandbox, Unavailable};
