//! What to ask of a container, and what is known of its image.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use benchclaim_types::{Bytes, Digest};
use serde::{Deserialize, Serialize};

use crate::CpuSet;

/// Settings of a [`Container`](crate::Container).
#[derive(Clone, Debug, Default)]
pub struct ContainerOptions {
    /// Names of the image, best first. The first that the engine has is used; none is pulled.
    pub images: Vec<String>,
    /// The engine to use. Otherwise it is Docker if that is running, and else Podman.
    pub engine: Option<Engine>,
    /// The processors to pin to.
    pub cpuset: Option<CpuSet>,
    /// The quota, in processors.
    pub cpus: Option<f64>,
    /// The memory limit. There is no swap beyond it.
    pub memory: Option<Bytes>,
    /// `USER[:GROUP]` in the image, if not the host's own ids.
    pub user: Option<String>,
    /// Another build of the launcher's program that jobs may run. Both get the host's libraries.
    pub other_build: Option<PathBuf>,
}

/// A program that runs containers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    /// `docker`.
    Docker,
    /// `podman`.
    Podman,
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Docker => "docker",
            Self::Podman => "podman",
        })
    }
}

impl FromStr for Engine {
    type Err = ContainerError;

    fn from_str(name: &str) -> Result<Self, ContainerError> {
        let known = [Self::Docker, Self::Podman]
            .into_iter()
            .find(|engine| engine.to_string() == name);
        known.ok_or_else(|| ContainerError::UnknownEngine(name.to_owned()))
    }
}

/// The image that a container runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    /// The engine that holds it.
    pub engine: Engine,
    /// That engine's version.
    pub engine_version: String,
    /// The image's id, which covers its layers and settings.
    pub digest: Digest,
    /// The digest of its layers and variables. Unlike the id, it is the same in every store.
    pub content: Digest,
    /// `NAME@sha256:...`, by which it can be pulled, if it has been in a registry.
    pub registry_digest: Option<String>,
    /// The variables that it sets. Jobs get those that they do not set themselves.
    pub env: Vec<(String, String)>,
}

/// A program inside a container.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Program {
    /// Where it is.
    pub path: PathBuf,
    /// The hash of its bytes.
    pub digest: Digest,
    /// Their number.
    pub size: Bytes,
}

/// A container cannot be had as it was asked for.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ContainerError {
    /// Not `docker` or `podman`.
    #[error("{0:?} is not a container engine; write \"docker\" or \"podman\"")]
    UnknownEngine(String),
    /// No engine answered, for these reasons.
    #[error("no container engine is running ({0}); start Docker or install Podman")]
    NoEngine(String),
    /// The engine does not have the image.
    #[error("{engine} has no image {image:?}; build it, or get it with `{engine} pull`")]
    NoImage {
        /// The engine that was asked.
        engine: Engine,
        /// The best name of the image.
        image: String,
    },
    /// The engine would not start the container, and said this.
    #[error("{0} could not start the container: {1}")]
    NotStarted(Engine, String),
    /// The engine started the container without this limit.
    #[error(
        "the container did not get its limit on {0}; this needs that cgroup controller, delegated to you if the engine is rootless"
    )]
    LimitIgnored(&'static str),
}
