//! Numbers as people read them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use benchclaim_gate::{Interval, ToolEvidence};
pub(crate) use benchclaim_types::text::{counted, number};

/// What stands where a figure was not measured.
pub(crate) const NONE: &str = "-";

pub(crate) fn shown(value: Option<impl Display>) -> String {
    value.map_or_else(|| NONE.to_owned(), |value| value.to_string())
}

pub(crate) fn range(interval: Interval) -> String {
    format!("{} to {}", number(interval.low), number(interval.high))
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
        (true, true, _) => format!("{standing}, optional, missing"),
        (true, false, _) => format!("{standing}, missing"),
        (false, _, 0) => standing.to_string(),
        (false, _, faulty) => format!("{standing}, {faulty} failed"),
    }
}
