//! Cheapest alignments of any tokens, in memory that grows with their number alone.

use std::cell::RefCell;
use std::hash::Hash;
use std::iter::repeat_n;

use foldhash::{HashMap, HashMapExt};

use super::Counts;
use super::bits::{Table, trim};

thread_local! {
    static TABLE: RefCell<Table> = RefCell::default();
}

/// One step of an alignment.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Edit {
    /// The next token is the same on both sides.
    Hit,
    /// The next reference token became the next hypothesis token.
    Substitute,
    /// The next reference token is missing from the hypothesis.
    Delete,
    /// The next hypothesis token is not in the reference.
    Insert,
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
    if reference == hypothesis {
        return all_hits(reference.split_whitespace().count());
    }
    count(&words(reference), &words(hypothesis))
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
    let mut counts = Counts::default();
    TABLE.with_borrow_mut(|table| {
        table.reserve(128);
        let emit = &mut |edit, times| counts.record(edit, times);
        table.trace(reference.as_bytes(), hypothesis.as_bytes(), None, emit);
    });
    counts
}

fn words(text: &str) -> Vec<&str> {
    let mut words = Vec::with_capacity(text.len() / 4);
    words.extend(text.split_whitespace());
    words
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
