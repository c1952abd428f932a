//! The run loop: warm-ups, then shuffled rounds until the speed gate is settled.

use std::time::Instant;

use benchclaim_claim::Plan;
use benchclaim_corpus::{Clip, Corpus};
use benchclaim_exec::Executor;
use benchclaim_gate::{Role, Standing, speed_is_settled, wins_needed};
use benchclaim_ledger::Store;
use benchclaim_tasks::Task;
use benchclaim_types::{Nanos, Rng};

use crate::drive::{Driver, Times};
use crate::driven::Driven;
use crate::observed::Observed;
use crate::program::Program;
use crate::run::Site;
use crate::stage::Stage;
use crate::{Event, RunError, Step, Watcher};

/// The rounds of a run that has no race to decide, such as a baseline.
const PLAIN_ROUNDS: u32 = 5;

/// Told the times of each whole round, a tool each.
pub(crate) type OnRound<'a> = &'a dyn Fn(&[Option<Times>]) -> Result<(), RunError>;

/// One run of a plan's tools over some clips.
pub(crate) struct Measurement<'a> {
    pub(crate) plan: &'a Plan,
    pub(crate) corpus: &'a Corpus,
    pub(crate) clips: &'a [&'a Clip],
    pub(crate) task: &'a dyn Task,
    pub(crate) site: &'a Site<'a>,
    pub(crate) executor: &'a mut dyn Executor,
    pub(crate) store: Store,
    pub(crate) watcher: Watcher<'a>,
    pub(crate) stage: Stage<'a>,
    /// For each tool; `None` if it is missing.
    pub(crate) programs: Vec<Option<Program<'a>>>,
    /// For each tool; `None` unless it is asked through an API.
    pub(crate) driven: Vec<Option<Driven<'a>>>,
    /// For each tool.
    pub(crate) observed: Vec<Observed>,
    pub(crate) interrupted: bool,
}

impl Measurement<'_> {
    /// Runs and scores all that the plan asks for, or as much as comes before an interruption.
    pub(crate) fn run(&mut self, on_round: OnRound<'_>) -> Result<(), RunError> {
        let mut order = Rng::new(self.plan.seeds.order);
        let mut cost = Nanos(0);
        for _ in 0..self.plan.warmups {
            let times = self.all_tools(&mut order, None)?;
            cost = times.iter().flatten().map(|times| times.wall).sum();
        }
        // A wrong answer is found before any time is spent on rounds.
        self.score(|spec| spec.deterministic)?;
        if !self.is_over() {
            self.rounds(&mut order, cost, on_round)?;
        }
        self.score(|_| true)?;
        self.score_outside()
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

        let began = Instant::now();
        for done in 0.. {
            let spent = Nanos::from(began.elapsed());
            cost = spent.0.checked_div(done.into()).map_or(cost, Nanos);
            let most = self.most_rounds(done, spent, cost);
            if done >= most || self.is_over() || self.is_settled() {
                break;
            }
            let left = Nanos(cost.0.saturating_mul((most - done).into()));
            let times = self.all_tools(order, Some((done + 1, most, left)))?;
            // A round counts for every tool or for none, so that rounds stay paired.
            if !self.is_over() {
                self.observed
                    .iter_mut()
                    .zip(&times)
                    .for_each(|(tool, times)| tool.rounds.extend(*times));
                on_round(&times)?;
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

    fn can_run(&self, tool: usize) -> bool {
        self.is_present(tool) && !self.observed[tool].broken
    }

    /// One pass of each tool, in a drawn order. `round` is its number, the most, and the time left;
    /// with none, this is a warm-up. Gives the times of the tools that answered every clip.
    fn all_tools(
        &mut self,
        order: &mut Rng,
        round: Option<(u32, u32, Nanos)>,
    ) -> Result<Vec<Option<Times>>, RunError> {
        let mut tools: Vec<usize> = (0..self.programs.len()).collect();
        order.shuffle(&mut tools);
        let mut times = vec![None; tools.len()];
        for index in tools {
            let is_unwanted =
                self.driven[index].is_some() && (round.is_none() || self.is_spent(index));
            if is_unwanted || !self.can_run(index) || self.interrupted {
                continue;
            }
            let spec = &self.plan.tools[index].spec;
            (self.watcher)(Event::Step(match round {
                Some((number, most, left)) => Step::Round {
                    tool: &spec.name,
                    number,
                    most,
                    left,
                },
                None => Step::Warmup(&spec.name),
            }));
            let Some(program) = &self.programs[index] else {
                times[index] = self.ask(index)?;
                continue;
            };
            let (clips, seen) = (self.clips, &self.observed[index]);
            let driver = Driver {
                program,
                drive: spec.drive,
                id: &|clip| &clips[clip].id,
                fields: &|clip| self.task.fields(clips[clip]),
                is_known: &|clip, blob| {
                    seen.clips[clip]
                        .outputs
                        .iter()
                        .any(|variant| variant.blob == *blob)
                },
                out: &self.site.out,
                extension: self.task.output_extension(),
                store: &self.store,
                watch_memory: round.is_none(),
                watcher: self.watcher,
            };
            let mut pass = driver.pass(self.executor, &mut self.stage)?;
            if pass.interrupted {
                self.interrupted = true;
                // The peak of a part of the clips is not the tool's peak.
                pass.memory.clear();
            }
            let whole = pass.times;
            self.observed[index].absorb(pass, spec.deterministic, round.is_some());
            times[index] = self.can_run(index).then_some(whole);
        }
        Ok(times)
    }
}
