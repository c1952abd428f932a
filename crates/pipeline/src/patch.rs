//! Changes to a program's tokens. All of them count positions in the program as it was written.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use smallvec::SmallVec;

use crate::cost::Cost;
use crate::problem::Layer;
use crate::syntax::{Source, Word};

pub(crate) type Words = SmallVec<[Word; 3]>;

/// Puts `words` in place of the tokens `at..end`.
#[derive(Clone, Debug)]
pub(crate) struct Change {
    pub(crate) at: usize,
    pub(crate) end: usize,
    pub(crate) words: Words,
    /// How unlikely the mistake is that this undoes.
    pub(crate) cost: Cost,
    /// The cost is all of it: how the result reads is no evidence, as when a name is respelled.
    pub(crate) plain: bool,
    /// It would mend its fault, but nothing in the program says that it is what was meant.
    pub(crate) guess: bool,
    pub(crate) layer: Layer,
    /// The fault that it mends, as an index into the search's list; none for a syntax error.
    pub(crate) fault: Option<usize>,
}

impl Change {
    pub(crate) fn new(tokens: Range<usize>, words: &[Word], cost: Cost) -> Self {
        let (at, end, words) = (tokens.start, tokens.end, Words::from_slice(words));
        Change {
            at,
            end,
            words,
            cost,
            plain: false,
            guess: false,
            layer: Layer::Syntax,
            fault: None,
        }
    }

    /// A change whose cost does not depend on how the result reads.
    pub(crate) fn plain(tokens: Range<usize>, words: &[Word], cost: Cost) -> Self {
        Change {
            plain: true,
            ..Change::new(tokens, words, cost)
        }
    }

    fn collides(&self, other: &Change) -> bool {
        self.at < other.end && other.at < self.end
    }
}

impl PartialEq for Change {
    fn eq(&self, other: &Self) -> bool {
        (self.at, self.end) == (other.at, other.end) && self.words == other.words
    }
}

impl Eq for Change {}

impl Hash for Change {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.at, self.end, &self.words).hash(state);
    }
}

/// Changes in order of position, none overlapping.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Patch(Vec<Change>);

/// Where a token of a patched program comes from.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Origin {
    Token(u32),
    /// A change's index in its patch, and the word's index in the change.
    Change(u16, u16),
}

impl Patch {
    pub(crate) fn changes(&self) -> &[Change] {
        &self.0
    }

    /// The changes that begin at token `at` or later.
    pub(crate) fn from(&self, at: usize) -> &[Change] {
        &self.0[self.0.partition_point(|change| change.at < at)..]
    }

    pub(crate) fn admits(&self, change: &Change) -> bool {
        !self.0.iter().any(|known| known.collides(change))
    }

    /// Adds a change that the patch admits, after any insertion at the same place.
    pub(crate) fn add(&mut self, change: Change) {
        let index = self
            .0
            .partition_point(|known| (known.at, known.end) <= (change.at, change.end));
        self.0.insert(index, change);
    }

    /// This patch after `step`, unless it lacks what the step undoes or has something in its way.
    pub(crate) fn after(&self, step: &Step) -> Option<Patch> {
        let mut patch = self.clone();
        for change in &step.undo {
            patch
                .0
                .remove(patch.0.iter().position(|known| known == change)?);
        }
        for change in &step.make {
            patch.admits(change).then(|| patch.add(change.clone()))?;
        }
        Some(patch)
    }

    /// The step that turns this patch into `other`.
    pub(crate) fn step_to(&self, other: &Patch) -> Step {
        let mut step = Step {
            undo: self.0.clone(),
            make: Vec::new(),
        };
        for change in &other.0 {
            match step.undo.iter().position(|known| known == change) {
                Some(index) => drop(step.undo.remove(index)),
                None => step.make.push(change.clone()),
            }
        }
        step
    }

    /// Shows `each` every word of the patched program.
    pub(crate) fn apply(&self, source: &Source, mut each: impl FnMut(Word, Origin)) {
        let mut done = 0;
        for index in 0..=self.0.len() {
            let change = self.0.get(index);
            for at in done..change.map_or(source.tokens.len(), |change| change.at) {
                each(source.tokens[at].word, Origin::Token(at as u32));
            }
            let Some(change) = change else { return };
            for (offset, &word) in change.words.iter().enumerate() {
                each(word, Origin::Change(index as u16, offset as u16));
            }
            done = change.end;
        }
    }
}

/// A move from one patch to another.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Step {
    pub(crate) undo: Vec<Change>,
    pub(crate) make: Vec<Change>,
}
