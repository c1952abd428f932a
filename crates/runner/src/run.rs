//! A whole run: pin the tools, measure, pool, judge.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use benchclaim_claim::{Drive, Files, Pins, Plan, Record, Spec};
use benchclaim_corpus::{Clip, Corpus};
use benchclaim_exec::Executor;
use benchclaim_gate::{Evidence, Role, ToolEvidence, judge};
use benchclaim_ledger::{Journal, Ledger};
use benchclaim_tasks::{Answer, Task};
use chrono::{SubsecRound, Utc};

use crate::journal::Entry;
use crate::observed::Observed;
use crate::pin::{self, Pinner};
use crate::planning::clips_of;
use crate::program::Program;
use crate::rounds::Measurement;
use crate::rows::{self, Row};
use crate::scratch::Scratch;
use crate::source::{self, Repository};
use crate::stage::{Original, Stage};
use crate::venue::Venue;
use crate::{
    Choice, Config, Event, Finished, Project, RunError, Step, Warning, Watcher, confine, pool,
    record_abandoned,
};

/// Makes runs for one project and one ledger.
pub struct Runner<'a> {
    /// Where the tools run.
    pub project: &'a Project,
    /// Where evidence, outputs and the journal go.
    pub ledger: &'a Ledger,
    /// The running `bench`, which launches the tools.
    pub launcher: &'a Path,
    /// Whether the run is meant for the ledger. If not, it leaves no journal and no evidence.
    pub recorded: bool,
    /// Told of progress and warnings.
    pub watcher: Watcher<'a>,
}

/// The folders of one run, and what tools may see of the machine.
pub(crate) struct Site<'a> {
    pub(crate) project: &'a Project,
    pub(crate) scratch: Scratch,
    /// Holds the copies of the inputs.
    pub(crate) inputs: PathBuf,
    /// Tools write here.
    pub(crate) out: PathBuf,
    pub(crate) venue: Venue,
    /// Set if tools are confined.
    hidden: Option<Vec<PathBuf>>,
}

impl<'a> Site<'a> {
    /// One of `spec`'s commands, ready to run here. A measured tool has a cache by its number.
    pub(crate) fn program(
        &self,
        spec: &'a Spec,
        command: &'a [String],
        tool: Option<usize>,
    ) -> Result<Program<'a>, RunError> {
        let mut program = Program::find(&self.venue, self.project, spec, command)?;
        program.cache = Some(
            self.scratch
                .folder(&tool.map_or("cache/other".into(), |tool| format!("cache/{tool}")))?,
        );
        let hidden = self.hidden.as_deref();
        if hidden.is_some() || self.venue.is_container() {
            program.sandbox = Some(Arc::new(confine::sandbox(
                &program,
                &self.inputs,
                &self.out,
                hidden,
            )?));
        }
        Ok(program)
    }
}

/// Whether `command` puts `{input}` into a text that a shell may read.
pub(crate) fn in_longer_text(command: &[String]) -> bool {
    command
        .iter()
        .any(|argument| argument.contains("{input}") && argument.contains([' ', '<']))
}

impl<'a> Runner<'a> {
    /// Plans, measures and judges a claim. Drift or a mistake in `config` stops it before anything runs.
    pub fn claim(
        &self,
        config: &Config,
        corpus: &Corpus,
        choice: &Choice,
    ) -> Result<Finished, RunError> {
        let mut plan = config.plan(self.project, corpus, choice)?;
        self.verify(corpus)?;
        let project = self.add_baseline(config, choice, &mut plan)?;
        let runner = Runner {
            project: &project,
            ..*self
        };
        let log = runner.pin(&mut plan).map_err(|error| match error {
            RunError::Tool { ref tool, .. } => {
                RunError::config(config.place_of(tool).unwrap_or_default(), &error)
            }
            other => other,
        })?;
        match Repository::around(self.project, self.ledger) {
            Some(repository) => {
                let warnings = repository.describe(
                    self.project,
                    &mut plan,
                    config.path(),
                    corpus.manifest_path(),
                )?;
                warnings.into_iter().for_each(|warning| self.warn(warning));
            }
            None => {
                plan.corpus.manifest = corpus
                    .manifest_path()
                    .and_then(|path| source::within(self.project, path));
                self.warn(Warning::NoSource);
            }
        }
        runner.run(plan, corpus, &log, None, |_| ())
    }

    pub(crate) fn warn(&self, warning: Warning) {
        (self.watcher)(Event::Warning(warning));
    }

    pub(crate) fn verify(&self, corpus: &Corpus) -> Result<(), RunError> {
        corpus
            .warnings()
            .iter()
            .for_each(|warning| self.warn(Warning::Corpus(warning.to_string())));
        (self.watcher)(Event::Step(Step::Verifying));
        let watcher = self.watcher;
        Ok(corpus.verify_with(Some(&|seen| {
            watcher(Event::Advance {
                done: seen.done,
                total: seen.total.unwrap_or(0),
            })
        }))?)
    }

