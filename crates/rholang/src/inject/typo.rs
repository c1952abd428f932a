//! Slips of the fingers.

use benchclaim_types::Rng;

use super::subject::{Edit, Slip, Subject};
use crate::dice::Dice;
use crate::lang::lexer::keywords;
use crate::lang::tree::Rule;

pub(super) const SLIPS: &[(usize, Slip)] =
    &[(38, keyword), (44, variable), (6, binder), (12, method)];
pub(super) const AMBIGUOUS: &[(usize, Slip)] = &[(3, between_two_names), (1, very_short_name)];

const KEYBOARD: [&[u8]; 3] = [b"qwertyuiop", b"asdfghjkl", b"zxcvbnm"];

fn neighbour(key: u8, rng: &mut Rng) -> u8 {
    let lower = key.to_ascii_lowercase();
    let beside = KEYBOARD
        .iter()
        .flat_map(|row| row.windows(2))
        .filter_map(|pair| match *pair {
            [left, right] if left == lower => Some(right),
            [left, right] if right == lower => Some(left),
            _ => None,
        });
    rng.choose(&beside.collect::<Vec<_>>())
        .copied()
        .unwrap_or(key)
}

/// `word` after one slip, or two or three if it is long.
pub(super) fn misspell(word: &str, rng: &mut Rng) -> String {
    let mut keys = word.as_bytes().to_vec();
    let slips = rng
        .weighted(&[(84, 1), (13, 2), (3, 3)])
        .min(keys.len().div_ceil(4));
    for _ in 0..slips {
        // The first letter is seldom the wrong one.
        let at = if keys.len() < 2 || rng.chance(8) {
            0
        } else {
            rng.between(1, keys.len() - 1)
        };
        match rng.below(100) {
            0..28 if keys.len() > 2 => drop(keys.remove(at)),
            0..52 if at > 0 => keys.swap(at - 1, at),
            0..74 => keys[at] = neighbour(keys[at], rng),
            74..84 => keys.insert(at, keys[at]),
            84..93 => keys.insert(at + 1, neighbour(keys[at], rng)),
            _ => {
                let at = keys.iter().rposition(u8::is_ascii_uppercase).unwrap_or(0);
                keys[at] ^= if keys[at].is_ascii_alphabetic() {
                    b' '
                } else {
                    0
                };
            }
        }
    }
    String::from_utf8(keys).unwrap_or_else(|_| word.into())
}

pub(super) fn misspelt(
    subject: &Subject,
    places: impl Iterator<Item = usize>,
    rng: &mut Rng,
) -> Vec<Edit> {
    places
        .map(|at| subject.replace(at, misspell(subject.text(at), rng)))
        .collect()
}

fn keyword(subject: &Subject, rng: &mut Rng) -> Vec<Edit> {
    let keywords: Vec<_> = keywords(subject.program.dialect).collect();
    misspelt(subject, subject.tokens(&keywords), rng)
}

fn uses(subject: &Subject) -> impl Iterator<Item = usize> {
    subject
        .binders()
        .flat_map(|binder| binder.uses.iter().copied())
}

fn variable(subject: &Subject, rng: &mut Rng) -> Vec<Edit> {
    misspelt(
        subject,
        uses(subject).filter(|&at| subject.text(at).len() > 2),
        rng,
    )
}

/// Only where two or more uses show how the name is spelt.
fn binder(subject: &Subject, rng: &mut Rng) -> Vec<Edit> {
    let binders = subject.binders().filter(|binder| binder.uses.len() > 1);
    let places = binders
        .map(|binder| binder.token)
        .filter(|&at| subject.text(at).len() > 2);
    misspelt(subject, places, rng)
}

fn method(subject: &Subject, rng: &mut Rng) -> Vec<Edit> {
    misspelt(
        subject,
        subject.all(Rule::Method).map(|call| call.operator() + 1),
        rng,
    )
}

/// The start of the right name with the end of another, no more than two letters from each.
fn between_two_names(subject: &Subject, _: &mut Rng) -> Vec<Edit> {
    let near =
        |a: &str, b: &str| (1..=2).contains(&benchclaim_text::distance(a.as_bytes(), b.as_bytes()));
    let blend = |at: usize| {
        let right = subject.text(at);
        subject
            .binders()
            .map(|binder| subject.text(binder.token))
            .find_map(|other| {
                let (start, end) = (right.get(..right.len() / 2)?, other.get(other.len() / 2..)?);
                let mixed = format!("{start}{end}");
                (near(&mixed, right) && near(&mixed, other)).then(|| subject.replace(at, mixed))
            })
    };
    uses(subject).filter_map(blend).collect()
}

fn very_short_name(subject: &Subject, rng: &mut Rng) -> Vec<Edit> {
    misspelt(
        subject,
        uses(subject).filter(|&at| subject.text(at).len() <= 2),
        rng,
    )
}
