//! Downloads kept by hash, for all of a user's projects. Any part of it may be deleted at any time.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use benchclaim_types::Digest;
use benchclaim_types::fs::{folder_of, remove};

use crate::{Tree, copy};

/// `$BENCH_CACHE`, or else `bench` in the user's cache folder.
pub fn default_cache() -> Option<PathBuf> {
    let set = |name| {
        std::env::var_os(name)
            .filter(|value| !value.is_empty())
            .map(PathBuf::from)
    };
    let users = || {
        set("XDG_CACHE_HOME")
            .or_else(|| set("LOCALAPPDATA"))
            .or_else(|| Some(set("HOME")?.join(".cache")))
    };
    set("BENCH_CACHE").or_else(|| Some(users()?.join("bench")))
}

pub(super) struct Cache {
    folder: PathBuf,
    /// False when a scratch folder stands in for it.
    lasts: bool,
}

impl Cache {
    pub(super) fn open(folder: Option<&Path>, scratch: &Path) -> Self {
        Self {
            folder: folder.unwrap_or(scratch).to_owned(),
            lasts: folder.is_some(),
        }
    }

    pub(super) fn entry(&self, key: Digest) -> PathBuf {
        self.folder.join("sha256").join(key.to_string())
    }

    /// The folder of unfinished downloads.
    pub(super) fn partial(&self) -> PathBuf {
        self.folder.join("partial")
    }

    pub(super) fn forget(&self, key: Digest) {
        // An entry that cannot be removed is checked again, and refused again, the next time.
        let _ = remove(&self.entry(key));
    }

    /// Keeps a copy of `from`. A cache that is full or read-only only costs a later download.
    pub(super) fn keep(&self, key: Digest, from: &Path, tree: Option<Tree>) {
        if self.lasts && from.exists() {
            let _ = copy_whole(from, tree, &self.entry(key));
        }
    }

    /// Moves a finished download in, and says where it now is.
    pub(super) fn adopt(&self, key: Digest, from: &Path) -> PathBuf {
        let entry = self.entry(key);
        let moved = fs::create_dir_all(folder_of(&entry)).and_then(|()| fs::rename(from, &entry));
        if moved.is_ok() {
            entry
        } else {
            from.to_owned()
        }
    }
}

/// Copies so that `to` never exists in part.
fn copy_whole(from: &Path, tree: Option<Tree>, to: &Path) -> io::Result<()> {
    fs::create_dir_all(folder_of(to))?;
    let aside = tempfile::tempdir_in(folder_of(to))?;
    let copy = aside.path().join("copy");
    if from.is_dir() {
        copy::whole(from, tree, &copy)?;
    } else {
        fs::copy(from, &copy)?;
    }
    fs::rename(copy, to)
}
