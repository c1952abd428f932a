//! The interface between the run loop and a tool.

use std::collections::BTreeMap;
use std::path::PathBuf;

use benchclaim_claim::{Cache, Guard, Pins};
use benchclaim_exec::{Executor, Job, Tracing};
use benchclaim_scoring::Answer;
use benchclaim_types::Nanos;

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

    /// Whether its timed passes are made by [`turns`](Self::turns).
    fn takes_turns(&self) -> bool {
        false
    }

    /// Starts the tool for a pass over so many `clips`, which it makes in turns with other tools.
    fn turns<'t, 'i: 't>(
        &'t mut self,
        _executor: &'t mut dyn Executor,
        _clips: usize,
        _items: Items<'i>,
        _rules: Rules<'t>,
    ) -> Result<Option<Box<dyn Turns + 't>>, RunError> {
        Ok(None)
    }

    /// A start that does nothing, if the tool pays for a start on each clip.
    fn idle_job(&self) -> Option<Job> {
        None
    }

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

/// A pass that is made in short turns, so that what disturbs the machine falls on all tools alike.
pub(crate) trait Turns {
    /// The clip that it is at and the time that it has had on it, unless the pass is over.
    fn progress(&mut self) -> Option<(usize, Nanos)>;

    /// Takes one turn.
    fn take(&mut self, stage: &mut Stage<'_>) -> Result<(), RunError>;

    /// Ends the tool.
    fn end(self: Box<Self>) -> Result<Pass, RunError>;
}

/// Gives each turn to the pass that is furthest behind, until all are over.
pub(crate) fn take_turns(
    mut all: Vec<Box<dyn Turns + '_>>,
    stage: &mut Stage<'_>,
) -> Result<Vec<Pass>, RunError> {
    while let Some((_, next)) = (all.iter_mut())
        .filter_map(|own| Some((own.progress()?, own)))
        .min_by_key(|(progress, _)| *progress)
    {
        next.take(stage)?;
    }
    all.into_iter().map(Turns::end).collect()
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
    pub(crate) is_timed: bool,
    pub(crate) tracing: Tracing,
    /// Every pass of a measured tool has a padding, so that all see the same variables.
    pub(crate) padding: Option<Padding>,
    /// What the scenario says of the cache. A cold one is emptied before every start of the tool.
    pub(crate) cache: Option<Cache>,
    pub(crate) guard: Option<&'a Guard>,
    /// The tool's earlier outputs, which are in the store, and which the guard compares with.
    pub(crate) seen: &'a [ClipRun],
    /// The task and the clips of a measured tool, which say when two of its outputs are one answer.
    pub(crate) subject: Option<Subject<'a>>,
    pub(crate) treatments: &'a [Box<dyn Treatment + 'a>],
    /// Whether each run is kept in the pass, and each file of a tree in the store, to be shown.
    pub(crate) keeps_all: bool,
}
