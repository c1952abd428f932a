//! What every step of a run is given.

use std::path::Path;

use benchclaim_exec::Executor;
use benchclaim_ledger::Ledger;

use super::{Project, Venue};
use crate::base::{Event, RunError, Step, Warning, Watcher};

/// The project, the ledger and the listener of a run.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub(crate) project: &'a Project,
    /// Evidence, outputs and the journal go beside this ledger.
    pub(crate) ledger: &'a Ledger,
    /// The running program launches the tools, even where `{bench}` is another build.
    pub(crate) launcher: &'a Path,
    /// A run that is not meant for the ledger leaves no journal and no evidence.
    pub(crate) recorded: bool,
    pub(crate) watcher: Watcher<'a>,
    /// If this is set, it makes the executors in place of the venue.
    pub(crate) executors: Option<&'a (dyn Fn() -> Box<dyn Executor> + Sync)>,
}

impl<'a> Context<'a> {
    /// The same context for tools that run in `project`.
    pub(crate) fn within(self, project: &'a Project) -> Self {
        Self { project, ..self }
    }

    pub(crate) fn executor(self, venue: &Venue) -> Result<Box<dyn Executor>, RunError> {
        match self.executors {
            Some(make) => Ok(make()),
            None => Ok(venue.executor(self.launcher)?),
        }
    }

    pub(crate) fn tell(self, event: Event<'_>) {
        (self.watcher)(event);
    }

    pub(crate) fn begin(self, step: Step<'_>) {
        self.tell(Event::Step(step));
    }

    pub(crate) fn advance(self, done: usize, total: usize) {
        let (done, total) = (done as u64, total as u64);
        self.tell(Event::Advance { done, total });
    }

    pub(crate) fn warn(self, warning: Warning) {
        self.tell(Event::Warning(warning));
    }
}
