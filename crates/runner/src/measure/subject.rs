//! What a run's tools work on.

use std::path::Path;

use benchclaim_claim::Plan;
use benchclaim_corpus::{Clip, Corpus};
use benchclaim_scoring::Task;

use super::stage::{Original, Stage};
use crate::base::RunError;
use crate::plan::in_longer_text;

/// A task, and the clips that it is done on.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub(crate) task: &'a dyn Task,
    pub(crate) clips: &'a [&'a Clip],
}

impl<'a> Subject<'a> {
    /// Copies the inputs into `folder`, under names that suit every command of `plans`.
    pub(crate) fn stage(
        self,
        plans: &[Plan],
        corpus: &'a Corpus,
        folder: &Path,
    ) -> Result<Stage<'a>, RunError> {
        let Self { task, clips } = self;
        let original = move |index: usize| {
            let made = task.input(corpus, clips[index])?;
            Ok(made.map_or(
                Original::Corpus(corpus, &clips[index].input),
                Original::Made,
            ))
        };
        let mut tools = plans.iter().flat_map(|plan| &plan.tools);
        let plain_names = tools.any(|tool| in_longer_text(&tool.spec.command));
        Stage::new(
            folder.to_owned(),
            clips.len(),
            plain_names,
            Box::new(original),
        )
    }
}
