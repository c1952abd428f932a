//! The interface between the run loop and a tool.

use std::collections::BTreeMap;
use std::path::PathBuf;

use benchclaim_claim::{Guard, Pins};
use benchclaim_exec::{Executor, Tracing};
use benchclaim_scoring::Answer;

use crate::base::RunError;
use crate::measure::Subject;
use crate::measure::observed::ClipRun;
use crate::measure::padding::Padding;
use crate::measure::pass::{Pass, Phase};
use crate::measure::stage::Stage;
use crate::measure::treat::Treatment;

/// One tool, ready to be given passes.
///
/// A driver is made for each scenario before the run is recorded as begun, and is asked at once to
/// [`pin`](Self::pin). Then come the passes that it [`takes`](Self::takes), one at a time among those
/// of the other tools. [`finish`](Self::finish) comes last, and only if the whole run was concluded.
pub(crate) trait Driver {
    /// Runs one pass, and gives outputs and times. What the tool does wrong is a flaw in a reply.
    fn pass(&mut self, work: Work<'_, '_>) -> Result<Pass, RunError>;

    /// Whether the tool is to be given a pass of this kind now.
    fn takes(&self, _phase: Phase) -> bool {
        true
    }

    /// Writes into `pins` what only the started tool knows that it is made of.
    fn pin(&self, _pins: &mut Pins) -> Result<(), RunError> {
        Ok(())
    }

    /// The answers so far, if they cannot be had again. They go into the evidence, and the driver
    /// itself keeps them for a run that resumes.
    fn answers(&self) -> Option<&[Answer]> {
        None
    }

    /// Whether it has given every answer that it was to keep.
    fn is_complete(&self) -> bool {
        true
    }

    /// Ends the run, since every tool is complete. It gives the file that it kept for a run that
    /// resumes, if that must stay until the line is safe.
    fn finish(&self) -> Option<PathBuf> {
        None
    }
}

/// What one pass is to do.
pub(crate) struct Work<'a, 's> {
    pub(crate) executor: &'a mut dyn Executor,
    /// The inputs, of which each must be restored before the tool gets it.
    pub(crate) stage: &'a mut Stage<'s>,
    pub(crate) items: Items<'a>,
    pub(crate) rules: Rules<'a>,
}

/// What a tool is told of each input beside its path.
#[derive(Clone, Copy)]
pub(crate) struct Items<'a> {
    pub(crate) id: &'a dyn Fn(usize) -> &'a str,
    /// Gives the task's further fields of a request, and its words in a command.
    pub(crate) fields: &'a dyn Fn(usize) -> BTreeMap<String, String>,
    /// The ending of the file that the tool writes.
    pub(crate) extension: &'a str,
}

/// What the phase and the scenario ask of a pass. The default, for a helper, asks nothing.
#[derive(Clone, Copy, Default)]
pub(crate) struct Rules<'a> {
    pub(crate) watch_memory: bool,
    pub(crate) watch_waits: bool,
    pub(crate) tracing: Tracing,
    /// Every pass of a measured tool has a padding, so that all see the same variables.
    pub(crate) padding: Option<Padding>,
    /// Whether the cache is emptied before every start of the tool.
    pub(crate) cold: bool,
    pub(crate) guard: Option<&'a Guard>,
    /// The tool's earlier outputs, which are in the store, and which the guard compares with.
    pub(crate) seen: &'a [ClipRun],
    /// The task and the clips of a measured tool, which say when two of its outputs are one answer.
    pub(crate) subject: Option<Subject<'a>>,
    pub(crate) treatments: &'a [Box<dyn Treatment + 'a>],
    /// Whether each run is kept in the pass, and each file of a tree in the store, to be shown.
    pub(crate) keeps_all: bool,
}
