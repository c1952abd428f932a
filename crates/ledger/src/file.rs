//! The ledger file as readers and writers hold it.
//!
//! The lock is on the file itself, so that it holds whatever name the file is reached by.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use benchclaim_types::fs::folder_of;
use benchclaim_types::{Limit, text};

use crate::records::{Record, Records};

/// For a ledger that cannot be streamed.
const IN_MEMORY: Limit = Limit {
    remedy: "a larger ledger must be a plain file in UTF-8",
    ..Limit::FILE
};

/// Changes whenever a file is written or replaced.
pub(crate) type Stamp = [u64; 4];

pub(crate) fn stamp(metadata: &Metadata) -> Stamp {
    let modified = metadata.modified().ok();
    let modified = modified.and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    let (inode, changed) = inode_and_change_time(metadata);
    [
        metadata.len(),
        modified.unwrap_or_default().as_nanos() as u64,
        inode,
        changed,
    ]
}

/// Stays the same while a file is written, and differs in any copy of the file.
pub(crate) fn identity(metadata: &Metadata) -> [u8; 16] {
    let created = metadata.created().ok();
    let created = created.and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    let inode = u128::from(inode_and_change_time(metadata).0);
    (created.unwrap_or_default().as_nanos() << 64 | inode).to_le_bytes()
}

#[cfg(unix)]
fn inode_and_change_time(metadata: &Metadata) -> (u64, u64) {
    use std::os::unix::fs::MetadataExt;
    let changed = (metadata.ctime() as u64) << 30 | metadata.ctime_nsec() as u64;
    (metadata.ino(), changed)
}

#[cfg(not(unix))]
fn inode_and_change_time(_: &Metadata) -> (u64, u64) {
    (0, 0)
}

/// Whether `path` still names `file`, which may have been replaced or removed while we waited.
pub(crate) fn is_at(file: &File, path: &Path) -> io::Result<bool> {
    let inode = |metadata: &Metadata| inode_and_change_time(metadata).0;
    match fs::metadata(path) {
        Ok(named) => Ok(inode(&named) == inode(&file.metadata()?)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        Err(error) => Err(error),
    }
}

/// Refuses a file longer than this process may write, since trying would kill it.
pub(crate) fn check_size_limit(len: u64) -> io::Result<()> {
    #[cfg(unix)]
    let limit = rustix::process::getrlimit(rustix::process::Resource::Fsize).current;
    #[cfg(not(unix))]
    let limit = None::<u64>;
    match limit {
        Some(limit) if len > limit => Err(io::Error::new(
            io::ErrorKind::FileTooLarge,
            format!("it would pass the limit of {limit} bytes that `ulimit -f` sets"),
        )),
        _ => Ok(()),
    }
}

/// Makes the names in `folder` survive a power cut, where the system can.
pub(crate) fn sync_folder(folder: &Path) {
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
}

/// Makes a folder that git ignores.
pub(crate) fn make_ignored(folder: &Path) -> io::Result<()> {
    let ignore = folder.join(".gitignore");
    if !fs::metadata(&ignore).is_ok_and(|file| file.len() > 0) {
        fs::create_dir_all(folder)?;
        fs::write(ignore, "*\n")?;
    }
    Ok(())
}

/// A file that no other writer holds.
pub(crate) struct Locked(pub File);

impl Locked {
    /// Waits for the lock on `path`, making the file if need be.
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        fs::create_dir_all(folder_of(path))?;
        loop {
            let mut options = OpenOptions::new();
            let file = options.read(true).write(true).create(true).open(path)?;
            if !file.metadata()?.is_file() {
                return Err(io::Error::other("it is not a regular file"));
            }
            file.lock()?;
            if is_at(&file, path)? {
                return Ok(Self(file));
            }
        }
    }
}

impl Drop for Locked {
    fn drop(&mut self) {
        // Closing is not enough while a child that was forked meanwhile has a copy.
        let _ = self.0.unlock();
    }
}

/// A ledger's text as UTF-8, as it stood at one moment between appends.
pub(crate) enum Snapshot {
    OnDisk(File, Stamp),
    /// A file that is missing, is UTF-16, or is a pipe.
    InMemory(Arc<Vec<u8>>),
}

