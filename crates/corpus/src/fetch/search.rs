//! Finds files, folders and packed clips by hash, whatever they are called.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use benchclaim_types::Digest;
use rayon::prelude::*;

use super::want::{Shelf, Want};
use crate::progress::Counter;
use crate::root::folder_digest;
use crate::{CorpusError, OnProgress, Stage, paths};

/// What a folder holds, by hash.
#[derive(Default)]
pub(super) struct Index {
    by_hash: HashMap<Digest, PathBuf>,
    /// A pack has no hash of its own, but its size is that of its clips and one line end.
    by_size: BTreeMap<u64, Vec<PathBuf>>,
}

impl Index {
    /// Hashes the files under `folder`: all if `thorough`, else only those named like a wanted file.
    pub(super) fn of(
        folder: &Path,
        wants: &[Want<'_>],
        thorough: bool,
        progress: Option<OnProgress<'_>>,
    ) -> Self {
        let names: HashSet<_> = wants.iter().map(|want| OsStr::new(want.name())).collect();
        let entries = walkdir::WalkDir::new(folder).follow_links(true).into_iter();
        let files: Vec<PathBuf> = entries
            .filter_entry(|entry| entry.depth() == 0 || entry.file_name() != ".git")
            .flatten()
            .filter(|entry| {
                entry.file_type().is_file() && (thorough || names.contains(entry.file_name()))
            })
            .map(walkdir::DirEntry::into_path)
            .collect();
        let (subject, total) = (folder.to_string_lossy(), files.len() as u64);
        let counter = Counter::new(Stage::Searching, &subject, Some(total), progress);
        let hash = |path: PathBuf| {
            counter.add(1);
            let (hash, size) = Digest::of_file(&path).ok()?;
            Some((path, hash, size.0))
        };
        let hashed: Vec<_> = files.into_par_iter().filter_map(hash).collect();
        let mut index = Self::default();
        if thorough && wants.iter().any(|want| want.is_folder()) {
            index.add_folders(folder, &hashed);
        }
        for (path, hash, size) in hashed {
            index.by_size.entry(size).or_default().push(path.clone());
            index.by_hash.insert(hash, path);
        }
        index
    }

    fn add_folders(&mut self, top: &Path, files: &[(PathBuf, Digest, u64)]) {
        let mut folders = HashMap::<&Path, BTreeMap<String, Digest>>::new();
        for (path, hash, _) in files {
            let above = path.ancestors().skip(1);
            for folder in above.take_while(|folder| folder.starts_with(top)) {
                let members = folders.entry(folder).or_default();
                if let Ok(Ok(name)) = path.strip_prefix(folder).map(|it| paths::spell(it, path)) {
                    members.insert(paths::composed(&name), *hash);
                }
            }
        }
        for (folder, members) in folders {
            let hash = folder_digest(members.iter().map(|(name, hash)| (name.as_str(), *hash)));
            self.by_hash.insert(hash, folder.to_owned());
        }
    }

    /// Puts `want` on the shelf if it is here, and says whether it did.
    pub(super) fn supply(&self, want: Want<'_>, shelf: &Shelf<'_>) -> Result<bool, CorpusError> {
        if let Some(hash) = want.whole() {
            let found = self.by_hash.get(&hash);
            return found.map_or(Ok(false), |path| shelf.offer(want, path));
        }
        let ranges = want.blobs.iter().filter_map(|blob| blob.range);
        let ends = ranges.map(|(offset, length)| offset.saturating_add(length));
        let Some(end) = ends.max() else {
            return Ok(false);
        };
        for (size, paths) in self.by_size.range(end..) {
            for path in paths {
                if (size - end <= 1 || path.ends_with(want.name())) && shelf.offer(want, path)? {
                    return Ok(true);
                }
            }
        }
        let in_pieces = want
            .blobs
            .iter()
            .all(|blob| self.by_hash.contains_key(&blob.sha256));
        Ok(in_pieces && shelf.offer_made(want, |to| self.repack(want, end, to))?)
    }

    /// Makes a pack from files that each hold one of its clips.
    fn repack(&self, want: Want<'_>, end: u64, to: &Path) -> io::Result<()> {
        let mut pack = vec![b'\n'; end as usize + 1];
        for blob in want.blobs {
            if let Some(((offset, length), piece)) = blob.range.zip(self.by_hash.get(&blob.sha256))
            {
                let mut place = &mut pack[offset as usize..];
                io::copy(&mut File::open(piece)?.take(length), &mut place)?;
            }
        }
        std::fs::write(to, pack)
    }
}
