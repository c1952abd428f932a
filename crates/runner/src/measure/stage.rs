//! Copies of the inputs, each in a folder of its own, and kept as they were.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use benchclaim_corpus::{Blob, Corpus};
use benchclaim_scoring::Input;
use benchclaim_types::Bytes;
use rayon::prelude::*;

use crate::base::{RunError, scratch};

/// Every copy gets this time, long past, so that any write shows. Tools that store their input's
/// time, as gzip does, then also give the same output in every run.
const COPIED_AT: Duration = Duration::from_secs(946_684_800);

/// Where a copy's bytes come from.
pub(crate) enum Original<'a> {
    Corpus(&'a Corpus, &'a Blob),
    Made(Input),
    File { path: PathBuf, name: String },
}

/// Gives the original of each item, whenever a copy must be made.
pub(crate) type Originals<'a> = Box<dyn Fn(usize) -> Result<Original<'a>, RunError> + Sync + 'a>;

/// The inputs of one pass.
pub(crate) struct Stage<'a> {
    folder: PathBuf,
    originals: Originals<'a>,
    /// Whether a command puts `{input}` into a longer text, which a shell may then read.
    plain_names: bool,
    copies: Vec<Copy>,
}

struct Copy {
    path: PathBuf,
    size: Bytes,
    stamp: Option<u64>,
    folder_time: Option<SystemTime>,
}

impl<'a> Stage<'a> {
    /// Copies `count` originals into `folder`.
    pub(crate) fn new(
        folder: PathBuf,
        count: usize,
        plain_names: bool,
        originals: Originals<'a>,
    ) -> Result<Self, RunError> {
        let mut stage = Self {
            folder,
            originals,
            plain_names,
            copies: Vec::new(),
        };
        stage.copies = (0..count)
            .into_par_iter()
            .map(|index| stage.copy(index))
            .collect::<Result<_, _>>()?;
        Ok(stage)
    }

    pub(crate) fn len(&self) -> usize {
        self.copies.len()
    }

    pub(crate) fn path(&self, index: usize) -> &Path {
        &self.copies[index].path
    }

    pub(crate) fn size(&self, index: usize) -> Bytes {
        self.copies[index].size
    }

    /// Whether the input is as it was copied.
    pub(crate) fn is_intact(&self, index: usize) -> bool {
        let copy = &self.copies[index];
        stamp(&copy.path) == copy.stamp
    }

    /// Copies the input again if it was changed, or if anything was left beside it.
    pub(crate) fn restore(&mut self, index: usize) -> Result<(), RunError> {
        let copy = &self.copies[index];
        if !self.is_intact(index) || copy.path.parent().and_then(modified) != copy.folder_time {
            self.copies[index] = self.copy(index)?;
        }
        Ok(())
    }

    /// Removes the copies until they are restored, so that a decoder cannot read what it must make.
    pub(crate) fn withdraw(&self) -> Result<(), RunError> {
        let rooms = (0..self.len())
            .into_par_iter()
            .map(|index| self.room(index));
        rooms.try_for_each(|room| scratch::remove(&room))
    }

    fn room(&self, index: usize) -> PathBuf {
        self.folder.join(index.to_string())
    }

    fn copy(&self, index: usize) -> Result<Copy, RunError> {
        let room = self.room(index);
        scratch::empty(&room)?;
        let original = (self.originals)(index)?;
        let path = room.join(self.file_name(match &original {
            Original::Corpus(_, blob) => &blob.path,
            Original::Made(Input { name, .. }) | Original::File { name, .. } => name,
        }));
        let size = match original {
            Original::Corpus(corpus, blob) => Ok(corpus.copy_to(blob, &path)?),
            Original::Made(input) => {
                fs::write(&path, &input.bytes).map(|()| Bytes(input.bytes.len() as u64))
            }
            Original::File { path: from, .. } => fs::copy(from, &path).map(Bytes),
        };
        let size = size
            .and_then(|size| backdate(&room).map(|()| size))
            .map_err(RunError::io(&path))?;
        Ok(Copy {
            stamp: stamp(&path),
            folder_time: modified(&room),
            path,
            size,
        })
    }

    fn file_name(&self, original: &str) -> String {
        let name = original
            .trim_end_matches('/')
            .rsplit(['/', '\\'])
            .next()
            .unwrap_or_default();
        let kept = |c: char| match self.plain_names {
            true => c.is_alphanumeric() || "._-+".contains(c),
            false => !c.is_control(),
        };
        match name {
            "" | "." | ".." => "input".into(),
            _ => name
                .chars()
                .map(|c| if kept(c) { c } else { '_' })
                .collect(),
        }
    }
}

fn backdate(path: &Path) -> io::Result<()> {
    let set = |file: io::Result<File>| file?.set_modified(SystemTime::UNIX_EPOCH + COPIED_AT);
    if !path.is_dir() {
        return set(File::options().write(true).open(path));
    }
    for entry in fs::read_dir(path)? {
        backdate(&entry?.path())?;
    }
    // Not every platform opens folders. There a folder's own time serves.
    set(File::open(path)).or(Ok(()))
}

fn modified(path: &Path) -> Option<SystemTime> {
    fs::symlink_metadata(path)
        .and_then(|found| found.modified())
        .ok()
}

/// A number that changes when the file at `path`, or any file below it, is written or replaced.
fn stamp(path: &Path) -> Option<u64> {
    let found = fs::symlink_metadata(path).ok()?;
    if found.is_dir() {
        let entries = fs::read_dir(path).ok()?;
        return entries
            .map(|entry| stamp(&entry.ok()?.path()))
            .try_fold(1u64, |sum, one| Some(sum.wrapping_add(one?)));
    }
    let mut hasher = DefaultHasher::new();
    (
        path.as_os_str(),
        found.len(),
        found.modified().ok(),
        benchclaim_exec::change_mark(&found),
    )
        .hash(&mut hasher);
    Some(hasher.finish())
}
