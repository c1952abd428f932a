//! The facts about runs and tools that CSV, JSON and SQL all give, under the same names.

use benchclaim_claim::{Comparison, Pins, Run, Status};
use benchclaim_gate::{Clock, Interval, Metric, TimeRatio, ToolEvidence};
use chrono::SecondsFormat;
use serde_json::{Value, json};

use crate::words;

pub(super) type RunColumn = (&'static str, fn(&Run) -> Value);
pub(super) type ToolColumn = (&'static str, fn(&ToolRow) -> Value);

pub(super) const RUN: [RunColumn; 24] = [
    ("line", |run| json!(run.id)),
    ("started", |run| {
        json!(
            run.record
                .started
                .to_rfc3339_opts(SecondsFormat::Secs, true)
        )
    }),
    ("started_epoch", |run| json!(run.record.started.timestamp())),
    ("kind", |run| json!(run.record.kind())),
    ("imported", |run| json!(run.imported)),
    ("status", |run| json!(run.status())),
    ("holds", |run| json!(run.status() == Status::Holds)),
    ("best_of_n", |run| json!(run.is_best_of_n())),
    ("attempt", |run| {
        json!(run.attempt.map(|attempt| attempt.number))
    }),
    ("attempts", |run| {
        json!(run.attempt.map(|attempt| attempt.of))
    }),
    ("superseded_by", |run| json!(run.superseded_by)),
    ("replay_of", |run| {
        json!(run.record.replay.as_ref().map(|replay| replay.of))
    }),
    ("agreement", |run| json!(words::agreement(run))),
    ("task", |run| json!(run.record.plan.corpus.task)),
    ("corpus", |run| json!(run.record.plan.corpus.name)),
    ("corpus_digest", |run| json!(run.record.plan.corpus.digest)),
    ("split", |run| json!(run.record.plan.corpus.split)),
    ("whole_split", |run| {
        json!(run.record.plan.corpus.only.is_none())
    }),
    ("clips", |run| json!(run.record.evidence.clips)),
    ("engine", |run| json!(run.engine())),
    ("metric", |run| json!(run.record.evidence.metric.name)),
    ("direction", |run| {
        json!(run.record.evidence.metric.direction)
    }),
    ("source_commit", |run| {
        json!(run.record.plan.source.as_ref().map(|source| &source.commit))
    }),
    ("dirty", |run| {
        json!(run.record.plan.source.as_ref().map(|source| source.dirty))
    }),
];

/// More facts of a run. CSV puts them last, so that every other column keeps its place.
pub(super) const FOUND: [RunColumn; 3] = [
    ("rule", |run| json!(run.rule)),
    ("sentence", |run| json!(words::sentence(run))),
    ("replayable", |run| json!(run.replayable)),
];

/// One tool in one scenario of one run.
pub(super) struct ToolRow<'a> {
    pub(super) scenario: Option<&'a str>,
    pub(super) tool: &'a ToolEvidence,
    pub(super) metric: &'a Metric,
    pub(super) clock: Clock,
    pins: Option<&'a Pins>,
    /// On a reference: the engine against it.
    pub(super) pair: Option<Comparison<'a>>,
}

impl ToolRow<'_> {
    pub(super) fn interval(&self) -> Option<Interval> {
        self.tool.interval.filter(Interval::has_width)
    }

    pub(super) fn time(&self) -> Option<TimeRatio> {
        self.pair?.median
    }
}

pub(super) const TOOL: [ToolColumn; 25] = [
    ("scenario", |row| json!(row.scenario)),
    ("tool", |row| json!(row.tool.name)),
    ("standing", |row| json!(row.tool.standing)),
    ("version", |row| {
        json!(row.pins.and_then(|pins| pins.version.as_ref()))
    }),
    ("missing", |row| json!(row.tool.missing)),
    ("faulty_clips", |row| json!(row.tool.clips.faulty())),
    ("quality", |row| json!(row.metric.value(&row.tool.metrics))),
    ("quality_low", |row| {
        json!(row.interval().map(|interval| interval.low))
    }),
    ("quality_high", |row| {
        json!(row.interval().map(|interval| interval.high))
    }),
    ("best_ns", |row| {
        json!(row.tool.timing.rounds.map(|rounds| rounds.best_ns))
    }),
    ("median_ns", |row| {
        json!(row.tool.timing.rounds.map(|rounds| rounds.median_ns))
    }),
    ("p50_ns", |row| {
        json!(row.tool.timing.latency.map(|latency| latency.p50_ns))
    }),
    ("p99_ns", |row| {
        json!(row.tool.timing.latency.map(|latency| latency.p99_ns))
    }),
    ("peak_bytes", |row| json!(row.tool.peak_bytes)),
    ("program_bytes", |row| json!(row.tool.program_bytes)),
    ("loss_ratio", |row| {
        json!(row.pair.and_then(|pair| pair.loss))
    }),
    ("time_ratio", |row| json!(row.time().map(|time| time.ratio))),
    ("footprint_ratio", |row| {
        json!(row.pair.and_then(|pair| pair.footprint))
    }),
    ("clock", |row| json!(row.clock)),
    ("time_ratio_low", |row| {
        json!(row.time().and_then(|time| time.low))
    }),
    ("time_ratio_high", |row| {
        json!(row.time().and_then(|time| time.high))
    }),
    ("best_time_ratio", |row| {
        json!(row.pair.and_then(|pair| pair.time))
    }),
    ("clip_time_ratio", |row| {
        json!(
            row.time()
                .and(row.tool.clip_times)
                .map(|clips| clips.geometric_mean)
        )
    }),
    ("slower_clips", |row| {
        json!(
            row.time()
                .and(row.tool.clip_times)
                .map(|clips| clips.slower)
        )
    }),
    ("empty_outputs", |row| json!(row.tool.empty_outputs)),
];

/// A row for each tool in each scenario. A line that does not verify has no figures to give.
pub(super) fn tool_rows(run: &Run) -> Vec<ToolRow<'_>> {
    let (record, pairs, mut rows) = (&run.record, words::comparisons(run), Vec::new());
    for (scenario, tools) in record
        .evidence
        .parts()
        .into_iter()
        .filter(|_| run.status() != Status::Unverified)
    {
        rows.extend(tools.iter().zip(&record.plan.tools).map(|(tool, planned)| {
            ToolRow {
                scenario,
                tool,
                metric: &record.evidence.metric,
                clock: record.plan.policy.of_part(scenario).speed.clock,
                pins: planned.pins.as_ref(),
                pair: pairs
                    .iter()
                    .find(|pair| std::ptr::eq(pair.reference, tool))
                    .copied(),
            }
        }));
    }
    rows
}
