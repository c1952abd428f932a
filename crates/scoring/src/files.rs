//! Reading a user's text, from loose files and from a corpus.

use std::collections::HashMap;
use std::fmt::Display;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use benchclaim_corpus::{Blob, Clip, Corpus};
use benchclaim_types::sync::lock;
use benchclaim_types::text::Encoding;
use benchclaim_types::{Digest, fs, saved};

use crate::TaskError;

/// A file or a folder that the user named, with the encoding of the text there.
#[derive(Clone, Copy)]
pub struct TextPath<'a> {
    /// The file or folder.
    pub path: &'a Path,
    /// What `--encoding` says.
    pub encoding: Encoding,
}

impl Deref for TextPath<'_> {
    type Target = Path;

    fn deref(&self) -> &Path {
        self.path
    }
}

impl TextPath<'_> {
    /// Another path, in the same encoding.
    pub fn at(self, path: &Path) -> TextPath<'_> {
        let encoding = self.encoding;
        TextPath { path, encoding }
    }

    /// Reads the file.
    pub fn text(self) -> Result<String, TaskError> {
        let text = fs::read_encoded(self.path, self.encoding);
        match text.map_err(TaskError::reading(self.path))? {
            text if text.starts_with(saved::LFS_POINTER) => Err(self.refuse(saved::LFS_PROBLEM)),
            text => Ok(text),
        }
    }

    /// The error for bad input here. `problem` says what is wrong and what to do.
    pub fn refuse(self, problem: impl Display) -> TaskError {
        TaskError::input(self.display(), problem)
    }
}

/// `path` with its links followed.
pub fn real(path: &Path) -> Result<PathBuf, TaskError> {
    path.canonicalize().map_err(TaskError::reading(path))
}

/// The text of a file of the corpus.
pub fn text_of(corpus: &Corpus, blob: &Blob, encoding: Encoding) -> Result<String, TaskError> {
    let bytes = corpus.read(blob)?;
    let text = encoding.decode(&bytes).map(Into::into);
    text.map_err(|error| TaskError::input(&blob.path, error))
}

/// The clip's truth. If it has none, the error asks for `wanted`, such as `NAME.gt.txt`.
pub fn truth_of<'a>(clip: &'a Clip, wanted: &str) -> Result<&'a Blob, TaskError> {
    let problem = || format!("it has no truth; put {wanted} beside it, and import again");
    clip.truth
        .as_ref()
        .ok_or_else(|| TaskError::clip(&clip.id, problem()))
}

/// Files that many clips share, such as a chapter's transcripts. Each is parsed once.
#[derive(Default)]
pub struct SharedFiles<T>(Mutex<HashMap<Digest, Arc<T>>>);

impl<T> SharedFiles<T> {
    /// What `parse` makes of the file `blob`.
    pub fn of(
        &self,
        blob: &Blob,
        parse: impl FnOnce() -> Result<T, TaskError>,
    ) -> Result<Arc<T>, TaskError> {
        let mut parsed = lock(&self.0);
        if let Some(known) = parsed.get(&blob.sha256) {
            return Ok(Arc::clone(known));
        }
        let new = Arc::new(parse()?);
        parsed.insert(blob.sha256, Arc::clone(&new));
        Ok(new)
    }
}
