//! The tools of one scenario, and their steps. A step is recalled from the checkpoint, or run and added to it.

use std::rc::Rc;
use std::time::SystemTime;

use benchclaim_claim::{Cache, Plan};
use benchclaim_exec::Tracing;
use benchclaim_types::Nanos;

use super::drive::{Drivers, Items, Rules, Work, take_turns};
use super::padding::Padding;
use super::pass::{Pass, Phase, Reply};
use super::treat::{self, Treatment};
use super::watch::{Traces, Watched};
use super::{Observed, Rig, Subject, Times};
use crate::base::{RunError, Step, scratch};
use crate::site::Site;

/// For each tool, its times if it answered every clip.
pub(super) type EachTool = Vec<Option<Times>>;

/// The tools of one scenario, and what has been seen of them. Each list is in the plan's order.
pub(crate) struct Contest<'a> {
    /// The scenario's own plan.
    pub(crate) plan: &'a Plan,
    /// The scenario's index.
    pub(crate) part: usize,
    pub(crate) is_shard: bool,
    /// Whether somebody waits for a quick answer, and will be shown each run.
    pub(crate) is_race: bool,
    pub(crate) drivers: Drivers<'a>,
    pub(super) treatments: Rc<[Box<dyn Treatment + 'a>]>,
    pub(crate) observed: Vec<Observed>,
}

impl<'a> Contest<'a> {
    /// The contest of the scenario `part`, whose own plan is `plan`. It is neither a shard nor a race.
    pub(crate) fn new(
        site: &'a Site<'a>,
        subject: Subject<'_>,
        plan: &'a Plan,
        part: usize,
        drivers: Drivers<'a>,
    ) -> Result<Self, RunError> {
        let unseen = |_| Observed::new(subject.clips.len());
        Ok(Self {
            plan,
            part,
            is_shard: false,
            is_race: false,
            observed: drivers.iter().map(unseen).collect(),
            drivers,
            treatments: treat::of_plan(site, plan, subject.task)?.into(),
        })
    }

    /// Whether `tool` is there, and has not failed.
    pub(super) fn can_run(&self, tool: usize) -> bool {
        self.drivers[tool].is_some() && !self.observed[tool].broken
    }

    fn takes(&self, rig: &Rig<'_>, tool: usize, phase: Phase) -> bool {
        let mut driver = self.drivers[tool].iter();
        !rig.interrupted && self.can_run(tool) && driver.any(|driver| driver.takes(phase))
    }

    /// The time of one untimed pass of `tool`. Only a pass with a `number` is a step of the checkpoint.
    pub(super) fn warm_up(
        &mut self,
        rig: &mut Rig<'_>,
        tool: usize,
        number: Option<u32>,
    ) -> Result<Nanos, RunError> {
        let wall = |times: EachTool| times[tool].unwrap_or_default().cost();
        if !self.takes(rig, tool, Phase::Warmup) {
            return Ok(Nanos(0));
        }
        let step = number.map(|number| format!("{} warm-up {number} {tool}", self.part));
        if let Some(step) = &step
            && let Some(times) = self.recall(rig, step, &[tool], false)?
        {
            return Ok(wall(times));
        }
        let mut passes: Vec<_> = self.drivers.iter().map(|_| None).collect();
        let is_seeded = self.cache() == Some(Cache::Warm) && !self.observed[tool].is_warm;
        let phases = &[Phase::Seed, Phase::Warmup][usize::from(!is_seeded)..];
        passes[tool] = match number == Some(1) && self.plan.policy.rule > 1 {
            true => self.traced(rig, tool, phases)?,
            false => self.untimed(rig, tool, phases, Tracing::Off)?,
        };
        self.observed[tool].is_warm = true;
        if let Some(step) = &step {
            self.note(rig, step, &passes)?;
        }
        Ok(wall(self.absorb(passes, false)))
    }

    /// Runs `tool` in each of `phases` until one fails, and gives the last pass with the traces of all.
    fn untimed(
        &mut self,
        rig: &mut Rig<'_>,
        tool: usize,
        phases: &[Phase],
        tracing: Tracing,
    ) -> Result<Option<Pass>, RunError> {
        let (mut last, mut traces) = (None, Traces::default());
        for &phase in phases {
            last = self.pass(rig, tool, phase, tracing)?;
            let Some(pass) = &mut last else { continue };
            traces.extend(std::mem::take(&mut pass.traces));
            if pass.has_failed() {
                break;
            }
        }
        Ok(last.map(|pass| Pass { traces, ..pass }))
    }

