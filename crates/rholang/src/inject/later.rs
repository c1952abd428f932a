//! Slips in the forms that only today's dialect has.

use benchclaim_types::Rng;

use super::subject::{Edit, Slip, Subject};
use super::typo::misspelt;
use crate::lang::tree::Rule;

pub(super) const SYNTAX: &[(usize, Slip)] = &[
    (6, |subject, _| subject.omissions(&["where", "method"])),
    (4, |subject, _| subject.omissions(&["{|", "|}"])),
    (4, |subject, _| subject.swaps(&[("{|", "{"), ("|}", "}")])),
    (4, unfinished_call),
];

pub(super) const TYPOS: &[(usize, Slip)] = &[(15, keyword_of_a_construct)];

/// A call lacks the `.` that says that nothing follows it.
fn unfinished_call(subject: &Subject, _: &mut Rng) -> Vec<Edit> {
    let ends = subject.all(Rule::Call).map(|call| call.end - 1);
    let dots = ends.filter(|&at| subject.text(at) == ".");
    dots.map(|at| subject.replace(at, "")).collect()
}

/// These keywords are so few in a program that a slip in any keyword would seldom hit one.
fn keyword_of_a_construct(subject: &Subject, rng: &mut Rng) -> Vec<Edit> {
    let constructs = [Rule::Guard, Rule::Agent, Rule::Member].map(|rule| subject.all(rule));
    misspelt(
        subject,
        constructs.into_iter().flatten().map(|node| node.first),
        rng,
    )
}
