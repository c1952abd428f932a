//! Numbers as people read them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use benchclaim_gate::{Interval, Metric, ToolEvidence};
pub(crate) use benchclaim_types::text::{counted, number};

/// What stands where a figure was not measured.
pub(crate) const NONE: &str = "-";

pub(crate) fn shown(value: Option<impl Display>) -> String {
    value.map_or_else(|| NONE.to_owned(), |value| value.to_string())
}

/// A level of confidence, as `95%`.
pub(crate) fn percent(level: f64) -> String {
    format!("{}%", (level * 1e6).round() / 1e4)
}

/// The ends of an interval, unless they read the same. Clips cannot show that a figure never varies.
pub(crate) fn range(interval: Interval) -> Option<String> {
    let [low, high] = [interval.low, interval.high].map(number);
    (interval.has_width() && low != high).then(|| format!("{low} to {high}"))
}

pub(crate) fn interval(interval: Interval) -> Option<String> {
    range(interval).map(|range| format!("{} interval {range}", percent(interval.level)))
}

/// The gated metric with its interval.
pub(crate) fn quality(tool: &ToolEvidence, metric: &Metric) -> String {
    let range = (tool.interval.and_then(interval)).map(|range| format!(" ({range})"));
    metric.value(&tool.metrics).map_or(NONE.into(), |value| {
        number(value) + &range.unwrap_or_default()
    })
}

/// A tool's footprint: what it spent, or else its peak memory.
pub(crate) fn spent(tool: &ToolEvidence) -> Option<String> {
    match &tool.spend {
        Some(spend) => Some(format!("{} {}", number(spend.amount), spend.unit)),
        None => tool.peak_bytes.map(|peak| peak.to_string()),
    }
}

/// The names that any of `tools` has in one of its tables of figures.
pub(crate) fn names<'a, T: 'a>(
    tools: &'a [ToolEvidence],
    table: fn(&ToolEvidence) -> &BTreeMap<String, T>,
) -> BTreeSet<&'a String> {
    tools.iter().flat_map(|tool| table(tool).keys()).collect()
}

/// A tool's part in the claim, and what became of it.
pub(crate) fn part(tool: &ToolEvidence) -> String {
    let standing = tool.standing;
    match (tool.missing, tool.optional, tool.clips.faulty()) {
        _ if tool.setup_failed => format!("{standing}, setup failed"),
        (true, true, _) => format!("{standing}, optional, missing"),
        (true, false, _) => format!("{standing}, missing"),
        (false, _, 0) => standing.to_string(),
        (false, _, faulty) => format!("{standing}, {faulty} failed"),
    }
}
