//! The run loop: for each scenario, warm-ups, then shuffled rounds until the speed gate is settled.

use std::time::Instant;

use benchclaim_claim::{Drive, Plan};
use benchclaim_corpus::{Clip, Corpus};
use benchclaim_exec::Executor;
use benchclaim_gate::{Role, Standing, speed_is_settled, wins_needed};
use benchclaim_ledger::Store;
use benchclaim_scoring::Task;
use benchclaim_types::{Nanos, Rng};

use crate::checkpoint::Checkpoint;
use crate::drive::Times;
use crate::driven::Driven;
use crate::observed::Observed;
use crate::passes::Phase;
use crate::program::Program;
use crate::site::Site;
use crate::stage::Stage;
use crate::{Event, RunError, Watcher};

/// The rounds of a run that has no race to decide, such as a baseline.
pub(crate) const PLAIN_ROUNDS: u32 = 5;

/// Told the scenario and the times of each whole round, a tool each.
pub(crate) type OnRound<'a> = &'a dyn Fn(usize, &[Option<Times>]) -> Result<(), RunError>;

/// One run of a plan's tools over some clips.
pub(crate) struct Measurement<'a> {
    /// The plan of the present scenario, and its index.
    pub(crate) plan: &'a Plan,
    pub(crate) part: usize,
    pub(crate) is_shard: bool,
    pub(crate) corpus: &'a Corpus,
    pub(crate) clips: &'a [&'a Clip],
    pub(crate) task: &'a dyn Task,
    pub(crate) site: &'a Site<'a>,
    pub(crate) executor: &'a mut dyn Executor,
    pub(crate) store: Store,
    pub(crate) watcher: Watcher<'a>,
    pub(crate) checkpoint: Option<&'a mut Checkpoint>,
    pub(crate) stage: Stage<'a>,
    /// For each tool; `None` if it is missing.
    pub(crate) programs: Vec<Option<Program<'a>>>,
    /// For each tool; `None` unless it is asked through an API.
    pub(crate) driven: Vec<Option<Driven<'a>>>,
    /// For each tool.
    pub(crate) observed: Vec<Observed>,
    pub(crate) interrupted: bool,
}

impl<'a> Measurement<'a> {
    /// Runs `plans` in turn, and gives what was seen of each tool in each. An interruption, or an
    /// engine that gives no output or fails its guard, leaves the later ones unrun.
    pub(crate) fn each_part(
        &mut self,
        plans: &'a [Plan],
        on_round: OnRound<'_>,
    ) -> Result<Vec<Vec<Observed>>, RunError> {
        let (mut parts, mut is_lost) = (Vec::new(), false);
        for (part, plan) in plans.iter().enumerate() {
            (self.part, self.plan) = (part, plan);
            self.observed = plan
                .tools
                .iter()
                .map(|_| Observed::new(self.clips.len()))
                .collect();
            if !is_lost && !self.interrupted {
                if let Some(scenario) = plan.scenarios.first() {
                    (self.watcher)(Event::Scenario(&scenario.name));
                }
                self.find_programs()?;
                self.run(on_round)?;
                is_lost = plan.engine().is_some() && self.observed[0].broken;
            }
            parts.push(std::mem::take(&mut self.observed));
        }
        Ok(parts)
    }

    fn find_programs(&mut self) -> Result<(), RunError> {
        let (plan, site) = (self.plan, self.site);
        let programs = plan.tools.iter().enumerate().map(|(index, tool)| {
            (tool.pins.is_some() && tool.spec.drive != Drive::Api)
                .then(|| site.program(&tool.spec, &tool.spec.command, Some(index)))
                .transpose()
        });
        self.programs = programs.collect::<Result<_, _>>()?;
        Ok(())
    }

