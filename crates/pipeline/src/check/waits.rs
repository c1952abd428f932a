//! What each process waits for before it starts.

use super::analysis::Analysis;
use super::channels::core;
use super::{BinderId, Channels, Use};
use crate::syntax::{Kind, NodeId, Tag};

/// Chains of waiting are followed this far.
const REACH: usize = 64;

pub(super) struct Waits {
    /// For each node, the nearest receipt, contract or agent's member that it stands behind.
    guards: Vec<Option<NodeId>>,
    /// For each fresh channel, the first place that sends on it or passes it on.
    suppliers: Vec<Option<NodeId>>,
    /// For each binder, whether a message on it may ever come.
    supplied: Vec<bool>,
}

impl Waits {
    pub(super) fn of(analysis: &Analysis) -> Self {
        let Analysis { tree, scopes, .. } = analysis;
        let mut guards = vec![None; tree.len()];
        for node in (0..tree.len()).rev() {
            let mut guard = guards[node];
            for &child in tree.children(node) {
                guards[child] = guard;
                match tree.tag(child) {
                    Tag::Receipt => guard = Some(child),
                    Tag::Formals if matches!(tree.tag(node), Tag::Contract | Tag::Member) => {
                        guard = Some(node)
                    }
                    _ => {}
                }
            }
        }
        let supplied: Vec<_> = (0..scopes.binders.len())
            .map(|id| !Channels::is_fresh(tree, scopes, id))
            .collect();
        let mut listens = vec![false; tree.len()];
        for receive in analysis.channels.written.iter().filter(|used| !used.sends) {
            listens[core(tree, receive.channel)] = true;
        }
        let mentions =
            (0..tree.len()).filter(|&node| !listens[node] && tree.tag(node) != Tag::Declaration);
        let mut mentions: Vec<_> = mentions
            .filter_map(|node| Some((scopes.binder(node).filter(|&id| !supplied[id])?, node)))
            .collect();
        let mut waits = Waits {
            guards,
            suppliers: vec![None; supplied.len()],
            supplied,
        };
        mentions
            .iter()
            .rev()
            .for_each(|&(binder, node)| waits.suppliers[binder] = Some(node));
        if !(0..REACH).any(|_| !waits.supply(analysis, &mut mentions)) {
            waits.supplied.fill(true);
        }
        waits
    }

    /// Marks the channels with a mention that can be reached, and says whether any is new.
    fn supply(&mut self, analysis: &Analysis, mentions: &mut Vec<(BinderId, NodeId)>) -> bool {
        let before = mentions.len();
        mentions.retain(|&(binder, node)| {
            self.supplied[binder] = self.supplied[binder] || self.blocker(analysis, node).is_none();
            !self.supplied[binder]
        });
        mentions.len() < before
    }

    pub(super) fn guards_of(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(self.guards[node], |&guard| self.guards[guard]).take(REACH)
    }

    /// The binds that `node` stands behind, innermost first, with their variables.
    pub(super) fn binds_before(
        &self,
        analysis: &Analysis,
        node: NodeId,
    ) -> impl Iterator<Item = (NodeId, BinderId)> {
        let tree = &analysis.tree;
        let receipts = self
            .guards_of(node)
            .filter(|&guard| tree.tag(guard) == Tag::Receipt);
        let binds = receipts
            .flat_map(|receipt| tree.children(receipt))
            .take(REACH)
            .filter(|&&bind| tree.children(bind).len() == 2);
        binds.filter_map(|&bind| {
            Some((
                bind,
                analysis.scopes.binder(core(tree, tree.child(bind, 1)))?,
            ))
        })
    }

    /// The outermost bind before `node` whose channel is not supplied.
    fn blocker(&self, analysis: &Analysis, node: NodeId) -> Option<(NodeId, BinderId)> {
        self.binds_before(analysis, node)
            .filter(|&(_, binder)| !self.supplied[binder])
            .last()
    }

    /// A mention that would free `receive`, if the waiting comes round to `receive` itself.
    pub(super) fn cycle(&self, analysis: &Analysis, receive: &Use) -> Option<NodeId> {
        let supplier = self.suppliers[receive.binder].filter(|_| !self.supplied[receive.binder])?;
        let step =
            |&(_, binder): &(NodeId, BinderId)| self.blocker(analysis, self.suppliers[binder]?);
        let mut chain = std::iter::successors(self.blocker(analysis, supplier), step).take(REACH);
        chain
            .any(|(bind, _)| bind == receive.node)
            .then_some(supplier)
    }

    /// Whether `node` is in a contract or repeated receive that lies inside `binder`'s reach.
    pub(super) fn repeats(&self, analysis: &Analysis, node: NodeId, binder: BinderId) -> bool {
        let tree = &analysis.tree;
        let repeats = |&guard: &NodeId| {
            let listens = |&bind: &NodeId| tree.kind(tree.operator(bind)) == Kind::LessEqual;
            tree.tag(guard) != Tag::Receipt || tree.children(guard).iter().any(listens)
        };
        self.guards_of(node).find(repeats).is_some_and(|server| {
            analysis.scopes.binders[binder]
                .reach
                .contains(&tree.first(server))
        })
    }
}
