//! The device files of GPUs, and what a job held on them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use benchclaim_types::Bytes;
use serde::{Deserialize, Serialize};

/// How the names of NVIDIA's device files begin. Only their memory can be read.
const NVIDIA: &str = "/dev/nvidia";
/// How those of other GPUs and accelerators begin.
const OTHERS: [&str; 5] = [
    "/dev/dri",
    "/dev/kfd",
    "/dev/dxg",
    "/dev/accel",
    "/dev/apex",
];

/// What a job that used a GPU held there.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GpuMemory {
    /// The most that its tree held on all GPUs together, or `None` if that could not be read.
    pub peak: Option<Bytes>,
    /// The model and driver of each kind of GPU on which it was seen.
    pub devices: BTreeSet<String>,
}

impl GpuMemory {
    /// The figure of two jobs that ran one after the other. It is unknown if that of either is.
    pub fn join(mut self, other: Self) -> Self {
        self.peak = self.peak.zip(other.peak).map(|(own, other)| own.max(other));
        self.devices.extend(other.devices);
        self
    }

    /// Whether the memory that is held through the device file `path` is of the kind that is counted.
    pub fn covers(path: &str) -> bool {
        path.starts_with(NVIDIA)
    }
}

/// Whether `path` is the device file of a GPU or of a like accelerator, or a folder of such files.
pub fn is_gpu(path: &Path) -> bool {
    let is_named =
        |name: &str| GpuMemory::covers(name) || OTHERS.iter().any(|it| name.starts_with(it));
    path.to_str().is_some_and(is_named)
}

/// The entries of `/dev` through which this machine's GPUs are reached.
pub fn gpu_devices() -> Vec<PathBuf> {
    let mut entries = benchclaim_types::fs::entries(Path::new("/dev")).unwrap_or_default();
    entries.retain(|path| is_gpu(path));
    entries
}
