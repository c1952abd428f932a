//! What the words inside a variable's name say about it.

use rustc_hash::FxHashMap;

use super::prior;
use crate::cost::{self, Cost};

/// The words of `text`: `getHTTPReply2` has `get`, `HTTPReply`.
fn words(text: &str) -> impl Iterator<Item = &[u8]> {
    let runs = text.as_bytes().chunk_by(|a, b| {
        a.is_ascii_alphabetic()
            && b.is_ascii_alphabetic()
            && !(a.is_ascii_lowercase() && b.is_ascii_uppercase())
    });
    runs.filter(|run| run[0].is_ascii_alphabetic())
}

/// The words of `text` in lower case.
pub(super) fn parts(text: &str) -> impl Iterator<Item = String> {
    words(text).map(|word| String::from_utf8_lossy(word).to_ascii_lowercase())
}

/// A word of letters as a number, whatever its case. Words of up to 12 letters never share one.
fn key(word: &[u8]) -> u64 {
    word.iter()
        .fold(0, |key, letter| key.rotate_left(5) ^ u64::from(letter % 32))
}

/// The log odds that a variable so named is a channel rather than a value.
pub(crate) fn channel_odds(name: &str) -> Cost {
    let known = parts(name).last().and_then(|part| prior::word(&part));
    known.map_or(0.0, |(names, processes)| {
        cost::of((f32::from(processes) + 1.0) / (f32::from(names) + 1.0))
    })
}

/// The words of one program, comments and strings included.
pub(crate) struct Vocabulary(FxHashMap<u64, u32>);

impl Vocabulary {
    pub(crate) fn of(text: &str) -> Self {
        let mut counts = FxHashMap::default();
        words(text).for_each(|word| *counts.entry(key(word)).or_default() += 1);
        Vocabulary(counts)
    }

    /// How much `name` looks like a slip, leaving out `own` of its occurrences.
    pub(crate) fn oddness(&self, name: &str, own: u32) -> Cost {
        let odd = |part: String| {
            let elsewhere = self
                .0
                .get(&key(part.as_bytes()))
                .is_some_and(|&count| count > own);
            match (elsewhere, prior::word(&part).is_some()) {
                (true, true) => 0.0,
                (true, false) | (false, true) => 0.7,
                (false, false) => 3.0 + prior::strange_triples(&part).min(3) as Cost,
            }
        };
        parts(name).map(odd).fold(0.0, Cost::max)
    }
}