    /// Builds and hashes every tool of `plan`, and gives what the setup commands printed.
    /// A reference that cannot be run is left with no pins; any other tool is an error.
    pub(crate) fn pin(&self, plan: &mut Plan) -> Result<String, RunError> {
        let venue = Venue::of(plan, self.project, self.launcher)?;
        venue.record(&mut plan.conditions);
        let mut executor = Venue::host().executor(self.launcher)?;
        let (mut log, mut failures) = (String::new(), Vec::new());
        let tools = plan
            .tools
            .iter_mut()
            .map(|tool| (tool.role == Role::Reference, &tool.spec, &mut tool.pins));
        let helpers = plan
            .helpers
            .iter_mut()
            .map(|helper| (false, &helper.spec, &mut helper.pins));
        let all: Vec<(bool, &Spec, &mut Option<Pins>)> = tools.chain(helpers).collect();

        // All is built before anything is hashed, since one tool's setup may rebuild another.
        let mut built = Vec::new();
        for (dispensable, spec, _) in &all {
            if !spec.setup.is_empty() {
                (self.watcher)(Event::Step(Step::Setup(&spec.name)));
            }
            match pin::set_up(&mut *executor, self.project, spec, &mut log) {
                Err(error) if !(*dispensable && matches!(error, RunError::Tool { .. })) => {
                    return Err(error);
                }
                result => built.push(result),
            }
        }
        let mut pinner = Pinner::default();
        for ((dispensable, spec, pins), built) in all.into_iter().zip(built) {
            *pins = match built.and_then(|()| pinner.pin(&venue, self.project, spec)) {
                Err(error @ RunError::Tool { .. }) if dispensable => {
                    failures.push(error);
                    None
                }
                result => Some(result?),
            };
        }
        if !failures.is_empty() && plan.tools.iter().all(|tool| tool.pins.is_none()) {
            return Err(failures.remove(0));
        }
        failures
            .into_iter()
            .for_each(|error| self.warn(Warning::Missing(Box::new(error))));
        Ok(log)
    }

