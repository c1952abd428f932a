//! The built-in rivals, and what the crate `benchclaim-cpct` needs for one more. Each returns whole
//! programs, best first.

mod grammar;
mod spell;

use std::ops::Range;

pub use grammar::{Grammar, Terminal};
pub use spell::Speller;

/// How many candidates a rival offers.
pub const TOP: usize = 5;

/// `source` with each range replaced by its text. The ranges are in order and do not overlap.
pub fn patched<'t>(
    source: &str,
    edits: impl IntoIterator<Item = (Range<usize>, &'t str)>,
) -> String {
    let (mut text, mut done) = (String::with_capacity(source.len()), 0);
    for (range, replacement) in edits {
        text += source.get(done..range.start).unwrap_or_default();
        text += replacement;
        done = done.max(range.end);
    }
    text + &source[done..]
}
