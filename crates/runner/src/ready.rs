//! From a claim's choices to a plan that can run: data checked, tools built and hashed, source named.

use benchclaim_claim::{Pins, Plan, Spec};
use benchclaim_corpus::Corpus;
use benchclaim_gate::Role;

use crate::pin::{self, Pinner};
use crate::planning::clips_of;
use crate::shard::{self, Shard};
use crate::source::{self, Repository};
use crate::venue::Venue;
use crate::{Choice, Config, Event, Project, RunError, Runner, Step, Warning};

/// A pinned plan, and the project that it runs in.
pub(crate) struct Ready {
    pub(crate) plan: Plan,
    pub(crate) project: Project,
    /// What the setup commands printed.
    pub(crate) log: String,
}

/// The part of `corpus` that one shard of `plan` runs.
fn share_of(corpus: &Corpus, plan: &Plan, shard: Shard) -> Result<Corpus, RunError> {
    let mut manifest = corpus.manifest().clone();
    let clips = shard.pick(&clips_of(&plan.corpus, corpus)?);
    manifest.clips = clips.into_iter().cloned().collect();
    Ok(Corpus::new(manifest, corpus.root().to_owned()))
}

impl Runner<'_> {
    /// Plans and pins a claim. Drift or a mistake in `config` stops it before anything runs.
    /// A shard hashes only its own clips.
    pub(crate) fn ready(
        &self,
        config: &Config,
        corpus: &Corpus,
        choice: &Choice,
        shard: Option<Shard>,
    ) -> Result<Ready, RunError> {
        let mut plan = config.plan(self.project, corpus, choice)?;
        if let Some(count) = choice.shards {
            shard::check(&plan, corpus, count)?;
        }
        match shard {
            Some(shard) => self.verify(&share_of(corpus, &plan, shard)?)?,
            None => self.verify(corpus)?,
        }
        let project = self.add_baseline(config, choice, &mut plan)?;
        if choice.shards.is_some() {
            shard::fix_rounds(&mut plan);
        }
        let runner = Runner {
            project: &project,
            ..*self
        };
        let log = runner
            .pin(&mut plan, choice.skip_setup)
            .map_err(|error| match error {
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
        Ok(Ready { plan, project, log })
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
    /// If the project `is_built`, only a baseline is set up, since it has a new checkout.
    pub(crate) fn pin(&self, plan: &mut Plan, is_built: bool) -> Result<String, RunError> {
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
            if is_built && spec.at.is_none() {
                built.push(Ok(()));
                continue;
            }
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
        self.check_baseline(plan, &venue);
        Ok(log)
    }
}
