//! A whole run of a pinned plan: stage, measure each scenario, conclude.

use std::path::Path;

use benchclaim_claim::{Plan, Record};
use benchclaim_corpus::Corpus;
use benchclaim_ledger::{Journal, Ledger};
use benchclaim_scoring::Answer;
use chrono::{SubsecRound, Utc};

use crate::checkpoint::Checkpoint;
use crate::conclude::{Subject, unmeasured};
use crate::journal::{Entry, line_begun_at};
use crate::observed::Observed;
use crate::planning::{clips_of, task_of};
use crate::rounds::Measurement;
use crate::shard::Shard;
use crate::stage::{Original, Stage};
use crate::{
    Choice, Config, Event, Finished, Project, RunError, Step, Warning, Watcher, record_abandoned,
};

/// Makes runs for one project and one ledger.
#[non_exhaustive]
pub struct Runner<'a> {
    /// Where the tools run.
    pub(crate) project: &'a Project,
    /// Where evidence, outputs and the journal go.
    pub(crate) ledger: &'a Ledger,
    /// The running program, which launches the tools.
    pub(crate) launcher: &'a Path,
    /// Whether the run is meant for the ledger. If not, it leaves no journal and no evidence.
    pub recorded: bool,
    /// Told of progress and warnings.
    pub watcher: Watcher<'a>,
}

/// What is asked of one run, beside its plan.
#[derive(Default)]
pub(crate) struct Order<'a> {
    /// What the setup commands printed.
    pub(crate) log: &'a str,
    /// If set, no model is asked: these answers are checked again.
    pub(crate) answers: Option<&'a [Answer]>,
    /// If set, only its clips are run, and nothing is pooled.
    pub(crate) shard: Option<Shard>,
    /// Whether to go on from a run that was stopped.
    pub(crate) resume: bool,
}

/// Whether `command` puts `{input}` into a text that a shell may read.
pub(crate) fn in_longer_text(command: &[String]) -> bool {
    command
        .iter()
        .any(|argument| argument.contains("{input}") && argument.contains([' ', '<']))
}

/// Copies the inputs of `subject` into `folder`.
fn stage<'s>(
    plans: &[Plan],
    corpus: &'s Corpus,
    subject: &Subject<'s>,
    folder: &Path,
) -> Result<Stage<'s>, RunError> {
    let Subject { task, clips } = *subject;
    let original = move |index: usize| {
        let made = task.input(corpus, clips[index])?;
        Ok(made.map_or(
            Original::Corpus(corpus, &clips[index].input),
            Original::Made,
        ))
    };
    let mut tools = plans.iter().flat_map(|plan| &plan.tools);
    let plain_names = tools.any(|tool| in_longer_text(&tool.spec.command));
    Stage::new(
        folder.to_owned(),
        clips.len(),
        plain_names,
        Box::new(original),
    )
}

impl<'a> Runner<'a> {
    /// A runner whose runs are meant for `ledger`, and that tells nobody of its progress.
    pub fn new(project: &'a Project, ledger: &'a Ledger) -> Self {
        Self {
            project,
            ledger,
            launcher: &project.bench,
            recorded: true,
            watcher: &|_| {},
        }
    }

    /// Plans, measures and judges a claim. Drift or a mistake in `config` stops it before anything runs.
    pub fn claim(
        &self,
        config: &Config,
        corpus: &Corpus,
        choice: &Choice,
    ) -> Result<Finished, RunError> {
        let ready = self.ready(config, corpus, choice, None)?;
        let runner = Runner {
            project: &ready.project,
            ..*self
        };
        let order = Order {
            log: &ready.log,
            resume: choice.resume,
            ..Order::default()
        };
        Ok(runner.measure(ready.plan, corpus, &order, |_| ())?.0)
    }

