//! Telling a column that names files from one of text, and finding those files.

use std::path::{Path, PathBuf};

use benchclaim_corpus::limits;
use benchclaim_types::saved::locate;

use crate::keyed::shown;
use crate::matching::without_media_ending;

/// So many of the first cells decide what a column is.
pub(super) const SAMPLE: usize = 100;

/// The folder from which a column's names start, and which holds its files.
#[derive(Clone)]
pub(super) struct Shelf {
    /// The folder, with its links followed.
    pub(super) folder: PathBuf,
}

impl Shelf {
    pub(super) fn at(folder: &Path) -> std::io::Result<Self> {
        folder.canonicalize().map(|folder| Self { folder })
    }

    /// Whether most of `sample` are files here. A bare word such as `cat` is never taken for one.
    pub(super) fn has_most(&self, sample: &[&str]) -> bool {
        let is_here = |name: &&&str| name.contains(['.', '/', '\\']) && self.find(name).is_some();
        sample.iter().filter(is_here).count() * 2 > sample.len()
    }

    fn find(&self, name: &str) -> Option<PathBuf> {
        let name = Some(name.trim()).filter(|name| name.len() <= limits::PATH)?;
        locate(&self.folder, name)
    }

    /// The file `name`, which must be within the folder. The problem goes on from a column's name.
    pub(super) fn file(&self, name: &str) -> Result<PathBuf, String> {
        let (shown, folder) = (shown(name), self.folder.display());
        let Some(file) = self.find(name) else {
            return Err(format!(
                "names the file `{shown}`, which is not in {folder}; give its folder with --files, or give --no-files if the cell is text"
            ));
        };
        let real = file.parent().and_then(|it| it.canonicalize().ok());
        let within = real.filter(|real| real.starts_with(&self.folder));
        match within.zip(file.file_name()) {
            Some((parent, name)) => Ok(parent.join(name)),
            None => Err(format!(
                "names the file `{shown}`, which is outside {folder}; give --files a folder that holds every file, or give --no-files if the cell is text"
            )),
        }
    }
}

/// Whether all of `sample` are spelt as pictures, sounds or text files are named.
pub(super) fn are_like_files(sample: &[&str]) -> bool {
    let is_like =
        |name: &&str| !name.contains('\n') && without_media_ending(name.trim()) != name.trim();
    !sample.is_empty() && sample.iter().all(is_like)
}
