//! The sequential sign test on paired rounds.

use benchclaim_types::Nanos;
use benchclaim_types::schemars;
use serde::{Deserialize, Serialize};

use crate::{GateOutcome, Policy, SpeedPolicy, ToolEvidence};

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

pub(crate) fn flag_limit(rounds: &[Nanos]) -> u64 {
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
    /// The rounds counted: all, or under rule 1 those up to the one that decided.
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

    /// Applies the stopping rule of rule 1 to the rounds in order: the first decision stands.
    pub(crate) fn first_decision(
        policy: &SpeedPolicy,
        bound: f64,
        engine: &[Nanos],
        reference: &[Nanos],
    ) -> Option<(GateOutcome, Self)> {
        let run = policy.counted(engine, reference);
        let after = |rounds: usize| {
            let duel = Self::count(&engine[..rounds], &reference[..rounds], bound)?;
            Some((duel.outcome(policy.confidence), duel))
        };
        match policy.rounds {
            Some(limit) if run < limit as usize => {
                after(run).map(|(_, duel)| (GateOutcome::Inconclusive, duel))
            }
            None if policy.confidence > 0.0 => (1..=run)
                .filter_map(after)
                .find(|(outcome, _)| *outcome != GateOutcome::Inconclusive)
                .or_else(|| after(run)),
            _ => after(run),
        }
    }
}

impl SpeedPolicy {
    /// How many of the paired rounds count.
    pub(crate) fn counted(&self, engine: &[Nanos], reference: &[Nanos]) -> usize {
        let limit = (self.rounds).unwrap_or(self.max_rounds.min(MOST_SEQUENTIAL_ROUNDS));
        engine.len().min(reference.len()).min(limit as usize)
    }
}

/// The rounds of both tools less their waits for a processor, if the reference's are known.
pub(crate) fn less_waits(
    engine: &ToolEvidence,
    reference: &ToolEvidence,
) -> Option<[Vec<Nanos>; 2]> {
    let less = |tool: &ToolEvidence| {
        let waits = tool.waits_ns.iter().chain(std::iter::repeat(&Nanos(0)));
        let rounds = tool.rounds_ns.iter().zip(waits);
        rounds
            .map(|(time, wait)| Nanos(time.0.saturating_sub(wait.0)))
            .collect()
    };
    (!reference.waits_ns.is_empty()).then(|| [less(engine), less(reference)])
}

/// The rounds that a race was decided on.
pub(crate) enum Basis {
    /// They are the rounds as they were timed.
    Rounds(Duel),
    /// They are the rounds less the waits, which undid a win.
    LessWaits(Duel),
}

/// What all rounds together decide under rule 2, so that the verdict and the published interval agree.
pub(crate) fn race(
    policy: &SpeedPolicy,
    bound: f64,
    engine: &ToolEvidence,
    rival: &ToolEvidence,
) -> Option<(GateOutcome, Basis)> {
    let run = policy.counted(&engine.rounds_ns, &rival.rounds_ns);
    let duel = Duel::count(&engine.rounds_ns[..run], &rival.rounds_ns, bound)?;
    // With no test the best rounds decide, but the median is what gets published.
    let wins_enough = |duel: &Duel| match policy.confidence > 0.0 {
        true => decisive(duel.rounds, duel.wins, policy.confidence),
        false => 2 * duel.wins >= duel.rounds,
    };
    let outcome = match duel.outcome(policy.confidence) {
        _ if policy.rounds.is_some_and(|asked| run < asked as usize) => GateOutcome::Inconclusive,
        GateOutcome::Pass if !wins_enough(&duel) => GateOutcome::Inconclusive,
        outcome => outcome,
    };
    let undone = less_waits(engine, rival)
        .filter(|_| outcome == GateOutcome::Pass)
        .and_then(|[own, other]| Duel::count(&own[..run], &other, bound))
        .filter(|unhindered| !wins_enough(unhindered));
    Some(undone.map_or((outcome, Basis::Rounds(duel)), |unhindered| {
        (GateOutcome::Inconclusive, Basis::LessWaits(unhindered))
    }))
}

/// What the rounds against `rival` decide, by the rule of `policy`.
pub(crate) fn decide(
    rule: u32,
    policy: &SpeedPolicy,
    engine: &ToolEvidence,
    rival: &ToolEvidence,
) -> Option<(GateOutcome, Basis)> {
    let bound = policy.bound(rival.standing);
    match rule {
        1 => Duel::first_decision(policy, bound, &engine.rounds_ns, &rival.rounds_ns)
            .map(|(outcome, duel)| (outcome, Basis::Rounds(duel))),
        _ => race(policy, bound, engine, rival),
    }
}

/// Whether the race is decided: one rival has failed the engine, or all are passed.
///
/// Plain best-of-N is never decided early.
pub fn speed_is_settled(policy: &Policy, engine: &ToolEvidence, rivals: &[ToolEvidence]) -> bool {
    let outcomes = rivals.iter().map(|rival| {
        decide(policy.rule, &policy.speed, engine, rival)
            .map_or(GateOutcome::Skipped, |found| found.0)
    });
    policy.speed.confidence > 0.0
        && matches!(outcomes.max(), Some(GateOutcome::Pass | GateOutcome::Fail))
}
