//! When the rounds of a scenario end.

use benchclaim_gate::{
    Role, SpeedPolicy, Standing, TimeRatio, ToolEvidence, speed_is_settled, wins_needed,
};
use benchclaim_types::{Bytes, Nanos};

use super::{Contest, Observed};
use crate::plan::shards::PLAIN_ROUNDS;

/// The rounds that `bench race` runs at least, and the time after which it begins no more: if it is
/// decided, if it is close, if it has one command, and if a command has gone wrong.
const DECIDED: (u32, Nanos) = (1, Nanos::millis(2500));
const CLOSE: (u32, Nanos) = (15, Nanos::secs(9));
const ALONE: (u32, Nanos) = (10, Nanos::millis(2500));
const SPOILT: (u32, Nanos) = (1, Nanos::millis(500));

/// The rounds after which it is believed that the load generator is the limit.
const MOOT_AFTER: usize = 9;

/// How far a race has come.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Progress {
    /// The speed gate is not decided.
    Open,
    /// The gate is decided, and the figure is still rough.
    Decided,
    /// The gate is decided, and the figure is as precise as was asked.
    Precise,
}

impl Contest<'_> {
    /// The fewest rounds that can end the run, if `most` are allowed.
    pub(super) fn least_rounds(&self, most: u32) -> u32 {
        let speed = &self.plan.policy.speed;
        let can_stop = self.rivals().is_some() && speed.rounds.is_none() && speed.confidence > 0.0;
        let decides = |&rounds: &u32| can_stop && wins_needed(rounds, speed.confidence).is_some();
        (1..=most).find(decides).unwrap_or(most)
    }

    /// The most rounds that will be run in all, after `done` of them took `spent`.
    pub(super) fn most_rounds(&self, done: u32, spent: Nanos, cost: Nanos) -> u32 {
        let speed = &self.plan.policy.speed;
        if self.has_nothing_to_time() {
            return 0;
        }
        let wanted = if self.rivals().is_some() || self.is_race {
            speed.max_rounds
        } else {
            PLAIN_ROUNDS.min(speed.max_rounds)
        };
        let affordable = speed.budget.0.saturating_sub(spent.0) / cost.0.max(1);
        let affordable = done.saturating_add(u32::try_from(affordable).unwrap_or(u32::MAX));
        speed.rounds.unwrap_or(wanted.min(affordable).max(1))
    }

    /// Whether `bench race` has kept its user waiting long enough, after `done` rounds that took `spent`.
    pub(super) fn has_answered(&self, progress: Progress, done: u32, spent: Nanos) -> bool {
        let (least, allowed) = match progress {
            _ if self.plan.policy.speed.rounds.is_some() => return false,
            _ if self.observed.iter().any(Observed::is_faulty) => SPOILT,
            _ if self.rivals().is_none() => ALONE,
            Progress::Open => CLOSE,
            Progress::Decided => DECIDED,
            Progress::Precise => return true,
        };
        done >= least && spent >= allowed
    }

    /// Whether the engine's only reference is a baseline that is not raced, and no budget needs its time.
    /// Shards must all run the same rounds.
    pub(super) fn has_nothing_to_time(&self) -> bool {
        let speed = &self.plan.policy.speed;
        let is_budgeted = speed.p50.is_some() || speed.p99.is_some();
        let is_alone =
            matches!(&self.observed[..], [_, baseline] if baseline.sight.conduct.kinship.is_some());
        is_alone && !is_budgeted && !self.is_shard && self.plan.tools[0].spec.deterministic
    }

    /// The tools that the engine races, unless there is no race that could count.
    fn rivals(&self) -> Option<Vec<usize>> {
        let tools = &self.plan.tools;
        let is_rival = |&index: &usize| {
            let tool = &tools[index];
            matches!(tool.standing, Standing::Rival | Standing::Baseline)
                && self.observed[index].sight.conduct.kinship.is_none()
                && !(tool.spec.optional && tool.pins.is_none() && !tool.setup_failed)
        };
        let rivals: Vec<usize> = (0..tools.len()).filter(is_rival).collect();
        let sound =
            |&index: &usize| self.drivers[index].is_some() && !self.observed[index].is_faulty();
        (!rivals.is_empty() && rivals.iter().all(sound)).then_some(rivals)
    }

    /// How far the rounds so far have brought the race.
    pub(super) fn progress(&self) -> Progress {
        let policy = &self.plan.policy;
        let speed = &policy.speed;
        let Some(rivals) = self.rivals().filter(|_| speed.rounds.is_none()) else {
            return Progress::Open;
        };
        let timed = |index: usize| {
            let tool = &self.plan.tools[index];
            let mut timed = ToolEvidence::new(&tool.spec.name, tool.role, tool.standing);
            self.observed[index].describe(&mut timed, speed, 0, Bytes(0));
            timed
        };
        let (engine, rivals): (_, Vec<_>) = (timed(0), rivals.into_iter().map(timed).collect());
        let precision = speed.precision.unwrap_or(SpeedPolicy::USUAL_PRECISION);
        let is_precise = |rival| {
            TimeRatio::of(speed, &engine, rival).is_none_or(|time| time.is_within(precision))
        };
        // More rounds cannot mend a figure that is the load generator's.
        let is_moot = engine.rounds_ns.len() >= MOOT_AFTER && engine.is_generator_bound();
        if is_moot {
            Progress::Precise
        } else if !speed_is_settled(policy, &engine, &rivals) {
            Progress::Open
        } else if policy.rule == 1 || rivals.iter().all(is_precise) {
            Progress::Precise
        } else {
            Progress::Decided
        }
    }

    /// Whether more passes could tell nothing. Rounds that were asked for by number, and those of
    /// `bench race`, still go on for an engine that only answers wrongly.
    pub(super) fn is_over(&self) -> bool {
        let engine = self
            .observed
            .first()
            .filter(|_| self.plan.tools[0].role == Role::Engine);
        let goes_on = self.is_race || self.plan.policy.speed.rounds.is_some();
        let lost = |engine: &Observed| engine.broken || (!goes_on && engine.is_faulty());
        engine.is_some_and(lost) || !(0..self.drivers.len()).any(|index| self.can_run(index))
    }
}
