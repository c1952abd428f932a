//! Working out a record's pooled figures again from its evidence files. Nothing is run or fetched.

use std::path::{Path, PathBuf};

use benchclaim_claim::{Record, Tool};
use benchclaim_corpus::{Corpus, Manifest};
use benchclaim_gate::same_figure;
use benchclaim_ledger::{Store, StoreError};
use benchclaim_scoring::difference::Difference;
use serde_json::Value;

use super::{pool, rows, withheld};
use crate::base::RunError;
use crate::measure::Subject;
use crate::plan::corpus::{clips_of, task_of};

/// Why a record's figures were not confirmed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DeepError {
    /// An evidence file is missing or damaged.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// This build lacks the task, or one of its options.
    #[error("{0}")]
    UnknownTask(benchclaim_tasks::TaskError),
    /// The files are intact, and do not bear out the line.
    #[error("{0}")]
    Contradicted(String),
}

impl DeepError {
    /// Whether the line or a file is not what it should be, as against a check that could not be made.
    pub fn is_integrity(&self) -> bool {
        matches!(
            self,
            Self::Contradicted(_)
                | Self::Store(StoreError::Corrupt { .. } | StoreError::LineEnds { .. })
        )
    }
}

fn contradicted(why: impl ToString) -> DeepError {
    DeepError::Contradicted(why.to_string())
}

/// The corpus that a record's evidence describes, with its files taken to be under `root`.
pub(crate) fn stored_corpus(
    record: &Record,
    store: &Store,
    root: PathBuf,
) -> Result<Corpus, DeepError> {
    let blob = record
        .files
        .manifest
        .ok_or_else(|| contradicted("it names no manifest among its evidence"))?;
    let text = String::from_utf8(store.get(&blob)?).map_err(contradicted)?;
    let manifest =
        Manifest::parse(&text, Path::new("the stored manifest")).map_err(contradicted)?;
    let is_same = manifest.digest() == record.plan.corpus.digest
        || (!record.public && withheld::lacks_texts(&manifest));
    if !is_same || manifest.task != record.plan.corpus.task {
        return Err(contradicted(
            "its stored manifest is not the corpus that it names",
        ));
    }
    Ok(Corpus::new(manifest, root))
}

/// Every tally in a record's evidence, beside its tool.
pub fn kept_tallies<'a>(
    record: &'a Record,
    store: &Store,
) -> Result<Vec<(&'a Tool, String)>, DeepError> {
    let bytes = record
        .files
        .clips
        .map(|blob| store.get(&blob))
        .transpose()?
        .unwrap_or_default();
    let mut tallies = Vec::new();
    for row in serde_json::Deserializer::from_slice(&bytes).into_iter::<rows::Row<'_>>() {
        let row = row.map_err(contradicted)?;
        let tool = record
            .plan
            .tools
            .iter()
            .find(|tool| tool.spec.name == row.tool);
        let tool =
            tool.ok_or_else(|| contradicted("its file of clips is not that of its tools"))?;
        tallies.extend(
            row.tallies
                .iter()
                .map(|tally| (tool, tally.get().to_owned())),
        );
    }
    Ok(tallies)
}

/// Checks every evidence file of `record` against its hash, and the line's counts, metrics, classes,
/// intervals and percentiles against the tallies of the clips.
pub fn reaggregate(record: &Record, store: &Store) -> Result<(), DeepError> {
    let (plan, written) = (&record.plan, &record.evidence);
    let corpus = stored_corpus(record, store, PathBuf::new())?;
    for (_, blob) in record
        .files
        .each()
        .filter(|(name, _)| !matches!(*name, "manifest" | "clips"))
    {
        store.get(&blob)?;
    }
    let task = task_of(&plan.corpus).map_err(DeepError::UnknownTask)?;
    let clips = clips_of(&plan.corpus, &corpus).map_err(contradicted)?;

    let mut pooled = written.clone();
    pooled.metric = task.metric();
    if plan.policy.rule > 1 {
        pooled.metric_kind = task.metric_kind();
    }
    pooled.clips = clips.len() as u64;
    let (task, clips) = (&*task, &clips);
    let subject = Subject { task, clips };
    pooled.groups = subject.groups().len() as u64;
    match record.files.clips {
        Some(blob) => {
            let bytes = store.get(&blob)?;
            let rows = rows::read(&bytes, plan, clips).ok_or_else(|| {
                contradicted("its file of clips is not that of its tools and corpus")
            })?;
            pool::fill_all(plan, subject, &rows, &mut pooled).map_err(contradicted)?;
        }
        None if written.interrupted
            && written
                .parts()
                .iter()
                .flat_map(|part| part.1)
                .all(|tool| tool.metrics.is_empty()) => {}
        None => return Err(contradicted("it gives figures, and names no file of clips")),
    }
    let json = |evidence| {
        serde_json::to_value(evidence)
            .map_err(RunError::from)
            .map_err(contradicted)
    };
    let (written, pooled) = (json(written)?, json(&pooled)?);
    let is_left_out = |found: &Difference<'_>| {
        let is_owed = |name: &&str| found.dotted().ends_with(name);
        plan.policy.rule > 1 && found.sides[0].is_none() && OWED_BY_RULE_2.iter().any(is_owed)
    };
    Difference::first(&written, &pooled, |found| {
        contradicts(found) || is_left_out(found)
    })
    .map_or(Ok(()), |found| {
        let (path, [written, pooled]) = (found.dotted(), found.texts());
        Err(contradicted(format!(
            "evidence{path} is {written} in the line, but its files give {pooled}"
        )))
    })
}

/// The members that would flatter a line of rule 2 by their absence.
const OWED_BY_RULE_2: [&str; 4] = [".metric_kind", ".sameness", ".empty_outputs", ".clip_times"];

/// Whether a difference between what was written and what is pooled now counts. A later release
/// may pool more figures, or leave out one that was not measured.
fn contradicts(found: &Difference<'_>) -> bool {
    match found.sides {
        [None, _] | [Some(Value::Null), None] => !found.is_member(),
        [Some(Value::Number(a)), Some(Value::Number(b))] => {
            !(a.as_f64().zip(b.as_f64())).is_some_and(|(a, b)| same_figure(a, b))
        }
        _ => true,
    }
}
