//! Layer 1: which known words lie within a few slips of a written one.

use crate::cost::{self, Cost};

/// Words longer than this are never respelled.
const LONGEST: usize = 64;

/// No more respellings of one word than this are tried.
const MOST_SLIPS: usize = 8;

/// A set of words that can be searched by edit distance.
///
/// The distance counts insertions, deletions, substitutions and swaps of neighbours, of bytes, with
/// no byte edited twice (optimal string alignment).
pub(crate) struct Lexicon<'a>(Vec<&'a str>);

impl<'a> Lexicon<'a> {
    pub(crate) fn new(words: impl IntoIterator<Item = &'a str>) -> Self {
        let mut words: Vec<_> = words.into_iter().collect();
        words.sort_unstable();
        words.dedup();
        Lexicon(words)
    }

    /// Every word at most `limit` edits from `written`, with its distance, in alphabetical order.
    ///
    /// The sorted list is walked as a trie: words share the lattice rows of their common prefix,
    /// and a prefix that is already too far rules out all that begin with it.
    pub(crate) fn within(&self, written: &str, limit: usize) -> Vec<(&'a str, usize)> {
        let written = written.as_bytes();
        let width = written.len() + 1;
        let mut lattice: Vec<usize> = (0..width).collect();
        let mut path: &[u8] = &[];
        let mut found = Vec::new();
        for &word in self
            .0
            .iter()
            .filter(|word| word.len().abs_diff(written.len()) <= limit)
        {
            let bytes = word.as_bytes();
            let mut depth = path.iter().zip(bytes).take_while(|(a, b)| a == b).count();
            lattice.truncate((depth + 1) * width);
            while depth < bytes.len() && lattice[depth * width..].iter().any(|&d| d <= limit) {
                depth += 1;
                add_row(&mut lattice, &bytes[..depth], written);
            }
            path = &bytes[..depth];
            let distance = lattice[lattice.len() - 1];
            if distance <= limit && depth == bytes.len() {
                found.push((word, distance));
            }
        }
        found
    }

    /// The words that `written` is likeliest to be a slip for, with the cost of each slip.
    pub(crate) fn slips(&self, written: &str, limit: usize) -> Vec<(&'a str, Cost)> {
        if written.len() > LONGEST {
            return Vec::new();
        }
        let near = self
            .within(written, limit.min(written.len() / 2 + 1))
            .into_iter();
        let mut slips: Vec<_> = near
            .filter_map(|(word, distance)| Some((word, slip_cost(word, written, distance)?)))
            .collect();
        slips.sort_by(|a, b| a.1.total_cmp(&b.1));
        slips.truncate(MOST_SLIPS);
        slips
    }
}

/// Adds the distances from `prefix` to each prefix of `written`.
fn add_row(lattice: &mut Vec<usize>, prefix: &[u8], written: &[u8]) {
    let (width, depth) = (written.len() + 1, prefix.len());
    lattice.push(depth);
    for column in 1..width {
        let here = lattice.len();
        let differs = usize::from(prefix[depth - 1] != written[column - 1]);
        let mut best = (lattice[here - width - 1] + differs)
            .min(lattice[here - width] + 1)
            .min(lattice[here - 1] + 1);
        if depth > 1
            && column > 1
            && prefix[depth - 2..] == [written[column - 1], written[column - 2]]
        {
            best = best.min(lattice[here - 2 * width - 2] + 1);
        }
        lattice.push(best);
    }
}

/// How unlikely it is to write `written` for `meant`; `None` if too little of the word is left.
fn slip_cost(meant: &str, written: &str, distance: usize) -> Option<Cost> {
    let longer = meant.len().max(written.len());
    let extra = match distance {
        0 => return None,
        _ if meant.eq_ignore_ascii_case(written) => 1.0,
        _ if distance * 2 > longer + usize::from(longer == 3) => return None,
        1 => single_slip(meant.as_bytes(), written.as_bytes()),
        2 => 4.5,
        _ => 6.5,
    };
    Some(cost::SLIP + extra + if distance * 2 >= longer { 1.0 } else { 0.0 })
}

