//! Who sends and who receives on each channel.
//!
//! Channels are followed through messages: a variable holds every channel that a matching send can
//! give it. A channel that goes where it cannot be followed has leaked, and strangers may use it.

use smallvec::SmallVec;

use super::{BinderId, Scopes};
use crate::syntax::{Kind, NodeId, Symbols, Tag, Tree};

/// If following takes more rounds than this, every channel is taken to have leaked.
const ROUNDS: usize = 16;
/// The same goes for one channel with more pairs of send and receive than this,
const MOST_PAIRS: usize = 2048;
/// and for the channels that a variable holds beyond this many.
const MOST_HELD: usize = 24;

/// The system's channels that only print, and the number of values in a message to each.
pub(crate) const PRINTERS: [(&str, usize); 4] = [
    ("`rho:io:stdout`", 1),
    ("`rho:io:stderr`", 1),
    ("`rho:io:stdoutAck`", 2),
    ("`rho:io:stderrAck`", 2),
];

/// A send or a receive on one of the channels that its variable may hold.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Use {
    pub(crate) binder: BinderId,
    /// The variable that is written, which may be the channel's own.
    pub(crate) variable: BinderId,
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
    /// A call of a method, whose messages also carry the method's name.
    pub(crate) selects: bool,
}

impl Use {
    /// The channel and list of `node`, and whether it sends, if it is a send or a receive.
    pub(crate) fn parts(tree: &Tree, node: NodeId) -> Option<(NodeId, NodeId, bool)> {
        match (tree.tag(node), tree.children(node)) {
            (Tag::Send | Tag::Call, &[channel, list, ..]) | (Tag::Bind, &[_, channel, list]) => {
                Some((channel, list, true))
            }
            (Tag::Contract, &[channel, list, _]) | (Tag::Bind, &[list, channel]) => {
                Some((channel, list, false))
            }
            (Tag::Agent, &[channel, ..]) => {
                Some((channel, tree.child(tree.constructor(node)?, 0), false))
            }
            _ => None,
        }
    }

    fn of(tree: &Tree, scopes: &Scopes, node: NodeId) -> Option<Use> {
        let (channel, list, sends) = Use::parts(tree, node).filter(|_| !scopes.in_pattern(node))?;
        let (arrow, after) = (tree.kind(tree.operator(node)), tree.kind(tree.end(channel)));
        let variable = scopes.binder(unbundled(tree, channel).0)?;
        let selects = after == Kind::Bang && tree.tag(node) != Tag::Send;
        Some(Use {
            binder: variable,
            variable,
            node,
            channel,
            list,
            sends,
            persists: matches!(
                arrow,
                Kind::Contract | Kind::Agent | Kind::BangBang | Kind::LessEqual
            ),
            peeks: arrow == Kind::Peek,
            replies: selects
                || arrow == Kind::Agent
                || matches!(after, Kind::BangQuery | Kind::QueryBang),
            selects,
        })
    }

    /// How many values of a message are not written in the list.
    pub(crate) fn hidden(&self) -> usize {
        usize::from(self.replies) + usize::from(self.selects)
    }

