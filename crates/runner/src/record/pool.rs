//! From each clip's row to a tool's pooled figures. A run and `verify --deep` both come here.

use benchclaim_claim::Plan;
use benchclaim_gate::{
    ClipCounts, ClipFault, ClipTimes, Evidence, Fault, Latency, MetricKind, Role, Sameness, Spend,
    ToolEvidence,
};
use benchclaim_scoring::{Pool, Task};
use benchclaim_types::{Digest, Hasher};

use super::curves;
use super::resampling::Resampling;
use super::rows::Row;
use crate::base::RunError;
use crate::measure::{Subject, peer_of};

/// How many faults a line names for each tool. All are in the evidence file.
const FAULTS_SHOWN: usize = 3;
/// With more classes than this a line gives none, so that it stays small.
const MOST_CLASSES: usize = 32;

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
    subject: Subject<'_>,
    rows: &[Vec<Row<'_>>],
    tools: &mut [ToolEvidence],
) -> Result<(), RunError> {
    let Subject { task, clips } = subject;
    let mut classes = subject.gather(|clip| clip.class.as_deref());
    if classes.len() > MOST_CLASSES {
        classes.clear();
    }
    let (resampling, all) = (
        Resampling::new(plan, subject),
        (0..clips.len()).collect::<Vec<_>>(),
    );
    let mut of_engine = None;
    for (tool, own_rows) in tools.iter_mut().zip(rows) {
        count(tool, own_rows);
        let pool = pool_of(task, own_rows)?;
        let pool = pool.as_deref();
        tool.metrics = pool.map(|pool| pool.metrics(&all)).unwrap_or_default();
        let of_class = |(name, members): (&&str, &Vec<usize>)| {
            Some((name.to_string(), pool?.metrics(members)))
        };
        tool.classes = classes.iter().filter_map(of_class).collect();
        tool.spend = pool.and_then(|pool| pool.spend().or_else(|| tokens(own_rows)));
        tool.timing.rates = pool
            .map(|pool| pool.rates(&tool.timing))
            .unwrap_or_default();

        let samples = pool.map(|pool| resampling.samples(pool));
        tool.interval = samples.as_ref().and_then(|own| resampling.interval(own));
        let pair = of_engine.as_ref().zip(samples.as_ref());
        tool.paired = pair.and_then(|(engine, own)| resampling.paired(engine, own));
        tool.spread = pair.and_then(|(engine, own)| resampling.spread(engine, own));
        tool.spreads =
            (pair.map(|(engine, own)| resampling.spreads(engine, own))).unwrap_or_default();
        if tool.role == Role::Engine {
            of_engine = samples;
            let peer = peer_of(plan).and_then(|peer| rows.get(peer));
            let mut compared = [own_rows].into_iter().chain(peer);
            tool.sameness = compared.find_map(|rows| sameness(subject, rows));
        } else if plan.engine().is_some() {
            tool.clip_times = clip_times(&rows[0], own_rows);
        }
    }
    if task.metric_kind() == MetricKind::Curves {
        let pools = rows.iter().map(|rows| pool_of(task, rows));
        curves::fill(
            plan,
            subject,
            &classes,
            &pools.collect::<Result<Vec<_>, _>>()?,
            tools,
        );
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

/// The tokens of a model that is given prompts, if every reply was counted.
fn tokens(rows: &[Row<'_>]) -> Option<Spend> {
    let amount = rows
        .iter()
        .map(|row| Some(row.tokens? as f64))
        .sum::<Option<_>>()?;
    let unit = "tokens".into();
    Some(Spend { unit, amount })
}

/// The digest of the part of a clip's output that is compared.
fn compared_digest(row: &Row<'_>) -> Option<Digest> {
    (row.digest.as_deref().copied()).or(row.output.map(|output| output.sha256))
}

/// The digests of outputs that hold nothing, or only a line end.
fn blanks() -> [Digest; 3] {
    ["", "\n", "\r\n"].map(Digest::of)
}

/// Why a tool's outputs show nothing, where all that checks them is their agreement with another's.
fn sameness(Subject { task, clips }: Subject<'_>, rows: &[Row<'_>]) -> Option<Sameness> {
    if !task.truth_from_reference() || clips.iter().any(|clip| clip.truth.is_some()) {
        return None;
    }
    let outputs: Vec<Digest> = rows.iter().map(compared_digest).collect::<Option<_>>()?;
    let (first, input, blanks) = (outputs.first()?, clips.first()?.input.sha256, blanks());
    if outputs.iter().all(|output| blanks.contains(output)) {
        return Some(Sameness::Empty);
    }
    let inputs_differ = clips.iter().any(|clip| clip.input.sha256 != input);
    (inputs_differ && outputs.iter().all(|output| output == first)).then_some(Sameness::Constant)
}

fn clip_times(engine: &[Row<'_>], reference: &[Row<'_>]) -> Option<ClipTimes> {
    let times = engine.iter().zip(reference);
    let times = times.map(|(own, other)| own.time_ns.zip(other.time_ns));
    ClipTimes::of(&times.collect::<Option<Vec<_>>>()?)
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
    let blanks = blanks();
    let is_blank = |row: &&Row<'_>| row.output.is_some_and(|it| blanks.contains(&it.sha256));
    tool.empty_outputs = rows.iter().filter(is_blank).count() as u64;
    let outputs = rows.iter().try_fold(Hasher::default(), |mut hasher, row| {
        hasher.update(compared_digest(row)?.0);
        Some(hasher)
    });
    tool.outputs = outputs.map(Hasher::finish);
    let times: Option<Vec<_>> = rows.iter().map(|row| row.time_ns).collect();
    tool.timing.latency = match &tool.timing.traffic {
        Some(traffic) => traffic.latency,
        None => times.and_then(|times| Latency::of(&times)),
    };
}
