//! The one file that holds a draft's texts, each once and followed by a line end.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use benchclaim_types::fs::Replacement;
use benchclaim_types::{Digest, Hasher};

use crate::{Blob, Clip, CorpusError, Problem, limits};

/// A pack that is being written. Nothing is made until the first text comes.
pub(super) struct Packer<'a> {
    folder: &'a Path,
    file: Option<Replacement>,
    hasher: Hasher,
    size: u64,
    offsets: HashMap<Digest, u64>,
}

/// A whole pack, which has no name on disk until it is saved.
pub(super) struct Pack {
    file: Replacement,
    path: PathBuf,
}

impl<'a> Packer<'a> {
    pub(super) fn in_folder(folder: &'a Path) -> Self {
        Self {
            folder,
            file: None,
            hasher: Hasher::default(),
            size: 0,
            offsets: HashMap::new(),
        }
    }

    /// Packs `text`. The blob gets its path from [`finish`](Self::finish).
    pub(super) fn add(&mut self, text: &[u8]) -> Result<Blob, CorpusError> {
        let (sha256, length) = (Digest::of(text), text.len() as u64);
        let offset = match self.offsets.entry(sha256) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(_) if self.size + length >= limits::PACK.0 => {
                let problem =
                    Problem::too_large("the packed file", limits::PACK, "split the corpus");
                return Err(CorpusError::manifest(self.folder, None, problem));
            }
            Entry::Vacant(place) => {
                let offset = *place.insert(self.size);
                let written = self.write(text).and_then(|()| self.write(b"\n"));
                written.map_err(CorpusError::io(self.folder))?;
                offset
            }
        };
        Ok(Blob {
            path: String::new(),
            sha256,
            range: Some((offset, length)),
            tree: None,
        })
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(Replacement::of(&self.folder.join("unnamed.pack"))?),
        };
        self.hasher.update(bytes);
        self.size += bytes.len() as u64;
        file.write_all(bytes)
    }

    /// Names the pack in the packed blobs of `clips`. The name holds part of the hash, so that a new
    /// pack never overwrites one that an older version of the corpus needs.
    pub(super) fn finish(self, corpus: &str, clips: &mut [Clip]) -> Option<Pack> {
        drop(self.offsets);
        let corpus = corpus.replace(|c: char| !c.is_alphanumeric(), "-");
        let name = format!("{corpus}-{:.8}.pack", self.hasher.finish());
        for clip in clips {
            let blobs = std::iter::once(&mut clip.input).chain(&mut clip.truth);
            (blobs.filter(|blob| blob.range.is_some())).for_each(|it| it.path.clone_from(&name));
        }
        Some(Pack {
            file: self.file?,
            path: self.folder.join(name),
        })
    }
}

impl Pack {
    pub(super) fn save(self) -> Result<(), CorpusError> {
        (self.file.commit_as(&self.path)).map_err(CorpusError::io(&self.path))
    }
}
