//! Jobs in a container, whose first process is the launcher.
//!
//! The engine's client only carries the launcher's pipes. When they close, however the harness
//! ended, the launcher exits and the engine removes the container.

mod engine;
mod mounts;

use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::Arc;

use rustix::process::{getegid, geteuid};

use self::engine::Running;
use self::mounts::Runtime;
use super::link::Link;
use super::pool::{Pool, check_stdout};
use super::wire::{HIDDEN_ARGUMENT, Setup};
use crate::{ContainerError, ContainerOptions, Engine, ExecError, Executor, Host, Image, Job};
use crate::{Observation, Program, Sandbox, Session};
use benchclaim_load::{Load, Outcome};

/// The `PATH` of an image that sets none, as both engines have it.
const DEFAULT_PATH: &str = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

const ALWAYS: [&str; 14] = [
    "run",
    "--rm",
    "--interactive",
    "--pull=never",
    "--label=benchclaim",
    "--network=none",
    "--cap-drop=ALL",
    "--security-opt=no-new-privileges",
    // Otherwise SELinux wants the user's files relabelled.
    "--security-opt=label=disable",
    "--log-driver=none",
    "--no-healthcheck",
    "--init=false",
    "--workdir=/",
    "--env=LD_PRELOAD=",
];

/// Runs jobs in containers of one image, with no network.
///
/// A job sees the image, and of the host only what its [`Sandbox`] shows. Jobs with equal
/// sandboxes share a container. Of two memory limits, the lower holds.
pub struct Container {
    recipe: Arc<Recipe>,
    pool: Pool,
    /// The sandbox of jobs that have none.
    bare: Arc<Sandbox>,
}

struct Recipe {
    options: ContainerOptions,
    image: Image,
    runtime: Runtime,
    user: String,
}

impl Container {
    /// Finds the engine and the image. Each container is started when it is first needed, and its
    /// limits are then checked from inside.
    ///
    /// `launcher_program` is as for [`Local::start`](crate::Local::start). It is mounted in.
    pub fn start(launcher_program: &Path, options: ContainerOptions) -> Result<Self, ExecError> {
        let running = Running::find(options.engine)?;
        let image = running.image(&options.images)?;
        let runtime = Runtime::of(launcher_program).map_err(|cause| ExecError::Start {
            program: launcher_program.to_owned(),
            cause,
        })?;
        let user = match &options.user {
            Some(user) => user.clone(),
            None if running.rootless => "0:0".to_owned(),
            None => format!("{}:{}", geteuid().as_raw(), getegid().as_raw()),
        };
        let recipe = Recipe {
            options,
            image,
            runtime,
            user,
        };
        Ok(Self::of(Arc::new(recipe)))
    }

    /// An executor with the same image and options, and containers of its own.
    pub fn another(&self) -> Self {
        Self::of(Arc::clone(&self.recipe))
    }

    fn of(recipe: Arc<Recipe>) -> Self {
        Self {
            recipe,
            pool: Pool::default(),
            bare: Arc::default(),
        }
    }

    /// The image in use.
    pub fn image(&self) -> &Image {
        &self.recipe.image
    }

    /// The image's `PATH`.
    pub fn path(&self) -> &str {
        let set = self.image().env.iter().find(|(name, _)| name == "PATH");
        set.map_or(DEFAULT_PATH, |(_, path)| path)
    }

    /// Finds and hashes a program as a job in `sandbox` would see it.
    /// See [`find_program`](crate::find_program).
    pub fn find_program(
        &mut self,
        name: &str,
        cwd: &Path,
        path: &OsStr,
        sandbox: Option<&Arc<Sandbox>>,
    ) -> Result<Option<Program>, ExecError> {
        self.link(sandbox)?.find_program(name, cwd, path)
    }

    fn link(&mut self, sandbox: Option<&Arc<Sandbox>>) -> Result<&mut Link, ExecError> {
        let sandbox = sandbox.unwrap_or(&self.bare);
        self.pool.link(sandbox, || self.recipe.open(sandbox))
    }
}