    /// The same under the tracer, with what that showed. A tool that cannot bear a tracer runs again without.
    pub(super) fn traced(
        &mut self,
        rig: &mut Rig<'_>,
        tool: usize,
        phases: &[Phase],
    ) -> Result<Option<Pass>, RunError> {
        let (began, tracing) = (SystemTime::now(), rig.watch.tracing());
        let mut pass = self.untimed(rig, tool, phases, tracing)?;
        if pass.as_ref().is_some_and(Pass::is_hurt_by_tracing) {
            pass = self.untimed(rig, tool, phases, Tracing::Off)?;
            pass.iter_mut()
                .for_each(|pass| pass.traces.hindrance = Some("it fails under a tracer".into()));
        }
        let Some(mut pass) = pass else {
            return Ok(None);
        };
        let mut traces = std::mem::take(&mut pass.traces);
        let (spec, checks) = (&self.plan.tools[tool].spec, traces.take_checked());
        let mut sight = rig.watch.read(spec, Watched::Tool, traces, began)?;
        if let Some(checks) = checks {
            let seen = rig.watch.read(spec, Watched::Check, checks, began)?;
            sight.join(seen.of_check());
        }
        match self.cache() {
            Some(Cache::Warm) => sight.conduct.state.clear(),
            _ if spec.drive.is_repeated() => {}
            _ => sight.conduct.first_pass_ns = Some(pass.times.wall).filter(|_| !pass.has_failed()),
        }
        // The start of a function's or a server's process is in no figure.
        sight.conduct.wrapper.take_if(|_| spec.drive.is_repeated());
        pass.sight = Some(Box::new(sight));
        Ok(Some(pass))
    }

    /// One timed pass of each of `tools`, in that order.
    pub(super) fn round(
        &mut self,
        rig: &mut Rig<'_>,
        step: &str,
        tools: &[usize],
        phase: Phase,
    ) -> Result<EachTool, RunError> {
        // After a break, the first round must not be the one that pays for cold caches.
        for &tool in tools {
            if !self.observed[tool].is_warm {
                self.warm_up(rig, tool, None)?;
            }
        }
        let mut passes: Vec<_> = tools.iter().map(|_| None).collect();
        let takes_turns = |&tool: &usize| self.drivers[tool].iter().any(|it| it.takes_turns());
        let (in_turns, whole): (Vec<_>, Vec<_>) = tools.iter().copied().partition(takes_turns);
        for tool in whole {
            passes[tool] = self.pass(rig, tool, phase, Tracing::Off)?;
        }
        for (tool, pass) in self.passes_in_turns(rig, &in_turns, phase)? {
            passes[tool] = Some(pass);
        }
        self.note(rig, step, &passes)?;
        Ok(self.absorb(passes, true))
    }

    /// Takes the passes of `tools` in `step` from the checkpoint, if it has them.
    pub(super) fn recall(
        &mut self,
        rig: &mut Rig<'_>,
        step: &str,
        tools: &[usize],
        timed: bool,
    ) -> Result<Option<EachTool>, RunError> {
        let Some(checkpoint) = &mut rig.checkpoint else {
            return Ok(None);
        };
        let wanted: Vec<bool> = (0..self.drivers.len())
            .map(|tool| tools.contains(&tool) && self.can_run(tool))
            .collect();
        let first = |tool, clip| self.first_reply(tool, clip);
        let passes = checkpoint.take(step, &wanted, &first, &rig.site.outputs)?;
        Ok(passes.map(|passes| self.absorb(passes, timed)))
    }

    pub(super) fn note(
        &self,
        rig: &mut Rig<'_>,
        step: &str,
        passes: &[Option<Pass>],
    ) -> Result<(), RunError> {
        let first = |tool, clip| self.first_reply(tool, clip);
        let checkpoint = rig.checkpoint.as_mut();
        checkpoint.map_or(Ok(()), |kept| kept.put(step, passes, &first))
    }

    fn first_reply(&self, tool: usize, clip: usize) -> Option<Reply> {
        let run = self.observed.get(tool)?.clips.get(clip)?;
        let output = Ok(run.outputs.first()?.blob);
        Some(Reply { output, wall: None })
    }

    pub(super) fn absorb(&mut self, passes: Vec<Option<Pass>>, timed: bool) -> EachTool {
        let tools = self.plan.tools.iter().zip(&mut self.observed);
        let each = tools.zip(passes).map(|((tool, seen), pass)| {
            let pass = pass?;
            let times = (!pass.is_untimed).then_some(pass.times);
            seen.absorb(pass, tool.spec.deterministic, timed);
            times.filter(|_| !seen.broken).map(|times| Times {
                cpu: times.cpu.filter(|_| !seen.lacks_cpu),
                ..times
            })
        });
        each.collect()
    }

    pub(super) fn cache(&self) -> Option<Cache> {
        self.plan.scenarios.first().map(|scenario| scenario.cache)
    }

