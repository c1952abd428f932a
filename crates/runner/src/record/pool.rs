//! From each clip's row to a tool's pooled figures. A run and `verify --deep` both come here.

use std::collections::BTreeMap;

use benchclaim_claim::Plan;
use benchclaim_corpus::Clip;
use benchclaim_gate::{
    ClipCounts, ClipFault, Evidence, Fault, Interval, Latency, Metric, Paired, Role, ToolEvidence,
    resample,
};
use benchclaim_scoring::{Pool, Task};
use benchclaim_types::Hasher;
use rayon::prelude::*;

use super::rows::Row;
use crate::base::RunError;
use crate::measure::Subject;

/// How many faults a line names for each tool. All are in the evidence file.
const FAULTS_SHOWN: usize = 3;
/// With more classes than this a line gives none, so that it stays small.
const MOST_CLASSES: usize = 32;
/// A line that asks for more samples than this gets only so many.
const MOST_RESAMPLES: u32 = 100_000;

/// The indices of the clips under each key.
fn gather<'a>(
    clips: &[&'a Clip],
    key: impl Fn(&'a Clip) -> Option<&'a str>,
) -> BTreeMap<&'a str, Vec<usize>> {
    let mut gathered = BTreeMap::<_, Vec<_>>::new();
    for (index, clip) in clips.iter().enumerate() {
        if let Some(key) = key(clip) {
            gathered.entry(key).or_default().push(index);
        }
    }
    gathered
}

/// The indices of the clips of each group, in order of the groups' names.
pub(crate) fn groups(clips: &[&Clip]) -> Vec<Vec<usize>> {
    gather(clips, |clip| Some(&clip.group))
        .into_values()
        .collect()
}

/// A tool's tallies, if every clip has one: a figure of some clips is not the corpus's figure.
pub(crate) fn pool_of<'t>(
    task: &'t dyn Task,
    rows: &[Row<'_>],
) -> Result<Option<Box<dyn Pool + 't>>, RunError> {
    if rows.iter().any(|row| row.tallies.is_empty()) {
        return Ok(None);
    }
    Ok(Some(
        task.pool(
            &rows
                .iter()
                .map(|row| row.tallies.clone())
                .collect::<Vec<_>>(),
        )?,
    ))
}

/// Sets all in `evidence` that follows from the `rows` of each scenario and tool.
/// The times must be there already.
pub(crate) fn fill_all(
    plan: &Plan,
    subject: Subject<'_>,
    rows: &[Vec<Row<'_>>],
    evidence: &mut Evidence,
) -> Result<(), RunError> {
    let parts = plan.parts().into_iter().zip(evidence.parts_mut());
    for ((part, tools), rows) in parts.zip(rows.chunks(plan.tools.len().max(1))) {
        fill(&part, subject, rows, tools)?;
    }
    evidence.summarize();
    Ok(())
}

fn fill(
    plan: &Plan,
    Subject { task, clips }: Subject<'_>,
    rows: &[Vec<Row<'_>>],
    tools: &mut [ToolEvidence],
) -> Result<(), RunError> {
    let quality = &plan.policy.quality;
    let (metric, level) = (task.metric(), quality.interval_level());
    let mut classes = gather(clips, |clip| clip.class.as_deref());
    if classes.len() > MOST_CLASSES {
        classes.clear();
    }
    let (groups, all) = (groups(clips), (0..clips.len()).collect::<Vec<_>>());
    let mut engine_samples = None;
    for (tool, rows) in tools.iter_mut().zip(rows) {
        count(tool, rows);
        let pool = pool_of(task, rows)?;
        let pool = pool.as_deref();
        tool.metrics = pool.map(|pool| pool.metrics(&all)).unwrap_or_default();
        let of_class = |(name, members): (&&str, &Vec<usize>)| {
            Some((name.to_string(), pool?.metrics(members)))
        };
        tool.classes = classes.iter().filter_map(of_class).collect();
        tool.spend = pool.and_then(Pool::spend);
        tool.timing.rates = pool
            .map(|pool| pool.rates(&tool.timing))
            .unwrap_or_default();

        let samples = pool.map(|pool| bootstrap(plan, pool, &metric, &groups));
        tool.interval = samples
            .as_ref()
            .and_then(|samples| Interval::of(samples.iter().copied(), level));
        tool.paired = engine_samples.as_ref().zip(samples.as_ref()).and_then(
            |(own, theirs): (&Vec<f64>, _)| {
                let losses = || {
                    own.iter()
                        .zip(theirs)
                        .map(|(own, theirs)| (metric.loss(*own), metric.loss(*theirs)))
                };
                Some(Paired {
                    difference: Interval::of(losses().map(|(own, theirs)| own - theirs), level)?,
                    excess: Interval::of(
                        losses().map(|(own, theirs)| own - quality.allowed_loss(theirs)),
                        level,
                    )?,
                })
            },
        );
        if tool.role == Role::Engine {
            engine_samples = samples;
        }
    }
    if let Some((engine, references)) = tools
        .split_first_mut()
        .filter(|(first, _)| first.role == Role::Engine)
    {
        let reference = references
            .iter()
            .find(|tool| tool.is_rival())
            .or(references.first());
        let relative =
            reference.map(|reference| task.relative(&engine.metrics, &reference.metrics));
        engine.metrics.extend(relative.unwrap_or_default());
    }
    Ok(())
}

/// The gated metric on each bootstrap sample; NaN where it has no value.
fn bootstrap(plan: &Plan, pool: &dyn Pool, metric: &Metric, groups: &[Vec<usize>]) -> Vec<f64> {
    let score = pool.resampler(metric);
    let sample = |index| {
        let drawn = resample(plan.seeds.bootstrap, index, groups.len());
        let clips: Vec<usize> = drawn
            .into_iter()
            .flat_map(|group| &groups[group])
            .copied()
            .collect();
        score(&clips).unwrap_or(f64::NAN)
    };
    (0..plan.resamples.min(MOST_RESAMPLES))
        .into_par_iter()
        .map(sample)
        .collect()
}

fn count(tool: &mut ToolEvidence, rows: &[Row<'_>]) {
    tool.clips = ClipCounts::default();
    for row in rows {
        match row.fault {
            Some(fault) => fault.count(&mut tool.clips),
            None => tool.clips.good += 1,
        }
    }
    let with = |own: bool| {
        rows.iter()
            .filter(|row| !row.detail.is_empty())
            .filter_map(move |row| {
                let fault = row
                    .fault
                    .filter(|fault| (*fault != Fault::Unchecked) == own)?;
                Some(ClipFault {
                    clip: row.clip.to_string(),
                    fault,
                    detail: row.detail.to_string(),
                })
            })
    };
    tool.faults = with(true).chain(with(false)).take(FAULTS_SHOWN).collect();
    let outputs = rows.iter().try_fold(Hasher::default(), |mut hasher, row| {
        hasher.update(row.digest.as_deref().unwrap_or(&row.output?.sha256).0);
        Some(hasher)
    });
    tool.outputs = outputs.map(Hasher::finish);
    let times: Option<Vec<_>> = rows.iter().map(|row| row.time_ns).collect();
    tool.timing.latency = times.and_then(|times| Latency::of(&times));
}
