//! Misused patterns, bundles, joins and messages.

use benchclaim_types::Rng;

use super::subject::{Edit, Slip, Subject};
use super::typo;
use crate::check::scope::Origin;
use crate::lang::lexer::Kind;
use crate::lang::tree::Rule;

pub(super) const SLIPS: &[(usize, Slip)] = &[
    (12, wildcard_for_a_variable),
    (6, |subject, _| subject.swaps(&[("Nil", "_")])),
    (20, |subject, _| subject.swaps(&CONNECTIVES)),
    (22, |subject, _| {
        subject.swaps(&[("bundle+", "bundle-"), ("bundle-", "bundle+")])
    }),
    (22, joined_twice),
    (7, extra_argument),
    (8, reply_channel_missing),
    (8, misspelt_selector),
];

const CONNECTIVES: [(&str, &str); 5] = [
    ("and", "/\\"),
    ("&&", "/\\"),
    ("or", "\\/"),
    ("||", "\\/"),
    ("not", "~"),
];

/// Only for a variable's one use, so that the variable left unused shows what was meant.
fn wildcard_for_a_variable(subject: &Subject, _: &mut Rng) -> Vec<Edit> {
    let binders = subject.binders();
    let once = binders.filter(|binder| binder.origin == Origin::Pattern && binder.uses.len() == 1);
    once.map(|binder| subject.replace(binder.uses[0], "_"))
        .collect()
}

/// A bind is copied from the one before, and its channel is not changed.
fn joined_twice(subject: &Subject, _: &mut Rng) -> Vec<Edit> {
    let receives = subject.analysis.model.receives.iter();
    let pairs = receives.flat_map(|receive| receive.sources.windows(2));
    let copy = |first, second| subject.rewrite(second, subject.program.source_of(first));
    pairs
        .map(|pair| copy(pair[0].channel, pair[1].channel))
        .collect()
}

/// An argument is written twice, or a `Nil` is added at the end.
fn extra_argument(subject: &Subject, rng: &mut Rng) -> Vec<Edit> {
    let lasts = subject.sends().filter_map(|send| send.arguments.last());
    let short = lasts.filter(|last| last.end - last.first <= 3);
    let extra = |last| [subject.program.source_of(last), "Nil"];
    short
        .map(|last| subject.append(last.end - 1, &format!(", {}", extra(last)[rng.below(2)])))
        .collect()
}

/// A call leaves out the channel that its caller then waits on.
fn reply_channel_missing(subject: &Subject, _: &mut Rng) -> Vec<Edit> {
    let model = &subject.analysis.model;
    let calls = model.sends.iter().filter(|send| {
        let reply = send.arguments.last().filter(|last| last.rule == Rule::Eval);
        let reply = reply
            .and_then(|last| model.variable(last))
            .map(|name| &model.binders[name]);
        reply.is_some_and(|reply| reply.origin == Origin::Private && reply.uses.len() == 2)
    });
    calls
        .filter_map(|send| subject.omit_item(send.arguments, send.arguments.len() - 1))
        .collect()
}

/// The string that chooses an object's method is misspelt.
fn misspelt_selector(subject: &Subject, rng: &mut Rng) -> Vec<Edit> {
    let wanted: Vec<_> = subject
        .tokens(&["@"])
        .map(|at| subject.text(at + 1))
        .collect();
    let firsts = subject.sends().filter_map(|send| send.arguments.first());
    let selectors = firsts.map(|first| first.first).filter(|&at| {
        subject.program.kind(at) == Kind::String && wanted.contains(&subject.text(at))
    });
    let misspelt = |at| {
        let word = typo::misspell(subject.text(at).trim_matches('"'), rng);
        subject.replace(at, format!("\"{word}\""))
    };
    selectors.map(misspelt).collect()
}
