//! When the rounds of a scenario end.

use benchclaim_gate::{
    Role, SpeedPolicy, Standing, TimeRatio, ToolEvidence, speed_is_settled, wins_needed,
};
use benchclaim_types::Nanos;

use super::{Contest, Observed};
use crate::plan::shards::PLAIN_ROUNDS;

/// The rounds that `bench race` runs at least, and the time after which it begins no more.
type Patience = (u32, Nanos);

/// One command is clearly faster, and the figure is precise.
const PRECISE: Patience = (0, Nanos(0));
/// One command is clearly faster and the figure is still rough, or the commands are level.
const DECIDED: Patience = (1, Nanos::millis(2500));
/// One command is faster, but the interval vouches for under half of its lead.
const NARROW: Patience = (1, Nanos::secs(9));
/// Either command may be the faster.
const CLOSE: Patience = (15, Nanos::secs(9));
/// There is only one command.
const ALONE: Patience = (10, Nanos::millis(2500));
/// A command has gone wrong.
const SPOILT: Patience = (1, Nanos::millis(500));

/// Two commands are level if the whole interval of their ratio is within this share of 1.
const LEVEL: f64 = 0.01;

/// The rounds after which it is believed that the load generator is the limit.
const MOOT_AFTER: usize = 9;

/// How far the race of a claim has come.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Progress {
    /// The speed gate is not decided.
    Open,
    /// The gate is decided, and the figure is still rough.
    Decided,
    /// The gate is decided, and the figure is as precise as was asked.
    Precise,
}

/// How long `bench race` goes on for one rival, against which the engine has `time` so far.
///
/// A race answers with the interval, which may be read after every round, so any rule for stopping is valid.
/// A first decision is often a lucky one. Going on while it is narrow tightens a true lead, and undoes a false one.
fn patience(time: Option<TimeRatio>) -> Patience {
    let Some((time, low, high)) = time.and_then(|it| Some((it, it.low?, it.high?))) else {
        return CLOSE;
    };
    // These are the shares of the slower command's time that the faster one saves.
    let (lead, certain) = match time.ratio <= 1.0 {
        true => (1.0 - time.ratio, 1.0 - high),
        false => (1.0 - 1.0 / time.ratio, 1.0 - 1.0 / low),
    };
    let is_clear = certain > lead / 2.0;
    let is_level = 1.0 - LEVEL <= low && high <= 1.0 + LEVEL;
    match () {
        () if is_clear && time.is_within(SpeedPolicy::USUAL_PRECISION) => PRECISE,
        () if is_clear || is_level => DECIDED,
        () if certain > 0.0 => NARROW,
        () => CLOSE,
    }
}

/// Whether the figure of `engine` is the load generator's, which more rounds cannot mend.
fn is_moot(engine: &ToolEvidence) -> bool {
    engine.rounds_ns.len() >= MOOT_AFTER && engine.is_generator_bound()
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
    pub(super) fn has_answered(&self, done: u32, spent: Nanos) -> bool {
        let speed = &self.plan.policy.speed;
        let is_spent = |(least, allowed): Patience| done >= least && spent >= allowed;
        if speed.rounds.is_some() {
            return false;
        }
        if self.observed.iter().any(Observed::is_faulty) {
            return is_spent(SPOILT);
        }
        let Some((engine, rivals)) = self.timed() else {
            return is_spent(ALONE);
        };
        let is_answered = |rival| is_spent(patience(TimeRatio::of(speed, &engine, rival)));
        is_moot(&engine) || rivals.iter().all(is_answered)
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

    /// The rounds so far of the engine and of its rivals, if those rounds can end the race.
    fn timed(&self) -> Option<(ToolEvidence, Vec<ToolEvidence>)> {
        let speed = &self.plan.policy.speed;
        let rivals = self.rivals().filter(|_| speed.rounds.is_none())?;
        let timed = |index: usize| {
            let tool = &self.plan.tools[index];
            let mut timed = ToolEvidence::new(&tool.spec.name, tool.role, tool.standing);
            self.observed[index].describe_rounds(&mut timed, speed);
            timed
        };
        Some((timed(0), rivals.into_iter().map(timed).collect()))
    }

    /// How far the rounds so far have brought the race of a claim.
    pub(super) fn progress(&self) -> Progress {
        let policy = &self.plan.policy;
        let speed = &policy.speed;
        let Some((engine, rivals)) = self.timed() else {
            return Progress::Open;
        };
        let precision = speed.precision.unwrap_or(SpeedPolicy::USUAL_PRECISION);
        let is_precise = |rival| {
            TimeRatio::of(speed, &engine, rival).is_none_or(|time| time.is_within(precision))
        };
        if is_moot(&engine) {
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
