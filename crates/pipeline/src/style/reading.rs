//! What a patch costs: its mistakes, and how much worse or better the program reads around them.

use std::cell::{OnceCell, RefCell};
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::usage::{Placed, Usage};
use crate::cost::Cost;
use crate::patch::{Change, Patch};
use crate::syntax::{Gap, Kind, Source, Word};

/// How many tokens of context the model of token runs has.
const REACH: usize = 3;
/// The model is rough, so its word counts for less than that of the mistakes.
const TRUST: f32 = 0.8;

/// What is known of the white space before a word of the patched program.
#[derive(Clone, Copy)]
enum Spacing {
    Written(Gap),
    /// Tokens went from between these two gaps.
    Either(Gap, Gap),
    /// The word is new and divides this gap with the word after it.
    Divides(Gap),
    /// The word before has paid for it.
    Paid,
    Unknown,
}

pub(crate) struct Style<'a> {
    source: &'a Source<'a>,
    usage: OnceCell<Usage>,
    /// Apart from `usage`, which is dearer to count and which a respelled name does not need.
    occurrences: OnceCell<FxHashMap<Word, u32>>,
    /// The cost of each token as written, once it is known.
    written: RefCell<FxHashMap<usize, Cost>>,
    clusters: RefCell<FxHashMap<u64, Cost>>,
}

impl<'a> Style<'a> {
    pub(crate) fn new(source: &'a Source<'a>) -> Self {
        Style {
            source,
            usage: OnceCell::new(),
            occurrences: OnceCell::new(),
            written: RefCell::default(),
            clusters: RefCell::default(),
        }
    }

    fn usage(&self) -> &Usage {
        self.usage.get_or_init(|| Usage::of(self.source))
    }

    /// How often the program has the variable `word`.
    pub(crate) fn occurrences(&self, word: Word) -> u32 {
        let counts = self.occurrences.get_or_init(|| {
            let mut counts = FxHashMap::default();
            for token in self
                .source
                .tokens
                .iter()
                .filter(|token| token.word.kind == Kind::Var)
            {
                *counts.entry(token.word).or_default() += 1;
            }
            counts
        });
        counts.get(&word).copied().unwrap_or(0)
    }

    pub(crate) fn cost(&self, patch: &Patch) -> Cost {
        let (plain, read): (Vec<_>, Vec<_>) =
            patch.changes().iter().partition(|change| change.plain);
        let clusters = read
            .chunk_by(|a, b| b.at < a.end + REACH)
            .map(|cluster| self.cluster_cost(cluster));
        clusters.chain(plain.iter().map(|change| change.cost)).sum()
    }

    /// The cost of changes that are near enough to affect how each other reads.
    pub(crate) fn cluster_cost(&self, cluster: &[&Change]) -> Cost {
        let key = FxBuildHasher.hash_one(cluster);
        let reading = *self
            .clusters
            .borrow_mut()
            .entry(key)
            .or_insert_with(|| self.reading(cluster));
        // What parses is not evidence of a mistake merely because it is unusual.
        let floor = if cluster.iter().all(|change| change.fault.is_some()) {
            -4.0
        } else {
            Cost::MIN
        };
        (TRUST * reading).max(floor) + cluster.iter().map(|change| change.cost).sum::<Cost>()
    }

    fn placed(&self, at: Option<usize>) -> Placed {
        let word = at.map_or(Kind::End.into(), |at| self.source.tokens[at].word);
        Placed { word, at }
    }

    fn before(&self, at: usize) -> [Placed; REACH] {
        std::array::from_fn(|back| self.placed(at.checked_sub(back + 1)))
    }

    fn as_written(&self, at: usize) -> Cost {
        *self.written.borrow_mut().entry(at).or_insert_with(|| {
            let (before, next) = (self.before(at), self.placed(Some(at)));
            let gap = self.source.tokens[at].gap as usize;
            self.usage().word(before, next) + self.usage().gaps(before[0], next)[gap]
        })
    }

