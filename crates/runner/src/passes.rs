//! The steps of the run loop: each is recalled from a checkpoint, or run and added to it.

use benchclaim_claim::Cache;
use benchclaim_types::Nanos;

use crate::drive::{Driver, Pass, Reply, Rules, Times};
use crate::observed::Observed;
use crate::rounds::Measurement;
use crate::{Event, RunError, Step, scratch};

/// What a pass is for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Phase {
    /// To fill an empty cache. Its outputs and memory are those of a cold run, and are not kept.
    Seed,
    Warmup,
    Round {
        number: u32,
        most: u32,
        left: Nanos,
    },
}

/// For each tool, its times if it answered every clip.
type EachTool = Vec<Option<Times>>;

fn first_reply(observed: &[Observed], tool: usize, clip: usize) -> Option<Reply> {
    Some(Reply {
        output: Ok(observed.get(tool)?.clips.get(clip)?.outputs.first()?.blob),
        wall: None,
    })
}

impl Measurement<'_> {
    /// One untimed pass of `tool`. Only one with a `number` is a step of the checkpoint.
    pub(crate) fn warm_up(
        &mut self,
        tool: usize,
        number: Option<u32>,
    ) -> Result<Option<Times>, RunError> {
        if self.programs[tool].is_none() || !self.can_run(tool) || self.interrupted {
            return Ok(None);
        }
        let step = number.map(|number| format!("{} warm-up {number} {tool}", self.part));
        if let Some(step) = &step
            && let Some(times) = self.recall(step, &[tool], false)?
        {
            return Ok(times[tool]);
        }
        let mut passes: Vec<_> = self.programs.iter().map(|_| None).collect();
        passes[tool] = match self.seed(tool)? {
            None => self.pass(tool, Phase::Warmup)?,
            failed => failed,
        };
        self.observed[tool].is_warm = true;
        if let Some(step) = &step {
            self.note(step, &passes)?;
        }
        Ok(self.absorb(passes, false)[tool])
    }

    /// Seeds `tool`'s cache, if its scenario is warm and that is still to do. Gives the pass if it failed.
    fn seed(&mut self, tool: usize) -> Result<Option<Pass>, RunError> {
        if self.cache() != Some(Cache::Warm) || self.observed[tool].is_warm {
            return Ok(None);
        }
        let has_failed = |pass: &Pass| {
            pass.interrupted || pass.replies.iter().any(|reply| reply.output.is_err())
        };
        let cache = self.programs[tool]
            .as_ref()
            .and_then(|program| program.cache.as_deref());
        cache.map_or(Ok(()), scratch::clear)?;
        Ok(self.pass(tool, Phase::Seed)?.filter(has_failed))
    }

    /// One timed pass of each of `tools`, in that order.
    pub(crate) fn round(
        &mut self,
        step: &str,
        tools: &[usize],
        phase: Phase,
    ) -> Result<EachTool, RunError> {
        // After a break, the first round must not be the one that pays for cold caches.
        for &tool in tools {
            if !self.observed[tool].is_warm {
                self.warm_up(tool, None)?;
            }
        }
        let mut passes: Vec<_> = tools.iter().map(|_| None).collect();
        let mut asked = vec![None; tools.len()];
        for &tool in tools {
            if !self.can_run(tool) || self.is_spent(tool) || self.interrupted {
                continue;
            }
            passes[tool] = self.pass(tool, phase)?;
            if self.driven[tool].is_some() {
                asked[tool] = self.ask(tool)?;
            }
        }
        self.note(step, &passes)?;
        let times = self.absorb(passes, true).into_iter().zip(asked);
        Ok(times.map(|(ran, asked)| ran.or(asked)).collect())
    }

    /// Takes the passes of `tools` in `step` from the checkpoint, if it has them.
    pub(crate) fn recall(
        &mut self,
        step: &str,
        tools: &[usize],
        timed: bool,
    ) -> Result<Option<EachTool>, RunError> {
        let wanted: Vec<bool> = (0..self.programs.len())
            .map(|tool| tools.contains(&tool) && self.can_run(tool))
            .collect();
        let Some(checkpoint) = &mut self.checkpoint else {
            return Ok(None);
        };
        let first = |tool, clip| first_reply(&self.observed, tool, clip);
        let passes = checkpoint.take(step, &wanted, &first, &self.store)?;
        Ok(passes.map(|passes| self.absorb(passes, timed)))
    }

    fn note(&mut self, step: &str, passes: &[Option<Pass>]) -> Result<(), RunError> {
        let first = |tool, clip| first_reply(&self.observed, tool, clip);
        let checkpoint = self.checkpoint.as_mut();
        checkpoint.map_or(Ok(()), |kept| kept.put(step, passes, &first))
    }

    fn absorb(&mut self, passes: Vec<Option<Pass>>, timed: bool) -> EachTool {
        let tools = self.plan.tools.iter().zip(&mut self.observed);
        let each = tools.zip(passes).map(|((tool, seen), pass)| {
            let times = pass.as_ref()?.times;
            seen.absorb(pass?, tool.spec.deterministic, timed);
            (!seen.broken).then_some(times)
        });
        each.collect()
    }

    fn cache(&self) -> Option<Cache> {
        self.plan.scenarios.first().map(|scenario| scenario.cache)
    }

    /// Runs `tool` over all clips, if it is a program.
    fn pass(&mut self, tool: usize, phase: Phase) -> Result<Option<Pass>, RunError> {
        let spec = &self.plan.tools[tool].spec;
        (self.watcher)(Event::Step(match phase {
            Phase::Round { number, most, left } => Step::Round {
                tool: &spec.name,
                number,
                most,
                left,
            },
            Phase::Seed | Phase::Warmup => Step::Warmup(&spec.name),
        }));
        let Some(program) = &self.programs[tool] else {
            return Ok(None);
        };
        let (clips, seen) = (self.clips, &self.observed[tool].clips);
        let driver = Driver {
            program,
            drive: spec.drive,
            id: &|clip| &clips[clip].id,
            fields: &|clip| self.task.fields(clips[clip]),
            is_known: &|clip, blob| seen[clip].outputs.iter().any(|known| known.blob == *blob),
            out: &self.site.out,
            extension: self.task.output_extension(),
            store: &self.store,
            watch_memory: phase == Phase::Warmup,
            rules: Rules {
                cold: self.cache() == Some(Cache::Cold),
                guard: self.plan.digest.as_ref().filter(|_| spec.deterministic),
                seen: if phase == Phase::Seed { &[] } else { seen },
            },
            watcher: self.watcher,
        };
        let mut pass = driver.pass(self.executor, &mut self.stage)?;
        if pass.interrupted {
            self.interrupted = true;
            // The peak of a part of the clips is not the tool's peak.
            pass.memory.clear();
        }
        Ok(Some(pass))
    }
}
