//! When the rounds of a scenario end.

use benchclaim_gate::{Role, Standing, speed_is_settled, wins_needed};
use benchclaim_types::Nanos;

use super::{Contest, Observed};
use crate::plan::shards::PLAIN_ROUNDS;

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
        let wanted = if self.rivals().is_some() {
            speed.max_rounds
        } else {
            PLAIN_ROUNDS.min(speed.max_rounds)
        };
        let affordable = speed.budget.0.saturating_sub(spent.0) / cost.0.max(1);
        let affordable = done.saturating_add(u32::try_from(affordable).unwrap_or(u32::MAX));
        speed.rounds.unwrap_or(wanted.min(affordable).max(1))
    }

    /// The tools that the engine races, unless there is no race that could count.
    fn rivals(&self) -> Option<Vec<usize>> {
        let tools = &self.plan.tools;
        let is_rival = |&index: &usize| {
            let tool = &tools[index];
            matches!(tool.standing, Standing::Rival | Standing::Baseline)
                && !(tool.spec.optional && tool.pins.is_none())
        };
        let rivals: Vec<usize> = (0..tools.len()).filter(is_rival).collect();
        let sound =
            |&index: &usize| self.drivers[index].is_some() && !self.observed[index].is_faulty();
        (!rivals.is_empty() && rivals.iter().all(sound)).then_some(rivals)
    }

    /// Whether the rounds so far decide the speed gate.
    pub(super) fn is_settled(&self) -> bool {
        let speed = &self.plan.policy.speed;
        let Some(rivals) = self.rivals().filter(|_| speed.rounds.is_none()) else {
            return false;
        };
        let rounds: Vec<_> = self
            .observed
            .iter()
            .map(|tool| tool.rounds_on(speed.clock))
            .collect();
        let rivals: Vec<_> = rivals
            .iter()
            .map(|&index| {
                (
                    speed.bound(self.plan.tools[index].standing),
                    &*rounds[index],
                )
            })
            .collect();
        speed_is_settled(speed, &rounds[0], &rivals)
    }

    /// Whether more passes could tell nothing. Rounds that were asked for by number still go on
    /// for an engine that only answers wrongly.
    pub(super) fn is_over(&self) -> bool {
        let engine = self
            .observed
            .first()
            .filter(|_| self.plan.tools[0].role == Role::Engine);
        let lost = |engine: &Observed| {
            engine.broken || (self.plan.policy.speed.rounds.is_none() && engine.is_faulty())
        };
        engine.is_some_and(lost) || !(0..self.drivers.len()).any(|index| self.can_run(index))
    }
}
