//! Missing files, and the one door by which they enter a corpus.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use benchclaim_types::fs::{folder_of, remove};
use benchclaim_types::{Digest, Hasher};
use tempfile::TempDir;

use crate::copy;
use crate::root::Root;
use crate::{Blob, CorpusError, Origin, Problem, Source, Tree, paths, tree, verify};

/// A file or folder of the corpus, with all that is pinned in it.
#[derive(Clone, Copy)]
pub(super) struct Want<'a> {
    pub path: &'a str,
    pub blobs: &'a [&'a Blob],
}

impl<'a> Want<'a> {
    pub(super) fn all(sorted: &'a [&'a Blob]) -> Vec<Self> {
        let want = |blobs: &'a [&'a Blob]| Self {
            path: &blobs[0].path,
            blobs,
        };
        verify::by_file(sorted).into_iter().map(want).collect()
    }

    pub(super) fn is_folder(self) -> bool {
        self.path.ends_with('/')
    }

    /// What counts beside its files, if it is a folder that is pinned as it is.
    pub(super) fn tree(self) -> Option<Tree> {
        self.blobs.iter().filter_map(|blob| blob.tree).max()
    }

    pub(super) fn is_pinned(self) -> bool {
        self.blobs.iter().any(|blob| blob.is_pinned())
    }

    /// The hash of the whole, which a pack lacks.
    pub(super) fn whole(self) -> Option<Digest> {
        self.blobs
            .iter()
            .find(|blob| blob.range.is_none() && blob.is_pinned())
            .map(|blob| blob.sha256)
    }

    /// Its name in the cache.
    pub(super) fn key(self) -> Digest {
        self.whole().unwrap_or_else(|| {
            let mut hasher = Hasher::default();
            for blob in self.blobs {
                let (offset, length) = blob.range.unwrap_or_default();
                hasher.update(format!("{offset} {length} {}\n", blob.sha256));
            }
            hasher.finish()
        })
    }

    /// The last part of its path.
    pub(super) fn name(self) -> &'a str {
        self.path.rsplit_terminator('/').next().unwrap_or_default()
    }

    /// The address of the one file that `source` gives, and its name within this folder, if it lies there.
    pub(super) fn member(self, source: &Source) -> Option<(&str, &str)> {
        match &source.origin {
            Origin::Url { url } if self.is_folder() && !url.ends_with('/') => {
                Some((url, source.path.strip_prefix(self.path)?))
            }
            _ => None,
        }
    }

    /// The rest of its path, if it is `folder` or lies in it.
    pub(super) fn below(self, folder: &str) -> Option<&'a str> {
        below(self.path.trim_end_matches('/'), folder)
    }
}

/// The rest of `path`, if it is `folder` or lies in it. An empty `folder` holds everything.
pub(super) fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder)?;
    if folder.is_empty() || rest.is_empty() {
        Some(rest)
    } else {
        rest.strip_prefix('/')
    }
}

/// Puts files in a corpus. Its scratch folder is inside the root, so that the last step is a rename.
pub(super) struct Shelf<'a> {
    root: &'a Root,
    _lock: File,
    scratch: TempDir,
}

const SCRATCH: &str = ".fetch-";
const LOCK: &str = "fetch.lock";
const CANDIDATE: &str = "candidate";

/// Removes the scratch folders of fetches that were killed.
fn sweep(root: &Path) {
    for entry in fs::read_dir(root).into_iter().flatten().flatten() {
        let lock = entry.path().join(LOCK);
        let is_scratch = entry.file_name().to_string_lossy().starts_with(SCRATCH) && lock.is_file();
        if is_scratch && File::open(lock).is_ok_and(|lock| lock.try_lock().is_ok()) {
            let _ = remove(&entry.path());
        }
    }
}

impl<'a> Shelf<'a> {
    pub(super) fn new(root: &'a Root) -> Result<Self, CorpusError> {
        let make = || {
            fs::create_dir_all(&root.path)?;
            sweep(&root.path);
            let scratch = tempfile::Builder::new()
                .prefix(SCRATCH)
                .tempdir_in(&root.path)?;
            // Locked before it has its name, so that no sweep finds it free. Where locks do not
            // work, a sweep cannot take one either.
            let lock = File::create(scratch.path().join(CANDIDATE))?;
            let _ = lock.try_lock();
            fs::rename(scratch.path().join(CANDIDATE), scratch.path().join(LOCK))?;
            Ok(Self {
                root,
                _lock: lock,
                scratch,
            })
        };
        make().map_err(CorpusError::io(&root.path))
    }

    pub(super) fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    /// Takes a copy of the file or folder `from` if it has the pinned bytes, and says whether it did.
    pub(super) fn offer(&self, want: Want<'_>, from: &Path) -> Result<bool, CorpusError> {
        if from.is_dir() {
            return self.offer_made(want, |to| copy::whole(from, want.tree(), to));
        }
        let Some(mut file) = from.is_file().then(|| File::open(from).ok()).flatten() else {
            return Ok(false);
        };
        self.offer_made(want, |to| {
            io::copy(&mut file, &mut File::create(to)?).map(drop)
        })
    }

    /// As [`Shelf::offer`], for a candidate that `make` writes.
    pub(super) fn offer_made(
        &self,
        want: Want<'_>,
        make: impl FnOnce(&Path) -> io::Result<()>,
    ) -> Result<bool, CorpusError> {
        let candidate = self.scratch().join(CANDIDATE);
        let failed = |error| CorpusError::io(&self.root.path.join(want.path))(error);
        remove(&candidate)
            .and_then(|()| make(&candidate))
            .map_err(failed)?;
        let aside = Root::at(self.scratch());
        let fits = || verify::check(&mut aside.reader(), CANDIDATE, want.blobs).is_ok();
        // A tree that was pinned in a clone has the mark of one, which an archive of its commit lacks.
        let is_marked =
            || want.tree().is_some() && fs::create_dir(candidate.join(tree::GIT)).is_ok();
        if !(fits() || (is_marked() && fits())) {
            return Ok(false);
        }
        let dest = self.destination(want)?;
        fs::create_dir_all(folder_of(&dest))
            .and_then(|()| fs::rename(&candidate, &dest))
            .map_err(failed)?;
        Ok(true)
    }

    /// Where `want` belongs, provided that links lead neither out of the root nor into git's folder.
    fn destination(&self, want: Want<'_>) -> Result<PathBuf, CorpusError> {
        let dest = paths::real(&self.root.locate(want.path))?;
        let inside = dest.strip_prefix(paths::real(&self.root.path)?);
        if inside.is_err() || dest.iter().any(|part| part.eq_ignore_ascii_case(".git")) {
            let problem = Problem::LinkEscapes(want.path.to_owned());
            return Err(CorpusError::manifest(&self.root.path, None, problem));
        }
        if dest.is_symlink() {
            return Err(CorpusError::io(&dest)(io::Error::other(
                "a broken symbolic link is in the way",
            )));
        }
        Ok(dest)
    }
}
