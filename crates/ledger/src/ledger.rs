//! A ledger file and the folders that lie beside it.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::{fmt, fs, io};

use benchclaim_types::fs::{Replacement, folder_of};

use crate::file::{Snapshot, make_ignored};
use crate::{LedgerError, Store};

/// A ledger file, which need not exist yet. Any number of processes may use it at once.
#[derive(Clone)]
pub struct Ledger {
    path: PathBuf,
    /// What a pipe held, since it can be read only once.
    piped: Arc<OnceLock<Arc<Vec<u8>>>>,
}

impl fmt::Debug for Ledger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Ledger({:?})", self.path)
    }
}

impl Ledger {
    /// The ledger at `path`. Nothing is read or made.
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            piped: Arc::default(),
        }
    }

    /// A ledger to be read from `bytes`, such as standard input's. `path` names it in errors.
    pub fn of_bytes(path: impl Into<PathBuf>, bytes: Vec<u8>) -> Self {
        let ledger = Self::at(path);
        if let Snapshot::InMemory(text) = Snapshot::of_bytes(bytes) {
            ledger.piped.get_or_init(|| text);
        }
        ledger
    }

    /// The file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The folder that holds the file.
    pub(crate) fn folder(&self) -> &Path {
        folder_of(&self.path)
    }

    /// `.bench` beside the file: journals, caches and outputs, none of which belong in git.
    pub fn state_dir(&self) -> PathBuf {
        self.folder().join(".bench")
    }

    /// Makes [`state_dir`](Self::state_dir), hidden from git, and returns it.
    #[doc(hidden)]
    pub fn ensure_state_dir(&self) -> Result<PathBuf, LedgerError> {
        let folder = self.state_dir();
        make_ignored(&folder).map_err(LedgerError::io(&folder))?;
        Ok(folder)
    }

    /// `evidence` beside the file: what lines refer to by hash, meant to be committed.
    pub fn evidence(&self) -> Store {
        Store::at(self.folder().join("evidence"))
    }

    /// Tools' outputs, in the state folder. They are not synced to disk.
    #[doc(hidden)]
    pub fn outputs(&self) -> Store {
        Store::scratch(self.state_dir(), "outputs")
    }

    /// This file's own folder for `topic`, since several ledgers may share the state folder.
    pub(crate) fn own_dir(&self, topic: &str) -> PathBuf {
        let name = self.path.file_name().unwrap_or(OsStr::new("ledger"));
        self.state_dir().join(topic).join(name)
    }

    pub(crate) fn snapshot(&self) -> Result<Snapshot, LedgerError> {
        if let Some(bytes) = self.piped.get() {
            return Ok(Snapshot::InMemory(bytes.clone()));
        }
        let snapshot = Snapshot::open(&self.path).map_err(LedgerError::io(&self.path))?;
        if let Snapshot::InMemory(bytes) = &snapshot
            && fs::metadata(&self.path).is_ok_and(|found| !found.is_file())
        {
            self.piped.get_or_init(|| bytes.clone());
        }
        Ok(snapshot)
    }

    /// Replaces the file in one step by what `fill` writes, through any symbolic link. The caller holds the lock.
    pub(crate) fn replace(
        &self,
        fill: impl FnOnce(&mut Replacement) -> io::Result<()>,
    ) -> io::Result<()> {
        let target = fs::canonicalize(&self.path)?;
        let mut file = unseen_replacement(&target)?;
        fill(&mut file)?;
        file.commit()?;
        crate::file::sync_folder(folder_of(&target));
        Ok(())
    }
}

/// A replacement of `path` that git does not see if this process is killed before its end.
pub(crate) fn unseen_replacement(path: &Path) -> io::Result<Replacement> {
    let folder = Ledger::at(path).state_dir();
    // A state folder that is a link may lead to another file system.
    match make_ignored(&folder).is_ok() && !folder.is_symlink() {
        true => Replacement::by_way_of(&folder, path),
        false => Replacement::of(path),
    }
}