    /// Says whether `tool` takes such a pass now, and if so makes its cache ready.
    fn begins(&self, rig: &Rig<'_>, tool: usize, phase: Phase) -> Result<bool, RunError> {
        if !self.takes(rig, tool, phase) {
            return Ok(false);
        }
        // Under rule 1 a run with no scenarios kept its cache, and so does its replay.
        if phase == Phase::Seed || (self.cache().is_none() && self.plan.policy.rule > 1) {
            scratch::clear(&rig.site.cache(Some(tool))?)?;
        }
        let name = &self.plan.tools[tool].spec.name;
        rig.site.context.begin(match phase {
            Phase::Round { number, most, left } => Step::Round {
                tool: name,
                number,
                most,
                left,
            },
            Phase::Seed | Phase::Warmup | Phase::Probe => Step::Warmup(name),
        });
        Ok(true)
    }

    fn rules<'r>(&'r self, subject: Subject<'r>, tool: usize, phase: Phase) -> Rules<'r> {
        let spec = &self.plan.tools[tool].spec;
        Rules {
            watch_memory: phase == Phase::Warmup,
            is_timed: matches!(phase, Phase::Round { .. }),
            padding: Some(match phase {
                Phase::Round { number, .. } => Padding::of_round(self.plan.seeds.order, number),
                Phase::Seed | Phase::Warmup | Phase::Probe => Padding::default(),
            }),
            tracing: Tracing::Off,
            cache: self.cache(),
            guard: self.plan.digest.as_ref().filter(|_| spec.deterministic),
            seen: match phase {
                Phase::Seed => &[],
                _ => &self.observed[tool].clips,
            },
            subject: Some(subject),
            treatments: &self.treatments,
            keeps_all: self.is_race,
        }
    }

    /// Runs `tool` over all clips, if it takes such a pass now.
    fn pass(
        &mut self,
        rig: &mut Rig<'_>,
        tool: usize,
        phase: Phase,
        tracing: Tracing,
    ) -> Result<Option<Pass>, RunError> {
        let begins = self.begins(rig, tool, phase)?;
        let Some(mut driver) = self.drivers[tool].take_if(|_| begins) else {
            return Ok(None);
        };
        let rules = self.rules(rig.subject, tool, phase);
        let subject = rig.subject;
        let pass = driver.pass(Work {
            executor: &mut *rig.executor,
            stage: &mut rig.stage,
            items: Items {
                id: &|clip| &subject.clips[clip].id,
                fields: &|clip| subject.task.fields(subject.clips[clip]),
                extension: subject.task.output_extension(),
            },
            rules: Rules { tracing, ..rules },
        });
        self.drivers[tool] = Some(driver);
        Ok(Some(ended(rig, pass?)))
    }

    /// Runs those of `tools` that take such a pass now, all alive at once and each in short turns.
    fn passes_in_turns(
        &mut self,
        rig: &mut Rig<'_>,
        tools: &[usize],
        phase: Phase,
    ) -> Result<Vec<(usize, Pass)>, RunError> {
        let mut taken = Vec::new();
        for &tool in tools {
            if self.begins(rig, tool, phase)? {
                taken.extend(self.drivers[tool].take().map(|driver| (tool, driver)));
            }
        }
        while rig.more_executors.len() < taken.len() {
            (rig.more_executors).push(rig.site.context.executor(&rig.site.venue)?);
        }
        let subject = rig.subject;
        let items = Items {
            id: &|clip| &subject.clips[clip].id,
            fields: &|clip| subject.task.fields(subject.clips[clip]),
            extension: subject.task.output_extension(),
        };
        let mut all = Vec::new();
        // The order of the tools is drawn anew in each round, so none keeps one executor and its processor.
        for ((tool, driver), executor) in taken.iter_mut().zip(&mut rig.more_executors) {
            let rules = self.rules(subject, *tool, phase);
            all.extend(driver.turns(&mut **executor, rig.stage.len(), items, rules)?);
        }
        let passes = take_turns(all, &mut rig.stage);
        let tools = Vec::from_iter(taken.iter().map(|(tool, _)| *tool));
        (taken.into_iter()).for_each(|(tool, driver)| self.drivers[tool] = Some(driver));
        let passes = passes?.into_iter().map(|pass| ended(rig, pass));
        Ok(tools.into_iter().zip(passes).collect())
    }
}

/// Tells `rig` if `pass` was interrupted.
fn ended(rig: &mut Rig<'_>, mut pass: Pass) -> Pass {
    if pass.interrupted {
        rig.interrupted = true;
        // The peak of a part of the clips is not the tool's peak.
        pass.memory.clear();
    }
    pass
}
