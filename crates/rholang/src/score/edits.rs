//! The edits that lead from one program to another.

use std::collections::BTreeSet;

use benchclaim_text::{self as text, Edit};

use crate::lang::lexer;

/// A place in the input, a count of the insertions before this one there, whether the token at the
/// place goes, and the token that comes.
pub(super) type TokenEdit<'a> = (usize, usize, bool, Option<&'a str>);

/// The edits from `from` to `to`.
pub(super) fn edits<'a>(from: &[&str], to: &[&'a str]) -> BTreeSet<TokenEdit<'a>> {
    let (mut edits, mut place, mut inserted, mut to_rest) = (BTreeSet::new(), 0, 0, to.iter());
    for step in text::align(from, to) {
        let comes = (step != Edit::Delete)
            .then(|| to_rest.next().copied())
            .flatten();
        if step != Edit::Hit {
            edits.insert((place, inserted, step != Edit::Insert, comes));
        }
        (place, inserted) = if step == Edit::Insert {
            (place, inserted + 1)
        } else {
            (place + 1, 0)
        };
    }
    edits
}

/// The runs of `edits` that no untouched token parts.
pub(super) fn corrections<'a>(edits: &BTreeSet<TokenEdit<'a>>) -> BTreeSet<Vec<TokenEdit<'a>>> {
    let edits = Vec::from_iter(edits.iter().copied());
    let runs = edits.chunk_by(|before, after| before.0 + usize::from(before.2) == after.0);
    runs.map(Vec::from).collect()
}

/// Whether one of `edits` to `source` is on `line`. One between two tokens is on the line of each.
pub(super) fn touch_line(edits: &BTreeSet<TokenEdit>, source: &str, line: usize) -> bool {
    let tokens = lexer::lex(source);
    let breaks: Vec<usize> = source.match_indices('\n').map(|(at, _)| at).collect();
    let is_on_line = |place: usize| {
        (tokens.get(place))
            .is_some_and(|token| breaks.partition_point(|&at| at < token.start) + 1 == line)
    };
    (edits.iter())
        .any(|&(place, _, goes, _)| is_on_line(place) || !goes && is_on_line(place.wrapping_sub(1)))
}
