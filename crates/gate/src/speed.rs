//! The sequential sign test on paired rounds.

use benchclaim_types::Nanos;
use benchclaim_types::schemars;
use serde::{Deserialize, Serialize};

use crate::{GateOutcome, SpeedPolicy};

/// The most rounds that the sequential test reads, whatever a policy allows.
pub const MOST_SEQUENTIAL_ROUNDS: u32 = 1000;

/// A round this many times quicker than the median did not do the same work.
const FLAG_FACTOR: u64 = 10;

/// Evidence against "no faster than the bound" after `wins` in `rounds`:
/// the sum over k = 0..=wins of C(rounds + 1, k), divided by (rounds + 1) C(rounds, wins).
///
/// It may be read after every round, and stopping at the first value of 1 / (1 - confidence)
/// or more errs with a probability of 1 - confidence at most.
pub fn e_value(rounds: u32, wins: u32) -> f64 {
    let wins = wins.min(rounds);
    let n = f64::from(rounds);
    // Each term comes from the one before, so that no binomial coefficient has to fit in a number.
    let mut term = 1.0 / (n + 1.0 - f64::from(wins));
    let mut sum = term;
    for k in (1..=wins).rev().map(f64::from) {
        term *= k / (n + 2.0 - k);
        // A term that no longer counts is past the largest, so none after it does.
        if sum + term == sum {
            break;
        }
        sum += term;
    }
    sum
}

fn decisive(rounds: u32, count: u32, confidence: f64) -> bool {
    e_value(rounds, count) >= 1.0 / (1.0 - confidence)
}

/// The fewest wins of `rounds` that decide at `confidence`, if any number does.
pub fn wins_needed(rounds: u32, confidence: f64) -> Option<u32> {
    (rounds / 2..=rounds).find(|&wins| decisive(rounds, wins, confidence))
}

fn flag_limit(rounds: &[Nanos]) -> u64 {
    let mut times = rounds.to_vec();
    if times.is_empty() {
        return 0;
    }
    times.select_nth_unstable(rounds.len() / 2).1.0 / FLAG_FACTOR
}

/// The indices of the rounds that took under a tenth of the median, as a cache hit would.
pub fn flagged_rounds(rounds: &[Nanos]) -> Vec<usize> {
    let limit = flag_limit(rounds);
    (0..rounds.len())
        .filter(|&index| rounds[index].0 < limit)
        .collect()
}

/// The engine's rounds against one reference's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Duel {
    /// The rounds counted: those up to the one that decided, or all.
    pub rounds: u32,
    /// How many of them the engine won.
    pub wins: u32,
    /// How many of the engine's were flagged. They are neither wins nor its best.
    pub flagged: u32,
    /// The engine's best round.
    pub engine_best_ns: Nanos,
    /// The reference's best round.
    pub reference_best_ns: Nanos,
    /// The greatest ratio of the two that passes.
    pub bound: f64,
}

impl Duel {
    /// Counts all paired rounds, unless there are none.
    pub fn count(engine: &[Nanos], reference: &[Nanos], bound: f64) -> Option<Self> {
        let rounds = engine.len().min(reference.len());
        let (engine, reference) = (&engine[..rounds], &reference[..rounds]);
        let limit = flag_limit(engine);
        let honest = || {
            engine
                .iter()
                .zip(reference)
                .filter(|(own, _)| own.0 >= limit)
        };
        let won = |(own, other): &(&Nanos, &Nanos)| (own.0 as f64) < bound * other.0 as f64;
        Some(Self {
            rounds: u32::try_from(rounds).ok()?,
            wins: honest().filter(won).count() as u32,
            flagged: (rounds - honest().count()) as u32,
            engine_best_ns: honest().map(|(own, _)| *own).min()?,
            reference_best_ns: *reference.iter().min()?,
            bound,
        })
    }

    /// The ratio of the best rounds, unless the reference took no measurable time.
    pub fn ratio(&self) -> Option<f64> {
        let reference = self.reference_best_ns.0;
        (reference > 0).then(|| self.engine_best_ns.0 as f64 / reference as f64)
    }

    /// Whether the ratio of the best rounds is within the bound.
    pub fn best_is_within_bound(&self) -> bool {
        self.engine_best_ns.0 as f64 <= self.bound * self.reference_best_ns.0 as f64
    }

    /// What these rounds decide at `confidence`, taken all at once.
    pub(crate) fn outcome(&self, confidence: f64) -> GateOutcome {
        let losses = self.rounds.saturating_sub(self.wins);
        if self.engine_best_ns.0 == 0 && self.reference_best_ns.0 == 0 {
            // Both are below the clock's resolution.
            GateOutcome::Inconclusive
        } else if confidence <= 0.0 {
            GateOutcome::of(self.best_is_within_bound())
        } else if self.best_is_within_bound() && decisive(self.rounds, self.wins, confidence) {
            GateOutcome::Pass
        } else if decisive(self.rounds, losses, confidence) {
            GateOutcome::Fail
        } else {
            GateOutcome::Inconclusive
        }
    }

    /// Applies the policy's stopping rule to the rounds in order.
    pub(crate) fn decide(
        policy: &SpeedPolicy,
        bound: f64,
        engine: &[Nanos],
        reference: &[Nanos],
    ) -> Option<(GateOutcome, Self)> {
        let limit = policy
            .rounds
            .unwrap_or(policy.max_rounds.min(MOST_SEQUENTIAL_ROUNDS)) as usize;
        let run = engine.len().min(reference.len()).min(limit);
        let after = |rounds: usize| {
            let duel = Self::count(&engine[..rounds], &reference[..rounds], bound)?;
            Some((duel.outcome(policy.confidence), duel))
        };
        match policy.rounds {
            Some(_) if run < limit => after(run).map(|(_, duel)| (GateOutcome::Inconclusive, duel)),
            None if policy.confidence > 0.0 => (1..=run)
                .filter_map(after)
                .find(|(outcome, _)| *outcome != GateOutcome::Inconclusive)
                .or_else(|| after(run)),
            _ => after(run),
        }
    }
}
