//! Which mounts make up a sandbox. Everything keeps the path that it has outside.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::fs::MetadataExt;
use std::path::{self, Component, Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs, io};

use serde::{Deserialize, Serialize};

use crate::install::SYSTEM_FOLDERS;
use crate::{Sandbox, gpu_devices};

/// What programs read of the machine besides the system's folders.
const ALSO_READABLE: [&str; 12] = [
    "/dev/full",
    "/dev/null",
    "/dev/random",
    "/dev/urandom",
    "/dev/zero",
    "/sys/devices/system",
    "/sys/fs/cgroup",
    "/sys/kernel/mm",
    "/var/cache/fontconfig",
    "/var/lib/aspell",
    "/var/lib/dictionaries-common",
    "/var/lib/ispell",
];

/// What the libraries of GPUs read to find their devices and drivers.
const READABLE_FOR_GPUS: [&str; 5] = [
    "/sys/bus",
    "/sys/class",
    "/sys/dev",
    "/sys/devices",
    "/sys/module",
];

const DESCRIPTOR_LINKS: [(&str, &str); 4] = [
    ("/dev/fd", "/proc/self/fd"),
    ("/dev/stdin", "/proc/self/fd/0"),
    ("/dev/stdout", "/proc/self/fd/1"),
    ("/dev/stderr", "/proc/self/fd/2"),
];

/// The kernel's limit on the links in one path.
const MOST_LINKS: usize = 40;

/// What `/etc` holds that only its owner may read. Root is that owner even without privileges.
static SECRETS: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
    let mut secrets = Vec::new();
    let mut folders = vec![PathBuf::from("/etc")];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            match entry.metadata() {
                Ok(found) if found.mode() & 0o004 == 0 => secrets.push(entry.path()),
                Ok(found) if found.is_dir() => folders.push(entry.path()),
                _ => {}
            }
        }
    }
    secrets
});

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::platform) enum Kind {
    Read,
    Write,
    /// Covered by a file or folder that cannot be opened.
    Hidden,
    /// A read-only folder that holds only the way to deeper mounts.
    Passage,
    /// An empty, writable folder in memory.
    Temporary,
    Link(OsString),
}

/// Mounts in the order in which to make them, outer before inner.
#[derive(Debug, Serialize, Deserialize)]
pub(in crate::platform) struct Layout(Vec<(OsString, Kind)>);

impl Layout {
    /// Fails, naming the path, if something to write is missing or something to hide cannot be found out.
    pub(crate) fn of(sandbox: &Sandbox) -> io::Result<Self> {
        let named = |path: &Path, error: io::Error| {
            io::Error::new(error.kind(), format!("{}: {error}", path.display()))
        };
        let mut wanted = Wanted::default();
        wanted
            .0
            .extend(DESCRIPTOR_LINKS.map(|(link, to)| (link.into(), Kind::Link(to.into()))));
        wanted
            .0
            .extend(["/tmp", "/dev/shm"].map(|folder| (folder.into(), Kind::Temporary)));
        // The home folder is seldom inside a visible one, but it can be.
        let home = env::home_dir().filter(|home| home.parent().is_some());
        for private in home.iter().chain(SECRETS.iter()).flat_map(fs::canonicalize) {
            wanted.0.entry(private).or_insert(Kind::Hidden);
        }
        let system = SYSTEM_FOLDERS.iter().chain(&ALSO_READABLE).map(Path::new);
        for path in system.chain(sandbox.read.iter().map(PathBuf::as_path)) {
            let _ = wanted.show(path, Kind::Read);
        }
        if sandbox.gpu {
            for path in gpu_devices()
                .into_iter()
                .chain(READABLE_FOR_GPUS.map(PathBuf::from))
            {
                let _ = wanted.show(&path, Kind::Read);
            }
        }
        for path in &sandbox.write {
            wanted
                .show(path, Kind::Write)
                .map_err(|error| named(path, error))?;
        }
        for path in &sandbox.hide {
            match fs::canonicalize(path) {
                Ok(real) => wanted.0.extend([(real, Kind::Hidden)]),
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => return Err(named(path, error)),
            }
        }
        Ok(wanted.settle())
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&Path, &Kind)> {
        self.0.iter().map(|(path, kind)| (Path::new(path), kind))
    }
}

#[derive(Default)]
struct Wanted(BTreeMap<PathBuf, Kind>);

impl Wanted {
    /// Shows what `path` leads to, and every link on the way there.
    fn show(&mut self, path: &Path, kind: Kind) -> io::Result<()> {
        let real = fs::canonicalize(path)?;
        let mut path = path::absolute(path)?;
        for _ in 0..MOST_LINKS {
            let Some(next) = self.copy_first_link(&path) else {
                break;
            };
            path = next;
        }
        self.0.insert(real, kind);
        Ok(())
    }

    /// Returns `path` with its first link replaced by that link's target.
    fn copy_first_link(&mut self, path: &Path) -> Option<PathBuf> {
        let mut walked = PathBuf::new();
        let mut parts = path.components();
        while let Some(part) = parts.next() {
            if part == Component::ParentDir {
                walked.pop();
                continue;
            }
            let here = walked.join(part);
            if let Ok(target) = fs::read_link(&here) {
                let mut next = walked.join(&target);
                next.extend(parts);
                self.0.insert(here, Kind::Link(target.into()));
                return Some(next);
            }
            walked = here;
        }
        None
    }

    /// Drops what the mount around it already provides, and adds passages.
    fn settle(self) -> Layout {
        let mut kept = BTreeMap::<PathBuf, Kind>::new();
        for (path, kind) in self.0 {
            let around = path
                .ancestors()
                .skip(1)
                .find_map(|outer| Some((outer, kept.get(outer)?)));
            let shown = matches!(around, Some((_, Kind::Read | Kind::Write)));
            let passage = match (around, &kind) {
                (_, Kind::Hidden) if !shown => continue,
                (_, Kind::Link(_)) if shown => continue,
                (Some((_, Kind::Read)), Kind::Read) | (Some((_, Kind::Write)), Kind::Write) => {
                    continue;
                }
                (Some((outer, Kind::Hidden)), _) => Some(outer),
                // As a mount, the way to a deeper one can be neither renamed nor written in.
                (Some((outer, Kind::Temporary)), _) => path
                    .ancestors()
                    .skip(1)
                    .find(|step| step.parent() == Some(outer)),
                _ => None,
            };
            kept.extend(passage.map(|passage| (passage.to_owned(), Kind::Passage)));
            kept.insert(path, kind);
        }
        Layout(
            kept.into_iter()
                .map(|(path, kind)| (path.into(), kind))
                .collect(),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::Kind::*;
    use super::*;

    #[test]
    fn only_mounts_that_change_something_are_made() {
        let wanted = [
            ("/elsewhere/truth", Hidden),
            ("/p", Read),
            ("/p/corpus", Hidden),
            ("/p/corpus/model", Read),
            ("/p/corpus/truth", Hidden),
            ("/p/src", Read),
            ("/tmp", Temporary),
            ("/tmp/run/7/out", Write),
        ];
        let layout = Wanted(wanted.map(|(path, kind)| (path.into(), kind)).into()).settle();
        let made = [
            ("/p", Read),
            ("/p/corpus", Passage),
            ("/p/corpus/model", Read),
            ("/tmp", Temporary),
            ("/tmp/run", Passage),
            ("/tmp/run/7/out", Write),
        ];
        assert_eq!(layout.0, made.map(|(path, kind)| (path.into(), kind)));
    }
}