    fn site(&self, plan: &Plan, corpus: &Corpus) -> Result<Site<'a>, RunError> {
        self.ledger.ensure_state_dir()?;
        let scratch = Scratch::claim()?;
        let hidden = plan
            .conditions
            .confined
            .as_ref()
            .map(|_| confine::hidden(self.project, plan, corpus, self.ledger));
        Ok(Site {
            project: self.project,
            inputs: scratch.folder("in")?,
            out: scratch.folder("out")?,
            venue: Venue::of(plan, self.project, self.launcher)?,
            scratch,
            hidden,
        })
    }

    fn ask_versions(
        &self,
        plan: &mut Plan,
        site: &Site<'_>,
        executor: &mut dyn Executor,
    ) -> Result<(), RunError> {
        let tools = plan
            .tools
            .iter_mut()
            .map(|tool| (&tool.spec, &mut tool.pins));
        for (spec, pins) in tools.chain(
            plan.helpers
                .iter_mut()
                .map(|helper| (&helper.spec, &mut helper.pins)),
        ) {
            let (Some(pins), Some(command)) = (pins, &spec.version_command) else {
                continue;
            };
            if let Ok(program) = site.program(spec, command, None) {
                pins.version = pin::version(executor, &program, &site.out)?;
            }
            if pins.version.is_none() {
                self.warn(Warning::NoVersion(spec.name.clone()));
            }
        }
        Ok(())
    }

    /// Runs a pinned plan on a verified corpus. `adjust` may add to the record before the run begins.
    /// With `kept`, no model is asked: these answers are checked again.
    pub(crate) fn run(
        &self,
        mut plan: Plan,
        corpus: &Corpus,
        log: &str,
        kept: Option<&[Answer]>,
        adjust: impl FnOnce(&mut Record),
    ) -> Result<Finished, RunError> {
        let clips = clips_of(&plan.corpus, corpus)?;
        let mut task = benchclaim_tasks::find(&plan.corpus.task)?.build(&plan.corpus.options)?;
        task.prepare(corpus, &clips)?
            .into_iter()
            .for_each(|warning| self.warn(Warning::Corpus(warning)));
        let driven = self.start_driven(&mut plan, &*task, kept)?;
        let site = self.site(&plan, corpus)?;
        let mut executor = site.venue.executor(self.launcher)?;
        self.ask_versions(&mut plan, &site, &mut *executor)?;
        let machine = serde_json::from_value(serde_json::to_value(executor.machine()?)?)?;

        let mut measurement = self.stage(&plan, corpus, &clips, &*task, &site, &mut *executor)?;
        measurement.driven = driven;
        if benchclaim_exec::interrupt::requested() {
            return Err(RunError::Interrupted);
        }
        let evidence = unmeasured(&measurement);
        let mut record = Record::new(plan.clone(), machine, Utc::now().trunc_subsecs(6), evidence);
        adjust(&mut record);
        let journal = self
            .recorded
            .then(|| self.begin(&mut record, corpus, log))
            .transpose()?;

        let ran = measurement.run(&|times| Entry::Round(times.to_vec()).write(journal.as_ref()));
        if let Err(error) = ran.and_then(|()| self.conclude(&measurement, &mut record)) {
            // With no round run there is nothing to record. Otherwise the next writer does it.
            if measurement
                .observed
                .iter()
                .all(|tool| tool.rounds.is_empty())
            {
                journal.map(Journal::finish).transpose()?;
            }
            return Err(error);
        }
        measurement.finish_driven();
        Ok(Finished { record, journal })
    }

    fn stage<'m>(
        &'m self,
        plan: &'m Plan,
        corpus: &'m Corpus,
        clips: &'m [&'m Clip],
        task: &'m dyn Task,
        site: &'m Site<'m>,
        executor: &'m mut dyn Executor,
    ) -> Result<Measurement<'m>, RunError> {
        (self.watcher)(Event::Step(Step::Staging));
        let original = move |index: usize| {
            let made = task.input(corpus, clips[index])?;
            Ok(made.map_or(
                Original::Corpus(corpus, &clips[index].input),
                Original::Made,
            ))
        };
        let plain_names = plan
            .tools
            .iter()
            .any(|tool| in_longer_text(&tool.spec.command));
        let programs = plan.tools.iter().enumerate().map(|(index, tool)| {
            tool.pins
                .as_ref()
                .filter(|_| tool.spec.drive != Drive::Api)
                .map(|_| site.program(&tool.spec, &tool.spec.command, Some(index)))
                .transpose()
        });
        Ok(Measurement {
            programs: programs.collect::<Result<_, _>>()?,
            stage: Stage::new(
                site.inputs.clone(),
                clips.len(),
                plain_names,
                Box::new(original),
            )?,
            observed: plan
                .tools
                .iter()
                .map(|_| Observed::new(clips.len()))
                .collect(),
            driven: Vec::new(),
            store: self.ledger.outputs(),
            watcher: self.watcher,
            interrupted: false,
            plan,
            corpus,
            clips,
            task,
            site,
            executor,
        })
    }

    /// Stores the evidence that is known beforehand, and opens the journal.
    fn begin(&self, record: &mut Record, corpus: &Corpus, log: &str) -> Result<Journal, RunError> {
        record_abandoned(self.ledger, self.watcher)?;
        let mut manifest = corpus.manifest().clone();
        // The root is no part of the corpus, and may name folders of this machine.
        manifest.root = None;
        let store = self.ledger.evidence();
        record.files = Files {
            manifest: Some(store.put(manifest.to_toml().as_bytes())?),
            log: (!log.is_empty())
                .then(|| store.put(log.as_bytes()))
                .transpose()?,
            ..Files::default()
        };
        let journal = self.ledger.begin_journal()?;
        Entry::Began(Box::new(record.clone())).write(Some(&journal))?;
        Ok(journal)
    }

    /// Puts what was measured into `record`, and judges it.
    fn conclude(&self, run: &Measurement<'_>, record: &mut Record) -> Result<(), RunError> {
        let (plan, evidence) = (run.plan, &mut record.evidence);
        let mut rows = Vec::new();
        for ((tool, seen), measured) in plan
            .tools
            .iter()
            .zip(&run.observed)
            .zip(&mut evidence.tools)
        {
            seen.describe(
                measured,
                plan.policy.speed.clock,
                evidence.clips,
                evidence.input_bytes,
            );
            rows.push(
                run.clips
                    .iter()
                    .zip(&seen.clips)
                    .map(|(clip, run)| {
                        Row::new(&tool.spec.name, tool.spec.deterministic, clip, run)
                    })
                    .collect(),
            );
        }
        pool::fill(
            plan,
            &plan.policy.quality,
            run.task,
            run.clips,
            &rows,
            &mut evidence.tools,
        )?;
        evidence.interrupted = run.interrupted;
        if self.recorded {
            record.files.answers = run.keep_answers(&self.ledger.evidence())?;
            record.files.clips = Some(rows::store(
                &rows,
                &self.ledger.evidence(),
                &run.site.scratch.folder("rows")?,
            )?);
        }
        record.finished = Some(Utc::now().trunc_subsecs(6));
        record.verdict = judge(&plan.policy, &record.evidence);
        Ok(())
    }
}

/// The evidence of a run that was stopped before its first pass.
fn unmeasured(run: &Measurement<'_>) -> Evidence {
    let mut evidence = Evidence::new(run.task.metric(), run.clips.len() as u64);
    evidence.groups = pool::groups(run.clips).len() as u64;
    evidence.input_bytes = (0..run.stage.len())
        .map(|index| run.stage.size(index))
        .sum();
    evidence.caveats = run.plan.caveats();
    evidence.interrupted = true;
    for tool in &run.plan.tools {
        let mut measured = ToolEvidence::new(&tool.spec.name, tool.role, tool.standing);
        measured.missing = tool.pins.is_none();
        measured.optional = tool.spec.optional;
        measured.clips.unchecked = evidence.clips;
        measured.program_bytes = tool.pins.as_ref().map(Pins::size);
        evidence.tools.push(measured);
    }
    evidence
}
