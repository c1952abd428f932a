//! Whether a repair that is not exact still means what the original did, and reads as it did.

use std::collections::BTreeMap;

use crate::check::scope::Model;
use crate::lang::lexer;
use crate::lang::tree::{Node, Rule};

/// Equal but for redundant brackets, the order of parallel processes, and either the order of
/// declared names or the spelling of bound ones.
pub(super) fn same_meaning(a: &Model, b: &Model) -> bool {
    let form = |model: &Model, by_level| normal(model, &model.program.root, by_level);
    [false, true]
        .into_iter()
        .any(|by_level| form(a, by_level) == form(b, by_level))
}

fn normal(model: &Model, node: &Node, by_level: bool) -> String {
    let node = node.bare();
    let mut parts = Vec::new();
    if node.rule == Rule::Par {
        parallel(node, &mut |part| parts.push(normal(model, part, by_level)));
        parts.sort();
        return format!("({})", parts.join("|"));
    }
    let (mut at, mut kids) = (node.first, node.kids.iter().peekable());
    while at < node.end {
        if let Some(kid) = kids.next_if(|kid| kid.first == at) {
            parts.push(normal(model, kid, by_level));
            at = kid.end;
            continue;
        }
        match (
            model.binder_at[at].filter(|_| by_level),
            model.program.text(at),
        ) {
            (Some(binder), _) => parts.push(format!("#{}", model.binders[binder].level)),
            (None, ",") => {}
            (None, text) => parts.push(text.into()),
        }
        at += 1;
    }
    if node.rule == Rule::New && !by_level {
        parts[1..node.kids.len()].sort();
    }
    format!("({})", parts.join(" "))
}

fn parallel<'n>(node: &'n Node, visit: &mut impl FnMut(&'n Node)) {
    match node.bare() {
        par if par.rule == Rule::Par => par.kids.iter().for_each(|kid| parallel(kid, visit)),
        other => visit(other),
    }
}

/// Each construct of the grammar is used as often in one as in the other.
pub(super) fn same_constructs(a: &Model, b: &Model) -> bool {
    let census = |model: &Model| {
        let mut counts = BTreeMap::<Rule, usize>::new();
        model
            .program
            .root
            .each(&mut |node| *counts.entry(node.rule).or_default() += 1);
        counts
    };
    census(a) == census(b)
}

/// Every line of comment that the input has from the original is in the repair too.
pub(super) fn keeps_comments(input: &str, original: &str, repair: &str) -> bool {
    let [given, wanted, kept] = [input, original, repair].map(comments);
    given.intersection(&wanted).all(|line| kept.contains(line))
}

fn comments(source: &str) -> std::collections::BTreeSet<&str> {
    let tokens = lexer::lex(source);
    let starts = std::iter::once(0).chain(tokens.iter().map(|token| token.end));
    let ends = tokens.iter().map(|token| token.start).chain([source.len()]);
    let gaps = starts
        .zip(ends)
        .flat_map(|(start, end)| source[start..end].lines());
    gaps.map(str::trim)
        .filter(|line| !line.is_empty())
        .collect()
}
