//! Jobs on this machine.

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock};
use std::{env, fs};

use super::confine::layout::Layout;
use super::confine::{self, Blueprint};
use super::link::Link;
use super::wire::{HIDDEN_ARGUMENT, Setup};
use crate::{
    ExecError, Executor, Host, Job, LocalOptions, Observation, Sandbox, Session, Unavailable,
};

/// How many sandboxes are kept ready for more jobs.
const MOST_KEPT: usize = 16;

/// The name of the way in which jobs with a [`Sandbox`] are confined, if they can be.
///
/// It tries, once, with this program as the launcher.
pub fn confinement() -> Result<&'static str, Unavailable> {
    static TRIAL: LazyLock<Result<(), Unavailable>> = LazyLock::new(|| {
        let program = env::current_exe().map_err(|error| Unavailable(error.to_string()))?;
        match open_confined(&program, &LocalOptions::default(), &Sandbox::default()) {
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
    /// A launcher inside each recent sandbox, the latest last.
    confined: Vec<Confined>,
    /// A launcher that was told to exit. Namespaces are slow to take down, so it is not waited for yet.
    leaving: Option<Link>,
}

struct Confined {
    sandbox: Arc<Sandbox>,
    /// What the sandbox's paths led to. A mount keeps showing a folder that has been replaced.
    identities: Vec<Option<(u64, u64)>>,
    link: Link,
}

impl Local {
    /// Starts a launcher. `launcher_program` must call [`launcher_entry`](crate::launcher_entry)
    /// first in `main`, and is usually [`env::current_exe`].
    pub fn start(launcher_program: &Path, options: LocalOptions) -> Result<Self, ExecError> {
        Ok(Self {
            plain: open(launcher_program, &options, None)?,
            program: launcher_program.to_owned(),
            options,
            confined: Vec::new(),
            leaving: None,
        })
    }

    fn link(&mut self, job: &Job) -> Result<&mut Link, ExecError> {
        let Some(sandbox) = &job.sandbox else {
            return Ok(&mut self.plain);
        };
        let identity = |path| {
            fs::metadata(path)
                .ok()
                .map(|found| (found.dev(), found.ino()))
        };
        let identities: Vec<_> = sandbox
            .read
            .iter()
            .chain(&sandbox.write)
            .map(identity)
            .collect();
        let found = self
            .confined
            .iter()
            .position(|kept| kept.sandbox == *sandbox);
        let oldest = (self.confined.len() == MOST_KEPT).then_some(0);
        let entry = match found.or(oldest).map(|index| self.confined.remove(index)) {
            Some(kept) if found.is_some() && kept.identities == identities => kept,
            unfit => {
                if let Some(mut unfit) = unfit {
                    unfit.link.hang_up();
                    self.leaving = Some(unfit.link);
                }
                let link = open_confined(&self.program, &self.options, sandbox)?;
                Confined {
                    sandbox: Arc::clone(sandbox),
                    identities,
                    link,
                }
            }
        };
        let index = self.confined.len();
        self.confined.push(entry);
        Ok(&mut self.confined[index].link)
    }
}

impl Drop for Local {
    fn drop(&mut self) {
        self.confined
            .iter_mut()
            .for_each(|kept| kept.link.hang_up());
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
        },
    )
}

fn open_confined(
    program: &Path,
    options: &LocalOptions,
    sandbox: &Sandbox,
) -> Result<Link, ExecError> {
    let layout = Layout::of(sandbox)
        .map_err(|error| ExecError::Refused(format!("cannot make a sandbox with {error}")))?;
    match open(
        program,
        options,
        Some(Blueprint {
            layout,
            limits: sandbox.limits,
        }),
    ) {
        Err(ExecError::Refused(why)) => Err(Unavailable(why).into()),
        opened => opened,
    }
}

/// Standard output is opened inside the sandbox, where a path in the private `/tmp` would be lost.
fn check_stdout(job: &Job) -> Result<(), ExecError> {
    let (Some(sandbox), Some(stdout)) = (&job.sandbox, &job.stdout) else {
        return Ok(());
    };
    let file = path::absolute(stdout).unwrap_or_default();
    if sandbox
        .write
        .iter()
        .flat_map(path::absolute)
        .any(|folder| file.starts_with(folder))
    {
        return Ok(());
    }
    Err(ExecError::Refused(format!(
        "{} is outside the folders that its confined job may write",
        stdout.display()
    )))
}

impl Executor for Local {
    fn run(&mut self, job: &Job) -> Result<Observation, ExecError> {
        check_stdout(job)?;
        self.link(job)?.run(job)
    }

    fn serve(&mut self, job: &Job) -> Result<Box<dyn Session + '_>, ExecError> {
        self.link(job)?.serve(job)
    }

    fn machine(&mut self) -> Result<Host, ExecError> {
        self.plain.machine()
    }
}
