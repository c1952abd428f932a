//! Layer 5: receives that wait for ever, state that is lost, and races.
//!
//! Only channels that the program makes are judged, since only of those is every use in sight.

use rustc_hash::FxHashSet;

use super::analysis::Analysis;
use super::channels::{core, unbundled};
use super::fault::Fault;
use super::waits::Waits;
use super::{BinderId, Channels, Use};
use crate::cost::Cost;
use crate::problem::Problem;
use crate::syntax::{NodeId, Tag, Tree};

/// A channel with more takers than this is not checked as a cell or a lock.
const MOST_TAKERS: usize = 64;
/// No more of a contract's sends and receives than this are searched for its answer.
const MOST_IN_MAKER: usize = 256;

/// The faults, and the cost of channels that are only sent on or only received on.
pub(super) fn check(analysis: &Analysis) -> (Vec<Fault>, Cost) {
    let Analysis {
        tree,
        scopes,
        channels,
        ..
    } = analysis;
    let waits = Waits::of(analysis);
    let (mut faults, mut oddness, mut cells) = (Vec::new(), 0.0, Vec::new());
    for binder in (0..scopes.binders.len()).filter(|&id| Channels::is_fresh(tree, scopes, id)) {
        let (receives, sends) = channels.on(binder);
        for receive in receives
            .iter()
            .filter(|receive| tree.tag(receive.node) == Tag::Bind && receive.variable == binder)
        {
            if let Some(mention) = waits.cycle(analysis, receive) {
                faults.push(fault(tree, Problem::CircularWait, receive).with(mention));
            } else if sends.is_empty() && !channels.facts[binder].writable {
                faults.push(fault(tree, Problem::NeverSent, receive));
            }
        }
        if is_cell(analysis, &waits, binder) {
            cells.push(binder);
            faults.extend(lost_cells(analysis, &waits, binder));
        }
        if channels.is_private(binder) {
            oddness += match (receives, sends) {
                ([], [_, ..]) => 3.0,
                ([_, ..], []) => 0.5,
                _ => 0.0,
            };
        }
        faults.extend(race(analysis, binder));
    }
    faults.extend(crossed_locks(analysis, &waits, &cells));
    (faults, oddness)
}

fn fault(tree: &Tree, problem: Problem, used: &Use) -> Fault {
    Fault::new(problem, used.node, tree.first(core(tree, used.channel)))
}

/// The `for` of a bind.
fn taker(tree: &Tree, bind: NodeId) -> Option<NodeId> {
    tree.parent(tree.parent(bind)?)
        .filter(|_| tree.tag(bind) == Tag::Bind)
}

/// The receives on `binder` that remove one message.
fn takes(analysis: &Analysis, binder: BinderId) -> impl Iterator<Item = &Use> {
    analysis
        .channels
        .on(binder)
        .0
        .iter()
        .filter(|receive| !receive.persists && !receive.peeks)
}

/// Whether a channel is given one message, once, and otherwise only by those who took from it.
fn is_cell(analysis: &Analysis, waits: &Waits, binder: BinderId) -> bool {
    let tree = &analysis.tree;
    let (receives, sends) = analysis.channels.on(binder);
    if receives.len() > MOST_TAKERS
        || sends
            .iter()
            .any(|send| send.persists || send.variable != binder)
    {
        return false;
    }
    let refills = |send: &Use| {
        receives
            .iter()
            .filter_map(|receive| taker(tree, receive.node))
            .any(|taker| tree.contains(taker, send.node))
    };
    let mut seeds = sends.iter().filter(|send| !refills(send));
    seeds
        .next()
        .is_some_and(|seed| !waits.repeats(analysis, seed.node, binder) && seeds.next().is_none())
}

/// Takes of a cell, inside a contract, that may leave it empty.
fn lost_cells(analysis: &Analysis, waits: &Waits, binder: BinderId) -> Vec<Fault> {
    let tree = &analysis.tree;
    // A cell that is made for one call may be left empty on the branch that ends the call.
    let contract_around = |node| {
        waits
            .guards_of(node)
            .find(|&guard| tree.tag(guard) != Tag::Receipt)
    };
    let maker = contract_around(analysis.scopes.binders[binder].node);
    let passing = |take: &Use| {
        maker.is_some_and(|maker| {
            !contract_around(take.node).is_some_and(|server| hands_out(analysis, maker, server))
        })
    };
    let lost = |take: &Use| {
        let taker = taker(tree, take.node)?;
        let branch = unrestored(analysis, taker, binder)
            .filter(|&branch| branch == tree.body(taker) || !passing(take))?;
        Some(fault(tree, Problem::LostCell, take).with(branch))
    };
    takes(analysis, binder)
        .filter(|take| take.variable == binder && waits.repeats(analysis, take.node, binder))
        .filter_map(lost)
        .collect()
}

/// Whether the contract `maker` answers its caller with the channel of the contract `server`,
/// which then outlives the call.
fn hands_out(analysis: &Analysis, maker: NodeId, server: NodeId) -> bool {
    let Analysis {
        tree,
        scopes,
        channels,
        ..
    } = analysis;
    // An agent always answers with its own channel.
    if tree.tag(server) == Tag::Member {
        return true;
    }
    let Some(object) = scopes.binder(core(tree, tree.child(server, 0))) else {
        return false;
    };
    let before = &channels.written[..channels.written.partition_point(|used| used.node < maker)];
    let inside = before
        .iter()
        .rev()
        .take_while(|used| tree.contains(maker, used.node));
    inside.take(MOST_IN_MAKER).any(|used| {
        used.sends
            && tree.contains(tree.child(maker, 1), scopes.binders[used.variable].node)
            && matches!(tree.children(used.list), &[value] if scopes.binder(unbundled(tree, value).0) == Some(object))
    })
}

