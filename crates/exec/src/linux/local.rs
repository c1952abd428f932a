//! Jobs on this machine.

use std::env;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use super::link::Link;
use super::wire::{HIDDEN_ARGUMENT, Setup};
use crate::{ExecError, Executor, Host, Job, LocalOptions, Observation, Session};

/// Runs jobs on this machine, one at a time. For jobs in parallel, start one for each thread.
pub struct Local {
    plain: Link,
}

impl Local {
    /// Starts a launcher. `launcher_program` must call [`launcher_entry`](crate::launcher_entry)
    /// first in `main`, and is usually [`env::current_exe`].
    pub fn start(launcher_program: &Path, options: LocalOptions) -> Result<Self, ExecError> {
        let setup = Setup {
            cpuset: options.cpuset,
        };
        let plain = Link::open(&mut launcher_command(launcher_program), &setup)?;
        Ok(Self { plain })
    }

    fn link(&mut self, job: &Job) -> Result<&mut Link, ExecError> {
        match job.sandbox {
            Some(_) => Err(ExecError::Unsupported("confinement")),
            None => Ok(&mut self.plain),
        }
    }
}

fn launcher_command(program: &Path) -> Command {
    let mut command = Command::new(program);
    command.arg0("bench").arg(HIDDEN_ARGUMENT).env_clear();
    command.envs(env::var_os("LD_LIBRARY_PATH").map(|path| ("LD_LIBRARY_PATH", path)));
    command
}

impl Executor for Local {
    fn run(&mut self, job: &Job) -> Result<Observation, ExecError> {
        self.link(job)?.run(job)
    }

    fn serve(&mut self, job: &Job) -> Result<Box<dyn Session + '_>, ExecError> {
        self.link(job)?.serve(job)
    }

    fn machine(&mut self) -> Result<Host, ExecError> {
        self.plain.machine()
    }
}
