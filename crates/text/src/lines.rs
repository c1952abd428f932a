//! The lines of a file that hold something, and what an id on one looks like.

use benchclaim_types::saved;

/// Names of the field or column that holds the id, best first.
pub(super) const ID_NAMES: &[&str] = &[
    "id",
    "utt_id",
    "uttid",
    "utterance_id",
    "utterance",
    "utt",
    "question_id",
    "clip_id",
    "clip",
    "key",
    "audio_filepath",
    "path",
    "file_name",
    "filename",
    "file",
    "audio",
    "wav",
    "image_id",
    "image",
    "name",
    "index",
];

/// A line that is not blank.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub(super) number: usize,
    pub(super) text: &'a str,
}

impl Line<'_> {
    pub(super) fn first_word(&self) -> &str {
        self.text.split_whitespace().next().unwrap_or_default()
    }
}

/// The lines that hold something. Comments at the top are left out, as are sclite's anywhere.
pub(super) fn lines_of(text: &str) -> Vec<Line<'_>> {
    saved::lines(text)
        .map(|(number, text)| Line { number, text })
        .filter(|line| !line.text.starts_with(";;"))
        .skip_while(|line| line.text.starts_with("# "))
        .collect()
}

pub(super) fn looks_like_id(word: &str) -> bool {
    word.contains(|c: char| c.is_numeric() || matches!(c, '_' | '-' | '/'))
}
