//! A replay, from a line to its record.

use benchclaim_claim::{Plan, Record, Replay};
use benchclaim_ledger::{Id, Journal};

use super::lacks::{require_no_barred_write, require_outputs};
use super::restore::{ReplayOptions, Restored, restore};
use crate::base::RunError;
use crate::flows::Runner;
use crate::flows::run::{Order, run};
use crate::record::{Finished, revealed};
use crate::site::Context;

impl Runner<'_> {
    /// Runs the plan of `original`, whose line is `id`. The caller has obtained [`Consent`](crate::Consent).
    ///
    /// If the tools cannot be run here, that is an error and leaves no line, since it refutes nothing.
    pub fn replay(
        &self,
        id: Id,
        original: &Record,
        options: &ReplayOptions<'_>,
    ) -> Result<Finished, RunError> {
        rerun(self.context(), id, original, original.plan.clone(), options)
    }
}

/// Runs `plan` in the restored project of `original`, and compares the two runs.
pub(super) fn rerun(
    context: Context<'_>,
    id: Id,
    original: &Record,
    mut plan: Plan,
    options: &ReplayOptions<'_>,
) -> Result<Finished, RunError> {
    let restored = restore(context, original, &mut plan, options).map_err(could_not_run)?;
    let provenance = restored.checkout.provenance;
    let compare = |record: &mut Record| {
        record.replay = Some(Replay::compare(id, original, record, provenance))
    };
    run_restored(context, original, plan, &restored, &compare)
}

/// `error`, or if a tool is at fault, the finding that the line could not be run here.
pub(super) fn could_not_run(error: RunError) -> RunError {
    match error {
        RunError::Tool { .. } => RunError::CouldNotRun(error.to_string()),
        other => other,
    }
}

/// Runs `plan` in the `restored` project of `original`. `compare` adds to the record what it says of that
/// original, before the run and again after it.
pub(super) fn run_restored(
    context: Context<'_>,
    original: &Record,
    plan: Plan,
    restored: &Restored,
    compare: &dyn Fn(&mut Record),
) -> Result<Finished, RunError> {
    let order = Order {
        log: &restored.log,
        // A line cannot have answers published by naming those that are kept here.
        public: original.public && original.files.private_answers.is_none(),
        answers: Some(&restored.answers),
        ..Order::default()
    };
    let context = context.within(&restored.project);
    let (mut finished, _) =
        run(context, plan, &restored.corpus, &order, compare).map_err(could_not_run)?;
    let ran = {
        let whole = revealed(&finished.record, context.ledger);
        require_no_barred_write(original, &whole).and(require_outputs(original, &whole))
    };
    if let Err(error) = ran {
        // With its journal left, the next writer would record the run.
        finished.journal.take().map(Journal::finish).transpose()?;
        return Err(error);
    }
    compare(&mut finished.record);
    Ok(finished)
}
