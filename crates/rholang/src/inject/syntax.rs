//! Tokens that are missing, extra or wrong.

use benchclaim_types::Rng;

use super::subject::{Edit, Slip, Subject};
use crate::lang::lexer::Kind;
use crate::lang::tree::Rule;

pub(super) const SLIPS: &[(usize, Slip)] = &[
    (20, |subject, _| subject.omissions(&["|"])),
    (13, |subject, _| subject.omissions(&["}"])),
    (11, |subject, _| subject.omissions(&[")", "]"])),
    (6, |subject, _| subject.omissions(&["{", "("])),
    (7, |subject, _| subject.omissions(&[","])),
    (8, |subject, _| subject.omissions(&["in", "=", "=>"])),
    (5, |subject, _| subject.omissions(&["!"])),
    (2, quote_of_a_literal),
    (7, trailing_bar),
    (6, doubled),
    (12, |subject, _| subject.swaps(&MISTAKEN)),
    (3, unclosed_string),
];

/// Omissions that more than one token would mend.
pub(super) const AMBIGUOUS: &[(usize, Slip)] = &[(1, |subject, _| {
    subject.omissions(&["+", "-", "++", "<", ">", "==", "<-", "<=", "&", "and"])
})];

const MISTAKEN: [(&str, &str); 12] = [
    ("<-", "<"),
    ("<-", "->"),
    ("<-", "="),
    ("=>", "->"),
    ("=>", "="),
    ("==", "="),
    ("=", "=>"),
    ("}", ")"),
    (")", "}"),
    ("]", ")"),
    (",", "."),
    (":", "="),
];

/// `"name"!(1)` for `@"name"!(1)`.
fn quote_of_a_literal(subject: &Subject, _: &mut Rng) -> Vec<Edit> {
    let quotes = subject
        .tokens(&["@"])
        .filter(|at| subject.program.kind(at + 1) != Kind::Var);
    quotes.map(|at| subject.replace(at, "")).collect()
}

/// A `|` after the last process of a block.
fn trailing_bar(subject: &Subject, _: &mut Rng) -> Vec<Edit> {
    subject
        .all(Rule::Par)
        .map(|par| subject.append(par.end - 1, " |"))
        .collect()
}

fn doubled(subject: &Subject, _: &mut Rng) -> Vec<Edit> {
    let twice = |at| match subject.text(at) {
        "in" | "|" => subject.append(at, &format!(" {}", subject.text(at))),
        text => subject.append(at, text),
    };
    subject
        .tokens(&[")", "}", "(", ",", "in", "|"])
        .map(twice)
        .collect()
}

fn unclosed_string(subject: &Subject, _: &mut Rng) -> Vec<Edit> {
    let strings = subject.all(Rule::Literal).map(|literal| literal.first);
    let cut = |at| Some(subject.replace(at, subject.text(at).strip_suffix('"')?));
    strings.filter_map(cut).collect()
}
