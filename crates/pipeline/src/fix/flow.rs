//! Fixes for bundles, joins and sends.

use super::Fixer;
use crate::check::{Fault, Sort, Use};
use crate::cost::{self, Cost};
use crate::problem::Problem;
use crate::spelling::Lexicon;
use crate::syntax::{Kind, NodeId, Tag};

impl Fixer<'_, '_> {
    pub(super) fn use_at(&self, node: NodeId) -> Option<Use> {
        self.analysis
            .channels
            .written
            .iter()
            .find(|used| used.node == node)
            .copied()
    }

    /// Proposes other channels for the name `channel`.
    pub(super) fn other_channel(&mut self, channel: NodeId, cost: Cost) {
        let tree = self.tree();
        if tree.tag(channel) == Tag::NameVar {
            for (id, word, rank) in self.candidates(tree.first(channel), Sort::Name) {
                let listens = Use::parts(tree, tree.parent(channel).unwrap_or(channel))
                    .is_some_and(|(.., sends)| !sends);
                if listens && self.analysis.channels.facts[id].prints.is_some() {
                    continue;
                }
                let (receives, sends) = self.analysis.channels.on(id);
                let lonely = self.analysis.channels.is_private(id)
                    && (receives.is_empty() || sends.is_empty());
                let cost = cost + 2.0 * rank + if lonely { 0.0 } else { 5.0 };
                self.guess_unless(lonely, |this| this.replace(tree.first(channel), word, cost));
            }
        }
    }

    pub(super) fn wrong_bundle(&mut self, fault: &Fault) {
        let Some(bundle) = fault.other else { return };
        let token = self.tree().first(bundle);
        let allowed = if fault.problem == Problem::ForbiddenRead {
            Kind::BundleRead
        } else {
            Kind::BundleWrite
        };
        // A bundle guards a channel, so it is turned round only if no stranger can hold it.
        let channels = &self.analysis.channels;
        let stays_here = self.use_at(fault.node).is_some_and(|used| {
            let facts = &channels.facts[used.variable];
            facts.held.iter().all(|held| channels.is_private(held.0))
        });
        let is_one_way = self.tree().kind(token) != Kind::BundleEquiv;
        self.guess_unless(stays_here && is_one_way, |this| {
            this.replace(token, allowed, cost::SLIP)
        });
        self.guess(|this| this.replace(token, Kind::Bundle, cost::SLIP + 3.0));
    }

    pub(super) fn repeated_channel(&mut self, fault: &Fault) {
        let tree = self.tree();
        self.other_channel(tree.child(fault.node, 1), cost::CONFUSED);
        if let Some(twin) = fault.other {
            self.other_channel(tree.child(twin, 1), cost::CONFUSED + 3.0);
        }
        self.guess(|this| {
            this.replace(
                tree.first(fault.node) - 1,
                Kind::Semicolon,
                cost::REPLACED + 2.0,
            );
            this.remove_item(fault.node, cost::STRAY + 12.0);
        });
    }

    /// The receives that a send may meet, or some of them.
    fn receives_for(&self, send: &Use) -> Vec<Use> {
        let channels = &self.analysis.channels;
        let held = channels.facts[send.variable].held.iter();
        held.flat_map(|held| channels.on(held.0).0)
            .take(16)
            .copied()
            .collect()
    }

    /// How many values the known receivers of a send take.
    fn arities(&self, send: &Use) -> Vec<usize> {
        let mut arities: Vec<_> = (self.receives_for(send).iter())
            .map(|receive| self.tree().children(receive.list).len())
            .chain(self.analysis.channels.facts[send.variable].prints)
            .collect();
        arities.sort_unstable();
        arities.dedup();
        arities
    }

    /// The node of which `node`, or the sum or product that it is part of, is an item.
    pub(super) fn list_around(&self, node: NodeId) -> Option<NodeId> {
        let tree = self.tree();
        std::iter::successors(tree.parent(node), |&node| tree.parent(node))
            .find(|&node| !matches!(tree.tag(node), Tag::Binary | Tag::Unary))
    }

    /// Whether a receiver wants more values than the message around `node` has.
    /// None if that is no message, or its receivers are not known.
    pub(super) fn has_room(&self, node: NodeId) -> Option<bool> {
        let tree = self.tree();
        let list = self
            .list_around(node)
            .filter(|&list| tree.tag(list) == Tag::Arguments)?;
        let arities = self.arities(&self.use_at(tree.parent(list)?)?);
        (!arities.is_empty()).then(|| {
            arities
                .iter()
                .any(|&arity| arity > tree.children(list).len())
        })
    }

    pub(super) fn unfit_send(&mut self, fault: &Fault) {
        let Some(send) = self.use_at(fault.node) else {
            return;
        };
        let tree = self.tree();
        let values = tree.children(send.list);
        for arity in self.arities(&send) {
            self.fit_list(send.list, arity);
        }
        self.guess(|this| this.other_channel(send.channel, cost::REPLACED + 6.0));
        for receive in self.receives_for(&send) {
            let formals = tree.children(receive.list);
            if formals.len() == values.len() {
                values
                    .iter()
                    .zip(formals)
                    .for_each(|(&value, &formal)| self.fit_literal(value, formal));
            } else if let (&[.., last], true) = (formals, formals.len() == values.len() + 1) {
                self.guess(|this| this.remove_item(last, cost::STRAY + 6.0));
            }
        }
    }

    /// Proposes to make a literal in a message agree with the one in a pattern, or the reverse.
    fn fit_literal(&mut self, value: NodeId, formal: NodeId) {
        let tree = self.tree();
        let ([given], [_, wanted]) = (self.words(value), self.words(formal)) else {
            return;
        };
        if !wanted.kind.is_literal() || given == wanted {
            return;
        }
        let slip = Lexicon::new([self.symbols.text(*wanted)])
            .slips(self.symbols.text(*given), self.distance)
            .pop();
        let cost = slip.map_or(cost::REPLACED + 2.0, |slip| slip.1);
        // `"set"` beside `"get"`, or `"v2"` beside `"v1"`, is another word and no slip.
        let [written, meant] = [given, wanted].map(|word| self.symbols.text(*word));
        let digits = |text: &str| text.replace(|c: char| !c.is_ascii_digit(), "");
        let is_slip = slip.is_some()
            && given.kind == Kind::Text
            && written.get(..2) == meant.get(..2)
            && digits(written) == digits(meant)
            && tree.words.iter().filter(|word| *word == given).count() == 1;
        self.guess_unless(is_slip, |this| {
            this.replace(tree.first(value), *wanted, cost)
        });
        self.guess(|this| this.replace(tree.end(formal) - 1, *given, cost + 1.0));
    }
}
