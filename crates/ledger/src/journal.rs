//! Notes of a run in progress, from which the next writer records a run that was killed.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::UNIX_EPOCH;

use benchclaim_types::fs::entries;
use benchclaim_types::sync::lock;
use serde_json::Value;

use crate::file::{Locked, Snapshot, is_at};
use crate::{Ledger, LedgerError};

const EXTENSION: &str = "journal";

/// A file of notes, locked for as long as this value lives.
///
/// Dropping it without [`finish`](Self::finish) abandons it, as a kill would.
pub struct Journal {
    name: String,
    path: PathBuf,
    file: Mutex<Locked>,
}

impl Ledger {
    /// Starts a journal for one run.
    #[doc(hidden)]
    pub fn begin_journal(&self) -> Result<Journal, LedgerError> {
        self.ensure_state_dir()?;
        let folder = self.own_dir("journals");
        Journal::begin(&folder).map_err(LedgerError::io(&folder))
    }

    /// The journals whose runs have died, oldest first. The caller now holds their locks.
    #[doc(hidden)]
    pub fn abandoned_journals(&self) -> Result<Vec<Journal>, LedgerError> {
        let folder = self.own_dir("journals");
        let mut paths = match entries(&folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            other => other.map_err(LedgerError::io(&folder))?,
        };
        paths.retain(|path| path.extension().is_some_and(|found| found == EXTENSION));
        let adopt = |path: &PathBuf| Journal::adopt(path).map_err(LedgerError::io(path));
        paths
            .iter()
            .map(adopt)
            .filter_map(Result::transpose)
            .collect()
    }
}

impl Journal {
    fn new(path: PathBuf, file: File) -> Self {
        Self {
            name: path.file_stem().unwrap_or_default().display().to_string(),
            path,
            file: Mutex::new(Locked(file)),
        }
    }

    fn options() -> OpenOptions {
        OpenOptions::new().read(true).append(true).clone()
    }

    fn begin(folder: &Path) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let now = UNIX_EPOCH.elapsed().unwrap_or_default();
        let create = |name: &Path| Self::options().create_new(true).open(name);
        let prefix = format!("{}-", now.as_micros());
        let file = tempfile::Builder::new()
            .prefix(&prefix)
            .make_in(folder, create)?;
        // It gets the name that others look for only once it is locked.
        file.as_file().lock()?;
        let path = file.path().with_extension(EXTENSION);
        let file = file.persist(&path)?;
        Ok(Self::new(path, file))
    }

    fn adopt(path: &Path) -> io::Result<Option<Self>> {
        use io::ErrorKind::{NotFound, PermissionDenied};
        let file = match Self::options().open(path) {
            // It has just been finished, or it is another user's to record.
            Err(error) if matches!(error.kind(), NotFound | PermissionDenied) => return Ok(None),
            other => other?,
        };
        match file.try_lock() {
            Ok(()) => Ok(is_at(&file, path)?.then(|| Self::new(path.to_owned(), file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    fn with_file<T>(&self, work: impl FnOnce(&File) -> io::Result<T>) -> Result<T, LedgerError> {
        work(&lock(&self.file).0).map_err(LedgerError::io(&self.path))
    }

    /// A name that no other run has.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Adds an entry. Only the first is synced, so that later ones do not disturb a measurement.
    pub fn note(&self, entry: &Value) -> Result<(), LedgerError> {
        self.with_file(|mut file| {
            let first = file.metadata()?.len() == 0;
            // The line end comes first, so that a torn entry cannot swallow this one.
            file.write_all(format!("\n{entry}").as_bytes())?;
            if first { file.sync_data() } else { Ok(()) }
        })
    }

    /// The entries so far, without any that is torn.
    pub fn entries(&self) -> Result<Vec<Value>, LedgerError> {
        self.with_file(|file| {
            let snapshot = Snapshot::of(file)?;
            let bytes = snapshot.bytes(0..snapshot.len())?;
            let lines = bytes.split(|&byte| byte == b'\n');
            Ok(lines
                .filter_map(|line| serde_json::from_slice(line).ok())
                .collect())
        })
    }

    /// Removes the journal, once its run is in the ledger.
    pub fn finish(self) -> Result<(), LedgerError> {
        match fs::remove_file(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            other => other.map_err(LedgerError::io(&self.path)),
        }
    }
}
