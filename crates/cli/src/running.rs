//! What the commands that run tools share.

use benchclaim_claim::Record;
use benchclaim_ledger::{LedgerError, Line, Signer};
use benchclaim_runner::{Event, Finished, RunError, Runner, revealed};
use benchclaim_types::text::printable;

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

    /// Prints a run that has just ended: its `line` as JSON, or else the `view` of its record with all
    /// that stays on this machine. Beside JSON, the first faults go to standard error.
    pub fn tell(
        &self,
        line: &Line,
        record: &Record,
        view: impl FnOnce(&Record) -> String,
    ) -> Result<()> {
        let record = revealed(record, &self.ledger());
        if !self.json {
            return print::view(view(&record));
        }
        for tool in record
            .evidence
            .parts()
            .into_iter()
            .flat_map(|(_, tools)| tools)
        {
            for fault in &tool.faults {
                let clip = printable(&fault.clip);
                print::note(format_args!("{}, clip {clip}: {}", tool.name, fault.detail));
            }
        }
        print::exact(line)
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
