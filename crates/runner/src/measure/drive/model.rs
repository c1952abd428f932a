//! Tools that are asked through an API. Every answer is paid for, so none is asked for twice: there
//! is no warm-up, a broken run resumes, and a replay checks the answers that the evidence keeps.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use benchclaim_claim::{CorpusPlan, FilePin, Pins, Spec};
use benchclaim_exec::interrupt;
use benchclaim_gate::Fault;
use benchclaim_scoring::{
    Answer, Answers, Clients, Flaw, ModelRequest, Question, Respondent, ScoreError, own_options,
};
use benchclaim_types::text::Encoding;
use benchclaim_types::{Digest, Nanos};

use super::{Driver, Work};
use crate::base::{RunError, Warning};
use crate::measure::Subject;
use crate::measure::pass::{Pass, Phase, Reply};
use crate::measure::stage::Stage;
use crate::plan::paid;
use crate::site::Site;

/// What the models of one run share.
pub(super) struct Models<'a> {
    pub(super) subject: Subject<'a>,
    pub(super) corpus: &'a CorpusPlan,
    /// If there are answers here, they are checked again and nothing is asked.
    kept: Option<&'a [Answer]>,
    clients: Clients,
}

/// A started model, and what it has answered in this run.
struct Model<'a> {
    site: &'a Site<'a>,
    spec: &'a Spec,
    subject: Subject<'a>,
    respondent: Box<dyn Respondent + 'a>,
    /// Whether it is really asked.
    is_live: bool,
    /// Replies of another day are not timed, since they would race a rival's new ones.
    is_timed: bool,
    /// Whether it has declined a question, which asking again would not change.
    has_refused: bool,
    /// How many rounds it is to answer.
    wanted: u32,
    /// The file that has each reply from the moment that it is paid for.
    journal: PathBuf,
    encoding: Encoding,
    rounds: u32,
    answers: Vec<Answer>,
}

impl<'a> Models<'a> {
    pub(super) fn new(
        subject: Subject<'a>,
        corpus: &'a CorpusPlan,
        kept: Option<&'a [Answer]>,
    ) -> Self {
        let clients = Clients::default();
        Self {
            subject,
            corpus,
            kept,
            clients,
        }
    }

    /// The driver of `spec`, unless it is optional and cannot be started.
    pub(super) fn start(
        &self,
        site: &'a Site<'a>,
        spec: &'a Spec,
    ) -> Result<Option<Box<dyn Driver + 'a>>, RunError> {
        let context = site.context;
        let name = Digest::of(format!("{} {}", self.corpus.digest, spec.name)).short();
        let journal = context
            .ledger
            .ensure_state_dir()?
            .join("replies")
            .join(name);
        let is_own = |answer: &&Answer| answer.tool == spec.name;
        let own: Option<Vec<Answer>> = self
            .kept
            .map(|kept| kept.iter().filter(is_own).cloned().collect());
        let started = benchclaim_tasks::start_model(
            self.subject.task,
            &ModelRequest {
                settings: &spec.settings,
                project: &context.project.folder,
                clients: &self.clients,
                answers: own
                    .as_deref()
                    .map_or(Answers::Asked(&journal), Answers::Kept),
            },
        );
        let respondent = match started.map_err(|error| RunError::tool(&spec.name, error)) {
            Err(error) if spec.optional => {
                context.warn(Warning::Missing(Box::new(error)));
                return Ok(None);
            }
            started => started?,
        };
        let resumed = respondent.parts().resumed;
        if resumed > 0 {
            context.warn(Warning::Resumed(spec.name.clone(), resumed));
        }
        Ok(Some(Box::new(Model {
            site,
            spec,
            subject: self.subject,
            respondent,
            is_live: self.kept.is_none(),
            is_timed: self.kept.is_none() && resumed == 0,
            has_refused: false,
            wanted: paid::rounds(&self.corpus.options, self.subject.task),
            journal,
            encoding: own_options(&self.corpus.options)?.1,
            rounds: 0,
            answers: Vec::new(),
        })))
    }
}