    /// Runs a pinned plan on a verified corpus, and gives what was seen of each scenario and tool too.
    /// `adjust` may add to the record before the run begins.
    pub(crate) fn measure(
        &self,
        mut plan: Plan,
        corpus: &Corpus,
        order: &Order<'_>,
        adjust: impl FnOnce(&mut Record),
    ) -> Result<(Finished, Vec<Vec<Observed>>), RunError> {
        let all = clips_of(&plan.corpus, corpus)?;
        let mut task = task_of(&plan.corpus)?;
        task.prepare(corpus, &all)?
            .into_iter()
            .for_each(|warning| self.warn(Warning::Corpus(warning)));
        let share = order.shard.map(|shard| shard.pick(&all));
        let subject = Subject {
            task: &*task,
            clips: share.as_ref().unwrap_or(&all),
        };
        let driven = self.start_driven(&mut plan, &*task, order.answers)?;
        let site = self.site(&plan, corpus)?;
        let mut executor = site.venue.executor(self.launcher)?;
        self.ask_versions(&mut plan, &site, &mut *executor)?;
        let machine = serde_json::from_value(serde_json::to_value(executor.machine()?)?)?;
        (self.watcher)(Event::Step(Step::Staging));
        let stage = stage(&plan.parts(), corpus, &subject, &site.inputs)?;
        if benchclaim_exec::interrupt::requested() {
            return Err(RunError::Interrupted);
        }
        let size = (0..stage.len()).map(|index| stage.size(index)).sum();
        let evidence = unmeasured(&plan, &subject, size);
        let mut finished = Finished::new(Record::new(
            plan,
            machine,
            Utc::now().trunc_subsecs(6),
            evidence,
        ));
        adjust(&mut finished.record);
        self.open(&mut finished, corpus, order)?;

        let plans = finished.record.plan.parts();
        // Bound again, so that they are dropped before what the run borrows.
        let (stage, driven) = (stage, driven);
        // A model keeps its own answers for a run that resumes.
        let is_paid = driven.iter().any(Option::is_some);
        let mut run = Measurement {
            plan: &plans[0],
            part: 0,
            is_shard: order.shard.is_some(),
            corpus,
            clips: subject.clips,
            task: subject.task,
            site: &site,
            executor: &mut *executor,
            store: self.ledger.outputs(),
            watcher: self.watcher,
            checkpoint: finished.checkpoint.as_mut().filter(|_| !is_paid),
            stage,
            programs: Vec::new(),
            driven,
            observed: Vec::new(),
            interrupted: false,
        };
        let any_round = std::cell::Cell::new(false);
        let parts = run.each_part(&plans, &|part, times| {
            any_round.set(true);
            Entry::Round(part, times.to_vec()).write(finished.journal.as_ref())
        });
        // With no round run there is nothing to record. Otherwise the next writer does it.
        if parts.is_err() && !any_round.get() {
            finished.journal.take().map(Journal::finish).transpose()?;
        }
        let (parts, record) = (parts?, &mut finished.record);
        record.evidence.interrupted = run.interrupted;
        if self.recorded {
            record.files.answers = run.keep_answers(&self.ledger.evidence())?;
        }
        if order.shard.is_none() {
            self.conclude(&subject, &parts, record)?;
        }
        record.finished = Some(Utc::now().trunc_subsecs(6));
        run.finish_driven();
        // On all cores, since a disk may take milliseconds over each. Any left go with the run's folder.
        let _ = run.stage.withdraw();
        drop(run);
        Ok((finished, parts))
    }

    /// Opens the checkpoint and the journal of a run that is about to begin.
    fn open(&self, run: &mut Finished, corpus: &Corpus, order: &Order<'_>) -> Result<(), RunError> {
        let record = &mut run.record;
        if order.resume {
            let (checkpoint, started) = Checkpoint::resume(self.ledger, record, order.shard)?;
            run.checkpoint = Some(checkpoint);
            if self.recorded {
                record_abandoned(self.ledger, self.watcher)?;
                record.resumes = line_begun_at(self.ledger, started)?;
            }
            (self.watcher)(Event::Resuming(record.resumes));
        } else if order.shard.is_some() || (self.recorded && record.replay.is_none()) {
            run.checkpoint = Some(Checkpoint::begin(self.ledger, record, order.shard)?);
        }
        if self.recorded {
            run.journal = Some(self.begin(record, corpus, order.log)?);
        }
        Ok(())
    }
}
