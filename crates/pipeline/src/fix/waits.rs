//! Fixes for receives that wait for ever, and for state that is lost.
//!
//! A program with these faults compiles, and its author may mean it as it is. So each fix names the
//! evidence that it needs, and without that it is a guess.

use super::Fixer;
use crate::check::{Fault, Use};
use crate::cost;
use crate::patch::Change;
use crate::syntax::{Kind, NodeId, Tag, Word};

impl Fixer<'_, '_> {
    pub(super) fn never_sent(&mut self, fault: &Fault) {
        let Some(receive) = self.use_at(fault.node) else {
            return;
        };
        let (tree, analysis) = (self.tree(), self.analysis);
        let binder = &analysis.scopes.binders[receive.binder];
        self.guess(|this| this.other_channel(receive.channel, cost::REPLACED + 1.0));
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
            .map(|node| (distance(tree.first(node)), node))
            .collect();
        mentions.sort_unstable();
        for ((_, name), rank) in mentions.into_iter().zip(1u8..12) {
            let cost = cost::CONFUSED + 1.0 + cost::of(1.0 / f32::from(rank));
            let is_stranded = tree.parent(name).is_some_and(|send| self.is_stranded(send));
            self.guess_unless(is_stranded, |this| {
                this.replace(tree.first(name), binder.word, cost)
            });
        }
    }

    /// Whether `send` stands behind the only receive on its private channel, which takes just one
    /// message, so that where it is it can serve nobody.
    fn is_stranded(&self, send: NodeId) -> bool {
        let (tree, channels) = (self.tree(), &self.analysis.channels);
        let Some(used) = self
            .use_at(send)
            .filter(|used| channels.is_private(used.variable))
        else {
            return false;
        };
        let [only] = channels.on(used.variable).0 else {
            return false;
        };
        let mut above = std::iter::successors(Some(send), |&node| tree.parent(node));
        let repeats = |node: NodeId| {
            matches!(tree.tag(node), Tag::Contract | Tag::Member)
                || tree.tag(node) == Tag::For
                    && tree.words[tree.first(node)..tree.first(tree.body(node))]
                        .contains(&Kind::LessEqual.into())
        };
        let declaration = self.analysis.scopes.binders[used.variable].node;
        self.taker(only)
            .is_some_and(|taker| tree.contains(taker, send))
            && !above.any(|node| repeats(node) && !tree.contains(node, declaration))
    }

    /// The `for` of a receive that removes one message.
    fn taker(&self, receive: &Use) -> Option<NodeId> {
        let receipt = self.tree().parent(receive.node);
        self.tree()
            .parent(receipt.filter(|_| !receive.persists && !receive.peeks)?)
    }

    /// Moves a send from behind the receive that waits for it to before that receive.
    pub(super) fn circular_wait(&mut self, fault: &Fault) {
        let tree = self.tree();
        let mut ancestors = std::iter::successors(fault.other, |&node| tree.parent(node));
        let Some(send) = ancestors.find(|&node| tree.tag(node) == Tag::Send) else {
            return;
        };
        // A request that carries the channel for its own answer can only have been meant to go first.
        let is_request = fault
            .other
            .is_some_and(|mention| tree.contains(tree.body(send), mention));
        let evidence = is_request || self.is_stranded(send);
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
                for change in fix {
                    (change.plain, change.guess) =
                        (true, !(evidence && tree.contains(waiter, fault.node)));
                }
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

    /// A channel that is read once may be meant to stay empty. The evidence that it is a cell is
    /// another reader that puts it back.
    pub(super) fn lost_cell(&mut self, fault: &Fault) {
        let (tree, Some(take), Some(branch)) = (self.tree(), self.use_at(fault.node), fault.other)
        else {
            return;
        };
        let (receives, sends) = self.analysis.channels.on(take.binder);
        let others = receives.iter().filter(|other| other.node != take.node);
        let is_put_back = (others.filter_map(|other| self.taker(other)))
            .any(|taker| sends.iter().any(|send| tree.contains(taker, send.node)));
        // A reader that does not look at the state may be there to clear it.
        let is_lock = (sends.iter().flat_map(|send| tree.children(send.list)))
            .all(|&value| self.words(value) == [Kind::Nil.into()]);
        let clears = !is_lock && self.words(take.list).contains(&Kind::Wildcard.into());
        // One that leaves the state as it was on some branch may well mean to take it on the other.
        let leaves_alone = |send: &Use| {
            let taken = (self.words(take.list).iter()).filter(|word| word.kind == Kind::Var);
            let given = (self.words(send.list).iter()).filter(|word| word.kind.is_value());
            self.taker(&take)
                .is_some_and(|taker| tree.contains(taker, send.node))
                && taken.eq(given)
        };
        let chooses = sends.iter().any(leaves_alone);
        self.guess_unless(is_put_back && !clears && !chooses, |this| {
            this.keep_cell(take, branch)
        });
    }

    /// Proposes to peek at the cell, or to put back what was taken, as the program does elsewhere.
    fn keep_cell(&mut self, take: Use, branch: NodeId) {
        let tree = self.tree();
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
        // With a peek, a branch that does put the state back would leave two.
        self.guess_unless(whole, |this| {
            this.put_plain(
                arrow..arrow + 1,
                &[Kind::Peek.into()],
                cost::CONFUSED + doubt,
            );
        });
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
