//! What the layouts share: a list of transcripts, its rows, and the audio that they name.

use std::path::{Path, PathBuf};

use benchclaim_corpus::{Content, Draft, DraftClip};
use benchclaim_scoring::{TaskError, real};
use benchclaim_text::{Keyed, Side};
use benchclaim_types::fs::folder_of;
use benchclaim_types::saved::locate;

use crate::truths::TRUTH_ID;

pub(super) fn is_chapter(file: &Path) -> bool {
    file.as_os_str().as_encoded_bytes().ends_with(b".trans.txt")
}

/// The transcripts in a list whose lines have ids.
pub(super) fn keyed(path: &Path, text: &str) -> Result<Keyed, TaskError> {
    if path.ends_with("text") || is_chapter(path) {
        Keyed::parse_kaldi(path, text)
    } else {
        Keyed::parse(path, text, Side::Truth)
    }
}

/// A line of a list of clips.
#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    pub(super) list: &'a Path,
    pub(super) line: usize,
}

impl Row<'_> {
    pub(super) fn error(self, problem: impl std::fmt::Display) -> TaskError {
        TaskError::line(self.list, self.line, problem)
    }

    /// The audio that the row names, from the list's folder, its `clips`, or any folder above it.
    pub(super) fn audio(self, name: &str) -> Result<PathBuf, TaskError> {
        let folder = real(folder_of(self.list))?;
        let clips = folder.join("clips");
        let mut bases = [&*folder, &*clips]
            .into_iter()
            .chain(folder.ancestors().skip(1))
            .chain([Path::new(".")]);
        let found = bases.find_map(|base| locate(base, name));
        real(
            &found.ok_or_else(|| {
                self.error(format_args!("there is no file {name:?}; mend its path"))
            })?,
        )
    }
}

/// A clip whose transcript is the entry `key` of the file `list`.
pub(super) fn listed_clip(id: &str, audio: PathBuf, list: &Path, key: &str) -> DraftClip {
    let mut clip = DraftClip::new(id, Content::File(audio));
    clip.truth = Some(Content::File(list.to_owned()));
    clip.meta.insert(TRUTH_ID.into(), key.into());
    clip
}

/// A draft whose root is the deepest folder that holds `list` and all the audio. Paths are real.
pub(super) fn draft_around(list: &Path, clips: Vec<DraftClip>) -> Draft {
    let mut root = folder_of(list).to_owned();
    for clip in &clips {
        if let Content::File(audio) = &clip.input {
            while !audio.starts_with(&root) && root.pop() {}
        }
    }
    Draft::of(&root, clips)
}
