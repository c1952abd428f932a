//! Cheapest alignments of any tokens, in memory that grows with their number alone.

use std::cell::RefCell;
use std::hash::Hash;
use std::iter::repeat_n;

use foldhash::{HashMap, HashMapExt};

use super::bit_table::{Table, equal_pairs, trim};
use super::{Counts, Edit};

thread_local! {
    static TABLE: RefCell<Table> = RefCell::default();
}

/// The steps of a cheapest way from `reference` to `hypothesis`, in order.
pub fn align<T: Eq + Hash>(reference: &[T], hypothesis: &[T]) -> Vec<Edit> {
    let mut edits = Vec::with_capacity(reference.len());
    trace(reference, hypothesis, &mut |edit, times| {
        edits.extend(repeat_n(edit, times))
    });
    edits.reverse();
    edits
}

/// The counts of the alignment that [`align`] finds.
pub fn count<T: Eq + Hash>(reference: &[T], hypothesis: &[T]) -> Counts {
    let mut counts = Counts::default();
    trace(reference, hypothesis, &mut |edit, times| {
        counts.record(edit, times)
    });
    counts
}

/// The Levenshtein distance.
pub fn distance<T: Eq + Hash>(a: &[T], b: &[T]) -> usize {
    let (_, a, b, _) = trim(a, b);
    with_symbols(a, b, |table, a, b| table.distance(a, b))
}

/// Counts over words, which any white space separates.
pub fn count_words(reference: &str, hypothesis: &str) -> Counts {
    if !(is_plain(reference) && is_plain(hypothesis)) {
        let words = |text| str::split_whitespace(text).collect::<Vec<_>>();
        return count(&words(reference), &words(hypothesis));
    }
    // Most words lie in a shared start or end, and need only be counted.
    let (reference, hypothesis) = (reference.as_bytes(), hypothesis.as_bytes());
    if reference == hypothesis {
        return all_hits(plain_word_count(reference));
    }
    let (prefix, suffix) = shared_bytes(reference, hypothesis);
    let (start, end) = (&reference[..prefix], &reference[reference.len() - suffix..]);
    let start = &start[..start.iter().rposition(|&byte| byte == b' ').unwrap_or(0)];
    let end = &end[end.iter().position(|&byte| byte == b' ').unwrap_or(suffix)..];
    let [reference, hypothesis] =
        [reference, hypothesis].map(|text| plain_words(&text[start.len()..text.len() - end.len()]));
    count(&reference, &hypothesis) + all_hits(plain_word_count(start) + plain_word_count(end))
}

/// Counts over code points, white space included.
pub fn count_chars(reference: &str, hypothesis: &str) -> Counts {
    if reference == hypothesis {
        return all_hits(reference.chars().count());
    }
    if !(reference.is_ascii() && hypothesis.is_ascii()) {
        let chars = |text: &str| text.chars().collect::<Vec<_>>();
        return count(&chars(reference), &chars(hypothesis));
    }
    let (prefix, suffix) = shared_bytes(reference.as_bytes(), hypothesis.as_bytes());
    let [reference, hypothesis] =
        [reference, hypothesis].map(|text| &text.as_bytes()[prefix..text.len() - suffix]);
    let mut counts = all_hits(prefix + suffix);
    TABLE.with_borrow_mut(|table| {
        table.reserve(128);
        table.trace(reference, hypothesis, None, &mut |edit, times| {
            counts.record(edit, times)
        });
    });
    counts
}

/// Whether the only white space that `text` can hold is the space. The loop has no exit, so it is vectorised.
fn is_plain(text: &str) -> bool {
    text.bytes()
        .fold(true, |plain, byte| plain & (b' '..=b'~').contains(&byte))
}

fn plain_words(text: &[u8]) -> Vec<&[u8]> {
    let mut words = Vec::with_capacity(text.len() / 4 + 1);
    words.extend(
        text.split(|&byte| byte == b' ')
            .filter(|word| !word.is_empty()),
    );
    words
}

fn plain_word_count(text: &[u8]) -> usize {
    let ends = text
        .iter()
        .zip(text.iter().skip(1))
        .map(|(&byte, &next)| usize::from((byte != b' ') & (next == b' ')));
    ends.sum::<usize>() + usize::from(text.last().is_some_and(|&byte| byte != b' '))
}

/// The lengths of the shared start, and of the shared end of the rest, found eight bytes at a time.
fn shared_bytes(a: &[u8], b: &[u8]) -> (usize, usize) {
    let starts = a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0);
    let front = 8 * equal_pairs(starts);
    let prefix = front + equal_pairs(a[front..].iter().zip(&b[front..]));
    let (a, b) = (&a[prefix..], &b[prefix..]);
    let [a_end, b_end] = [a, b].map(|text| text.as_rchunks::<8>().1.iter().rev());
    let back = 8 * equal_pairs(a_end.zip(b_end));
    let (.., more) = trim(&a[..a.len() - back], &b[..b.len() - back]);
    (prefix, back + more)
}

fn all_hits(tokens: usize) -> Counts {
    Counts {
        hits: tokens as u64,
        ..Counts::default()
    }
}

fn trace<T: Eq + Hash>(reference: &[T], hypothesis: &[T], emit: &mut impl FnMut(Edit, usize)) {
    let (prefix, reference, hypothesis, suffix) = trim(reference, hypothesis);
    emit(Edit::Hit, suffix);
    with_symbols(reference, hypothesis, |table, rows, columns| {
        table.trace(rows, columns, None, emit)
    });
    emit(Edit::Hit, prefix);
}

/// Numbers the reference's tokens from 1. Tokens that it lacks are all 0, since they match nothing.
fn with_symbols<T: Eq + Hash, R>(
    reference: &[T],
    hypothesis: &[T],
    work: impl FnOnce(&mut Table, &[u32], &[u32]) -> R,
) -> R {
    let mut numbers = HashMap::with_capacity(reference.len().min(1024));
    let mut symbols = Vec::with_capacity(reference.len() + hypothesis.len());
    for token in reference {
        let next = numbers.len() as u32 + 1;
        symbols.push(*numbers.entry(token).or_insert(next));
    }
    symbols.extend(
        hypothesis
            .iter()
            .map(|token| numbers.get(token).copied().unwrap_or(0)),
    );
    let (rows, columns) = symbols.split_at(reference.len());
    TABLE.with_borrow_mut(|table| {
        table.reserve(numbers.len() + 1);
        work(table, rows, columns)
    })
}
