//! Layer 4: what is well typed and still cannot mean anything.

use super::channels::core;
use super::{Analysis, BinderId, Channels, Fault, Use};
use crate::problem::Problem;
use crate::syntax::{Kind, NodeId, Symbols, Tag, Tree};

/// The system's channels, and the number of values in a message to each.
const SYSTEM: [(&str, usize); 4] = [
    ("`rho:io:stdout`", 1),
    ("`rho:io:stderr`", 1),
    ("`rho:io:stdoutAck`", 2),
    ("`rho:io:stderrAck`", 2),
];

/// A channel with more receivers than this is taken to suit any send.
const MOST_RECEIVERS: usize = 64;

pub(super) fn check(analysis: &Analysis, symbols: &Symbols) -> Vec<Fault> {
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
    for send in analysis.channels.uses.iter().filter(|used| used.sends) {
        faults.extend(check_fit(analysis, symbols, send));
    }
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

/// The bundle that `node` is sure to be, following variables back to their only value.
fn bundle_behind(analysis: &Analysis, mut node: NodeId) -> Option<NodeId> {
    for _ in 0..8 {
        node = core(&analysis.tree, node);
        if analysis.tree.tag(node) == Tag::Bundle {
            return Some(node);
        }
        let mut values = analysis.types.values(analysis.scopes.binder(node)?);
        node = values
            .next()
            .filter(|&(_, complete)| complete && values.next().is_none())?
            .0;
    }
    None
}

fn check_access(analysis: &Analysis, node: NodeId) -> Option<Fault> {
    let tree = &analysis.tree;
    let (channel, _, sends) = Use::parts(tree, node)?;
    let bundle = bundle_behind(analysis, channel)?;
    let problem = match (tree.kind(tree.first(bundle)), sends) {
        (Kind::BundleRead | Kind::BundleEquiv, true) => Problem::ForbiddenWrite,
        (Kind::BundleWrite | Kind::BundleEquiv, false) => Problem::ForbiddenRead,
        _ => return None,
    };
    Some(Fault::new(problem, node, tree.first(channel)).with(bundle))
}

fn system_arity(analysis: &Analysis, symbols: &Symbols, binder: BinderId) -> Option<usize> {
    let (tree, node) = (&analysis.tree, analysis.scopes.binders[binder].node);
    let uri = symbols.text(*tree.words[tree.tokens(node)].get(2)?);
    SYSTEM
        .iter()
        .find(|known| known.0 == uri)
        .map(|known| known.1)
}

fn check_fit(analysis: &Analysis, symbols: &Symbols, send: &Use) -> Option<Fault> {
    let Analysis {
        tree,
        scopes,
        channels,
        ..
    } = analysis;
    let fault = Fault::new(
        Problem::UnfitSend,
        send.node,
        tree.first(core(tree, send.channel)),
    );
    let count = tree.children(send.list).len() + usize::from(send.replies);
    if let Some(arity) = system_arity(analysis, symbols, send.binder) {
        return (arity != count).then_some(fault);
    }
    let receives = channels.on(send.binder).0;
    let served = Channels::is_fresh(tree, scopes, send.binder)
        && receives.iter().any(|receive| receive.persists);
    let known = served || channels.is_private(tree, scopes, send.binder);
    if !known
        || receives.len() > MOST_RECEIVERS
        || receives.iter().any(|receive| fits(analysis, send, receive))
    {
        return None;
    }
    Some(fault.with(receives.first()?.node))
}

fn fits(analysis: &Analysis, send: &Use, receive: &Use) -> bool {
    let tree = &analysis.tree;
    let (values, patterns) = (tree.children(send.list), tree.children(receive.list));
    let given = values.len() + usize::from(send.replies);
    let wanted = patterns.len() + usize::from(receive.replies);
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
        (Tag::Literal, Tag::Literal) => {
            tree.words[tree.tokens(value)] == tree.words[tree.tokens(pattern)]
        }
        (Tag::Tuple, Tag::Tuple) | (Tag::List, Tag::List) => {
            open(pattern) || tree.children(value).len() == tree.children(pattern).len()
        }
        _ => analysis
            .types
            .node(value)
            .meets(analysis.types.node(pattern)),
    }
}
