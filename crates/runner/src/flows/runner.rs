//! The entry point of every flow that runs tools.

use benchclaim_claim::Record;
use benchclaim_corpus::Corpus;
use benchclaim_exec::Executor;
use benchclaim_ledger::Ledger;

use super::prepare::prepare;
use super::run::{Order, run};
use crate::base::{RunError, Watcher};
use crate::plan::{Choice, Config};
use crate::record::Finished;
use crate::site::{Context, Project};

/// Makes runs for one project and one ledger.
#[derive(Clone)]
#[non_exhaustive]
pub struct Runner<'a> {
    project: &'a Project,
    ledger: &'a Ledger,
    /// Whether the run is meant for the ledger. If not, it leaves no journal and no evidence.
    pub recorded: bool,
    /// Told of progress and warnings.
    pub watcher: Watcher<'a>,
    /// If this is set, it makes the executors that run every job and keep the clock, in place of this
    /// machine or the plan's container. A test gives one with scripted times.
    pub executors: Option<&'a (dyn Fn() -> Box<dyn Executor> + Sync)>,
}

impl<'a> Runner<'a> {
    /// A runner whose runs are meant for `ledger`, and that tells nobody of its progress.
    pub fn new(project: &'a Project, ledger: &'a Ledger) -> Self {
        Self {
            project,
            ledger,
            recorded: true,
            watcher: &|_| {},
            executors: None,
        }
    }

    /// Plans, measures and judges a claim. Drift or a mistake in `config` stops it before anything runs.
    pub fn claim(
        &self,
        config: &Config,
        corpus: &Corpus,
        choice: &Choice,
    ) -> Result<Finished, RunError> {
        let ready = prepare(self.context(), config, corpus, choice, None)?;
        let order = Order {
            log: &ready.log,
            prepared: Some(ready.began),
            public: ready.public,
            repository: ready.repository.as_ref(),
            resume: choice.resume,
            ..Order::default()
        };
        let context = self.context().within(&ready.project);
        let note = |record: &mut Record| record.replayable = Some(ready.replayable.clone());
        Ok(run(context, ready.plan, corpus, &order, &note)?.0)
    }

    pub(super) fn context(&self) -> Context<'a> {
        Context {
            project: self.project,
            ledger: self.ledger,
            launcher: &self.project.bench,
            recorded: self.recorded,
            watcher: self.watcher,
            executors: self.executors,
        }
    }
}
