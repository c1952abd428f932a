//! Layer 5: receives that wait for ever, state that is lost, and races.
//!
//! Only private channels are judged, since only of those is every use in sight.

use super::channels::core;
use super::{Analysis, BinderId, Channels, Fault, Use};
use crate::cost::Cost;
use crate::problem::Problem;
use crate::syntax::{NodeId, Tag, Tree};

/// Chains of waiting are followed this far.
const ROUNDS: usize = 64;

/// The faults, and the cost of messages that nothing can receive.
pub(super) fn check(analysis: &Analysis) -> (Vec<Fault>, Cost) {
    let Analysis {
        tree,
        scopes,
        channels,
        ..
    } = analysis;
    let waits = Waits::of(analysis);
    let (mut faults, mut oddness) = (Vec::new(), 0.0);
    for binder in (0..scopes.binders.len()).filter(|&id| Channels::is_fresh(tree, scopes, id)) {
        let (receives, sends) = channels.on(binder);
        faults.extend(lost_cells(analysis, &waits, binder));
        if !channels.is_private(tree, scopes, binder) {
            continue;
        }
        if receives.is_empty() != sends.is_empty() {
            oddness += 3.0;
        }
        for receive in receives
            .iter()
            .filter(|receive| tree.tag(receive.node) == Tag::Bind)
        {
            if sends.is_empty() {
                faults.push(fault(tree, Problem::NeverSent, receive));
            } else if let Some(send) = waits.cycle(analysis, receive) {
                faults.push(fault(tree, Problem::CircularWait, receive).with(send));
            }
        }
        faults.extend(race(tree, receives, sends).or_else(|| race(tree, sends, receives)));
    }
    (faults, oddness)
}

fn fault(tree: &Tree, problem: Problem, used: &Use) -> Fault {
    Fault::new(problem, used.node, tree.first(core(tree, used.channel)))
}

/// What each process waits for before it starts.
struct Waits {
    /// For each node, the nearest receipt or contract that it stands behind.
    guards: Vec<Option<NodeId>>,
    /// For each binder, whether a message on it can ever come.
    supplied: Vec<bool>,
}

impl Waits {
    fn of(analysis: &Analysis) -> Self {
        let Analysis {
            tree,
            scopes,
            channels,
            ..
        } = analysis;
        let mut guards = vec![None; tree.len()];
        for node in (0..tree.len()).rev() {
            let mut guard = guards[node];
            for &child in tree.children(node) {
                guards[child] = guard;
                match tree.tag(child) {
                    Tag::Receipt => guard = Some(child),
                    Tag::Formals if tree.tag(node) == Tag::Contract => guard = Some(node),
                    _ => {}
                }
            }
        }
        let supplied = (0..scopes.binders.len())
            .map(|id| !channels.is_private(tree, scopes, id))
            .collect();
        let mut waits = Waits { guards, supplied };
        if !(0..ROUNDS).any(|_| !waits.supply(analysis)) {
            waits.supplied.fill(true);
        }
        waits
    }

    /// Marks the channels with a send that can start, and says whether any is new.
    fn supply(&mut self, analysis: &Analysis) -> bool {
        let mut grew = false;
        for send in analysis.channels.uses.iter().filter(|used| used.sends) {
            if !self.supplied[send.binder] && self.blocker(analysis, send.node).is_none() {
                (self.supplied[send.binder], grew) = (true, true);
            }
        }
        grew
    }

    fn guards_of(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(self.guards[node], |&guard| self.guards[guard]).take(ROUNDS)
    }

    /// The outermost bind before `node` whose channel is not supplied.
    fn blocker(&self, analysis: &Analysis, node: NodeId) -> Option<(NodeId, BinderId)> {
        let tree = &analysis.tree;
        let receipts = self
            .guards_of(node)
            .filter(|&guard| tree.tag(guard) == Tag::Receipt);
        let binds = receipts
            .flat_map(|receipt| tree.children(receipt))
            .filter(|&&bind| tree.children(bind).len() == 2);
        let channels = binds.filter_map(|&bind| {
            Some((
                bind,
                analysis.scopes.binder(core(tree, tree.child(bind, 1)))?,
            ))
        });
        channels
            .filter(|&(_, binder)| !self.supplied[binder])
            .last()
    }

