//! Finding programs, and a place to work.

use std::ffi::OsStr;
use std::path::{self, Path, PathBuf};
use std::{env, io};

use crate::platform;

/// The program that `name` means to a job in `cwd` whose `PATH` is `path`.
///
/// The result is absolute. Links are not followed, since a virtual environment's `python` and a
/// multi-call binary behave by the name that they were started under.
pub fn find_program(name: &str, cwd: &Path, path: &OsStr) -> Option<PathBuf> {
    let folders = if name.contains(path::is_separator) {
        vec![cwd.to_owned()]
    } else {
        env::split_paths(path)
            .map(|folder| cwd.join(folder))
            .collect()
    };
    let found = folders
        .iter()
        .find_map(|folder| platform::runnable(folder.join(name)))?;
    path::absolute(found).ok()
}

/// A folder under the system's temporary folder that only this user can enter, made if need be.
pub fn own_scratch_root() -> io::Result<PathBuf> {
    platform::private_folder(&path::absolute(env::temp_dir())?)
}

/// What changes when a file is written or replaced, and cannot be set back: its inode and change
/// time. Zero where the platform has neither.
pub fn change_mark(metadata: &std::fs::Metadata) -> (u64, i64, i64) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
    }
    #[cfg(not(unix))]
    {
        let _ = metadata;
        (0, 0, 0)
    }
}
