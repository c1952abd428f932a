//! The lines of a file that hold something, and what an id on one looks like.

use benchclaim_types::saved;

use crate::matching::without_media_ending;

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

/// So many sentences seldom all begin with different words.
pub(super) const MANY_FIRST_WORDS: usize = 16;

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

/// Whether `word` could be an id, as `12` and `well-known` could.
pub(super) fn looks_like_id(word: &str) -> bool {
    let has_mark = word.contains(|c: char| c.is_numeric() || matches!(c, '_' | '-' | '/' | '\\'));
    word.starts_with(|c: char| c.is_alphanumeric() || matches!(c, '_' | '.' | '/' | '\\'))
        && word.ends_with(char::is_alphanumeric)
        && (has_mark || without_media_ending(word) != word)
}

/// Whether `word` is an id that prose would hardly have, as `utt1`, `0007` and `a.wav` are.
pub(super) fn is_surely_id(word: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let after_number = word.trim_start_matches(is_digit);
    let is_code = word.is_ascii()
        && word.contains(is_digit)
        && word.contains(|c: char| c.is_ascii_alphabetic() || c == '-')
        && !matches!(after_number, "st" | "nd" | "rd" | "th" | "s")
        && !is_like_a_term(word);
    let is_padded = word.len() > 1 && word.starts_with('0') && after_number.is_empty();
    let is_name = word.contains(['_', '/', '\\']) || without_media_ending(word) != word;
    looks_like_id(word) && (is_code || is_padded || is_name)
}

/// Whether `word` is capitals and a small number, as `Q1`, `MP3` and `COVID-19` are.
fn is_like_a_term(word: &str) -> bool {
    let number = word.trim_start_matches(|c: char| c.is_ascii_uppercase());
    let number = number.strip_prefix('-').unwrap_or(number);
    number.len() <= 2 && number.parse::<u8>().is_ok() && !number.starts_with('0')
}