impl Snapshot {
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        let file = match File::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return Ok(Self::InMemory(Arc::default()));
            }
            other => other?,
        };
        // A file system without locks has no writers either.
        let _ = file.lock_shared();
        let snapshot = Self::of(&file);
        // On Windows a writer's lock would make our reads fail, so writers wait for us.
        if cfg!(unix) {
            let _ = file.unlock();
        }
        snapshot
    }

    /// The text of a file on which the caller holds a lock.
    pub(crate) fn of(mut file: &File) -> io::Result<Self> {
        let metadata = file.metadata()?;
        let mut bytes = Vec::new();
        if metadata.is_file() {
            file.rewind()?;
        }
        file.take(2).read_to_end(&mut bytes)?;
        let (encoding, _) = text::Encoding::default().of(&bytes);
        if metadata.is_file() && encoding.has_plain_lines() && !bytes.contains(&0) {
            return Ok(Self::OnDisk(file.try_clone()?, stamp(&metadata)));
        }
        IN_MEMORY.check(metadata.len())?;
        let bytes = IN_MEMORY.read_from(bytes.as_slice().chain(file))?;
        // A crash can leave NUL bytes too, but never one after each of a line's first characters.
        if encoding.has_plain_lines() && memchr::memmem::find(&bytes, b"{\0\"\0").is_some() {
            text::decode(&bytes)?;
        }
        Ok(Self::of_bytes(bytes))
    }

    /// Text that does not decode is kept as it is, so that its good lines are still read.
    pub(crate) fn of_bytes(bytes: Vec<u8>) -> Self {
        let decoded = text::decode(&bytes).map(|text| text.into_owned().into_bytes());
        Self::InMemory(decoded.unwrap_or(bytes).into())
    }

    pub(crate) fn len(&self) -> u64 {
        match self {
            Self::OnDisk(_, [len, ..]) => *len,
            Self::InMemory(bytes) => bytes.len() as u64,
        }
    }

    pub(crate) fn reader(&self, span: Range<u64>) -> io::Result<Box<dyn BufRead + Send + '_>> {
        let len = span.end.saturating_sub(span.start);
        Ok(match self {
            Self::OnDisk(file, _) => {
                let mut file: &File = file;
                file.seek(SeekFrom::Start(span.start))?;
                let buffer = len.min(1 << 18) as usize;
                Box::new(BufReader::with_capacity(buffer, file.take(len)))
            }
            Self::InMemory(bytes) => {
                let rest = bytes.get(span.start as usize..).unwrap_or_default();
                Box::new(rest.take(len))
            }
        })
    }

    pub(crate) fn records(&self) -> io::Result<Records<Box<dyn BufRead + Send + '_>>> {
        self.reader(0..self.len()).map(Records::new)
    }

    /// The record at `span`, which begins on the line `number`.
    pub(crate) fn record(&self, number: usize, span: &Range<u64>) -> io::Result<Record> {
        let found = Records::new(self.reader(span.clone())?).next_record()?;
        Ok(Record {
            number,
            span: span.clone(),
            bytes: found.map(|record| record.bytes).unwrap_or_default(),
        })
    }

    /// All that `version` holds, unless that is whole lines with which this text begins. Those are never held in memory.
    pub(crate) fn unless_it_starts_with(
        &self,
        version: &mut dyn BufRead,
    ) -> io::Result<Option<Vec<u8>>> {
        let (mut own, mut same, mut last) = (self.reader(0..self.len())?, 0, b'\n');
        loop {
            let (ours, theirs) = (own.fill_buf()?, version.fill_buf()?);
            if theirs.is_empty() && last == b'\n' {
                return Ok(None);
            }
            let length = ours.len().min(theirs.len());
            if length == 0 || ours[..length] != theirs[..length] {
                break;
            }
            (same, last) = (same + length as u64, theirs[length - 1]);
            own.consume(length);
            version.consume(length);
        }
        let mut bytes = self.bytes(0..same)?;
        version.read_to_end(&mut bytes)?;
        Ok(Some(bytes))
    }

    pub(crate) fn bytes(&self, span: Range<u64>) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.reader(span)?.read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}
