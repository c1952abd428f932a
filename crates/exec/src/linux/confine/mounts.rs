//! Builds a sandbox's root from its layout, and moves into it.

use std::ffi::CString;
use std::fs::{self, DirBuilder, File};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};
use std::{env, io};

use benchclaim_types::Bytes;
use rustix::mount::{self, MountFlags, MountPropagationFlags, UnmountFlags};
use rustix::process::pivot_root;

use super::layout::{Kind, Layout};
use crate::platform::sys;

// Places in the workshop, a temporary root from which both the old and the new one can be reached.
const OLD: &str = "/old";
const NEW: &str = "/new";
const COVERS: &str = "/covers";
const COVER_FILE: &str = "/covers/file";
const COVER_FOLDER: &str = "/covers/folder";

/// Keeps mounts from spreading between this namespace and the machine's.
pub(super) fn make_private() -> io::Result<()> {
    Ok(mount::mount_change(
        "/",
        MountPropagationFlags::PRIVATE | MountPropagationFlags::REC,
    )?)
}

/// `tune` is given the new `/proc` while that is still writable.
pub(super) fn build(
    layout: &Layout,
    memory: Option<Bytes>,
    tune: impl FnOnce(&Path) -> io::Result<()>,
) -> io::Result<()> {
    enter_workshop()?;
    for (path, kind) in layout.iter() {
        place(path, kind, memory).map_err(|error| match error.kind() {
            io::ErrorKind::StorageFull => io::Error::other("there are more files to hide than fs.mount-max allows; keep them in a folder of their own"),
            _ => io::Error::other(format!("cannot mount {}: {error}", path.display())),
        })?;
    }
    let proc = under(NEW, Path::new("/proc"));
    fs::create_dir_all(&proc)?;
    mount::mount(
        "proc",
        &proc,
        "proc",
        MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC,
        None,
    )
    .map_err(|error| {
        io::Error::other(format!(
            "cannot mount a new /proc, as happens inside most containers: {error}"
        ))
    })?;
    tune(&proc)?;
    let passages = layout.iter().filter(|(_, kind)| **kind == Kind::Passage);
    for path in passages
        .map(|(path, _)| path)
        .chain(["/proc", "/"].map(Path::new))
    {
        sys::make_read_only(&under(NEW, path), false)?;
    }
    // This stacks the workshop on the new root, from where it is then taken off.
    env::set_current_dir(NEW)?;
    pivot_root(".", ".")?;
    mount::unmount(".", UnmountFlags::DETACH)?;
    env::set_current_dir("/")
}

fn enter_workshop() -> io::Result<()> {
    let workshop = Path::new("/tmp");
    mount_memory(workshop, "mode=755")?;
    let old = under(workshop, Path::new(OLD));
    fs::create_dir(&old)?;
    pivot_root(workshop, &old)?;
    for folder in [NEW, COVERS].map(Path::new) {
        mount_memory(folder, "mode=755")?;
    }
    File::options()
        .write(true)
        .create_new(true)
        .mode(0o000)
        .open(COVER_FILE)?;
    DirBuilder::new().mode(0o000).create(COVER_FOLDER)?;
    sys::make_read_only(Path::new(COVERS), false)
}

fn place(path: &Path, kind: &Kind, memory: Option<Bytes>) -> io::Result<()> {
    let (source, target) = (under(OLD, path), under(NEW, path));
    match kind {
        Kind::Read | Kind::Write => {
            if source.is_dir() {
                fs::create_dir_all(&target)?;
            } else if !target.exists() {
                make_parent(&target)?;
                File::create_new(&target)?;
            }
            mount::mount_bind_recursive(&source, &target)?;
            if *kind == Kind::Read {
                sys::make_read_only(&target, true)?;
            }
            Ok(())
        }
        Kind::Hidden => Ok(mount::mount_bind(
            if target.is_dir() {
                COVER_FOLDER
            } else {
                COVER_FILE
            },
            &target,
        )?),
        Kind::Passage => mount_memory(&target, "mode=755"),
        Kind::Temporary => {
            let size = memory.map(|most| format!(",size={}", most.0.max(1)));
            mount_memory(&target, &format!("mode=1777{}", size.unwrap_or_default()))
        }
        Kind::Link(to) => make_parent(&target).and_then(|()| symlink(to, &target)),
    }
}

fn under(root: impl AsRef<Path>, path: &Path) -> PathBuf {
    root.as_ref().join(path.strip_prefix("/").unwrap_or(path))
}

fn make_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

fn mount_memory(folder: &Path, options: &str) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let options = CString::new(options)?;
    Ok(mount::mount(
        "tmpfs",
        folder,
        "tmpfs",
        MountFlags::NOSUID | MountFlags::NODEV,
        &*options,
    )?)
}
