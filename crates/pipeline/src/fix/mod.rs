//! Proposals for mending each fault. They need only be plausible: the ranking tries each one.
//!
//! A proposal for which the program holds no evidence is marked as a guess, and is never applied.

mod flow;
mod names;
mod sorts;
mod values;
mod waits;

use std::cell::OnceCell;
use std::ops::Range;

use smallvec::SmallVec;

use crate::check::{Analysis, BinderId, Fault};
use crate::cost::{self, Cost};
use crate::patch::{Change, Origin};
use crate::problem::{Layer, Problem};
use crate::style::{Style, Vocabulary};
use crate::syntax::{Gap, Kind, NodeId, Source, Symbols, Tree, Word};

/// Changes to make together. Their positions count the tokens of the analysed program.
pub(crate) type Fix = SmallVec<[Change; 1]>;

pub(crate) struct Fixer<'a, 's> {
    pub(crate) analysis: &'a Analysis,
    pub(crate) symbols: &'a mut Symbols<'s>,
    pub(crate) style: &'a Style<'a>,
    pub(crate) source: &'a Source<'a>,
    /// Where each token of the analysed program comes from.
    pub(crate) origins: &'a [Origin],
    pub(crate) vocabulary: &'a OnceCell<Vocabulary>,
    /// The largest edit distance of a respelling.
    pub(crate) distance: usize,
    pub(crate) fixes: Vec<Fix>,
}

impl<'a> Fixer<'a, '_> {
    /// Proposes respellings.
    pub(crate) fn respell(&mut self, fault: &Fault) {
        match fault.problem {
            Problem::Unbound => self.respell_variable(fault),
            Problem::UnknownMethod => self.respell_method(fault),
            _ => {}
        }
        self.fixes
            .iter_mut()
            .flatten()
            .for_each(|change| change.layer = Layer::Spelling);
    }

    /// Proposes all else.
    pub(crate) fn rework(&mut self, fault: &Fault) {
        let first = self.fixes.len();
        match fault.problem {
            Problem::Unbound => self.unbound(fault),
            Problem::Repeated => self.repeated(fault),
            Problem::NameAsProcess | Problem::ProcessAsName => self.wrong_sort(fault),
            Problem::WrongOperand => self.wrong_operand(fault),
            Problem::UnknownMethod | Problem::WrongReceiver | Problem::WrongArity => {
                self.wrong_call(fault)
            }
            Problem::StrayWildcard => self.fill(fault.node, cost::SLIP),
            Problem::StrayConnective => self.stray_connective(fault),
            Problem::ForbiddenRead | Problem::ForbiddenWrite => self.wrong_bundle(fault),
            Problem::JoinRepeatsChannel => self.repeated_channel(fault),
            Problem::UnfitSend => self.unfit_send(fault),
            Problem::NeverSent => self.never_sent(fault),
            Problem::CircularWait => self.circular_wait(fault),
            Problem::CrossedLocks => self.crossed_locks(fault),
            Problem::LostCell => self.lost_cell(fault),
            _ => {}
        }
        self.fixes[first..]
            .iter_mut()
            .flatten()
            .for_each(|change| change.layer = fault.problem.layer());
    }

    fn tree(&self) -> &'a Tree {
        &self.analysis.tree
    }

    fn words(&self, node: NodeId) -> &'a [Word] {
        &self.tree().words[self.tree().tokens(node)]
    }

    fn begins_line(&self, token: usize) -> bool {
        matches!(self.origins[token], Origin::Token(at) if self.source.tokens[at as usize].gap.breaks())
    }

    /// Whether the operator at `token` is written against the word after it, as a prefix would be.
    fn clings_right(&self, token: usize) -> bool {
        matches!(self.origins[token], Origin::Token(at) if self.source.tokens[at as usize + 1].gap == Gap::None)
    }

    /// Whether a private channel is received on, and nothing can send on it.
    fn is_awaited(&self, channel: BinderId) -> bool {
        let (receives, sends) = self.analysis.channels.on(channel);
        !receives.is_empty() && sends.is_empty() && self.analysis.channels.is_private(channel)
    }

    /// Makes the proposals of `propose`, as guesses unless the program holds `evidence` for them.
    fn guess_unless(&mut self, evidence: bool, propose: impl FnOnce(&mut Self)) {
        let first = self.fixes.len();
        propose(self);
        for change in self.fixes[first..].iter_mut().flatten() {
            change.guess |= !evidence;
        }
    }

    /// Makes the proposals of `propose`, as guesses.
    fn guess(&mut self, propose: impl FnOnce(&mut Self)) {
        self.guess_unless(false, propose);
    }

    fn put(&mut self, tokens: Range<usize>, words: &[Word], cost: Cost) {
        self.fixes.push([Change::new(tokens, words, cost)].into());
    }

    fn put_plain(&mut self, tokens: Range<usize>, words: &[Word], cost: Cost) {
        self.fixes.push([Change::plain(tokens, words, cost)].into());
    }

    fn insert(&mut self, at: usize, kind: Kind, cost: Cost) {
        self.put(at..at, &[kind.into()], cost);
    }

    fn replace(&mut self, at: usize, word: impl Into<Word>, cost: Cost) {
        let word = word.into();
        let class = |kind| {
            [
                kind == Kind::Var,
                (Kind::Equal..=Kind::Disjunction).contains(&kind)
                    || matches!(kind, Kind::Star | Kind::And | Kind::Or),
            ]
        };
        // One name or operator reads much like another, however rare it is.
        let plain =
            class(word.kind) == class(self.tree().kind(at)) && class(word.kind) != [false; 2];
        self.fixes.push(
            [Change {
                plain,
                ..Change::new(at..at + 1, &[word], cost)
            }]
            .into(),
        );
    }

    /// Removes one item of a list, with the separator before it or else the one after.
    fn remove_item(&mut self, item: NodeId, cost: Cost) {
        let tree = self.tree();
        let separates = |at| matches!(tree.kind(at), Kind::Comma | Kind::Ampersand | Kind::Bar);
        let Range { start, end } = tree.tokens(item);
        let tokens = if start > 0 && separates(start - 1) {
            start - 1..end
        } else {
            start..end + usize::from(separates(end))
        };
        self.put(tokens, &[], cost);
    }
}
