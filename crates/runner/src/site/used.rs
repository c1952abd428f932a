//! The files that tools were seen to use: their names in a line, and where those names lead today.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use benchclaim_claim::{Spec, UsedAs, UsedFile};
use benchclaim_types::sync::lock;
use benchclaim_types::{Bytes, Digest};

use super::{Program, Project, Venue};
use crate::base::paths::relative;

/// How the name of a file in a program's installation begins. The program's name and `}` follow.
pub(super) const INSTALLATION: &str = "{install:";

/// The folders that the system's package manager fills.
const SYSTEM: [&str; 10] = [
    "/bin",
    "/etc",
    "/lib",
    "/lib32",
    "/lib64",
    "/run",
    "/sbin",
    "/usr",
    "/var/cache",
    "/var/lib",
];

/// Whether `path` is the system's own. What is in `/usr/local` was put there by hand.
pub(crate) fn is_system(path: &Path) -> bool {
    SYSTEM.iter().any(|folder| path.starts_with(folder)) && !path.starts_with("/usr/local")
}

/// Whether the file at `path` was written after `time`.
pub(crate) fn is_newer(path: &Path, time: SystemTime) -> bool {
    path.metadata().is_ok_and(|found| {
        let (_, seconds, nanos) = benchclaim_exec::change_mark(&found);
        UNIX_EPOCH + Duration::new(seconds.unsigned_abs(), nanos as u32) >= time
    })
}

/// What differs once a file has been written or replaced, even if its bytes were put back. A new hard
/// link, which build tools make, leaves it the same.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Mark {
    inode: u64,
    pub(crate) modified: SystemTime,
    pub(crate) size: u64,
}

impl Mark {
    /// The mark of `path`, if that is a regular file.
    pub(crate) fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok().filter(|found| found.is_file())?;
        Some(Self {
            inode: benchclaim_exec::change_mark(&metadata).0,
            modified: metadata.modified().ok()?,
            size: metadata.len(),
        })
    }
}

/// Hashes files from any thread, each once for as long as its mark stays the same.
#[derive(Default)]
pub(crate) struct Hashes(Mutex<HashMap<PathBuf, (Mark, Digest)>>);

impl Hashes {
    pub(crate) fn of(&self, path: &Path) -> Option<(Mark, Digest, Bytes)> {
        let mark = Mark::of(path)?;
        let known = lock(&self.0)
            .get(path)
            .copied()
            .filter(|known| known.0 == mark);
        let digest = known
            .map(|known| known.1)
            .or_else(|| Some(Digest::of_file(path).ok()?.0))?;
        lock(&self.0).insert(path.to_owned(), (mark, digest));
        Some((mark, digest, Bytes(mark.size)))
    }
}

impl Project {
    /// The top of its repository, or else its own folder.
    pub(crate) fn top(&self) -> &Path {
        let mut folders = self.folder.ancestors();
        folders
            .find(|folder| folder.join(".git").exists())
            .unwrap_or(&self.folder)
    }

    /// How a line names the file at `path`, which `spec` used. `top` is that of the project that it ran in.
    pub(crate) fn name_of(&self, spec: &Spec, top: &Path, path: &Path) -> String {
        let name = match path.starts_with(top) {
            true => relative(&self.of(spec).folder, path),
            false => path.to_string_lossy().into_owned(),
        };
        // A challenger's rival has the real home folder, where the engine may have been given another.
        (self.of(spec)).lightly_scrubbed(spec, &self.lightly_scrubbed(spec, &name))
    }

    /// The program that `name` means on the `PATH` of `spec`.
    pub(crate) fn found(&self, spec: &Spec, name: &str) -> Option<PathBuf> {
        let (spec, command) = (
            Spec {
                secrets: Vec::new(),
                ..spec.clone()
            },
            [name.to_owned()],
        );
        Some(
            Program::find(&Venue::host(), self, &spec, &command)
                .ok()?
                .path,
        )
    }

    /// The same program, with its links followed.
    pub(crate) fn command_of(&self, spec: &Spec, name: &str) -> Option<PathBuf> {
        self.found(spec, name)?.canonicalize().ok()
    }

    /// Where the file of an installation that a line calls `name` is now.
    fn installed(&self, spec: &Spec, name: &str) -> Option<PathBuf> {
        let (word, rest) = name.strip_prefix(INSTALLATION)?.split_once("}/")?;
        let within = |root: &PathBuf| {
            Some(root.parent()?.join(rest)).filter(|path| path.starts_with(root) && path.exists())
        };
        let roots = benchclaim_exec::install_roots(&self.found(spec, word)?);
        roots.iter().find_map(within)
    }

    /// Where a `file` that `spec` used is now.
    pub(crate) fn place_of(&self, spec: &Spec, file: &UsedFile) -> Option<PathBuf> {
        match file.used_as {
            UsedAs::Command => self.command_of(spec, &file.path),
            _ if file.path.starts_with(INSTALLATION) => self.installed(spec, &file.path),
            // For a baseline this word names today's project, which it reached from its own.
            _ if file.path.starts_with("{project}") => {
                Some(self.expand(spec, &file.path, &|_| None).into())
            }
            _ => Some(self.locate(spec, &file.path)),
        }
    }
}
