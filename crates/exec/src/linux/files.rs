//! Questions of ownership, permission and room.

use std::fs::{self, DirBuilder, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use benchclaim_types::Bytes;
use rustix::fs::{Access, access};

pub(crate) fn runnable(path: PathBuf) -> Option<PathBuf> {
    (path.is_file() && access(&path, Access::EXEC_OK).is_ok()).then_some(path)
}

/// How much more this user can write on the file system of `path`, where that can be told.
pub fn room(path: &Path) -> Option<Bytes> {
    let found = rustix::fs::statvfs(path)
        .ok()
        .filter(|it| it.f_blocks > 0)?;
    let blocks = match rustix::process::geteuid().is_root() {
        _ if found.f_files > 0 && found.f_ffree == 0 => 0,
        true => found.f_bfree,
        false => found.f_bavail,
    };
    Some(Bytes(blocks.saturating_mul(found.f_frsize)))
}

/// The size of the largest file that a job can be allowed, if `ulimit -f` sets one.
pub fn largest_file() -> Option<Bytes> {
    let limit = rustix::process::getrlimit(rustix::process::Resource::Fsize);
    limit.maximum.map(Bytes)
}

pub(crate) fn private_folder(temp: &Path) -> io::Result<PathBuf> {
    let user = rustix::process::geteuid().as_raw();
    let folder = temp.join(format!("bench-{user}"));
    let refuse = |kind, why: &dyn std::fmt::Display| {
        let folder = folder.display();
        io::Error::new(
            kind,
            format!("cannot work in {folder}: {why}; set TMPDIR to another folder"),
        )
    };
    match DirBuilder::new().mode(0o700).create(&folder) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => {
            return Err(refuse(error.kind(), &error));
        }
        _ => {}
    }
    let found = fs::symlink_metadata(&folder)?;
    if !found.is_dir() || found.uid() != user {
        return Err(refuse(
            io::ErrorKind::PermissionDenied,
            &"it is not a folder of yours",
        ));
    }
    if found.mode() & 0o777 != 0o700 {
        fs::set_permissions(&folder, Permissions::from_mode(0o700))?;
    }
    Ok(folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scratch_root_is_private_and_never_a_link() {
        let temp = tempfile::tempdir().unwrap();
        let folder = private_folder(temp.path()).unwrap();
        assert_eq!(fs::metadata(&folder).unwrap().mode() & 0o777, 0o700);
        fs::remove_dir(&folder).unwrap();
        std::os::unix::fs::symlink(temp.path(), &folder).unwrap();
        let error = private_folder(temp.path()).unwrap_err();
        assert!(error.to_string().contains("TMPDIR"), "{error}");
    }
}
