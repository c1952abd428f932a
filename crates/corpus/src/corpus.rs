//! A manifest together with its files.

use std::collections::HashSet;
use std::fmt;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use benchclaim_types::{Bytes, Digest, Limit};
use rayon::prelude::*;

use crate::drift::shown;
use crate::root::{Opened, Reader, Root};
use crate::{
    Blob, Change, Clip, CorpusError, Drift, Drifted, Manifest, OnProgress, Problem, Split, Tree,
    copy, endings, tree, verify,
};

/// A manifest, and the folder that holds its files.
#[derive(Debug)]
pub struct Corpus {
    manifest: Manifest,
    pub(crate) root: Root,
    origin: Option<PathBuf>,
    /// The line of each clip in `origin`.
    lines: Vec<usize>,
    /// How many truths the manifest gave no hash for.
    pub(crate) unpinned: usize,
    digest: OnceLock<Digest>,
}

/// Something that the user of a corpus should be told, but that stops nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Warning {
    /// Truths have no hash in the manifest, so an edit to one would not be seen as drift.
    UnpinnedTruths {
        /// How many.
        count: usize,
        /// The manifest.
        manifest: PathBuf,
    },
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::UnpinnedTruths { count, manifest } = self;
        let manifest = shown(manifest);
        let truths = if *count == 1 {
            "truth is"
        } else {
            "truths are"
        };
        write!(
            f,
            "{manifest}: {count} {truths} unpinned, so an edit would go unnoticed; pin with `bench corpus pin {manifest}`"
        )
    }
}

impl Corpus {
    /// Reads a manifest and checks that no path leaves its root. [`Corpus::verify`] checks the bytes.
    pub fn open(manifest_path: impl AsRef<Path>) -> Result<Self, CorpusError> {
        let corpus = Self::load(manifest_path.as_ref())?;
        corpus.refuse_links_out()?;
        Ok(corpus)
    }

    /// As [`Corpus::open`], but a link out of the root is only noticed when it is read or verified.
    pub fn load(manifest_path: &Path) -> Result<Self, CorpusError> {
        let (manifest, lines) = Manifest::load_placed(manifest_path)?;
        let root = manifest.root_from(manifest_path);
        Ok(Self {
            origin: Some(manifest_path.to_owned()),
            lines,
            ..Self::new(manifest, root)
        })
    }

    /// A corpus whose files are under `root`, whatever the manifest's own `root` says.
    ///
    /// Unpinned truths take the hash that they have now, so that the digest covers them.
    pub fn new(mut manifest: Manifest, root: PathBuf) -> Self {
        let root = Root::at(root);
        let truths = manifest.clips.iter_mut().flat_map(|clip| &mut clip.truth);
        let unpinned: Vec<&mut Blob> = truths.filter(|truth| !truth.is_pinned()).collect();
        let count = unpinned.len();
        if count > 0 {
            unpinned.into_par_iter().for_each_init(
                || root.reader(),
                // One that cannot be read stays unpinned, and `verify` reports it.
                |reader, truth| truth.sha256 = hash_now(reader, truth).unwrap_or(Blob::UNPINNED),
            );
        }
        Self {
            manifest,
            root,
            origin: None,
            lines: Vec::new(),
            unpinned: count,
            digest: OnceLock::new(),
        }
    }

    /// The manifest.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The file that the manifest was read from, if any.
    pub fn manifest_path(&self) -> Option<&Path> {
        self.origin.as_deref()
    }

    /// The folder that holds the files.
    pub fn root(&self) -> &Path {
        &self.root.path
    }

    /// See [`Manifest::digest`].
    pub fn digest(&self) -> Digest {
        *self.digest.get_or_init(|| self.manifest.digest())
    }

    /// The clips on one side, sorted by id.
    pub fn clips(&self, split: Split) -> Vec<&Clip> {
        self.manifest
            .clips
            .iter()
            .filter(|clip| clip.split == split)
            .collect()
    }

