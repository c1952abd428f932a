//! Numbers as people read them.

use std::fmt::Display;

use benchclaim_gate::{Standing, ToolEvidence};
pub(crate) use benchclaim_types::text::counted;

/// What stands where a figure was not measured.
pub(crate) const NONE: &str = "-";

/// A count in full, and any other number to four significant digits.
pub fn number(value: f64) -> String {
    let size = value.abs();
    if size >= 1e15 || (size < 1e-6 && size > 0.0) {
        return format!("{value:.3e}");
    }
    let decimals = if value.fract() == 0.0 {
        0
    } else {
        (3 - size.log10().floor() as i32).max(0) as usize
    };
    format!("{value:.decimals$}")
}

pub(crate) fn shown(value: Option<impl Display>) -> String {
    value.map_or_else(|| NONE.to_owned(), |value| value.to_string())
}

/// A tool's part in the claim, and what became of it.
pub(crate) fn part(tool: &ToolEvidence) -> String {
    let standing = match tool.standing {
        Standing::Engine => "engine",
        Standing::Rival => "rival",
        Standing::Baseline => "baseline",
        Standing::Context => "context",
    };
    match (tool.missing, tool.optional, tool.clips.faulty()) {
        (true, true, _) => format!("{standing}, optional, missing"),
        (true, false, _) => format!("{standing}, missing"),
        (false, _, 0) => standing.to_owned(),
        (false, _, faulty) => format!("{standing}, {faulty} failed"),
    }
}