/// The innermost branch of the receive `taker` that neither sends on `binder` nor passes it on.
fn unrestored(analysis: &Analysis, taker: NodeId, binder: BinderId) -> Option<NodeId> {
    let tree = &analysis.tree;
    let body = tree.body(taker);
    let mut start = body;
    while let Some(&first) = tree.children(start).first() {
        start = first;
    }
    // For each node of the body: whether it mentions the channel, and the branch that fails to.
    let mut found: Vec<(bool, Option<NodeId>)> = Vec::with_capacity(body + 1 - start);
    for node in start..=body {
        let children = tree.children(node);
        let of = |child: &NodeId| found[child - start];
        let mentions = analysis.scopes.binder(node) == Some(binder)
            || children.iter().any(|child| of(child).0);
        let gap = match tree.tag(node) {
            _ if !mentions => Some(node),
            Tag::If if children.len() == 2 => Some(of(&children[1]).1.unwrap_or(node)),
            Tag::If | Tag::Match => children[1..].iter().find_map(|child| of(child).1),
            _ => children
                .iter()
                .map(of)
                .filter(|child| child.0)
                .map(|child| child.1)
                .min()
                .flatten(),
        };
        found.push((mentions, gap));
    }
    found.pop()?.1
}

/// Takes of one cell while holding another, where elsewhere the two are taken the other way round.
fn crossed_locks(analysis: &Analysis, waits: &Waits, cells: &[BinderId]) -> Vec<Fault> {
    let tree = &analysis.tree;
    let mut nested = Vec::new();
    for inner in cells.iter().flat_map(|&cell| takes(analysis, cell)) {
        for (bind, outer) in waits
            .binds_before(analysis, inner.node)
            .filter(|(_, outer)| cells.binary_search(outer).is_ok())
        {
            let behind = |send: &Use| {
                taker(tree, inner.node).is_some_and(|taker| tree.contains(taker, send.node))
            };
            let held = takes(analysis, outer).any(|take| take.node == bind)
                && analysis.channels.on(outer).1.iter().any(behind);
            nested.extend((held && outer != inner.binder).then_some((outer, inner, bind)));
        }
    }
    let orders: FxHashSet<_> = nested
        .iter()
        .map(|(outer, inner, _)| (*outer, inner.binder))
        .collect();
    let crossed = nested
        .into_iter()
        .filter(|(outer, inner, _)| orders.contains(&(inner.binder, *outer)));
    crossed
        .map(|(_, inner, bind)| fault(tree, Problem::CrossedLocks, inner).with(bind))
        .collect()
}

/// The first two of `uses` that start side by side and `compete`.
fn rivals<'a>(
    tree: &Tree,
    uses: &'a [Use],
    compete: impl Fn(&Use, &Use) -> bool,
) -> Option<&'a Use> {
    let place = |used: &Use| {
        let ancestors = std::iter::successors(
            tree.parent(taker(tree, used.node).unwrap_or(used.node)),
            |&node| tree.parent(node),
        );
        ancestors
            .take(8)
            .find(|&node| tree.tag(node) != Tag::Block)
            .filter(|&node| tree.tag(node) == Tag::Par)
    };
    let alike =
        |pair: &[Use]| tree.children(pair[0].list).len() == tree.children(pair[1].list).len();
    let pair = uses.windows(2).find(|pair| {
        alike(pair)
            && compete(&pair[0], &pair[1])
            && place(&pair[0]).is_some()
            && place(&pair[0]) == place(&pair[1])
    });
    pair.map(|pair| &pair[1])
}

/// Two receives for one message, or two different messages for one receive.
fn race(analysis: &Analysis, binder: BinderId) -> Option<Fault> {
    let tree = &analysis.tree;
    let (receives, sends) = analysis.channels.on(binder);
    let same =
        |a: &Use, b: &Use| tree.words[tree.tokens(a.list)] == tree.words[tree.tokens(b.list)];
    let takes_any = |used: &Use| {
        let mut formals = tree.children(used.list).iter();
        formals.all(|&formal| {
            matches!(
                tree.tag(core(tree, formal)),
                Tag::NameVar | Tag::ProcessVar | Tag::Wildcard
            )
        })
    };
    let once = |uses: &[Use]| uses.len() < 2 && uses.iter().all(|used| !used.persists);
    let loser = if once(sends) {
        rivals(tree, receives, |a, b| {
            !(a.peeks && b.peeks || a.is_guarded(tree) || b.is_guarded(tree))
                && (same(a, b) || takes_any(a) || takes_any(b))
        })
    } else if once(receives)
        && receives
            .first()
            .is_some_and(|only| takes_any(only) && !only.is_guarded(tree))
        && analysis.channels.is_private(binder)
    {
        rivals(tree, sends, |a, b| !same(a, b))
    } else {
        None
    };
    loser.map(|loser| fault(tree, Problem::Race, loser))
}
