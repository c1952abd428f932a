//! Jobs on this machine.

use std::env;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use benchclaim_load::{Load, Outcome};

use super::confine::layout::Layout;
use super::confine::{self, Blueprint};
use super::link::Link;
use super::pool::{Pool, check_stdout};
use super::wire::{HIDDEN_ARGUMENT, Setup};
use crate::{
    ExecError, Executor, Host, Job, LocalOptions, Observation, Sandbox, Session, Unavailable,
};

/// The name of the way in which jobs with a [`Sandbox`] are confined, if they can be.
///
/// It tries, once, with this program as the launcher.
pub fn confinement() -> Result<&'static str, Unavailable> {
    static TRIAL: LazyLock<Result<(), Unavailable>> = LazyLock::new(|| {
        let program = env::current_exe().map_err(|error| Unavailable(error.to_string()))?;
        match open_confined(
            &program,
            &LocalOptions::default(),
            &Sandbox::default(),
            false,
        ) {
            Ok(_) => Ok(()),
            Err(ExecError::Unconfined(why)) => Err(why),
            Err(other) => Err(Unavailable(other.to_string())),
        }
    });
    TRIAL.clone().map(|()| confine::METHOD)
}

/// Runs jobs on this machine, one at a time. For jobs in parallel, start one for each thread.
pub struct Local {
    program: PathBuf,
    options: LocalOptions,
    plain: Link,
    confined: Pool,
    builds: bool,
}

impl Local {
    /// Starts a launcher. `launcher_program` must call [`launcher_entry`](crate::launcher_entry)
    /// first in `main`, and is usually [`env::current_exe`].
    pub fn start(launcher_program: &Path, options: LocalOptions) -> Result<Self, ExecError> {
        Ok(Self {
            plain: open(launcher_program, &options, None)?,
            program: launcher_program.to_owned(),
            options,
            confined: Pool::default(),
            builds: false,
        })
    }

    /// The same, but its confined jobs keep the network and may make links, as a build must.
    pub fn for_builds(self) -> Self {
        Self {
            builds: true,
            ..self
        }
    }

    fn link(&mut self, job: &Job) -> Result<&mut Link, ExecError> {
        match &job.sandbox {
            Some(sandbox) => self.confined.link(sandbox, || {
                open_confined(&self.program, &self.options, sandbox, self.builds)
            }),
            None => Ok(&mut self.plain),
        }
    }
}

fn open(
    program: &Path,
    options: &LocalOptions,
    sandbox: Option<Blueprint>,
) -> Result<Link, ExecError> {
    let mut command = Command::new(program);
    command.arg0("bench").arg(HIDDEN_ARGUMENT).env_clear();
    command.envs(env::var_os("LD_LIBRARY_PATH").map(|path| ("LD_LIBRARY_PATH", path)));
    Link::open(
        &mut command,
        &Setup {
            cpuset: options.cpuset.clone(),
            sandbox,
            guest: false,
        },
    )
}

fn open_confined(
    program: &Path,
    options: &LocalOptions,
    sandbox: &Sandbox,
    builds: bool,
) -> Result<Link, ExecError> {
    let layout = Layout::of(sandbox)
        .map_err(|error| ExecError::Refused(format!("cannot make a sandbox with {error}")))?;
    match open(
        program,
        options,
        Some(Blueprint {
            layout,
            limits: sandbox.limits,
            builds,
            links: sandbox.links,
            gpu: sandbox.gpu,
        }),
    ) {
        Err(ExecError::Refused(why)) => Err(Unavailable(why).into()),
        opened => opened,
    }
}

impl Executor for Local {
    fn run(&mut self, job: &Job) -> Result<Observation, ExecError> {
        check_stdout(job)?;
        self.link(job)?.run(job)
    }

    fn serve(&mut self, job: &Job) -> Result<Box<dyn Session + '_>, ExecError> {
        self.link(job)?.serve(job)
    }

    fn load(&mut self, job: &Job, load: &Load) -> Result<(Observation, Outcome), ExecError> {
        self.link(job)?.load(job, load)
    }

    fn machine(&mut self) -> Result<Host, ExecError> {
        self.plain.machine()
    }
}