    fn reading(&self, cluster: &[&Change]) -> Cost {
        let start = cluster[0].at;
        let end = (cluster[cluster.len() - 1].end + REACH).min(self.source.tokens.len());
        let words = self.spaced_words(cluster, end);
        let usage = self.usage();
        let mut before = self.before(start);
        let mut cost = -(start..end).map(|at| self.as_written(at)).sum::<Cost>();
        for (index, &(next, spacing)) in words.iter().enumerate() {
            let gaps = || usage.gaps(before[0], next);
            cost += usage.word(before, next);
            cost += match (spacing, words.get(index + 1)) {
                (Spacing::Paid, _) => 0.0,
                (Spacing::Written(gap), _) => gaps()[gap as usize],
                (Spacing::Either(first, second), _) => {
                    let gaps = gaps();
                    gaps[first as usize].min(gaps[second as usize])
                }
                (Spacing::Divides(gap), Some(&(after, _))) => {
                    let fuses = !before[0].word.kind.is_mark() && !after.word.kind.is_mark();
                    division(gap, gaps(), usage.gaps(next, after), fuses)
                }
                _ => gaps().into_iter().fold(Cost::MAX, Cost::min),
            };
            before = [next, before[0], before[1]];
        }
        cost
    }

    /// The patched program from the cluster's start to the token `end`.
    fn spaced_words(&self, cluster: &[&Change], end: usize) -> SmallVec<[(Placed, Spacing); 12]> {
        let tokens = &self.source.tokens;
        let mut words = SmallVec::new();
        let mut changes = cluster.iter().peekable();
        let (mut at, mut carried) = (cluster[0].at, None);
        while at < end {
            let gap = tokens[at].gap;
            let Some(change) = changes.next_if(|change| change.at == at) else {
                words.push((
                    self.placed(Some(at)),
                    carried.take().unwrap_or(Spacing::Written(gap)),
                ));
                at += 1;
                continue;
            };
            let (removed, added) = (change.end - at, change.words.len());
            let after = tokens[change.end].gap;
            for (offset, &word) in change.words.iter().enumerate() {
                let spacing = match (removed, offset) {
                    (0, _) if offset + 1 == added => Spacing::Divides(gap),
                    (0, _) => Spacing::Unknown,
                    (_, 0) => Spacing::Written(gap),
                    _ if removed == added => Spacing::Written(tokens[at + offset].gap),
                    _ => Spacing::Unknown,
                };
                let moved = (at..change.end).find(|&old| tokens[old].word == word);
                words.push((Placed { word, at: moved }, spacing));
            }
            carried = match (removed, added) {
                (0, _) => Some(Spacing::Paid),
                (_, 0) => Some(Spacing::Either(gap, after)),
                _ => None,
            };
            at = change.end;
        }
        words
    }
}

/// The cheapest way in which losing a token from between two gaps leaves `seen`.
fn division(seen: Gap, first: [Cost; 5], second: [Cost; 5], fuses: bool) -> Cost {
    const GAPS: [Gap; 3] = [Gap::None, Gap::Space, Gap::Break];
    let mut best = Cost::MAX;
    for (a, b) in GAPS.into_iter().flat_map(|a| GAPS.map(|b| (a, b))) {
        let joined = match (a, b) {
            (Gap::None, Gap::None) if fuses => Gap::Space,
            (Gap::None, gap) | (gap, Gap::None) => gap,
            (Gap::Space, Gap::Space) => Gap::Wide,
            (Gap::Break, Gap::Space) => Gap::Break,
            _ => Gap::Ragged,
        };
        let tidied = match seen {
            _ if seen == joined => 0.0,
            Gap::Break if joined == Gap::Ragged => 0.7,
            Gap::Space if joined == Gap::Wide => 1.0,
            _ if seen.breaks() == joined.breaks() => 3.5,
            _ => 5.0,
        };
        best = best.min(first[a as usize] + second[b as usize] + tidied);
    }
    best
}
