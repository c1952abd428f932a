//! The habits of one program. A place is never evidence for itself, since it may be the mistake.

use rustc_hash::FxHashMap;

use super::prior::{self, Gaps};
use crate::cost::{self, Cost};
use crate::syntax::{Gap, Kind, Source, Word};

/// A word of a patched program, and its index in the source if it is unchanged.
#[derive(Clone, Copy)]
pub(super) struct Placed {
    pub(super) word: Word,
    pub(super) at: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key(u64);

/// What is counted. Each takes a context and, but for a total, what follows it.
#[derive(Clone, Copy)]
enum Counter {
    AfterKinds,
    AfterWords,
    BeforeName,
}

const TOTAL: u8 = u8::MAX;

impl Counter {
    fn key(self, context: u64, kind: u8) -> Key {
        Key(context << 10 | u64::from(kind) << 2 | self as u64)
    }
}

fn contexts(before: [Word; 3]) -> [(Counter, u64); 2] {
    let kinds = before
        .iter()
        .fold(0, |run, word| run << 8 | word.kind as u64);
    let words = u64::from(before[0].id) << 26 | u64::from(before[1].id);
    [(Counter::AfterKinds, kinds), (Counter::AfterWords, words)]
}

pub(super) struct Usage {
    /// The kind of each token, and the gap before it.
    tokens: Vec<(Kind, Gap)>,
    counts: FxHashMap<Key, u32>,
    pairs: FxHashMap<(Kind, Kind), Gaps>,
    sides: Vec<[Gaps; 2]>,
}

impl Usage {
    pub(super) fn of(source: &Source) -> Self {
        let tokens = &source.tokens[..];
        let mut counts = FxHashMap::default();
        counts.reserve((tokens.len() * 3).min(1 << 13));
        let mut pairs: FxHashMap<_, Gaps> = FxHashMap::default();
        let mut sides = vec![[Gaps::default(); 2]; Kind::ALL.len()];
        let mut before = [Word::from(Kind::End); 3];
        let mut count = |(counter, context): (Counter, u64), kind: Kind| {
            *counts.entry(counter.key(context, kind as u8)).or_default() += 1;
            *counts.entry(counter.key(context, TOTAL)).or_default() += 1;
        };
        for token in tokens {
            let (left, right) = (before[0].kind, token.word.kind);
            contexts(before)
                .into_iter()
                .for_each(|context| count(context, right));
            if right == Kind::Var {
                count((Counter::BeforeName, token.word.id.into()), left);
                count((Counter::BeforeName, 0), left);
            }
            pairs.entry((left, right)).or_default()[token.gap as usize] += 1.0;
            sides[left as usize][0][token.gap as usize] += 1.0;
            sides[right as usize][1][token.gap as usize] += 1.0;
            before = [token.word, before[0], before[1]];
        }
        let tokens = tokens
            .iter()
            .map(|token| (token.word.kind, token.gap))
            .collect();
        Usage {
            tokens,
            counts,
            pairs,
            sides,
        }
    }

    fn count(&self, key: Key) -> f32 {
        self.counts.get(&key).map_or(0.0, |&count| count as f32)
    }

    /// Refines `prior` by what follows `context` here, leaving out the sighting `own`.
    fn refine(
        &self,
        (counter, context): (Counter, u64),
        kind: Kind,
        own: Option<Kind>,
        prior: f32,
        weight: f32,
    ) -> f32 {
        let total = self.count(counter.key(context, TOTAL)) - f32::from(own.is_some());
        if total <= 0.0 {
            return prior;
        }
        let hits = self.count(counter.key(context, kind as u8)) - f32::from(own == Some(kind));
        (hits.max(0.0) + weight * prior) / (total + weight)
    }

    /// The cost of `next` after `before`, which lists the nearest word first.
    pub(super) fn word(&self, before: [Placed; 3], next: Placed) -> Cost {
        let kind = next.word.kind;
        let own = |len: usize| {
            let last = before[0].at?;
            let intact = (1..len).all(|back| before[back].at == last.checked_sub(back));
            Some(self.tokens.get(last + 1).filter(|_| intact)?.0)
        };
        let words = before.map(|placed| placed.word);
        let [kinds, spelled] = contexts(words);
        let mut probability = prior::token(words.map(|word| word.kind), kind);
        probability = self.refine(kinds, kind, own(3), probability, 8.0);
        if words[..2].iter().any(|word| word.kind < Kind::Nil) {
            probability = self.refine(spelled, kind, own(2), probability, 3.0);
        }
        cost::of(probability.max(2e-5) * self.affinity(words[0].kind, next))
    }

    /// How much likelier this variable is after `left` than variables at large are.
    fn affinity(&self, left: Kind, next: Placed) -> f32 {
        if next.word.kind != Kind::Var {
            return 1.0;
        }
        let usual = self.refine((Counter::BeforeName, 0), left, None, 0.1, 10.0);
        let own = (next.at).map(|at| at.checked_sub(1).map_or(Kind::End, |at| self.tokens[at].0));
        let name = (Counter::BeforeName, next.word.id.into());
        self.refine(name, left, own, usual, 4.0) / usual
    }

    /// The cost of each gap between two words.
    pub(super) fn gaps(&self, left: Placed, right: Placed) -> [Cost; 5] {
        let kinds = (left.word.kind, right.word.kind);
        let mut pair = self.pairs.get(&kinds).copied().unwrap_or_default();
        let mut after = self.sides[kinds.0 as usize][0];
        let mut before = self.sides[kinds.1 as usize][1];
        if let Some(own) = left.at.and_then(|at| self.tokens.get(at + 1)) {
            after[own.1 as usize] -= 1.0;
            pair[own.1 as usize] -= f32::from(right.at == left.at.map(|at| at + 1));
        }
        if let Some(at) = right.at {
            before[self.tokens[at].1 as usize] -= 1.0;
        }
        let general = prior::gaps(kinds.0, kinds.1);
        let (after, before) = (
            prior::blend(after, general, 2.0),
            prior::blend(before, general, 2.0),
        );
        let expected =
            std::array::from_fn(|gap| 0.9 * general[gap] + 0.1 * after[gap].min(before[gap]));
        prior::blend(pair, expected, 3.0).map(|probability| cost::of(probability + 0.004))
    }
}