    /// As [`Corpus::clips`], but a side with no clip is an error.
    pub fn require(&self, split: Split) -> Result<Vec<&Clip>, CorpusError> {
        let clips = self.clips(split);
        if clips.is_empty() {
            Err(self.refuse(None, Problem::EmptySplit(split)))
        } else {
            Ok(clips)
        }
    }

    /// What the user should be told.
    pub fn warnings(&self) -> Vec<Warning> {
        let unpinned = || Warning::UnpinnedTruths {
            count: self.unpinned,
            manifest: self.label().to_owned(),
        };
        (self.unpinned > 0).then(unpinned).into_iter().collect()
    }

    /// Hashes every file once, in parallel, and lists all that differ.
    pub fn verify(&self) -> Result<(), Drift> {
        self.verify_with(None)
    }

    /// As [`Corpus::verify`], telling of each file that is done.
    pub fn verify_with(&self, progress: Option<OnProgress<'_>>) -> Result<(), Drift> {
        let files = verify::drifted(&self.root, &self.manifest.clips, progress);
        if files.is_empty() {
            Ok(())
        } else {
            Err(self.drift(files))
        }
    }

    /// Where a blob's file is. Nothing is checked: prefer [`Corpus::read`] and [`Corpus::copy_to`].
    pub fn locate(&self, blob: &Blob) -> PathBuf {
        self.root.locate(&blob.path)
    }

    /// The path whose last part names a copy of `blob`. A picture or a sound in a pack gains its
    /// format's ending, since many tools go by that.
    #[doc(hidden)]
    pub fn name_of(&self, blob: &Blob) -> String {
        let ending = blob.range.and_then(|range| {
            let file = self
                .root
                .reader()
                .open_range(&blob.path, Some(range))
                .ok()?;
            let mut start = Vec::new();
            file.take(endings::TELLING).read_to_end(&mut start).ok()?;
            endings::of(&start)
        });
        match ending {
            Some(ending) => format!("{}.{ending}", blob.path.trim_end_matches(".pack")),
            None => blob.path.clone(),
        }
    }

    /// A blob's bytes, checked against its hash.
    pub fn read(&self, blob: &Blob) -> Result<Vec<u8>, CorpusError> {
        let opened = self.root.reader().open_range(&blob.path, blob.range);
        let mut file = opened.map_err(self.changed(blob))?;
        let mut bytes = Vec::new();
        let size = usize::try_from(file.limit()).unwrap_or(usize::MAX);
        let read = (Limit::PINNED.check(file.limit()))
            .and_then(|()| bytes.try_reserve_exact(size).map_err(io::Error::from))
            .and_then(|()| file.read_to_end(&mut bytes));
        read.map_err(|error| CorpusError::io(&self.locate(blob))(error))?;
        self.expect(blob, Digest::of(&bytes))?;
        Ok(bytes)
    }

    /// Makes `dest` a writable copy of a blob, checked against its hash, and gives its size.
    ///
    /// Whatever was at `dest` is removed first. A copy with the wrong hash is not kept.
    pub fn copy_to(&self, blob: &Blob, dest: &Path) -> Result<Bytes, CorpusError> {
        if blob.tree.is_some() {
            return self.copy_tree_to(blob, dest).map(|(size, _)| size);
        }
        let mut reader = self.root.reader();
        let (found, size) = match reader.open_range(&blob.path, blob.range) {
            Ok(file) => copy::file(&mut reader, file, dest),
            Err(change) => match reader.open(&blob.path) {
                Ok(Opened::Folder(folder)) if blob.range.is_none() => {
                    let members = self.root.members(&folder).map_err(self.changed(blob))?;
                    copy::folder(&mut reader, &members, dest)
                }
                _ => return Err(self.changed(blob)(change)),
            },
        }
        .map_err(CorpusError::io(dest))?;
        self.expect(blob, found)
            .inspect_err(|_| drop(benchclaim_types::fs::remove(dest)))?;
        Ok(Bytes(size))
    }

