//! What all passes of a run share.

use benchclaim_corpus::Corpus;
use benchclaim_exec::Executor;

use super::stage::Stage;
use super::{Checkpoint, Subject, Watch};
use crate::site::Site;

/// The place, the inputs and the state of one run.
pub(crate) struct Rig<'a> {
    pub(crate) site: &'a Site<'a>,
    pub(crate) executor: Box<dyn Executor>,
    /// Tools that take turns are alive together, and an executor runs one job at a time.
    pub(crate) more_executors: Vec<Box<dyn Executor>>,
    pub(crate) corpus: &'a Corpus,
    pub(crate) subject: Subject<'a>,
    /// The copies of the subject's inputs.
    pub(crate) stage: Stage<'a>,
    pub(crate) watch: Watch<'a>,
    /// A shard has only some of the clips, so it can say nothing of the whole.
    pub(crate) is_shard: bool,
    pub(crate) checkpoint: Option<Checkpoint>,
    pub(crate) interrupted: bool,
}