impl Recipe {
    fn open(&self, sandbox: &Sandbox) -> Result<Link, ExecError> {
        let (engine, options) = (self.image.engine, &self.options);
        let mut command = engine::client(engine);
        // Podman notes an out-of-memory kill in a file where it was started.
        if let Ok(folder) = crate::own_scratch_root() {
            command.current_dir(folder);
        }
        command.args(ALWAYS).arg(format!("--user={}", self.user));
        command.args(
            options
                .cpuset
                .iter()
                .map(|cpus| format!("--cpuset-cpus={cpus}")),
        );
        command.args(options.cpus.map(|cpus| format!("--cpus={cpus}")));
        command.args(
            sandbox
                .limits
                .processes
                .map(|most| format!("--pids-limit={most}")),
        );
        let memory = options
            .memory
            .into_iter()
            .chain(sandbox.limits.memory)
            .min();
        for flag in ["memory", "memory-swap"] {
            command.args(memory.map(|most| format!("--{flag}={}", most.0)));
        }
        let name = sandbox.gpu.then(engine::fresh_name);
        if let Some(name) = &name {
            command.arg(format!("--name={name}")).arg(match engine {
                Engine::Docker => "--gpus=all",
                Engine::Podman => "--device=nvidia.com/gpu=all",
            });
        }
        command.args(mounts::arguments(engine, &self.runtime, sandbox)?);
        let mut start = self
            .runtime
            .loader()
            .chain([self.runtime.program.clone().into()]);
        command.arg("--entrypoint").args(start.next());
        command
            .arg(self.image.digest.to_string())
            .args(start)
            .arg(HIDDEN_ARGUMENT);
        let setup = Setup {
            guest: options.user.is_some(),
            ..Setup::default()
        };
        let mut link = Link::open(&mut command, &setup).map_err(|error| match error {
            ExecError::Lost(said) => ContainerError::NotStarted(engine, said).into(),
            other => other,
        })?;
        // The jobs do not descend from the engine's client.
        link.root = name.and_then(|name| engine::first_process(engine, &name));
        check_limits(options, &link.machine()?)?;
        Ok(link)
    }

    /// The job as it must be put to run in the image.
    fn adapt(&self, job: &Job) -> Job {
        let mut job = job.clone();
        let inherited = self
            .image
            .env
            .iter()
            .map(|(name, value)| (name.into(), value.into()));
        job.env.splice(..0, inherited);
        let mut from_host = self
            .options
            .other_build
            .iter()
            .chain([&self.runtime.program]);
        if from_host.any(|program| job.argv.first().is_some_and(|first| first == program)) {
            job.argv.splice(..0, self.runtime.loader());
        }
        if self.options.user.is_some() {
            open_to_guest(&job);
        }
        job
    }
}

/// Lets another user write where the job may. A failure shows as the job's own.
fn open_to_guest(job: &Job) {
    let Some(sandbox) = &job.sandbox else { return };
    let named = job
        .stdout
        .iter()
        .chain(&job.outputs)
        .flat_map(|file| file.ancestors());
    let arguments = job.argv.iter().map(Path::new);
    let places = sandbox
        .write
        .iter()
        .map(|root| root.as_path())
        .chain(named)
        .chain(arguments);
    for place in places.filter(|place| sandbox.write.iter().any(|root| place.starts_with(root))) {
        if fs::symlink_metadata(place).is_ok_and(|found| found.is_dir()) {
            let _ = fs::set_permissions(place, Permissions::from_mode(0o777));
        }
    }
}

/// An engine that cannot set a limit only warns. The kernel rounds the limits that it takes.
fn check_limits(asked: &ContainerOptions, inside: &Host) -> Result<(), ContainerError> {
    let checks = [
        (
            "processors",
            asked.cpuset.is_none() || asked.cpuset == inside.affinity,
        ),
        (
            "processor time",
            asked
                .cpus
                .is_none_or(|cpus| inside.cpu_limit.is_some_and(|seen| seen < cpus + 0.001)),
        ),
        (
            "memory",
            asked
                .memory
                .is_none_or(|most| inside.memory_limit.is_some_and(|seen| seen <= most)),
        ),
    ];
    match checks.into_iter().find(|(_, holds)| !holds) {
        Some((limit, _)) => Err(ContainerError::LimitIgnored(limit)),
        None => Ok(()),
    }
}

impl Executor for Container {
    fn run(&mut self, job: &Job) -> Result<Observation, ExecError> {
        check_stdout(job)?;
        let job = self.recipe.adapt(job);
        self.link(job.sandbox.as_ref())?.run(&job)
    }

    fn serve(&mut self, job: &Job) -> Result<Box<dyn Session + '_>, ExecError> {
        let job = self.recipe.adapt(job);
        self.link(job.sandbox.as_ref())?.serve(&job)
    }

    fn load(&mut self, job: &Job, load: &Load) -> Result<(Observation, Outcome), ExecError> {
        let job = self.recipe.adapt(job);
        self.link(job.sandbox.as_ref())?.load(&job, load)
    }

    fn machine(&mut self) -> Result<Host, ExecError> {
        match self.pool.latest() {
            Some(link) => link.machine(),
            None => self.link(None)?.machine(),
        }
    }
}

#[cfg(test)]
mod tests {
    use benchclaim_types::Bytes;

    use super::*;

    #[test]
    fn a_limit_that_the_engine_dropped_is_an_error() {
        let asked = ContainerOptions {
            cpus: Some(0.5),
            memory: Some(Bytes(2_000_000_000)),
            ..ContainerOptions::default()
        };
        let mut inside = Host {
            cpu_limit: Some(0.5),
            ..Host::default()
        };
        assert!(matches!(
            check_limits(&asked, &inside),
            Err(ContainerError::LimitIgnored("memory"))
        ));
        inside.memory_limit = Some(Bytes(1_999_998_976));
        assert!(check_limits(&asked, &inside).is_ok());
    }
}