    /// As [`Corpus::copy_to`] for a [`Tree`](crate::Tree). No link of the copy leads out of it, and
    /// this also gives the names of those that would have, which now lead nowhere.
    #[doc(hidden)]
    pub fn copy_tree_to(
        &self,
        blob: &Blob,
        dest: &Path,
    ) -> Result<(Bytes, Vec<PathBuf>), CorpusError> {
        let from = self.root.confine(&self.locate(blob));
        let from = from.map_err(self.changed(blob))?;
        let kind = blob.tree.unwrap_or(Tree::AsIs);
        let copy = || {
            benchclaim_types::fs::remove(dest)?;
            let size = tree::copy(&from, kind, dest)?;
            Ok((
                size,
                tree::digest(dest, kind)?,
                tree::close_links(&from, dest)?,
            ))
        };
        let (size, found, cut) = copy().map_err(CorpusError::io(dest))?;
        self.expect(blob, found)
            .inspect_err(|_| drop(benchclaim_types::fs::remove(dest)))?;
        Ok((size, cut))
    }

    fn expect(&self, blob: &Blob, found: Digest) -> Result<(), CorpusError> {
        if found == blob.sha256 || !blob.is_pinned() {
            return Ok(());
        }
        let explained = verify::check(&mut self.root.reader(), &blob.path, &[blob]).err();
        Err(self.changed(blob)(explained.unwrap_or(Change::Edited {
            pinned: blob.sha256,
            found,
        })))
    }

    fn changed<'a>(&'a self, blob: &'a Blob) -> impl Fn(Change) -> CorpusError + 'a {
        |change| self.drift(vec![change.of(&blob.path)]).into()
    }

    pub(crate) fn drift(&self, files: Vec<Drifted>) -> Drift {
        Drift {
            corpus: self.manifest.name.clone(),
            manifest: self.origin.clone(),
            root: self.root.path.clone(),
            files,
        }
    }

    /// What messages call the manifest.
    pub(crate) fn label(&self) -> &Path {
        self.origin
            .as_deref()
            .unwrap_or(Path::new(&self.manifest.name))
    }

    /// The line of the clip at `index`.
    pub(crate) fn line(&self, index: usize) -> Option<usize> {
        self.lines.get(index).copied()
    }

    fn refuse(&self, line: Option<usize>, problem: Problem) -> CorpusError {
        CorpusError::manifest(self.label(), line, problem)
    }

    /// Fails if a symbolic link takes any path out of the root.
    ///
    /// Each folder is listed once, which is much quicker than a question for each file.
    pub fn refuse_links_out(&self) -> Result<(), CorpusError> {
        let escapes =
            |path: &str| self.root.confine(&self.root.locate(path)) == Err(Change::Escapes);
        let is_link = |entry: fs::DirEntry| entry.file_type().is_ok_and(|kind| kind.is_symlink());
        let has_links = |folder: &str| {
            fs::read_dir(self.root.locate(folder)).is_ok_and(|list| list.flatten().any(is_link))
        };
        let blobs = self.manifest.clips.iter().flat_map(Clip::blobs);
        let mut suspect: HashSet<&str> = blobs.map(parent).collect();
        suspect.retain(|folder| escapes(folder) || has_links(folder));
        for (index, clip) in self.manifest.clips.iter().enumerate() {
            let leaves = |blob: &&Blob| {
                suspect.contains(parent(blob)) && (escapes(parent(blob)) || escapes(&blob.path))
            };
            if let Some(blob) = clip.blobs().find(leaves) {
                return Err(self.refuse(self.line(index), Problem::LinkEscapes(blob.path.clone())));
            }
        }
        Ok(())
    }
}

fn parent(blob: &Blob) -> &str {
    blob.path
        .trim_end_matches('/')
        .rsplit_once('/')
        .map_or("", |(folder, _)| folder)
}

/// The hash that a blob's bytes have on disk.
pub(crate) fn hash_now(reader: &mut Reader<'_>, blob: &Blob) -> Result<Digest, Change> {
    let Some((_, length)) = blob.range else {
        return reader.hash(&blob.path, blob.tree);
    };
    let stretch = reader.open_range(&blob.path, blob.range)?;
    if stretch.limit() < length {
        return Err(Change::Packed { clips: 1 });
    }
    Ok(reader.pump(stretch, io::sink())?)
}
