//! The interface between scoring and the programs that take part in it.

use std::collections::BTreeMap;
use std::path::Path;

use benchclaim_claim::Spec;
use benchclaim_exec::Job;
use benchclaim_ledger::BlobRef;
use benchclaim_scoring::{Flaw, ScoreError};

use crate::base::RunError;
use crate::measure::{Judged, Observed, Rig};

/// Untimed work on one tool's outputs.
///
/// Each process of a tool is followed by [`after_run`](Self::after_run), while its output is still in
/// place. In each scenario, a tool's new outputs go through [`before_tally`](Self::before_tally) and then to
/// the task: once after the warm-ups, and once after the rounds. When all tools' outputs are tallied,
/// [`after_rounds`](Self::after_rounds) is called for each tool, even in a run that was stopped.
/// What goes wrong with an output is a flaw of its clip, and never an error.
pub(crate) trait Treatment {
    /// A job that is to follow `ran` at once. What it prints is kept in place of the output.
    fn after_run(&self, _ran: &Ran<'_>) -> Option<Job> {
        None
    }

    /// Sets what the task is to score beside each `pending` output of `tool`. The checkpoint knows
    /// this work by a name that begins with `step`.
    fn before_tally(
        &self,
        _rig: &mut Rig<'_>,
        _step: &str,
        _tool: &Spec,
        _seen: &mut Observed,
        _pending: &mut [Pending],
    ) -> Result<(), RunError> {
        Ok(())
    }

    /// Adds to the tallies of `tool` what can be known only from all of its outputs together.
    /// `peer` has the reference's output for each clip that it answered.
    fn after_rounds(
        &self,
        _rig: &mut Rig<'_>,
        _tool: &Spec,
        _peer: &[Option<BlobRef>],
        _seen: &mut Observed,
    ) -> Result<(), RunError> {
        Ok(())
    }
}

/// One run of a tool that has just succeeded.
pub(crate) struct Ran<'a> {
    pub(crate) tool: &'a Spec,
    /// The folder in which it ran.
    pub(crate) cwd: &'a Path,
    /// The file or the folder that it has left as its output.
    pub(crate) output: &'a Path,
    /// The words of its clip, such as the values of a case.
    pub(crate) fields: &'a BTreeMap<String, String>,
}

/// One output on its way to a tally.
pub(crate) struct Pending {
    pub(crate) clip: usize,
    /// Its index among the clip's outputs.
    pub(crate) variant: usize,
    pub(crate) blob: BlobRef,
    /// What a judge got and gave, which the evidence names.
    pub(crate) judged: Option<Judged>,
    /// What a treatment made of the output, or why it cannot be scored.
    pub(crate) derived: Result<Option<BlobRef>, Flaw>,
}

/// Sorts a scorer's error into a clip's flaw or the end of the run.
pub(crate) fn sort<T>(result: Result<T, ScoreError>) -> Result<Result<T, Flaw>, RunError> {
    match result {
        Ok(value) => Ok(Ok(value)),
        Err(ScoreError::Flaw(flaw)) => Ok(Err(flaw)),
        Err(ScoreError::Fatal(error)) => Err(error.into()),
    }
}
