//! Tools that are asked through an API. Every answer is paid for, so none is asked for twice: there
//! is no warm-up, a broken run resumes, and a replay checks the answers that the evidence keeps.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use benchclaim_claim::{Drive, FilePin, Plan, Record};
use benchclaim_exec::interrupt;
use benchclaim_ledger::{BlobRef, Store};
use benchclaim_scoring::{
    Answer, Answers, Clients, Driver, DriverRequest, Flaw, Question, ScoreError, Task,
};
use benchclaim_types::{Digest, Nanos};

use crate::drive::{Pass, Reply, Times};
use crate::rounds::Measurement;
use crate::{DeepError, Event, RunError, Runner, Warning};

/// A started tool, and what it has answered in this run.
pub(crate) struct Driven<'a> {
    driver: Box<dyn Driver + 'a>,
    /// Whether it is really asked. If not, it is not timed.
    is_live: bool,
    rounds: u32,
    answers: Vec<Answer>,
}

/// The answers that a record keeps as evidence, by tool, round and clip.
pub fn kept_answers(record: &Record, store: &Store) -> Result<Vec<Answer>, DeepError> {
    let Some(blob) = record.files.answers else {
        return Ok(Vec::new());
    };
    let bytes = store.get(&blob)?;
    let answers: Result<_, _> = serde_json::Deserializer::from_slice(&bytes)
        .into_iter()
        .collect();
    answers.map_err(|error| DeepError::Contradicted(format!("its file of answers: {error}")))
}

impl Runner<'_> {
    /// Starts each driven tool of `plan`, and pins what it runs. With `kept`, nothing will be asked.
    pub(crate) fn start_driven<'t>(
        &self,
        plan: &mut Plan,
        task: &'t dyn Task,
        kept: Option<&[Answer]>,
    ) -> Result<Vec<Option<Driven<'t>>>, RunError> {
        let (mut started, clients) = (Vec::new(), Clients::default());
        for tool in &mut plan.tools {
            let (spec, Some(pins), Drive::Api) = (&tool.spec, &mut tool.pins, tool.spec.drive)
            else {
                started.push(None);
                continue;
            };
            let name = Digest::of(format!("{} {}", plan.corpus.digest, spec.name)).short();
            let journal = self.ledger.ensure_state_dir()?.join("replies").join(name);
            let own: Option<Vec<Answer>> = kept.map(|kept| {
                kept.iter()
                    .filter(|answer| answer.tool == spec.name)
                    .cloned()
                    .collect()
            });
            let answers = own
                .as_deref()
                .map_or(Answers::Asked(&journal), Answers::Kept);
            let driver = match benchclaim_tasks::start_model(
                task,
                &DriverRequest {
                    settings: &spec.settings,
                    project: self.project.folder(),
                    clients: &clients,
                    answers,
                },
            ) {
                Ok(driver) => driver,
                Err(error) if spec.optional => {
                    self.warn(Warning::Missing(Box::new(RunError::tool(
                        &spec.name,
                        error.to_string(),
                    ))));
                    tool.pins = None;
                    started.push(None);
                    continue;
                }
                Err(error) => return Err(RunError::tool(&spec.name, error.to_string())),
            };
            let parts = driver.parts();
            pins.version = parts
                .version
                .map(|version| self.project.scrub(spec, &version));
            pins.programs.clear();
            for (name, path) in parts.programs {
                let (sha256, size) = Digest::of_file(&path).map_err(RunError::io(&path))?;
                pins.programs.push(FilePin {
                    path: name,
                    sha256,
                    size,
                });
            }
            if parts.resumed > 0 {
                self.warn(Warning::Resumed(spec.name.clone(), parts.resumed));
            }
            started.push(Some(Driven {
                driver,
                is_live: kept.is_none(),
                rounds: 0,
                answers: Vec::new(),
            }));
        }
        Ok(started)
    }
}

type Answered = Result<(String, Nanos), ScoreError>;

