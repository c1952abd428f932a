//! Finds a tree in a mirror, and packs one so that it can be carried where links cannot.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use benchclaim_types::Digest;

use super::archive;
use super::want::{Shelf, Want};
use crate::progress::Counter;
use crate::tree::{self, Kind};
use crate::{Blob, Corpus, CorpusError, Stage, Tree};

/// The folder of a packed tree within its file.
const TOP: &str = "tree";

fn packed(folder: &Path, hash: Digest) -> PathBuf {
    folder.join(format!("{hash}.tree.tar"))
}

impl Corpus {
    /// Writes the tree `blob` as one file in `folder`, where a fetch finds it if that is a mirror.
    #[doc(hidden)]
    pub fn pack_tree(&self, blob: &Blob, folder: &Path) -> Result<(), CorpusError> {
        let (top, to) = (self.locate(blob), packed(folder, blob.sha256));
        let pack = || {
            if blob.tree == Some(Tree::WithGit) {
                let why = "git's own folder is never passed on; give the tree as a mirror instead";
                return Err(io::Error::other(why));
            }
            fs::create_dir_all(folder)?;
            let mut tar = tar::Builder::new(BufWriter::new(File::create(&to)?));
            tar.mode(tar::HeaderMode::Deterministic);
            tar.follow_symlinks(false);
            tar.sparse(false);
            tar.append_dir(TOP, &top)?;
            for entry in tree::entries(&top, Tree::AsIs, |_| false)? {
                let name = Path::new(TOP).join(&entry.name);
                match entry.kind {
                    Kind::Folder => tar.append_dir(name, &top)?,
                    _ => tar.append_path_with_name(top.join(&entry.name), name)?,
                }
            }
            tar.into_inner()?.flush()
        };
        match to.exists() {
            true => Ok(()),
            false => pack().map_err(CorpusError::io(&top)),
        }
    }
}

/// Puts the tree `want` on the shelf if `mirror` is it, has it packed, or has it under its own name.
pub(super) fn supply(
    mirror: &Path,
    want: Want<'_>,
    shelf: &Shelf<'_>,
) -> Result<bool, CorpusError> {
    let (Some(kind), Some(hash)) = (want.tree(), want.whole()) else {
        return Ok(false);
    };
    let file = packed(mirror, hash);
    if file.is_file() {
        return shelf.offer_made(want, |to| {
            let choose = |name: &str| Some(to.join(super::want::below(name, TOP)?));
            let counter = Counter::new(Stage::Unpacking, want.path, None, None);
            archive::unpack(&file, &choose, &[to.to_owned()], counter).map_err(io::Error::other)
        });
    }
    let walk = walkdir::WalkDir::new(mirror).into_iter();
    let walk = walk
        .filter_entry(|it| it.file_name() != tree::GIT)
        .flatten();
    let mut named = walk.filter(|it| it.depth() == 0 || it.file_name() == want.name());
    let is_it = |path: &Path| tree::digest(path, kind).is_ok_and(|found| found == hash);
    (named.find(|it| it.path().is_dir() && is_it(it.path())))
        .map_or(Ok(false), |it| shelf.offer(want, it.path()))
}
