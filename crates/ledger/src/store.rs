//! Files named by the hash of what they hold.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use benchclaim_types::schemars;
use benchclaim_types::{Bytes, Digest, Limit, saved};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tempfile::{NamedTempFile, TempDir};

use crate::file::{make_ignored, sync_folder};

/// How a line refers to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
// The schema of a line describes it.
#[derive(schemars::JsonSchema)]
pub struct BlobRef {
    /// The hash of its bytes.
    pub sha256: Digest,
    /// Its length.
    pub size: Bytes,
}

impl BlobRef {
    /// The reference to these bytes.
    pub fn of(bytes: &[u8]) -> Self {
        Self {
            sha256: Digest::of(bytes),
            size: Bytes(bytes.len() as u64),
        }
    }
}

/// A failure to keep or fetch a file.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the fields")]
#[non_exhaustive]
pub enum StoreError {
    /// The store has no such file.
    #[error("{} is missing; get it from where the line came from", path.display())]
    Missing { path: PathBuf },
    /// The file is not what its name says.
    #[error("{} is not what its hash says; restore it from version control", path.display())]
    Corrupt { path: PathBuf },
    /// The file would be what its name says, with its line ends converted.
    #[error("{}: only its line ends have changed (CRLF and LF). {}", path.display(), saved::line_ends_remedy("that folder"))]
    LineEnds { path: PathBuf },
    /// A file could not be read or written.
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
}

fn failed(path: &Path) -> impl Fn(io::Error) -> StoreError + '_ {
    move |cause| StoreError::Io {
        path: path.to_owned(),
        cause,
    }
}

/// A folder of files, each named by its SHA-256 in hex.
#[derive(Clone, Debug)]
pub struct Store {
    folder: PathBuf,
    /// For a store whose files can be made again: the git-ignored folder that holds it.
    scratch_in: Option<PathBuf>,
}

impl Store {
    /// The store in `folder`, which is made on first use. A file is on disk when `put` returns.
    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: folder.into(),
            scratch_in: None,
        }
    }

    pub(crate) fn scratch(state_dir: PathBuf, name: &str) -> Self {
        Self {
            folder: state_dir.join(name),
            scratch_in: Some(state_dir),
        }
    }

    /// The folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Where the file with this hash is, or would be.
    pub fn path(&self, digest: &Digest) -> PathBuf {
        self.folder.join(digest.to_string())
    }

    /// Whether there is a file of this name. Its bytes are not checked.
    pub fn contains(&self, digest: &Digest) -> bool {
        self.path(digest).is_file()
    }

    /// Keeps `bytes`. A damaged copy is replaced.
    pub fn put(&self, bytes: &[u8]) -> Result<BlobRef, StoreError> {
        let blob = BlobRef::of(bytes);
        if self.get(&blob).is_err() {
            let (mut file, _shelter) = self.temporary().map_err(failed(&self.folder))?;
            file.write_all(bytes).map_err(failed(&self.folder))?;
            self.install(file, &blob)?;
        }
        Ok(blob)
    }

    /// Keeps a copy of a file of any size.
    pub fn put_file(&self, source: &Path) -> Result<BlobRef, StoreError> {
        let mut source = File::open(source).map_err(failed(source))?;
        let (mut file, _shelter) = self.temporary().map_err(failed(&self.folder))?;
        // The copy is hashed, since the source may change under us.
        let (sha256, size) = io::copy(&mut source, file.as_file_mut())
            .and_then(|_| Digest::of_file(file.path()))
            .map_err(failed(&self.folder))?;
        let blob = BlobRef { sha256, size };
        self.install(file, &blob)?;
        Ok(blob)
    }

    /// The bytes that `blob` names, checked against its hash.
    pub fn get(&self, blob: &BlobRef) -> Result<Vec<u8>, StoreError> {
        let path = self.path(&blob.sha256);
        let metadata = match fs::metadata(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return Err(StoreError::Missing { path });
            }
            other => other.map_err(failed(&path))?,
        };
        if metadata.is_file() && metadata.len() == blob.size.0 {
            let bytes = Limit::PINNED.read(&path).map_err(failed(&path))?;
            if BlobRef::of(&bytes) == *blob {
                return Ok(bytes);
            }
        }
        if saved::is_converted(&path, &blob.sha256) {
            return Err(StoreError::LineEnds { path });
        }
        Err(StoreError::Corrupt { path })
    }

    /// Copies from `other` each file that `body` refers to and that this store lacks.
    ///
    /// Files that `other` lacks too are passed over. Returns how many were copied.
    pub(crate) fn copy_referenced(&self, body: &Value, other: &Store) -> Result<usize, StoreError> {
        if body.is_object()
            && let Ok(blob) = BlobRef::deserialize(body)
            && !self.contains(&blob.sha256)
        {
            return match other.get(&blob) {
                Err(StoreError::Missing { .. }) => Ok(0),
                bytes => self.put(&bytes?).map(|_| 1),
            };
        }
        let members = body.as_object().into_iter().flat_map(Map::values);
        let below = members.chain(body.as_array().into_iter().flatten());
        below.map(|value| self.copy_referenced(value, other)).sum()
    }

    fn temporary(&self) -> io::Result<(NamedTempFile, Option<TempDir>)> {
        let make = || match self.scratch_in {
            // Git ignores all of this store, so a file that a kill leaves behind needs no shelter.
            Some(_) => tempfile::Builder::new()
                .make_in(&self.folder, |name| File::create_new(name))
                .map(|file| (file, None)),
            None => benchclaim_types::fs::sheltered_file(&self.folder)
                .map(|(file, shelter)| (file, Some(shelter))),
        };
        make().or_else(|_| {
            self.scratch_in.as_deref().map_or(Ok(()), make_ignored)?;
            fs::create_dir_all(&self.folder)?;
            make()
        })
    }

    fn install(&self, file: NamedTempFile, blob: &BlobRef) -> Result<(), StoreError> {
        let (path, durable) = (self.path(&blob.sha256), self.scratch_in.is_none());
        if durable {
            file.as_file().sync_all().map_err(failed(&path))?;
        }
        file.persist(&path)
            .map_err(|error| failed(&path)(error.error))?;
        if durable {
            sync_folder(&self.folder);
        }
        Ok(())
    }
}