fn single_slip(meant: &[u8], written: &[u8]) -> Cost {
    let at = meant
        .iter()
        .zip(written)
        .take_while(|(a, b)| a == b)
        .count();
    if written.len() < meant.len() {
        0.5
    } else if written.len() > meant.len() {
        if at > 0 && written[at] == written[at - 1] {
            0.7
        } else {
            2.5
        }
    } else if meant[at + 1..] != written[at + 1..] {
        0.5
    } else if meant[at].is_ascii_digit() && written[at].is_ascii_digit() {
        4.0
    } else {
        2.3
    }
}

/// Whether `written` is `meant` but for case and at most `limit` slips of the fingers. Such a slip
/// drops a key, swaps two, strikes one twice, or strikes a neighbour as well or instead.
pub(crate) fn is_mistyped(meant: &str, written: &str, limit: usize) -> bool {
    let [meant, written] = [meant, written].map(str::to_ascii_lowercase);
    fingers_explain(None, meant.as_bytes(), written.as_bytes(), limit)
}

/// As [`is_mistyped`], for what is left of two words after the key `last`.
fn fingers_explain(last: Option<u8>, meant: &[u8], written: &[u8], limit: usize) -> bool {
    if meant == written {
        return true;
    }
    let (wanted, struck) = (meant.first().copied(), written.first().copied());
    if wanted == struck && fingers_explain(wanted, &meant[1..], &written[1..], limit) {
        return true;
    }
    let Some(limit) = limit.checked_sub(1) else {
        return false;
    };
    let is_beside = |key: Option<u8>| key.zip(struck).is_some_and(|(a, b)| keys_touch(a, b));
    let rest = |last, skipped: usize, typed: usize| {
        fingers_explain(last, &meant[skipped..], &written[typed..], limit)
    };
    let is_swap = matches!((meant, written), ([a, b, ..], [c, d, ..]) if a == d && b == c);
    wanted.is_some() && rest(wanted, 1, 0)
        || is_beside(wanted) && rest(wanted, 1, 1)
        || (is_beside(last) || is_beside(wanted)) && rest(last, 0, 1)
        || is_swap && rest(struck, 2, 2)
}

/// Whether two keys are the same, or neighbours on a QWERTY keyboard.
fn keys_touch(a: u8, b: u8) -> bool {
    const ROWS: [&str; 4] = ["1234567890", "qwertyuiop", "asdfghjkl", "zxcvbnm"];
    // Each row is set half a key to the right of the one above, so columns count half keys.
    let place = |key: u8| {
        let mut rows = ROWS.iter().enumerate();
        rows.find_map(|(row, keys)| Some((row, 2 * keys.find(char::from(key))? + row)))
    };
    (place(a).zip(place(b))).is_some_and(|(a, b)| a.0.abs_diff(b.0) <= 1 && a.1.abs_diff(b.1) <= 2)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Lexicon;

    fn brute_force<'a>(words: &[&'a str], written: &str, limit: usize) -> Vec<(&'a str, usize)> {
        let mut near: Vec<_> = words
            .iter()
            .map(|&word| (word, strsim::osa_distance(word, written)))
            .collect();
        near.retain(|&(_, distance)| distance <= limit);
        near.sort_unstable();
        near.dedup();
        near
    }

    #[test]
    fn the_lattice_finds_exactly_the_near_words_among_all_short_ones() {
        let mut words = vec![String::new()];
        for index in 0..40 {
            words.extend(['a', 'b', 'c'].map(|letter| format!("{}{letter}", words[index])));
        }
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let lexicon = Lexicon::new(words.iter().copied());
        for (written, limit) in words
            .iter()
            .flat_map(|written| (0..=3).map(move |limit| (written, limit)))
        {
            assert_eq!(
                lexicon.within(written, limit),
                brute_force(&words, written, limit),
                "{written}"
            );
        }
    }

    proptest! {
        #[test]
        fn the_lattice_agrees_with_brute_force(words in prop::collection::vec("[a-d]{0,9}", 0..40), written in "[a-d]{0,9}", limit in 0..=3usize) {
            let words: Vec<&str> = words.iter().map(String::as_str).collect();
            prop_assert_eq!(Lexicon::new(words.iter().copied()).within(&written, limit), brute_force(&words, &written, limit));
        }
    }
}