    /// A send that would free `receive`, if the waiting comes round to `receive` itself.
    fn cycle(&self, analysis: &Analysis, receive: &Use) -> Option<NodeId> {
        if self.supplied[receive.binder] {
            return None;
        }
        let first_send = |binder| Some(analysis.channels.on(binder).1.first()?.node);
        let step = |&(_, binder): &(NodeId, BinderId)| self.blocker(analysis, first_send(binder)?);
        let mut chain = std::iter::successors(Some((receive.node, receive.binder)), step)
            .skip(1)
            .take(ROUNDS);
        chain
            .any(|(bind, _)| bind == receive.node)
            .then(|| first_send(receive.binder))?
    }

    /// The nearest contract or repeated receive before `node`, if it lies inside `binder`'s reach.
    fn server(&self, analysis: &Analysis, node: NodeId, binder: BinderId) -> Option<NodeId> {
        let tree = &analysis.tree;
        let repeats = |&guard: &NodeId| {
            tree.tag(guard) == Tag::Contract
                || tree.kind(tree.operator(tree.child(guard, 0))) == crate::syntax::Kind::LessEqual
        };
        let server = self.guards_of(node).find(repeats)?;
        analysis.scopes.binders[binder]
            .reach
            .contains(&tree.first(server))
            .then_some(server)
    }
}

/// Takes, inside a contract, of a channel that is given one message outside it.
fn lost_cells(analysis: &Analysis, waits: &Waits, binder: BinderId) -> Vec<Fault> {
    let tree = &analysis.tree;
    let (receives, sends) = analysis.channels.on(binder);
    let served = |used: &Use| waits.server(analysis, used.node, binder).is_some();
    let takes: Vec<_> = receives
        .iter()
        .filter(|receive| !receive.persists && !receive.peeks && served(receive))
        .collect();
    if takes.is_empty() || takes.len() > ROUNDS || sends.iter().any(|send| send.persists) {
        return Vec::new();
    }
    let whole = |take: &Use| tree.parent(tree.parent(take.node)?);
    let refills = |send: &Use| {
        receives
            .iter()
            .filter_map(whole)
            .any(|taker| tree.contains(taker, send.node))
    };
    let mut seeds = sends.iter().filter(|send| !refills(send));
    if !seeds
        .next()
        .is_some_and(|seed| !served(seed) && seeds.next().is_none())
    {
        return Vec::new();
    }
    // A cell that is made for one call may be left empty on the branch that ends the call.
    let passing = waits
        .guards_of(analysis.scopes.binders[binder].node)
        .any(|guard| tree.tag(guard) == Tag::Contract);
    let lost = |take: &Use| {
        let taker = whole(take)?;
        let branch = unrestored(analysis, taker, binder)
            .filter(|&branch| !passing || branch == tree.body(taker))?;
        Some(fault(tree, Problem::LostCell, take).with(branch))
    };
    takes.into_iter().filter_map(lost).collect()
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

/// Two `rivals` side by side, with one partner between them that only one can have.
fn race(tree: &Tree, rivals: &[Use], partners: &[Use]) -> Option<Fault> {
    let place = |used: &Use| {
        let ancestors = std::iter::successors(tree.parent(used.node), |&node| tree.parent(node));
        let own = if tree.tag(used.node) == Tag::Bind {
            2
        } else {
            0
        };
        ancestors
            .skip(own)
            .take(ROUNDS)
            .find(|&node| tree.tag(node) != Tag::Block)
            .filter(|&node| tree.tag(node) == Tag::Par)
    };
    let spelled = |used: &Use| &tree.words[tree.tokens(used.list)];
    let plain = |used: &Use| {
        used.sends
            || tree.children(used.list).iter().all(|&formal| {
                matches!(
                    tree.tag(core(tree, formal)),
                    Tag::NameVar | Tag::ProcessVar | Tag::Wildcard
                )
            })
    };
    let [partner] = partners else { return None };
    let pair = rivals.windows(2).find(|pair| {
        let alike = tree.children(pair[0].list).len() == tree.children(pair[1].list).len()
            && pair.iter().all(plain);
        let matters = !pair[0].sends || spelled(&pair[0]) != spelled(&pair[1]);
        alike
            && matters
            && !pair[0].peeks
            && place(&pair[0]).is_some()
            && place(&pair[0]) == place(&pair[1])
    });
    pair.filter(|_| !partner.persists)
        .map(|pair| fault(tree, Problem::Race, &pair[1]))
}
