//! Fixes for a name used as a process, or the reverse.

use super::Fixer;
use crate::check::{Analysis, BinderId, Fault, Sort, Type};
use crate::cost::{self, Cost};
use crate::patch::Change;
use crate::style::channel_odds;
use crate::syntax::{Kind, NodeId, Tag};

impl Fixer<'_, '_> {
    /// The log odds that a binder was meant to be a name: by what it is called, what it is sent,
    /// and whether this program likes to receive plain values as names.
    pub(super) fn name_odds(&self, binder: BinderId) -> Cost {
        let Analysis {
            tree,
            scopes,
            types,
            channels,
            ..
        } = self.analysis;
        let given = |binder| {
            let odds = types
                .values(binder)
                .filter(|&value| {
                    scopes.binder(tree.children(value).first().copied().unwrap_or(value))
                        != Some(binder)
                })
                .map(|value| match types.node(value) {
                    Type::CHANNEL => 3.0,
                    Type::ANY => {
                        if tree.tag(value) == Tag::Eval {
                            2.0
                        } else {
                            -1.5
                        }
                    }
                    _ => -3.5,
                });
            odds.sum::<Cost>().clamp(-3.5, 3.5)
        };
        let is_channel = |id| channels.written.iter().any(|used| used.variable == id);
        let called = |id: BinderId| channel_odds(self.symbols.text(scopes.binders[id].word));
        let holds_data = |id: BinderId| {
            let known = &scopes.binders[id];
            let starred = self.tree().words[known.reach.clone()]
                .windows(2)
                .any(|pair| pair == [Kind::Star.into(), known.word]);
            known.sort == Sort::Name
                && tree.tag(known.node) == Tag::NameVar
                && given(id) < -1.0
                && starred
                && !is_channel(id)
        };
        let habit = (binder.saturating_sub(12)..scopes.binders.len())
            .take(24)
            .filter(|&id| id != binder && holds_data(id))
            .count();
        let operand = |&node: &NodeId| {
            let top = tree
                .parent(node)
                .filter(|&parent| tree.tag(parent) == Tag::Eval)
                .unwrap_or(node);
            tree.parent(top).is_some_and(|parent| {
                matches!(
                    tree.tag(parent),
                    Tag::Binary | Tag::Unary | Tag::Method | Tag::If | Tag::Match
                )
            })
        };
        let computed = (0..tree.len())
            .filter(|&node| scopes.binder(node) == Some(binder))
            .any(|node| operand(&node));
        let role = if is_channel(binder) {
            4.0
        } else if computed {
            -2.5
        } else {
            -1.0
        };
        let namesakes = scopes
            .binders
            .iter()
            .enumerate()
            .filter(|&(id, other)| id != binder && other.word == scopes.binders[binder].word);
        let namesakes: Cost = namesakes
            .map(|(_, other)| if other.sort == Sort::Name { 1.0 } else { -1.0 })
            .sum();
        0.7 * called(binder)
            + given(binder)
            + role
            + namesakes.clamp(-2.0, 2.0)
            + 2.0 * habit.min(3) as Cost
    }

    /// The change that turns the variable at `token` from a name into a process, or back.
    fn flip(&self, token: usize, from: Sort, cost: Cost) -> Change {
        let (present, absent) = if from == Sort::Name {
            (Kind::Star, Kind::At)
        } else {
            (Kind::At, Kind::Star)
        };
        if token > 0 && self.tree().kind(token - 1) == present {
            Change::plain(token - 1..token, &[], cost + 2.0)
        } else {
            Change::plain(token..token, &[absent.into()], cost + 1.0)
        }
    }

    pub(super) fn wrong_sort(&mut self, fault: &Fault) {
        let (tree, scopes) = (self.tree(), &self.analysis.scopes);
        let Some(id) = scopes.binder(fault.node) else {
            // An agent gives this variable, so only its use can be wrong.
            let flip = self.flip(fault.token, self.sort_of(fault.node), cost::SLIP);
            return self.fixes.push([flip].into());
        };
        let (binder, token) = (&scopes.binders[id], fault.token);
        let used_as = if binder.sort == Sort::Name {
            Sort::Process
        } else {
            Sort::Name
        };
        let declared = tree.tag(binder.node) == Tag::Declaration;
        let lean = if declared {
            0.0
        } else {
            0.4 * self.name_odds(id).clamp(-8.0, 8.0)
                * if used_as == Sort::Name { 1.0 } else { -1.0 }
        };
        let mut flips = vec![self.flip(token, used_as, cost::SLIP + lean)];
        flips.extend(
            (!declared).then(|| self.flip(tree.first(binder.node), binder.sort, cost::SLIP - lean)),
        );
        self.fixes
            .extend(flips.into_iter().map(|flip| [flip].into()));
        match (tree.kind(token.wrapping_sub(1)), used_as) {
            (Kind::At, Sort::Process) => self.replace(token - 1, Kind::Star, cost::CONFUSED),
            (Kind::Star, Sort::Name) => self.replace(token - 1, Kind::At, cost::CONFUSED),
            (Kind::Star, Sort::Process) => {
                let full = self.has_room(fault.node) == Some(false);
                self.insert(
                    token - 1,
                    Kind::Comma,
                    cost::SLIP + if full { cost::SLIP } else { 0.0 },
                );
                self.insert(token - 1, Kind::Bar, cost::SLIP);
                for operator in [
                    Kind::Colon,
                    Kind::PlusPlus,
                    Kind::Plus,
                    Kind::Equal,
                    Kind::PercentPercent,
                ] {
                    self.insert(token - 1, operator, cost::SLIP);
                }
            }
            (Kind::Minus | Kind::Tilde | Kind::Not | Kind::Assign, _) => {
                self.replace(token - 1, Kind::Star, cost::REPLACED + 3.0)
            }
            _ => {}
        }
        if tree.kind(token + 1) != Kind::Bang && tree.kind(token + 2) == Kind::OpenParen {
            self.replace(token + 1, Kind::Bang, cost::REPLACED);
        }
        if tree.kind(token + 1) == Kind::Star {
            self.put(
                token..token + 2,
                &[Kind::Star.into(), binder.word],
                cost::SWAPPED,
            );
        }
        self.other_variable(fault.node, cost::SLIP + 12.0);
        self.respell_variable(fault);
    }
}
