//! Fixes for bundles, joins, sends and waiting.

use super::Fixer;
use crate::check::{Fault, Sort, Use};
use crate::cost::{self, Cost};
use crate::patch::Change;
use crate::problem::Problem;
use crate::spelling::Lexicon;
use crate::syntax::{Kind, NodeId, Tag, Word};

impl Fixer<'_, '_> {
    fn use_at(&self, node: NodeId) -> Option<Use> {
        self.analysis
            .channels
            .written
            .iter()
            .find(|used| used.node == node)
            .copied()
    }

    /// Proposes other channels for the name `channel`.
    fn other_channel(&mut self, channel: NodeId, cost: Cost) {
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
                self.replace(
                    tree.first(channel),
                    word,
                    cost + 2.0 * rank + if lonely { 0.0 } else { 5.0 },
                );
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
        self.replace(token, allowed, cost::SLIP);
        self.replace(token, Kind::Bundle, cost::SLIP + 3.0);
    }

    pub(super) fn repeated_channel(&mut self, fault: &Fault) {
        let tree = self.tree();
        self.other_channel(tree.child(fault.node, 1), cost::CONFUSED);
        if let Some(twin) = fault.other {
            self.other_channel(tree.child(twin, 1), cost::CONFUSED + 3.0);
        }
        self.replace(
            tree.first(fault.node) - 1,
            Kind::Semicolon,
            cost::REPLACED + 2.0,
        );
        self.remove_item(fault.node, cost::STRAY + 12.0);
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
        self.other_channel(send.channel, cost::REPLACED + 6.0);
        for receive in self.receives_for(&send) {
            let formals = tree.children(receive.list);
            if formals.len() == values.len() {
                values
                    .iter()
                    .zip(formals)
                    .for_each(|(&value, &formal)| self.fit_literal(value, formal));
            } else if let (&[.., last], true) = (formals, formals.len() == values.len() + 1) {
                self.remove_item(last, cost::STRAY + 6.0);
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
        self.replace(tree.first(value), *wanted, cost);
        self.replace(tree.end(formal) - 1, *given, cost + 1.0);
    }

    pub(super) fn never_sent(&mut self, fault: &Fault) {
        let Some(receive) = self.use_at(fault.node) else {
            return;
        };
        let (tree, analysis) = (self.tree(), self.analysis);
        let binder = &analysis.scopes.binders[receive.binder];
        self.other_channel(receive.channel, cost::REPLACED + 1.0);
        // A send, or a reply channel in a message, that names the wrong channel.
        let mentions = (0..tree.len()).filter(|&node| {
            let parent = tree.parent(node).map(|parent| tree.tag(parent));
            tree.tag(node) == Tag::NameVar
                && matches!(parent, Some(Tag::Send | Tag::Eval))
                && binder.reach.contains(&tree.first(node))
        });
        // Work tends to flow down the page, so a send is likelier before its receive than after.
        let distance = |token: usize| {
            if token < fault.token {
                fault.token - token
            } else {
                20 + 2 * (token - fault.token)
            }
        };
        let mut mentions: Vec<_> = mentions
            .map(|node| (distance(tree.first(node)), tree.first(node)))
            .collect();
        mentions.sort_unstable();
        for ((_, token), rank) in mentions.into_iter().zip(1u8..12) {
            self.replace(
                token,
                binder.word,
                cost::CONFUSED + 1.0 + cost::of(1.0 / f32::from(rank)),
            );
        }
    }

    /// Moves a send from behind the receive that waits for it to before that receive.
    pub(super) fn circular_wait(&mut self, fault: &Fault) {
        let tree = self.tree();
        let mut ancestors = std::iter::successors(fault.other, |&node| tree.parent(node));
        let Some(send) = ancestors.find(|&node| tree.tag(node) == Tag::Send) else {
            return;
        };
        for waiter in ancestors.filter(|&node| tree.tag(node) == Tag::For).take(4) {
            let words = [self.words(send), &[Kind::Bar.into()]].concat();
            let at = tree.first(waiter);
            if tree
                .parent(send)
                .is_some_and(|parent| tree.tag(parent) == Tag::Par)
            {
                self.remove_item(send, 0.0);
            } else {
                self.put(tree.tokens(send), &[Kind::Nil.into()], 2.0);
            }
            if let Some(fix) = self.fixes.last_mut() {
                fix.push(Change::new(at..at, &words, cost::CONFUSED));
                fix.iter_mut().for_each(|change| change.plain = true);
            }
        }
    }

    /// Takes two locks in the other order. People tend to take them in the order of declaration.
    pub(super) fn crossed_locks(&mut self, fault: &Fault) {
        let (Some(inner), Some(outer)) = (
            self.use_at(fault.node),
            fault.other.and_then(|bind| self.use_at(bind)),
        ) else {
            return;
        };
        let cost = cost::SWAPPED
            + if inner.binder < outer.binder {
                0.0
            } else {
                3.0
            };
        let put = |place: Use, bind: Use| {
            Change::new(
                self.tree().tokens(place.node),
                self.words(bind.node),
                cost / 2.0,
            )
        };
        let fix = [put(outer, inner), put(inner, outer)].into_iter().collect();
        self.fixes.push(fix);
    }

    /// Proposes to peek at the cell, or to put back what was taken, as the program does elsewhere.
    pub(super) fn lost_cell(&mut self, fault: &Fault) {
        let (tree, Some(take), Some(branch)) = (self.tree(), self.use_at(fault.node), fault.other)
        else {
            return;
        };
        let arrow = tree.operator(take.node);
        let peeks = tree.words.contains(&Kind::Peek.into());
        let restores = self.analysis.channels.written.iter().any(|send| {
            let value = tree
                .children(send.list)
                .first()
                .and_then(|&value| self.analysis.scopes.binder(value));
            let taken = |receive: &Use| {
                value.is_some_and(|id| {
                    tree.contains(receive.list, self.analysis.scopes.binders[id].node)
                })
            };
            let above = std::iter::successors(tree.parent(send.node), |&node| tree.parent(node));
            let always = above
                .map(|node| tree.tag(node))
                .find(|tag| !matches!(tag, Tag::Par | Tag::Block))
                == Some(Tag::For);
            send.sends && always && self.analysis.channels.on(send.binder).0.iter().any(taken)
        });
        let whole = tree
            .parent(branch)
            .is_some_and(|parent| tree.tag(parent) == Tag::For);
        // A block that is spread over lines may well have lost one. One on a single line has not.
        let spread = self.begins_line(tree.end(branch) - 1);
        let doubt = 2.0 * (f32::from(restores) - f32::from(peeks))
            + f32::from(spread)
            + if whole { 0.0 } else { 9.0 };
        self.put_plain(
            arrow..arrow + 1,
            &[Kind::Peek.into()],
            cost::CONFUSED + doubt,
        );
        let mut send = [
            self.words(take.channel),
            &[Kind::Bang.into(), Kind::OpenParen.into()],
        ]
        .concat();
        for (index, &formal) in tree.children(take.list).iter().enumerate() {
            send.extend((index > 0).then_some(Word::from(Kind::Comma)));
            match *self.words(formal) {
                [name] if name.kind == Kind::Var => send.extend([Kind::Star.into(), name]),
                [_, value] if value.kind == Kind::Var => send.push(value),
                [_] => send.push(Kind::Nil.into()),
                _ => return,
            }
        }
        send.push(Kind::CloseParen.into());
        let branch = if tree.tag(branch) == Tag::Case {
            tree.body(branch)
        } else {
            branch
        };
        if tree.tag(branch) == Tag::Block {
            let bar = [Word::from(Kind::Bar)];
            let (open, close) = (tree.first(branch) + 1, tree.end(branch) - 1);
            self.put_plain(
                open..open,
                &[&send[..], &bar].concat(),
                cost::CONFUSED + 0.5,
            );
            self.put_plain(
                close..close,
                &[&bar, &send[..]].concat(),
                cost::CONFUSED + 2.0,
            );
        }
    }
}
