//! What a run's tools work on.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use benchclaim_claim::{Drive, Plan};
use benchclaim_corpus::{Clip, Corpus};
use benchclaim_scoring::Task;

use super::stage::{Original, Stage};
use crate::base::RunError;
use crate::plan::in_longer_text;

/// The most parts that the clips are cut into for a jackknife. Each costs a run of an outside scorer.
const MOST_PARTS: usize = 20;

/// A task, and the clips that it is done on.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub(crate) task: &'a dyn Task,
    pub(crate) clips: &'a [&'a Clip],
}

impl<'a> Subject<'a> {
    /// The indices of the clips under each key.
    pub(crate) fn gather(
        self,
        key: impl Fn(&'a Clip) -> Option<&'a str>,
    ) -> BTreeMap<&'a str, Vec<usize>> {
        let mut gathered = BTreeMap::<_, Vec<_>>::new();
        for (index, clip) in self.clips.iter().enumerate() {
            if let Some(key) = key(clip) {
                gathered.entry(key).or_default().push(index);
            }
        }
        gathered
    }

    /// The indices of the clips of each group, in order of the groups' names.
    pub(crate) fn groups(self) -> Vec<Vec<usize>> {
        self.gather(|clip| Some(&clip.group))
            .into_values()
            .collect()
    }

    /// The indices of the clips that remain as each part is left out in turn. The groups are dealt
    /// to the parts in order.
    pub(crate) fn without_parts(self) -> Vec<Vec<usize>> {
        let groups = self.groups();
        let parts = groups.len().min(MOST_PARTS);
        let without = |part: usize| {
            let kept = (groups.iter().enumerate()).filter(|(group, _)| group % parts != part);
            let mut clips: Vec<usize> = kept.flat_map(|(_, clips)| clips).copied().collect();
            clips.sort_unstable();
            clips
        };
        (0..parts).map(without).collect()
    }

    /// Copies the inputs into `folder`, under names that suit every command of `plans`.
    pub(crate) fn stage(
        self,
        plans: &[Plan],
        corpus: &'a Corpus,
        folder: &Path,
    ) -> Result<Stage<'a>, RunError> {
        let Self { task, clips } = self;
        let specs = || {
            plans
                .iter()
                .flat_map(|plan| &plan.tools)
                .map(|tool| &tool.spec)
        };
        // Cases of one input share its copy, unless a batch must tell them apart by their paths.
        let may_share = specs().all(|spec| spec.drive != Drive::Batch);
        let (mut firsts, mut known) = (Vec::new(), HashMap::new());
        let mut of_clip = Vec::with_capacity(clips.len());
        for &clip in clips {
            let is_case = may_share && !clip.meta.is_empty() && task.truth_from_reference();
            let own = match is_case {
                true => *known.entry(&clip.input).or_insert(firsts.len()),
                false => firsts.len(),
            };
            firsts.extend((own == firsts.len()).then_some(clip));
            of_clip.push(own);
        }
        let count = firsts.len();
        let original = move |index: usize| {
            let clip: &Clip = firsts[index];
            let made = task.input(corpus, clip)?;
            Ok(made.map_or(Original::Corpus(corpus, &clip.input), Original::Made))
        };
        let mut commands = specs().flat_map(|spec| {
            [&spec.command]
                .into_iter()
                .chain(&spec.prepare)
                .chain(&spec.check_command)
        });
        let plain_names = commands.any(|command| in_longer_text(command));
        let stage = Stage::new(folder.to_owned(), count, plain_names, Box::new(original))?;
        Ok(stage.shared(of_clip))
    }
}
