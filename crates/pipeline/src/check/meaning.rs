//! Layer 4: what is well typed and still cannot mean anything.

use super::Use;
use super::analysis::Analysis;
use super::channels::{core, literals_differ, unbundled};
use super::fault::Fault;
use crate::problem::Problem;
use crate::syntax::{Kind, NodeId, Tag, Tree};

/// A channel with more receivers than this is taken to suit any send.
const MOST_RECEIVERS: usize = 64;

pub(super) fn check(analysis: &Analysis) -> Vec<Fault> {
    let tree = &analysis.tree;
    let mut faults = Vec::new();
    for node in (0..tree.len()).filter(|&node| !analysis.scopes.in_pattern(node)) {
        match tree.tag(node) {
            Tag::Wildcard => {
                faults.push(Fault::new(Problem::StrayWildcard, node, tree.first(node)))
            }
            Tag::Connective | Tag::Reference | Tag::Type | Tag::Rest => {
                faults.push(Fault::new(
                    Problem::StrayConnective,
                    node,
                    tree.operator(node),
                ));
            }
            Tag::Receipt => check_join(tree, node, &mut faults),
            _ => faults.extend(check_access(analysis, node)),
        }
    }
    let sends = analysis.channels.written.iter().filter(|used| used.sends);
    faults.extend(sends.filter_map(|send| check_fit(analysis, send)));
    faults
}

fn check_join(tree: &Tree, receipt: NodeId, faults: &mut Vec<Fault>) {
    let binds = tree.children(receipt);
    let spelling = |bind| &tree.words[tree.tokens(core(tree, tree.child(bind, 1)))];
    for (index, &bind) in binds
        .iter()
        .enumerate()
        .filter(|&(_, &bind)| tree.children(bind).len() == 2)
    {
        let mut earlier = binds[..index].iter().rev().take(MOST_RECEIVERS);
        if let Some(&twin) = earlier.find(|&&twin| spelling(twin) == spelling(bind)) {
            let token = tree.first(core(tree, tree.child(bind, 1)));
            faults.push(Fault::new(Problem::JoinRepeatsChannel, bind, token).with(twin));
        }
    }
}

/// A use of a bundle, or of a variable that holds only bundles, in the forbidden direction.
fn check_access(analysis: &Analysis, node: NodeId) -> Option<Fault> {
    let tree = &analysis.tree;
    let (channel, _, sends) = Use::parts(tree, node)?;
    let (barred, problem) = if sends {
        (Kind::BundleRead, Problem::ForbiddenWrite)
    } else {
        (Kind::BundleWrite, Problem::ForbiddenRead)
    };
    let forbids =
        |bundle: &NodeId| [barred, Kind::BundleEquiv].contains(&tree.kind(tree.first(*bundle)));
    let (inner, bundle) = unbundled(tree, channel);
    let bundle = bundle.filter(forbids).or_else(|| {
        let variable = analysis.scopes.binder(inner)?;
        let facts = &analysis.channels.facts[variable];
        let mut given = analysis
            .types
            .values(variable)
            .map(|value| unbundled(tree, value).1);
        if facts.foreign {
            return given.next()?.filter(|first| {
                analysis.types.is_exact(variable) && forbids(first) && given.next().is_none()
            });
        }
        facts.held.first()?.1.filter(|_| {
            facts
                .held
                .iter()
                .all(|held| held.1.is_some_and(|bundle| forbids(&bundle)))
        })
    })?;
    Some(Fault::new(problem, node, tree.first(channel)).with(bundle))
}

fn check_fit(analysis: &Analysis, send: &Use) -> Option<Fault> {
    let Analysis { tree, channels, .. } = analysis;
    let fault = Fault::new(
        Problem::UnfitSend,
        send.node,
        tree.first(core(tree, send.channel)),
    );
    let facts = &channels.facts[send.variable];
    if let Some(arity) = facts.prints {
        return (arity != tree.children(send.list).len() + send.hidden()).then_some(fault);
    }
    let mut receiver = None;
    for &(channel, _) in &facts.held {
        let receives = channels.on(channel).0;
        let known =
            || !channels.facts[channel].readable || receives.iter().any(|receive| receive.persists);
        if facts.foreign
            || receives.len() > MOST_RECEIVERS
            || !known()
            || receives.iter().any(|receive| fits(analysis, send, receive))
        {
            return None;
        }
        receiver = receiver.or(receives.first());
    }
    Some(fault.with(receiver?.node))
}

fn fits(analysis: &Analysis, send: &Use, receive: &Use) -> bool {
    let tree = &analysis.tree;
    let (values, patterns) = (tree.children(send.list), tree.children(receive.list));
    let given = values.len() + send.hidden();
    let wanted = patterns.len() + receive.hidden();
    let enough = if receive.is_open(tree) {
        given + 1 >= wanted
    } else {
        given == wanted
    };
    enough
        && (send.replies
            || receive.replies
            || values
                .iter()
                .zip(patterns)
                .all(|(&value, &pattern)| may_match(analysis, value, pattern)))
}

/// False only if the value's outermost shape rules the pattern out.
fn may_match(analysis: &Analysis, value: NodeId, pattern: NodeId) -> bool {
    let tree = &analysis.tree;
    let (value, pattern) = (core(tree, value), core(tree, pattern));
    let open = |node| {
        tree.children(node)
            .last()
            .is_some_and(|&last| tree.tag(last) == Tag::Rest)
    };
    match (tree.tag(value), tree.tag(pattern)) {
        (_, Tag::ProcessVar | Tag::NameVar) => true,
        (Tag::Literal, Tag::Literal) => !literals_differ(tree, value, pattern),
        (Tag::Tuple, Tag::Tuple) | (Tag::List, Tag::List) => {
            open(pattern) || tree.children(value).len() == tree.children(pattern).len()
        }
        _ => analysis
            .types
            .node(value)
            .meets(analysis.types.node(pattern)),
    }
}
