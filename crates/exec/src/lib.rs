//! Runs one job and observes its time and memory.
//!
//! A [`Job`] is one process to start, and an [`Observation`] is what was seen of it. An [`Executor`]
//! turns the one into the other: [`Local`] on this machine, in a [`Sandbox`] if the job has one, and
//! [`Container`] in an image. All code for a particular platform is in this crate.
//!
//! On Linux the jobs are started by a *launcher*: the calling program run again with a hidden
//! argument, which takes jobs over a pipe and does all the measuring. It is small, because a child
//! inherits its parent's `ru_maxrss`; it is a subreaper, because daemons escape otherwise; and it
//! ends the job when the pipe closes, so nothing outlives a killed harness. Elsewhere
//! [`Local`] does what [`Portable`] can.
//!
//! ```standalone_crate
//! use benchclaim_exec::{End, Executor, Job, Local, LocalOptions, launcher_entry};
//!
//! fn main() -> Result<(), Box<dyn std::error::Error>> {
//!     launcher_entry();
//!     let mut local = Local::start(&std::env::current_exe()?, LocalOptions::default())?;
//!     let seen = local.run(&Job::new(["/bin/sh", "-c", "echo no >&2; exit 3"], "/"))?;
//!     assert_eq!((seen.end, seen.stderr_tail.trim()), (End::Exited(3), "no"));
//!     Ok(())
//! }
//! ```

#![warn(unreachable_pub)]

mod container;
mod cpuset;
mod error;
mod executor;
mod gpu;
mod host;
mod install;
pub mod interrupt;
mod job;
mod paths;
mod portable;
mod sandbox;
mod tail;
mod trace;
mod under_load;
#[cfg(unix)]
mod usage;

#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(not(target_os = "linux"), path = "elsewhere.rs")]
mod platform;

// The other platforms' module is compiled and tested on Linux too.
#[cfg(test)]
#[cfg(target_os = "linux")]
#[allow(dead_code, unreachable_pub)]
mod elsewhere;

pub use container::{ContainerError, ContainerOptions, Engine, Image, Program};
pub use cpuset::{BadCpuSet, CpuSet};
pub use error::ExecError;
pub use executor::{Answer, Executor, LONGEST_LINE, LocalOptions, Session};
pub use gpu::{GpuMemory, gpu_devices, is_gpu};
pub use host::Host;
pub use install::install_roots;
pub use job::{End, Job, Memory, Observation, Waits};
pub use paths::{change_mark, find_program, own_scratch_root};
pub use platform::{Container, Local, confinement, largest_file, launcher_entry, room};
pub use portable::Portable;
pub use sandbox::{Limits, Sandbox, Unavailable};
pub use trace::{Access, Start, Trace, Tracing};
