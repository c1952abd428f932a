//! Who sends and who receives on each variable.

use super::{BinderId, Scopes};
use crate::syntax::{Kind, NodeId, Tag, Tree};

/// A send or a receive.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Use {
    pub(crate) binder: BinderId,
    /// The send, call, bind or contract.
    pub(crate) node: NodeId,
    pub(crate) channel: NodeId,
    /// Its arguments or formals.
    pub(crate) list: NodeId,
    pub(crate) sends: bool,
    /// It stays after it is matched.
    pub(crate) persists: bool,
    /// A receive that leaves the message in place.
    pub(crate) peeks: bool,
    /// A synchronous form, whose messages carry a hidden reply channel.
    pub(crate) replies: bool,
}

impl Use {
    /// The channel and list of `node`, and whether it sends, if it is a send or a receive.
    pub(super) fn parts(tree: &Tree, node: NodeId) -> Option<(NodeId, NodeId, bool)> {
        match (tree.tag(node), tree.children(node)) {
            (Tag::Send | Tag::Call, &[channel, list, ..]) | (Tag::Bind, &[_, channel, list]) => {
                Some((channel, list, true))
            }
            (Tag::Contract, &[channel, list, _]) | (Tag::Bind, &[list, channel]) => {
                Some((channel, list, false))
            }
            _ => None,
        }
    }

    fn of(tree: &Tree, scopes: &Scopes, node: NodeId) -> Option<Use> {
        let (channel, list, sends) = Use::parts(tree, node).filter(|_| !scopes.in_pattern(node))?;
        let (arrow, after) = (tree.kind(tree.operator(node)), tree.kind(tree.end(channel)));
        Some(Use {
            binder: scopes.binder(core(tree, channel))?,
            node,
            channel,
            list,
            sends,
            persists: matches!(arrow, Kind::Contract | Kind::BangBang | Kind::LessEqual),
            peeks: arrow == Kind::Peek,
            replies: matches!(after, Kind::BangQuery | Kind::QueryBang),
        })
    }

    /// Whether a receive's formals end with `...@rest`.
    pub(crate) fn is_open(&self, tree: &Tree) -> bool {
        tree.children(self.list)
            .last()
            .is_some_and(|&last| tree.tag(last) == Tag::Rest)
    }
}

/// `node` without quotes, stars and braces: `@{*x}` is `x`.
pub(super) fn core(tree: &Tree, mut node: NodeId) -> NodeId {
    while matches!(tree.tag(node), Tag::Quote | Tag::Eval | Tag::Block) {
        node = tree.child(node, 0);
    }
    node
}

#[derive(Default)]
pub(crate) struct Channels {
    /// In order of binder, receives before sends.
    pub(crate) uses: Vec<Use>,
    /// Where each binder's uses begin.
    starts: Vec<usize>,
}

impl Channels {
    pub(super) fn of(tree: &Tree, scopes: &Scopes) -> Self {
        // A process in a message or a name is data: whoever gets it can take its channels out.
        let mut quoted = vec![false; tree.len()];
        for node in (0..tree.len()).rev() {
            quoted[node] = tree.parent(node).is_some_and(|parent| {
                quoted[parent] || matches!(tree.tag(parent), Tag::Arguments | Tag::Quote)
            });
        }
        let running = (0..tree.len()).filter(|&node| !quoted[node]);
        let mut uses: Vec<Use> = running
            .filter_map(|node| Use::of(tree, scopes, node))
            .collect();
        uses.sort_unstable_by_key(|used| (used.binder, used.sends, used.channel));
        let starts = (0..=scopes.binders.len())
            .map(|id| uses.partition_point(|used| used.binder < id))
            .collect();
        Channels { uses, starts }
    }

    /// The receives and the sends on a variable.
    pub(crate) fn on(&self, binder: BinderId) -> (&[Use], &[Use]) {
        let uses = self
            .starts
            .get(binder..binder + 2)
            .map_or(&[][..], |ends| &self.uses[ends[0]..ends[1]]);
        uses.split_at(uses.partition_point(|used| !used.sends))
    }

    /// Whether `new` makes it, without a URI.
    pub(crate) fn is_fresh(tree: &Tree, scopes: &Scopes, binder: BinderId) -> bool {
        let node = scopes.binders[binder].node;
        tree.tag(node) == Tag::Declaration && tree.tokens(node).len() == 1
    }

    /// Whether it is fresh and never passed on, so that its uses here are all that it has.
    pub(crate) fn is_private(&self, tree: &Tree, scopes: &Scopes, binder: BinderId) -> bool {
        let (receives, sends) = self.on(binder);
        Channels::is_fresh(tree, scopes, binder)
            && scopes.binders[binder].uses == receives.len() + sends.len()
    }
}