    /// Whether a receive has a `where`, and so may refuse a message that fits its patterns.
    pub(crate) fn is_guarded(&self, tree: &Tree) -> bool {
        tree.tag(self.node) == Tag::Bind
            && tree
                .parent(self.node)
                .is_some_and(|receipt| tree.kind(tree.end(receipt)) == Kind::Where)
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

/// The core of `node`, inside a bundle if it is one, and that bundle.
pub(super) fn unbundled(tree: &Tree, node: NodeId) -> (NodeId, Option<NodeId>) {
    let node = core(tree, node);
    if tree.tag(node) == Tag::Bundle {
        (core(tree, tree.child(node, 0)), Some(node))
    } else {
        (node, None)
    }
}

/// What is known of a variable.
#[derive(Clone, Default)]
pub(crate) struct Facts {
    /// The channels that it may hold, each perhaps in a bundle.
    pub(crate) held: SmallVec<[(BinderId, Option<NodeId>); 1]>,
    /// It may also be a channel that this program did not make.
    pub(crate) foreign: bool,
    /// It may be given values that are not in [`Channels::flows`].
    pub(crate) partial: bool,
    /// Strangers may receive on this channel.
    pub(crate) readable: bool,
    /// Strangers may send on this channel.
    pub(crate) writable: bool,
    /// For a channel that prints, the number of values that it takes.
    pub(crate) prints: Option<usize>,
}

#[derive(Default)]
pub(crate) struct Channels {
    /// One for each send and receive, on the variable that is written.
    pub(crate) written: Vec<Use>,
    /// In order of channel, receives before sends.
    uses: Vec<Use>,
    pub(crate) facts: Vec<Facts>,
    /// The values that messages give to variables.
    pub(crate) flows: Vec<(BinderId, NodeId)>,
    /// Whether any fact has changed in this round.
    grew: bool,
}

impl Channels {
    pub(super) fn of(tree: &Tree, scopes: &Scopes, symbols: &Symbols) -> Self {
        // A process in a message or a name is data: whoever gets it can take its channels out.
        let mut quoted = vec![false; tree.len()];
        for node in (0..tree.len()).rev() {
            quoted[node] = tree.parent(node).is_some_and(|parent| {
                quoted[parent] || matches!(tree.tag(parent), Tag::Arguments | Tag::Quote)
            });
        }
        let written = (0..tree.len())
            .filter(|&node| !quoted[node])
            .filter_map(|node| Use::of(tree, scopes, node))
            .collect();
        let facts = (0..scopes.binders.len())
            .map(|id| first_facts(tree, scopes, symbols, id))
            .collect();
        let mut channels = Channels {
            written,
            facts,
            ..Channels::default()
        };
        let loose = channels.loose_variables(tree, scopes);
        let settle =
            |channels: &mut Channels| (0..ROUNDS).any(|_| !channels.follow(tree, scopes, &loose));
        if !settle(&mut channels) || (channels.open_uncalled(tree) && !settle(&mut channels)) {
            for facts in &mut channels.facts {
                (facts.foreign, facts.partial, facts.readable, facts.writable) =
                    (true, true, true, true);
            }
        }
        channels
    }

    /// The receives and the sends on a channel.
    pub(crate) fn on(&self, binder: BinderId) -> (&[Use], &[Use]) {
        let uses = &self.uses[self.uses.partition_point(|used| used.binder < binder)..];
        let uses = &uses[..uses.partition_point(|used| used.binder == binder)];
        uses.split_at(uses.partition_point(|used| !used.sends))
    }

    /// Whether `new` makes it, without a URI.
    pub(crate) fn is_fresh(tree: &Tree, scopes: &Scopes, binder: BinderId) -> bool {
        let node = scopes.binders[binder].node;
        tree.tag(node) == Tag::Declaration && tree.tokens(node).len() == 1
    }

    /// Whether it is fresh and has not leaked, so that its uses here are all that it has.
    pub(crate) fn is_private(&self, binder: BinderId) -> bool {
        self.facts
            .get(binder)
            .is_some_and(|facts| !facts.readable && !facts.writable)
    }

    /// Finds the variables that are mentioned where they cannot be followed, and closes those
    /// that only messages give values to.
    fn loose_variables(&mut self, tree: &Tree, scopes: &Scopes) -> Vec<BinderId> {
        let mut followed = vec![0; scopes.binders.len()];
        for used in &self.written {
            followed[used.variable] += 1;
            for &item in tree
                .children(used.list)
                .iter()
                .filter(|_| !used.replies && !used.is_open(tree))
            {
                let node = unbundled(tree, item).0;
                match scopes.binder(node) {
                    Some(id) if used.sends => followed[id] += 1,
                    Some(id) if scopes.binders[id].node == node => {
                        (self.facts[id].foreign, self.facts[id].partial) = (false, false)
                    }
                    _ => {}
                }
            }
        }
        (0..followed.len())
            .filter(|&id| followed[id] < scopes.binders[id].uses)
            .collect()
    }

    /// Lets strangers call the contracts that nothing here calls, and says whether there are any.
    fn open_uncalled(&mut self, tree: &Tree) -> bool {
        let mut opened = false;
        for on_one in self.uses.chunk_by(|a, b| a.binder == b.binder) {
            if on_one
                .iter()
                .all(|used| !used.sends && used.persists && !tree.children(used.list).is_empty())
            {
                opened |= raise(&mut self.facts[on_one[0].binder].writable, true);
            }
        }
        opened
    }

    /// Takes every message one step further, and says whether anything was learned.
    fn follow(&mut self, tree: &Tree, scopes: &Scopes, loose: &[BinderId]) -> bool {
        self.grew = false;
        self.flows.clear();
        let (written, mut uses) = (
            std::mem::take(&mut self.written),
            std::mem::take(&mut self.uses),
        );
        uses.clear();
        for used in &written {
            uses.extend(
                self.facts[used.variable]
                    .held
                    .iter()
                    .map(|&(binder, _)| Use { binder, ..*used }),
            );
        }
        uses.sort_unstable_by_key(|used| (used.binder, used.sends, used.channel));
        uses.dedup_by_key(|used| (used.binder, used.node));
        for on_one in uses.chunk_by(|a, b| a.binder == b.binder) {
            self.deliver(tree, scopes, on_one);
        }
        for used in &written {
            self.meet_strangers(tree, scopes, used);
        }
        loose.iter().for_each(|&id| self.leak(tree, id, None));
        (self.written, self.uses) = (written, uses);
        self.grew
    }

    fn deliver(&mut self, tree: &Tree, scopes: &Scopes, uses: &[Use]) {
        let (receives, sends) = uses.split_at(uses.partition_point(|used| !used.sends));
        let crowded = receives.len() * sends.len() > MOST_PAIRS;
        let facts = &mut self.facts[uses[0].binder];
        self.grew |= raise(
            &mut facts.readable,
            crowded
                || receives
                    .iter()
                    .any(|used| used.replies || used.is_open(tree)),
        );
        self.grew |= raise(
            &mut facts.writable,
            crowded || sends.iter().any(|used| used.replies),
        );
        for (receive, send) in receives
            .iter()
            .filter(|_| !crowded)
            .flat_map(|receive| sends.iter().map(move |send| (receive, send)))
        {
            let (patterns, values) = (tree.children(receive.list), tree.children(send.list));
            let pairs = || {
                patterns
                    .iter()
                    .zip(values)
                    .map(|(&pattern, &value)| (core(tree, pattern), value))
            };
            if patterns.len() == values.len()
                && !pairs()
                    .any(|(pattern, value)| literals_differ(tree, pattern, core(tree, value)))
            {
                pairs().for_each(|(pattern, value)| self.give(tree, scopes, pattern, value));
            }
        }
    }

    fn give(&mut self, tree: &Tree, scopes: &Scopes, pattern: NodeId, value: NodeId) {
        let (inner, bundle) = unbundled(tree, value);
        let (taker, giver) = (
            scopes
                .binder(pattern)
                .filter(|_| tree.tag(pattern) != Tag::Reference),
            scopes.binder(inner),
        );
        self.flows.extend(taker.map(|taker| (taker, value)));
        match (taker, giver) {
            (Some(taker), Some(giver)) => {
                for index in 0..self.facts[giver].held.len() {
                    let (channel, inner_bundle) = self.facts[giver].held[index];
                    let (held, entry) = (
                        &mut self.facts[taker].held,
                        (channel, bundle.or(inner_bundle)),
                    );
                    if held.len() >= MOST_HELD {
                        self.leak(tree, giver, None);
                    } else if !held.contains(&entry) {
                        held.push(entry);
                        self.grew = true;
                    }
                }
                let foreign =
                    self.facts[giver].foreign || self.facts[taker].held.len() >= MOST_HELD;
                self.grew |= raise(&mut self.facts[taker].foreign, foreign);
            }
            (Some(taker), None) => self.grew |= raise(&mut self.facts[taker].foreign, true),
            (None, Some(giver)) if tree.tag(pattern) != Tag::Wildcard => {
                self.leak(tree, giver, bundle)
            }
            _ => {}
        }
    }

    /// Leaks what `used` sends to strangers, or opens its variables to what they send.
    fn meet_strangers(&mut self, tree: &Tree, scopes: &Scopes, used: &Use) {
        let facts = &self.facts[used.variable];
        let exposed = |&(channel, _): &(BinderId, _)| {
            if used.sends {
                self.facts[channel].readable
            } else {
                self.facts[channel].writable
            }
        };
        if !facts.foreign && !facts.held.iter().any(exposed) {
            return;
        }
        let printed = usize::from(used.sends && facts.prints.is_some());
        for &item in tree.children(used.list).iter().skip(printed) {
            let (node, bundle) = unbundled(tree, item);
            match scopes.binder(node) {
                Some(id) if used.sends => self.leak(tree, id, bundle),
                Some(id) if scopes.binders[id].node == node => {
                    let facts = &mut self.facts[id];
                    self.grew |= raise(&mut facts.foreign, true) | raise(&mut facts.partial, true);
                }
                _ => {}
            }
        }
    }

    fn leak(&mut self, tree: &Tree, variable: BinderId, bundle: Option<NodeId>) {
        for index in 0..self.facts[variable].held.len() {
            let (channel, inner) = self.facts[variable].held[index];
            let polarity = bundle.or(inner).map(|bundle| tree.kind(tree.first(bundle)));
            let facts = &mut self.facts[channel];
            self.grew |= raise(
                &mut facts.readable,
                !matches!(polarity, Some(Kind::BundleWrite | Kind::BundleEquiv)),
            );
            self.grew |= raise(
                &mut facts.writable,
                !matches!(polarity, Some(Kind::BundleRead | Kind::BundleEquiv)),
            );
        }
    }
}

/// Sets `flag` if `to` holds, and says whether that changed it.
fn raise(flag: &mut bool, to: bool) -> bool {
    to && !std::mem::replace(flag, true)
}

pub(super) fn literals_differ(tree: &Tree, a: NodeId, b: NodeId) -> bool {
    tree.tag(a) == Tag::Literal
        && tree.tag(b) == Tag::Literal
        && tree.words[tree.tokens(a)] != tree.words[tree.tokens(b)]
}

fn first_facts(tree: &Tree, scopes: &Scopes, symbols: &Symbols, id: BinderId) -> Facts {
    if Channels::is_fresh(tree, scopes, id) {
        return Facts {
            held: [(id, None)].into(),
            ..Facts::default()
        };
    }
    let uri = tree.words[tree.tokens(scopes.binders[id].node)]
        .get(2)
        .map(|&uri| symbols.text(uri));
    let prints = PRINTERS
        .iter()
        .find(|known| Some(known.0) == uri)
        .map(|known| known.1);
    Facts {
        held: SmallVec::new(),
        foreign: true,
        partial: true,
        readable: true,
        writable: true,
        prints,
    }
}
