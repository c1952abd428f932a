//! What a confined job may touch.

use std::path::PathBuf;

use benchclaim_types::Bytes;
use serde::{Deserialize, Serialize};

/// The files and resources of a confined job.
///
/// The job also gets the system's folders, read-only, and a private `/tmp` that is emptied after
/// it. It has no network, no home folder and no sight of other processes. Where paths nest, the
/// deepest decides; for one path `hide` beats `write`, which beats `read`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sandbox {
    /// Files and folders to show read-only. A job's `cwd` and `stdin` must be in one of these or
    /// of `write`. One that does not exist is left out.
    pub read: Vec<PathBuf>,
    /// Files and folders to show writable. They must exist. A job's `stdout` must be in one.
    pub write: Vec<PathBuf>,
    /// Files and folders that cannot be read although a folder around them can.
    pub hide: Vec<PathBuf>,
    /// Whether the job may make symbolic links. Its caller must then follow none in what it may write.
    pub links: bool,
    /// Whether the job may use the machine's GPUs.
    pub gpu: bool,
    /// Limits on the whole tree.
    pub limits: Limits,
}

/// Limits on a confined tree. They bind root too. `None` is no limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    /// Memory in use, beyond which the job ends as [`End::OutOfMemory`](crate::End::OutOfMemory).
    pub memory: Option<Bytes>,
    /// Processes and threads alive at once.
    pub processes: Option<u32>,
    /// The size of any one file, beyond which the job ends as [`End::Flooded`](crate::End::Flooded).
    pub file_size: Option<Bytes>,
}

/// Why jobs cannot be confined on this machine.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("tools cannot be confined here: {0}")]
pub struct Unavailable(pub(crate) String);

impl Unavailable {
    pub(crate) fn not_linux() -> Self {
        Self("it needs Linux".to_owned())
    }
}
