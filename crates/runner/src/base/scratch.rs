//! A run's own folder.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::RunError;

/// The first numbered folder that no live run holds.
///
/// It lies outside the project, so no truth is near the inputs. Its path is mostly the same from
/// run to run, so a tool that prints its input's path gives the same output in a replay.
pub(crate) struct Scratch {
    folder: PathBuf,
    _lock: File,
}

impl Scratch {
    pub(crate) fn claim() -> Result<Self, RunError> {
        let root =
            benchclaim_exec::own_scratch_root().map_err(RunError::io(&std::env::temp_dir()))?;
        let mut slot = 0u32;
        loop {
            let path = root.join(format!("run-{slot}.lock"));
            let lock = File::create(&path).map_err(RunError::io(&path))?;
            let folder = root.join(format!("run-{slot}"));
            match lock.try_lock() {
                Ok(()) if empty(&folder).is_ok() => {
                    return Ok(Self {
                        folder,
                        _lock: lock,
                    });
                }
                Err(fs::TryLockError::Error(error)) => return Err(RunError::io(&path)(error)),
                _ if slot == 10_000 => {
                    return Err(RunError::config(
                        root.display(),
                        "no run folder can be made here; set TMPDIR",
                    ));
                }
                _ => slot += 1,
            }
        }
    }

    /// The folder `name` within, made if need be.
    pub(crate) fn folder(&self, name: &str) -> Result<PathBuf, RunError> {
        let path = self.folder.join(name);
        fs::create_dir_all(&path).map_err(RunError::io(&path))?;
        Ok(path)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // What cannot be removed now is tried again by the next run that takes this slot.
        let _ = benchclaim_types::fs::remove(&self.folder);
    }
}

/// Removes whatever is at `path`, if anything is.
pub(crate) fn remove(path: &Path) -> Result<(), RunError> {
    benchclaim_types::fs::remove(path).map_err(RunError::io(path))
}

/// Makes `folder` a new, empty folder.
pub(crate) fn empty(folder: &Path) -> Result<(), RunError> {
    remove(folder)?;
    fs::create_dir_all(folder).map_err(RunError::io(folder))
}

/// Empties `folder` and keeps the folder itself, which a sandbox may have mounted.
pub(crate) fn clear(folder: &Path) -> Result<(), RunError> {
    if !fs::symlink_metadata(folder).is_ok_and(|found| found.is_dir()) {
        return empty(folder);
    }
    fs::read_dir(folder)
        .and_then(|mut entries| {
            entries.try_for_each(|entry| benchclaim_types::fs::remove(&entry?.path()))
        })
        .map_err(RunError::io(folder))
}