impl Measurement<'_> {
    /// Whether a tool is driven, and has given all the rounds that are wanted of it.
    pub(crate) fn is_spent(&self, tool: usize) -> bool {
        self.driven[tool]
            .as_ref()
            .is_some_and(|driven| driven.rounds >= self.task.paid_rounds())
    }

    /// One round of a driven tool. Its time is the sum of its answers', however many ran at once.
    /// Gives that time, if every clip was answered in this run.
    pub(crate) fn ask(&mut self, tool: usize) -> Result<Option<Times>, RunError> {
        let answered = self.ask_all(tool);
        let mut pass = Pass {
            interrupted: interrupt::requested(),
            ..Pass::default()
        };
        let Some(driven) = &mut self.driven[tool] else {
            return Ok(None);
        };
        let spec = &self.plan.tools[tool].spec;
        for (index, answer) in answered {
            let reply = match answer {
                Ok((output, time_ns)) => {
                    let blob = self.store.put(output.as_bytes())?;
                    let (tool, clip) = (spec.name.clone(), self.clips[index].id.clone());
                    driven.answers.push(Answer {
                        tool,
                        clip,
                        round: driven.rounds,
                        time_ns,
                        output,
                    });
                    pass.times.wall += time_ns;
                    Reply {
                        output: Ok(blob),
                        wall: driven.is_live.then_some(time_ns),
                    }
                }
                Err(ScoreError::Flaw(Flaw { fault, detail })) => Reply {
                    output: Err(Flaw {
                        fault,
                        detail: self.site.project.detail(spec, &detail),
                    }),
                    wall: None,
                },
                Err(ScoreError::Fatal(error)) => return Err(error.into()),
            };
            pass.replies.push(reply);
        }
        driven.rounds += 1;
        self.interrupted |= pass.interrupted;
        let times = driven.is_live.then_some(pass.times);
        self.observed[tool].absorb(pass, spec.deterministic, true);
        Ok(times.filter(|_| !self.observed[tool].broken))
    }

    /// The answers to the first clips, in order: to all, unless the run is stopped.
    fn ask_all(&self, tool: usize) -> Vec<(usize, Answered)> {
        let Some(Driven { driver, rounds, .. }) = &self.driven[tool] else {
            return Vec::new();
        };
        let (clips, stage, watcher) = (self.clips, &self.stage, self.watcher);
        let (next, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let work = || {
            let mut answered = Vec::new();
            while !interrupt::requested() {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some(clip) = clips.get(index) else { break };
                let answer = driver.answer(&Question {
                    clip,
                    input: stage.path(index),
                    round: *rounds,
                });
                if matches!(answer, Err(ScoreError::Fatal(_))) {
                    next.store(clips.len(), Ordering::Relaxed);
                }
                answered.push((index, answer));
                let done = done.fetch_add(1, Ordering::Relaxed) as u64 + 1;
                watcher(Event::Advance {
                    done,
                    total: clips.len() as u64,
                });
            }
            answered
        };
        let mut answered: Vec<_> = thread::scope(|scope| {
            let workers: Vec<_> = (0..driver.width().min(clips.len()))
                .map(|_| scope.spawn(work))
                .collect();
            let joined = workers.into_iter().map(|worker| {
                worker
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            });
            joined.flatten().collect()
        });
        answered.sort_unstable_by_key(|(index, _)| *index);
        answered
    }

    /// Stores every answer as evidence.
    pub(crate) fn keep_answers(&self, store: &Store) -> Result<Option<BlobRef>, RunError> {
        let mut lines = Vec::new();
        for answer in self
            .driven
            .iter()
            .flatten()
            .flat_map(|driven| &driven.answers)
        {
            serde_json::to_writer(&mut lines, answer)?;
            lines.push(b'\n');
        }
        Ok((!lines.is_empty()).then(|| store.put(&lines)).transpose()?)
    }

    /// If every driven tool has answered everything, the next run has nothing to resume.
    pub(crate) fn finish_driven(&self) {
        let wanted = self.clips.len() * self.task.paid_rounds() as usize;
        let driven = || self.driven.iter().flatten();
        if !self.interrupted && driven().all(|driven| driven.answers.len() == wanted) {
            driven().for_each(|driven| driven.driver.finish());
        }
    }
}
