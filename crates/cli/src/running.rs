//! What the commands that run tools share.

use benchclaim_ledger::{LedgerError, Line, Signer};
use benchclaim_runner::{Event, Finished, RunError, Runner};

use crate::context::Context;
use crate::exit::Result;
use crate::print;
use crate::progress::Progress;

impl Context {
    /// Does `job` with a runner that shows its progress, and that Ctrl-C stops in good order.
    pub fn with_runner<T>(
        &self,
        recorded: bool,
        job: impl FnOnce(&Runner<'_>) -> std::result::Result<T, RunError>,
    ) -> Result<T> {
        let (project, ledger, progress) = (self.project()?, self.ledger(), Progress::new());
        benchclaim_exec::interrupt::install();
        let watcher = |event: Event<'_>| progress.watch(event);
        let mut runner = Runner::new(&project, &ledger);
        (runner.recorded, runner.watcher) = (recorded, &watcher);
        Ok(job(&runner)?)
    }

    /// Appends a run. If that fails, its line goes to standard output, so that it is not lost.
    pub fn append(&self, finished: &mut Finished, signer: Option<&Signer>) -> Result<Line> {
        let appended = finished.append(&self.ledger(), signer);
        if let Err(RunError::Ledger(LedgerError::Unsaved { line, .. })) = &appended {
            print::exact(line)?;
        }
        Ok(appended?)
    }
}