    /// Runs and scores all that one plan asks for, or as much as comes before an interruption.
    fn run(&mut self, on_round: OnRound<'_>) -> Result<(), RunError> {
        let mut order = Rng::new(self.plan.seeds.order);
        let mut cost = Nanos(0);
        for number in 1..=self.plan.warmups {
            cost = Nanos(0);
            for tool in self.draw(&mut order) {
                let times = self.warm_up(tool, Some(number))?;
                cost += times.map_or(Nanos(0), |times| times.wall);
            }
            if self.is_over() {
                break;
            }
        }
        // A wrong answer is found before any time is spent on rounds.
        self.score(|spec| spec.deterministic)?;
        if !self.is_over() {
            self.rounds(&mut order, cost, on_round)?;
        }
        self.score(|_| true)?;
        self.score_outside()
    }

    /// The tools, in the next order that `order` gives.
    fn draw(&self, order: &mut Rng) -> Vec<usize> {
        let mut tools: Vec<usize> = (0..self.programs.len()).collect();
        order.shuffle(&mut tools);
        tools
    }

    fn rounds(
        &mut self,
        order: &mut Rng,
        mut cost: Nanos,
        on_round: OnRound<'_>,
    ) -> Result<(), RunError> {
        let speed = &self.plan.policy.speed;
        let most = self.most_rounds(0, Nanos(0), cost);
        let decides = (1..=most).find(|&rounds| wins_needed(rounds, speed.confidence).is_some());
        let least = decides.filter(|_| {
            self.rivals().is_some() && speed.rounds.is_none() && speed.confidence > 0.0
        });
        if cost > Nanos(0) {
            (self.watcher)(Event::Estimate {
                round: cost,
                least: least.unwrap_or(most),
                most,
            });
        }

        let (began, mut earlier) = (Instant::now(), Nanos(0));
        for done in 0.. {
            let spent = earlier + Nanos::from(began.elapsed());
            cost = spent.0.checked_div(done.into()).map_or(cost, Nanos);
            let most = self.most_rounds(done, spent, cost);
            if done >= most || self.is_over() || self.is_settled() {
                break;
            }
            let left = Nanos(cost.0.saturating_mul((most - done).into()));
            let (tools, number) = (self.draw(order), done + 1);
            let step = format!("{} round {number}", self.part);
            if self
                .checkpoint
                .as_ref()
                .is_some_and(|kept| kept.passed_over(&step))
            {
                break;
            }
            let times = match self.recall(&step, &tools, true)? {
                Some(times) => {
                    earlier += times.iter().flatten().map(|times| times.wall).sum();
                    times
                }
                None => self.round(&step, &tools, Phase::Round { number, most, left })?,
            };
            // A round counts for every tool or for none, so that rounds stay paired.
            if !self.is_over() {
                self.observed
                    .iter_mut()
                    .zip(&times)
                    .for_each(|(tool, times)| tool.rounds.extend(*times));
                on_round(self.part, &times)?;
            }
        }
        Ok(())
    }

    /// The most rounds that will be run in all, after `done` of them took `spent`.
    fn most_rounds(&self, done: u32, spent: Nanos, cost: Nanos) -> u32 {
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
        let sound = |&index: &usize| self.is_present(index) && !self.observed[index].is_faulty();
        (!rivals.is_empty() && rivals.iter().all(sound)).then_some(rivals)
    }

    fn is_settled(&self) -> bool {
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
    fn is_over(&self) -> bool {
        let engine = self
            .observed
            .first()
            .filter(|_| self.plan.tools[0].role == Role::Engine);
        let lost = |engine: &Observed| {
            engine.broken || (self.plan.policy.speed.rounds.is_none() && engine.is_faulty())
        };
        self.interrupted
            || engine.is_some_and(lost)
            || !(0..self.programs.len()).any(|index| self.can_run(index))
    }

    fn is_present(&self, tool: usize) -> bool {
        self.programs[tool].is_some() || self.driven[tool].is_some()
    }

    pub(crate) fn can_run(&self, tool: usize) -> bool {
        self.is_present(tool) && !self.observed[tool].broken
    }
}
