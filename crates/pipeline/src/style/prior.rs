//! The habits of Rholang programs in general, from `data/habits.txt`.

use super::key;
use crate::syntax::Kind;

include!(concat!(env!("OUT_DIR"), "/habits.rs"));

/// A probability for each [`crate::syntax::Gap`].
pub(super) type Gaps = [f32; 5];

fn counts(key: u32) -> (f32, f32) {
    let (_, count, kinds) = TABLE[key::slot(&TABLE, key)];
    (count.into(), kinds.into())
}

/// The probability of `kind` after `before`, which lists the nearest token first.
pub(super) fn token(before: [Kind; 3], kind: Kind) -> f32 {
    let (mut context, mut run) = (key::EMPTY, key::extend(key::EMPTY, kind as usize));
    let mut probability = 1.0 / Kind::ALL.len() as f32;
    for order in 0..=before.len() {
        let (total, kinds) = counts(key::context(context));
        if total == 0.0 {
            break;
        }
        probability =
            ((counts(run).0 - 0.7).max(0.0) + (0.7 * kinds + 1.0) * probability) / (total + 1.0);
        if let Some(&earlier) = before.get(order) {
            context = key::extend(context, earlier as usize);
            run = key::extend(run, earlier as usize);
        }
    }
    probability
}

/// `counts` as probabilities, drawn towards `prior` as if by `weight` more sightings.
pub(super) fn blend(counts: Gaps, prior: Gaps, weight: f32) -> Gaps {
    let total = counts.iter().sum::<f32>() + weight;
    std::array::from_fn(|gap| (counts[gap] + weight * prior[gap]) / total)
}

pub(super) const USUAL_GAPS: Gaps = [0.5, 0.35, 0.14, 0.005, 0.005];

/// The gaps between two tokens, if what follows one and what precedes the other were independent.
pub(super) fn combine(after: Gaps, before: Gaps) -> Gaps {
    let product = std::array::from_fn(|gap| after[gap] * before[gap] / USUAL_GAPS[gap].max(0.03));
    blend(product, USUAL_GAPS, 1e-3)
}

pub(super) fn gaps(left: Kind, right: Kind) -> Gaps {
    let side = |kind: Kind, side: usize| {
        blend(
            SIDES[kind as usize][side].map(|n| n as f32),
            USUAL_GAPS,
            3.0,
        )
    };
    let seen = std::array::from_fn(|gap| counts(key::gap(left as usize, right as usize, gap)).0);
    blend(seen, combine(side(left, 0), side(right, 1)), 3.0)
}

/// How many programs have `part` in the name of a channel, and how many in that of a process.
pub(super) fn word(part: &str) -> Option<(u16, u16)> {
    let index = WORDS.binary_search_by_key(&part, |entry| entry.0).ok()?;
    Some((WORDS[index].1, WORDS[index].2))
}

/// How many runs of three letters in `part` no known word has.
pub(super) fn strange_triples(part: &str) -> usize {
    key::triples(part)
        .filter(|triple| TRIPLES[triple / 64] >> (triple % 64) & 1 == 0)
        .count()
}
