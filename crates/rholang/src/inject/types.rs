//! Errors of sort, scope and type.

use benchclaim_types::Rng;

use super::subject::{Edit, Slip, Subject};
use crate::check::scope::{Origin, Sort};
use crate::lang::lexer::Kind;
use crate::lang::tree::{Node, Rule};

pub(super) const SLIPS: &[(usize, Slip)] = &[
    (24, |subject, _| sigil_missing(subject, Rule::Eval)),
    (22, |subject, _| sigil_missing(subject, Rule::Quote)),
    (8, needless_star),
    (6, needless_quote),
    (7, undeclared),
    (3, declared_twice),
    (4, bound_twice),
    (9, |subject, _| {
        subject.swaps(&[("++", "+"), ("+", "++"), ("%%", "%")])
    }),
    (4, quoted_number),
    (9, wrong_method),
    (4, needless_argument),
];

/// Methods of another type, of another arity or of another language.
const CONFUSED: [(&str, &str); 14] = [
    ("length", "size"),
    ("length", "len"),
    ("size", "length"),
    ("size", "count"),
    ("nth", "get"),
    ("get", "getOrElse"),
    ("getOrElse", "get"),
    ("set", "put"),
    ("set", "add"),
    ("add", "insert"),
    ("delete", "remove"),
    ("contains", "has"),
    ("keys", "keySet"),
    ("slice", "substring"),
];

fn sigil_missing(subject: &Subject, rule: Rule) -> Vec<Edit> {
    let plain = subject
        .all(rule)
        .filter(|node| subject.program.kind(node.first + 1) == Kind::Var);
    plain.map(|node| subject.replace(node.first, "")).collect()
}

fn prefixed(subject: &Subject, sigil: &str, places: impl Iterator<Item = usize>) -> Vec<Edit> {
    let bare = places.filter(|&at| !matches!(subject.text(at.wrapping_sub(1)), "@" | "*" | "="));
    bare.map(|at| subject.replace(at, format!("{sigil}{}", subject.text(at))))
        .collect()
}

fn needless_star(subject: &Subject, _: &mut Rng) -> Vec<Edit> {
    let values = subject.binders().filter(|b| b.sort == Sort::Process);
    prefixed(
        subject,
        "*",
        values.flat_map(|binder| binder.uses.iter().copied()),
    )
}

fn needless_quote(subject: &Subject, _: &mut Rng) -> Vec<Edit> {
    let names = subject.binders().filter(|b| b.sort == Sort::Name);
    prefixed(
        subject,
        "@",
        names.flat_map(|b| b.uses.iter().copied().chain([b.token])),
    )
}

/// The last name of a `new` is left out, as when it was an afterthought.
fn undeclared(subject: &Subject, _: &mut Rng) -> Vec<Edit> {
    let last_of = |new: &Node| {
        let names = &new.kids[..new.kids.len() - 1];
        let last = names.last().filter(|last| last.end == last.first + 1);
        last.and_then(|_| subject.omit_item(names, names.len() - 1))
    };
    subject.all(Rule::New).filter_map(last_of).collect()
}

fn declared_twice(subject: &Subject, _: &mut Rng) -> Vec<Edit> {
    let names = subject.binders().filter(|b| b.origin == Origin::Private);
    names
        .map(|b| subject.append(b.token, &format!(", {}", subject.text(b.token))))
        .collect()
}

/// A pattern's variable is a copy of the one before it, while the body uses the right name.
fn bound_twice(subject: &Subject, _: &mut Rng) -> Vec<Edit> {
    let pairs = subject.analysis.model.binders.windows(2).filter(|pair| {
        pair.iter()
            .all(|binder| binder.origin == Origin::Pattern && !binder.uses.is_empty())
            && pair[0].sort == pair[1].sort
            && pair[1].token < pair[0].uses[0]
    });
    pairs
        .map(|pair| subject.replace(pair[1].token, subject.text(pair[0].token)))
        .collect()
}

fn quoted_number(subject: &Subject, _: &mut Rng) -> Vec<Edit> {
    let operands = subject.all(Rule::Binary).flat_map(|binary| &binary.kids);
    let numbers = operands
        .filter(|node| node.rule == Rule::Literal && subject.program.kind(node.first) == Kind::Int);
    numbers
        .map(|n| subject.rewrite(n, format!("\"{}\"", subject.text(n.first))))
        .collect()
}

fn wrong_method(subject: &Subject, _: &mut Rng) -> Vec<Edit> {
    let mut edits = Vec::new();
    for at in subject.all(Rule::Method).map(|call| call.operator() + 1) {
        let confused = CONFUSED.iter().filter(|pair| pair.0 == subject.text(at));
        edits.extend(confused.map(|pair| subject.replace(at, pair.1)));
    }
    edits
}

fn needless_argument(subject: &Subject, _: &mut Rng) -> Vec<Edit> {
    let add = |call: &Node| match call.kids.len() {
        1 => subject.append(call.end - 2, "0"),
        _ => subject.append(call.end - 2, ", 0"),
    };
    let calls = subject.all(Rule::Method);
    // `get(key, 0)` would be a misnamed `getOrElse` just as well.
    calls
        .filter(|call| subject.text(call.operator() + 1) != "get")
        .map(add)
        .collect()
}
