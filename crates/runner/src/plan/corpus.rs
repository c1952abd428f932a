//! The clips, the task and the sources that a plan names.

use benchclaim_claim::CorpusPlan;
use benchclaim_corpus::{Clip, Corpus, Source};
use benchclaim_scoring::{Task, TaskError};
use benchclaim_types::Digest;

use crate::base::RunError;

const MOST_SOURCES_LISTED: usize = 16;

/// Where a manifest's files come from, as a line lists it. A long list ends in the digest of the rest.
pub(crate) fn source_list(sources: &[Source]) -> Vec<String> {
    let mut list: Vec<String> = sources
        .iter()
        .map(|source| source.origin.to_string())
        .collect();
    if list.len() > MOST_SOURCES_LISTED {
        let rest = list.split_off(MOST_SOURCES_LISTED - 1);
        list.push(format!(
            "{} more that the manifest names (digest {})",
            rest.len(),
            Digest::of(rest.join("\n"))
        ));
    }
    list
}

/// What errors call the corpus.
pub(super) fn label(corpus: &Corpus) -> String {
    corpus.manifest_path().map_or_else(
        || corpus.manifest().name.clone(),
        |path| path.display().to_string(),
    )
}

/// The task of a plan, with its options.
pub(crate) fn task_of(plan: &CorpusPlan) -> Result<Box<dyn Task>, TaskError> {
    benchclaim_tasks::find(&plan.task)?
        .definition
        .build(&plan.options)
}

/// Refuses any corpus but the one that a plan names.
pub(crate) fn require_corpus(plan: &CorpusPlan, corpus: &Corpus) -> Result<(), RunError> {
    match corpus.digest() {
        found if found == plan.digest => Ok(()),
        found => Err(RunError::CorpusChanged {
            name: plan.name.clone(),
            pinned: plan.digest,
            found,
        }),
    }
}

/// The clips that a plan runs, in order of id.
pub(crate) fn clips_of<'a>(
    plan: &CorpusPlan,
    corpus: &'a Corpus,
) -> Result<Vec<&'a Clip>, RunError> {
    let split = plan
        .split
        .parse()
        .map_err(|error| RunError::config("the plan", error))?;
    let clips = corpus.require(split)?;
    let Some(only) = &plan.only else {
        return Ok(clips);
    };
    let find = |id: &String| {
        let problem = || {
            format!(
                "no clip of the {split} split has the id {id:?}; `bench corpus show` lists them"
            )
        };
        clips
            .binary_search_by(|clip| clip.id.cmp(id))
            .map_err(|_| RunError::config(label(corpus), problem()))
    };
    let chosen = only
        .iter()
        .map(find)
        .collect::<Result<std::collections::BTreeSet<_>, _>>()?;
    if chosen.is_empty() {
        return Err(RunError::config(
            label(corpus),
            "no clip was chosen; choose at least one",
        ));
    }
    Ok(chosen.into_iter().map(|index| clips[index]).collect())
}