impl Driver for Model<'_> {
    /// The time of a pass is the sum of its answers', however many were asked for at once.
    fn pass(&mut self, work: Work<'_, '_>) -> Result<Pass, RunError> {
        (0..work.stage.len()).try_for_each(|index| work.stage.restore(index))?;
        let (answered, spec) = (self.ask_all(work.stage), self.spec);
        let mut pass = Pass {
            interrupted: interrupt::requested(),
            is_untimed: !self.is_timed,
            ..Pass::default()
        };
        for (clip, answer) in self.subject.clips.iter().zip(answered) {
            let tokens = self.respondent.tokens(&clip.id, self.rounds);
            pass.tokens.push(tokens);
            pass.replies.push(match answer {
                Ok((output, time_ns)) => {
                    let blob = self.site.outputs.put(output.as_bytes())?;
                    self.answers.push(Answer {
                        tool: spec.name.clone(),
                        clip: clip.id.clone(),
                        round: self.rounds,
                        time_ns,
                        output,
                        tokens,
                    });
                    pass.times.wall += time_ns;
                    let wall = self.is_timed.then_some(time_ns);
                    Reply {
                        output: Ok(blob),
                        wall,
                    }
                }
                Err(ScoreError::Flaw(Flaw { fault, detail })) => {
                    self.has_refused |= fault == Fault::Refused;
                    let detail = self.site.context.project.detail(spec, &detail);
                    let output = Err(Flaw { fault, detail });
                    Reply { output, wall: None }
                }
                Err(ScoreError::Fatal(error)) => return Err(error.into()),
            });
        }
        self.rounds += 1;
        Ok(pass)
    }

    fn takes(&self, phase: Phase) -> bool {
        matches!(phase, Phase::Round { .. }) && self.rounds < self.wanted
    }

    fn pin(&self, pins: &mut Pins) -> Result<(), RunError> {
        let (parts, project) = (self.respondent.parts(), self.site.context.project);
        pins.version = parts
            .version
            .map(|version| project.scrub(self.spec, &version));
        pins.programs.clear();
        for (path, file) in parts.programs {
            let (sha256, size) = Digest::of_file(&file).map_err(RunError::io(&file))?;
            pins.programs.push(FilePin { path, sha256, size });
        }
        Ok(())
    }

    fn answers(&self) -> Option<&[Answer]> {
        Some(&self.answers)
    }

    fn is_complete(&self) -> bool {
        self.has_refused || self.answers.len() == self.subject.clips.len() * self.wanted as usize
    }

    fn finish(&self) -> Option<PathBuf> {
        // A run that gets no line has nothing to wait for.
        if !self.site.context.recorded {
            self.respondent.finish();
        }
        self.is_live.then(|| self.journal.clone())
    }
}

impl Model<'_> {
    /// The answers to the first clips, in order: to all, unless the run is stopped.
    fn ask_all(&self, stage: &Stage<'_>) -> Vec<Result<(String, Nanos), ScoreError>> {
        let (clips, context) = (self.subject.clips, self.site.context);
        let (respondent, encoding, round) = (&*self.respondent, self.encoding, self.rounds);
        let (next, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let work = || {
            let mut answered = Vec::new();
            while !interrupt::requested() {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some(clip) = clips.get(index) else { break };
                let input = stage.path(index);
                let answer = respondent.answer(&Question {
                    clip,
                    input,
                    encoding,
                    round,
                });
                if matches!(answer, Err(ScoreError::Fatal(_))) {
                    next.store(clips.len(), Ordering::Relaxed);
                }
                answered.push((index, answer));
                context.advance(done.fetch_add(1, Ordering::Relaxed) + 1, clips.len());
            }
            answered
        };
        let mut answered: Vec<_> = thread::scope(|scope| {
            let width = respondent.width().min(clips.len());
            let workers: Vec<_> = (0..width).map(|_| scope.spawn(work)).collect();
            let joined = workers.into_iter().map(|worker| worker.join());
            let joined =
                joined.map(|own| own.unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            joined.flatten().collect()
        });
        answered.sort_unstable_by_key(|(index, _)| *index);
        answered.into_iter().map(|(_, answer)| answer).collect()
    }
}
