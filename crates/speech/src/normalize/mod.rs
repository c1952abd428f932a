//! The text normalisers that `benchclaim_tasks::normalize` shows. Start reading at [`Mode`].

mod chars;
mod contractions;
mod decimal;
mod english;
mod lexicon;
mod numbers;
mod rewrite;

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use caseless::Caseless;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use chars::{Class, class};

/// A way to normalise text.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Mode {
    /// Whisper's English normaliser: contractions, numbers, currency and American spelling.
    #[default]
    English,
    /// Whisper's normaliser for other languages: lower case, with no symbols, marks or asides.
    Basic,
    /// NFC, case folded and without punctuation. Combining marks are kept.
    Unicode,
    /// Only makes each run of white space one space.
    None,
    /// As `None`, and in lower case. It is all that sclite does.
    Lower,
}

/// A name that is not a [`Mode`].
#[derive(Debug, thiserror::Error)]
#[error("unknown normaliser {0:?}; use english, basic, unicode, lower or none")]
pub struct UnknownMode(String);

impl Mode {
    /// Normalises `text`. As Whisper's do, `english` and `basic` may leave a space at either end.
    pub fn apply(self, text: &str) -> Cow<'_, str> {
        match self {
            Self::English => english::normalize(text).into(),
            Self::Basic => basic(text).into(),
            Self::Unicode => unicode(text).into(),
            Self::Lower => single_spaced(text).to_lowercase().into(),
            Self::None => single_spaced(text),
        }
    }

    /// A warning, if this mode would destroy the vowel signs of `text`.
    pub fn warning(self, text: &str) -> Option<String> {
        if !matches!(self, Self::English | Self::Basic) || text.is_ascii() {
            return None;
        }
        let word = text
            .split_whitespace()
            .find(|word| word.contains(chars::is_vowel_sign))?;
        Some(format!(
            "the {self} normaliser destroys vowel signs, as in `{}`; use the unicode normaliser for this script",
            benchclaim_types::text::shown(word, 20)
        ))
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

impl FromStr for Mode {
    type Err = UnknownMode;

    fn from_str(name: &str) -> Result<Self, UnknownMode> {
        let modes = [
            Self::English,
            Self::Basic,
            Self::Unicode,
            Self::Lower,
            Self::None,
        ];
        let named = modes
            .into_iter()
            .find(|mode| mode.to_string().eq_ignore_ascii_case(name));
        named.ok_or_else(|| UnknownMode(name.to_owned()))
    }
}

fn basic(text: &str) -> String {
    let mut text = text.to_lowercase();
    rewrite::drop_asides(&mut text);
    let spaced = |c| if class(c).is_separator() { ' ' } else { c };
    let mut text = if text.is_ascii() {
        text.chars().map(spaced).collect()
    } else {
        text.nfkc().map(spaced).collect::<String>().to_lowercase()
    };
    rewrite::squeeze_spaces(&mut text);
    text
}

/// An apostrophe is dropped, so that a contraction stays one word. Other punctuation parts words.
fn unicode(text: &str) -> String {
    let folded = text
        .nfd()
        .default_case_fold()
        .filter(|c| !matches!(c, '\'' | '’'));
    let spaced = folded.map(|c| {
        if class(c) == Class::Punctuation {
            ' '
        } else {
            c
        }
    });
    single_spaced(&spaced.nfc().collect::<String>()).into_owned()
}

fn single_spaced(text: &str) -> Cow<'_, str> {
    let text = text.trim();
    if rewrite::is_single_spaced(text) {
        return text.into();
    }
    benchclaim_types::text::single_spaced(text).into()
}
