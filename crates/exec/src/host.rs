//! The machine that jobs run on.

use std::env::consts;
use std::thread;

use benchclaim_types::Bytes;
use serde::{Deserialize, Serialize};

use crate::CpuSet;

/// What is known of a machine. It names neither the host nor a user.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Host {
    /// `linux`, `macos` or `windows`.
    pub os: String,
    /// The distribution and its version.
    pub os_release: Option<String>,
    /// The kernel's release.
    pub kernel: Option<String>,
    /// `x86_64`, `aarch64` and so on.
    pub arch: String,
    /// The processor's model name.
    pub cpu: Option<String>,
    /// Logical processors that are online.
    pub cores: Option<u32>,
    /// The processors that jobs may run on.
    pub affinity: Option<CpuSet>,
    /// Physical memory.
    pub memory: Option<Bytes>,
    /// The tightest cgroup quota, in processors.
    pub cpu_limit: Option<f64>,
    /// The tightest cgroup memory limit.
    pub memory_limit: Option<Bytes>,
    /// The load average over the last minute.
    pub load: Option<f64>,
}

impl Host {
    /// What the standard library knows on every platform.
    pub(crate) fn portable() -> Self {
        let cores = thread::available_parallelism().ok();
        Self {
            os: consts::OS.to_owned(),
            arch: consts::ARCH.to_owned(),
            cores: cores.and_then(|cores| u32::try_from(cores.get()).ok()),
            ..Self::default()
        }
    }
}
