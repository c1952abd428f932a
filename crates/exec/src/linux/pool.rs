//! A launcher for each recent sandbox, so that a sandbox is set up once.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path;
use std::sync::Arc;

use super::link::Link;
use crate::{ExecError, Job, Sandbox};

const MOST_KEPT: usize = 16;

#[derive(Default)]
pub(super) struct Pool {
    /// The most recently used is last.
    kept: Vec<Kept>,
    /// A launcher that was told to exit. That is slow, so it is not waited for yet.
    leaving: Option<Link>,
}

struct Kept {
    sandbox: Arc<Sandbox>,
    /// What the sandbox's paths led to. A mount keeps showing a folder that has been replaced.
    identities: Vec<Option<(u64, u64)>>,
    link: Link,
}

impl Pool {
    pub(super) fn latest(&mut self) -> Option<&mut Link> {
        self.kept.last_mut().map(|kept| &mut kept.link)
    }

    /// The launcher in `sandbox`, which `open` starts if need be.
    pub(super) fn link(
        &mut self,
        sandbox: &Arc<Sandbox>,
        open: impl FnOnce() -> Result<Link, ExecError>,
    ) -> Result<&mut Link, ExecError> {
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
        let found = self.kept.iter().position(|kept| kept.sandbox == *sandbox);
        let oldest = (self.kept.len() == MOST_KEPT).then_some(0);
        let entry = match found.or(oldest).map(|index| self.kept.remove(index)) {
            Some(kept) if found.is_some() && kept.identities == identities => kept,
            unfit => {
                if let Some(mut unfit) = unfit {
                    unfit.link.hang_up();
                    self.leaving = Some(unfit.link);
                }
                Kept {
                    sandbox: Arc::clone(sandbox),
                    identities,
                    link: open()?,
                }
            }
        };
        let index = self.kept.len();
        self.kept.push(entry);
        Ok(&mut self.kept[index].link)
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.kept.iter_mut().for_each(|kept| kept.link.hang_up());
    }
}

/// Standard output is opened inside the sandbox, where a path in the private `/tmp` would be lost.
pub(super) fn check_stdout(job: &Job) -> Result<(), ExecError> {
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
