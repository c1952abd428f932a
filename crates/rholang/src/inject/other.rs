//! Habits of other languages, and the debris of pasting.

use benchclaim_types::Rng;

use super::subject::{Edit, Slip, Subject};
use crate::dice::Dice;
use crate::lang::lexer::Kind;
use crate::lang::tree::Rule;

pub(super) const SLIPS: &[(usize, Slip)] = &[
    (16, |subject, _| subject.swaps(&[("|", ";")])),
    (14, semicolon_after_a_send),
    (16, |subject, _| subject.swaps(&FOREIGN)),
    (12, |subject, _| requoted(subject, Kind::String, "'", "'")),
    (10, |subject, _| {
        requoted(subject, Kind::String, "\u{201c}", "\u{201d}")
    }),
    (10, |subject, _| requoted(subject, Kind::Uri, "\"", "\"")),
    (10, hash_comment),
    (12, stray_character),
];

const FOREIGN: [(&str, &str); 10] = [
    ("true", "True"),
    ("false", "False"),
    ("Nil", "null"),
    ("Nil", "nil"),
    ("Nil", "None"),
    ("not", "!"),
    ("==", "==="),
    ("!=", "!=="),
    ("match", "switch"),
    ("contract", "def"),
];

fn semicolon_after_a_send(subject: &Subject, _: &mut Rng) -> Vec<Edit> {
    let last = subject
        .all(Rule::Send)
        .filter(|send| subject.text(send.end) == "}");
    last.map(|send| subject.append(send.end - 1, ";")).collect()
}

fn requoted(subject: &Subject, kind: Kind, open: &str, close: &str) -> Vec<Edit> {
    let places = (0..subject.program.tokens.len()).filter(|&at| subject.program.kind(at) == kind);
    let requote = |at| {
        let text = subject.text(at);
        subject.replace(at, format!("{open}{}{close}", &text[1..text.len() - 1]))
    };
    places.map(requote).collect()
}

fn hash_comment(subject: &Subject, _: &mut Rng) -> Vec<Edit> {
    let source = subject.program.source;
    let starts_line = |at: &usize| {
        source[..*at]
            .rsplit('\n')
            .next()
            .is_some_and(|before| before.trim().is_empty())
    };
    let comments = source
        .match_indices("// ")
        .map(|found| found.0)
        .filter(starts_line);
    comments.map(|at| Edit::new(at..at + 2, "#")).collect()
}

/// A no-break space, a zero-width space, or a key hit by accident.
fn stray_character(subject: &Subject, rng: &mut Rng) -> Vec<Edit> {
    let strays = ["\u{a0}", "\u{a0}", "\u{200b}", "\\", "$", "^"];
    subject
        .tokens(&["{", "|", ",", ")"])
        .map(|at| subject.append(at, rng.pick(&strays)))
        .collect()
}
