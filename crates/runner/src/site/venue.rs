//! Where a plan's tools run: on this machine, or in a container.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use benchclaim_claim::{Conditions, Plan};
use benchclaim_exec::{
    Container, ContainerOptions, CpuSet, ExecError, Executor, Host, Limits, Local, LocalOptions,
    Sandbox,
};
use benchclaim_types::sync::lock;
use benchclaim_types::{Bytes, Digest};

use super::Project;
use crate::base::RunError;

/// Chooses between Docker and Podman, which is a matter of the machine and not of the project.
const ENGINE: &str = "BENCH_CONTAINER_ENGINE";
const MOST_PROCESSES: u32 = 4096;

pub(crate) enum Venue {
    Here(LocalOptions),
    /// A container in which to look for programs, and what it sees of the project.
    Image(Box<Mutex<Container>>, Arc<Sandbox>),
}

/// A program that a name was found to mean.
#[derive(Default)]
pub(crate) struct Found {
    pub(crate) path: PathBuf,
    /// Its hash and size, if it cannot be read from here.
    pub(crate) hashed: Option<(Digest, Bytes)>,
}

impl Venue {
    /// This machine, on any processor.
    pub(crate) fn host() -> Self {
        Self::Here(LocalOptions::default())
    }

    /// The venue of `plan`. It fails at once if there is no engine or no image.
    pub(crate) fn of(plan: &Plan, project: &Project, launcher: &Path) -> Result<Self, RunError> {
        let cpuset = plan
            .conditions
            .cpuset
            .as_deref()
            .map(str::parse::<CpuSet>)
            .transpose();
        let cpuset = cpuset.map_err(|error| RunError::config("the plan", error))?;
        let Some(wanted) = &plan.conditions.container else {
            return Ok(Self::Here(LocalOptions { cpuset }));
        };
        let engine = env::var(ENGINE)
            .ok()
            .filter(|name| !name.is_empty())
            .map(|name| name.parse())
            .transpose();
        let exact = wanted
            .digest
            .iter()
            .map(Digest::to_string)
            .chain(wanted.registry_digest.clone());
        let options = ContainerOptions {
            images: exact.chain([wanted.image.clone()]).collect(),
            engine: engine.map_err(|error| RunError::config(ENGINE, error))?,
            cpuset,
            cpus: wanted.cpus,
            memory: wanted.memory,
            user: wanted.user.clone(),
            other_build: Some(project.bench.clone()),
        };
        let mut read = vec![project.folder.clone(), project.bench.clone()];
        read.extend(project.earlier.iter().map(|it| it.project.folder.clone()));
        let helpers = plan.helpers.iter().map(|helper| &helper.spec);
        for spec in plan.tools.iter().map(|tool| &tool.spec).chain(helpers) {
            read.extend(spec.files.keys().map(|name| project.locate(spec, name)));
        }
        let sandbox = Sandbox {
            read,
            ..Sandbox::default()
        };
        Ok(Self::Image(
            Box::new(Mutex::new(Container::start(launcher, options)?)),
            Arc::new(sandbox),
        ))
    }

    pub(crate) fn is_container(&self) -> bool {
        matches!(self, Self::Image(..))
    }

    /// Notes the limits of confinement, and the image that was found, which the rest of the run and
    /// any replay then ask for.
    pub(crate) fn record(&self, conditions: &mut Conditions) {
        let limits = conditions
            .confined
            .as_ref()
            .map(|_| limits())
            .unwrap_or_default();
        (conditions.max_memory, conditions.max_processes) = (limits.memory, limits.processes);
        if let (Self::Image(container, _), Some(plan)) = (self, &mut conditions.container) {
            let image = lock(container).image().clone();
            (plan.digest, plan.content) = (Some(image.digest), Some(image.content));
            plan.registry_digest = image.registry_digest;
            plan.engine = Some(format!("{} {}", image.engine, image.engine_version));
        }
    }

    #[cfg_attr(
        not(target_os = "linux"),
        allow(unreachable_code, reason = "only Linux has containers")
    )]
    pub(crate) fn executor(&self, launcher: &Path) -> Result<Box<dyn Executor>, ExecError> {
        Ok(match self {
            Self::Here(options) => Box::new(Local::start(launcher, options.clone())?),
            Self::Image(container, _) => Box::new(lock(container).another()),
        })
    }

    /// The `PATH` of a tool that declares none.
    pub(crate) fn path(&self) -> Option<OsString> {
        match self {
            Self::Here(_) => env::var_os("PATH"),
            Self::Image(container, _) => Some(lock(container).path().into()),
        }
    }

    pub(crate) fn find(
        &self,
        name: &str,
        cwd: &Path,
        path: &OsStr,
    ) -> Result<Option<Found>, ExecError> {
        Ok(match self {
            Self::Here(_) => benchclaim_exec::find_program(name, cwd, path)
                .map(|path| Found { path, hashed: None }),
            Self::Image(container, sandbox) => {
                let program = lock(container).find_program(name, cwd, path, Some(sandbox))?;
                program.map(|program| Found {
                    path: program.path,
                    hashed: Some((program.digest, program.size)),
                })
            }
        })
    }
}

/// Asks for confinement. A container gives it; without one, this machine must.
pub(crate) fn require_confinement(conditions: &mut Conditions) -> Result<(), RunError> {
    let method = match conditions.container {
        Some(_) => "container",
        None => benchclaim_exec::confinement()?,
    };
    conditions.confined = Some(method.to_owned());
    Ok(())
}

/// Limits that keep a stranger's tool from taking this machine down. They never come from a line.
pub(super) fn limits() -> Limits {
    let host = Host::here();
    let available = host.memory.into_iter().chain(host.memory_limit).min();
    Limits {
        memory: available.map(|all| Bytes(all.0 / 10 * 9)),
        processes: Some(MOST_PROCESSES),
        file_size: None,
    }
}
