//! Word and character errors, as `asr` and `tts` both count them.

use benchclaim_gate::Metrics;
use benchclaim_scoring::{Tally, TaskError, metrics};
use benchclaim_text::{Counts, aligned_view, count_chars, count_words};
use serde::{Deserialize, Serialize};

use crate::audio::Length;
use crate::normalize::Mode;

/// The most blocks of one clip's aligned view.
const VIEW_BLOCKS: usize = 6;

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    normalize: Option<Mode>,
}

impl Settings {
    pub(crate) fn mode(self) -> Mode {
        self.normalize.unwrap_or_default()
    }

    /// A warning if the mode that the user chose would destroy the `truth` of the clip `id`. If the default would, that is an error.
    pub(crate) fn check(self, id: &str, truth: &str) -> Result<Option<String>, TaskError> {
        match (self.mode().warning(truth), self.normalize) {
            (Some(why), None) => Err(TaskError::clip(
                id,
                format_args!(
                    "{why}: give --normalize unicode, or --normalize english for Whisper's figures, which miss those errors"
                ),
            )),
            (warning, _) => Ok(warning),
        }
    }
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Errors {
    pub(crate) words: Counts,
    chars: Counts,
    #[serde(flatten)]
    pub(crate) length: Length,
}

impl Errors {
    pub(crate) fn between(mode: Mode, truth: &str, heard: &str, length: Length) -> Self {
        let expected = mode.apply(truth);
        let heard = if truth == heard {
            None
        } else {
            Some(mode.apply(heard))
        };
        let (expected, heard) = (expected.trim(), heard.as_ref().unwrap_or(&expected).trim());
        Self {
            words: count_words(expected, heard),
            chars: count_chars(expected, heard),
            length,
        }
    }

    /// The error rates, and the counts that they come from.
    pub(crate) fn text_metrics(&self) -> Metrics {
        let count = |count: u64| Some(count as f64);
        metrics([
            ("wer", Some(self.words.rate())),
            ("words", count(self.words.reference_len())),
            ("substitutions", count(self.words.substitutions)),
            ("deletions", count(self.words.deletions)),
            ("insertions", count(self.words.insertions)),
            ("cer", Some(self.chars.rate())),
            ("chars", count(self.chars.reference_len())),
            ("char_substitutions", count(self.chars.substitutions)),
            ("char_deletions", count(self.chars.deletions)),
            ("char_insertions", count(self.chars.insertions)),
        ])
    }

    pub(crate) fn metrics(&self) -> Metrics {
        let mut all = self.text_metrics();
        all.insert("audio_seconds".into(), self.length.seconds());
        all
    }
}

impl Tally for Errors {
    fn merge(&mut self, other: &Self) {
        self.words += other.words;
        self.chars += other.chars;
        self.length.merge(&other.length);
    }
}

/// The normalised words of both sides, aligned, if they differ.
pub(crate) fn view(mode: Mode, truth: &str, heard: &str) -> Option<String> {
    let view = aligned_view(&mode.apply(truth), &mode.apply(heard), VIEW_BLOCKS);
    (!view.is_empty()).then(|| view.trim_end().to_owned())
}
