//! Many lines, and their trends, for a terminal.

use anstyle::Style;
use benchclaim_claim::{Entry, Status, Trend};

use crate::figures::{NONE, shown};
use crate::style::{self, BAD, BOLD, GOOD, paint, table};
use crate::words;

/// A row for each line, in the order given.
pub fn log(entries: &[&Entry]) -> String {
    let row = |entry: &&Entry| {
        let outcome = entry.run().map(|run| match run.status() {
            Status::Retracted | Status::Unverified => run.status().to_string(),
            _ => run.record.verdict.outcome.to_string(),
        });
        let gates = entry
            .run()
            .filter(|run| words::has_gates(run))
            .map(|run| run.record.verdict.gates.each());
        let marks = gates.map(|gates| {
            gates
                .map(|(_, gate)| style::of_gate(gate.outcome).1.to_string())
                .join(" ")
        });
        vec![
            entry.id().short(),
            shown(entry.time().map(words::time)),
            shown(outcome),
            shown(marks),
            words::what(entry),
        ]
    };
    table(
        &["line", "time (UTC)", "outcome", "C Q S F", "what"],
        5,
        entries.iter().map(row),
    )
}

/// The latest points as bars, with a rule before each change point.
fn sparkline(trend: &Trend) -> String {
    const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let first = trend.points.len().saturating_sub(40);
    let ratios = || trend.points[first..].iter().map(|point| point.1);
    let (low, high) = (
        ratios().fold(f64::INFINITY, f64::min),
        ratios().fold(0.0, f64::max),
    );
    // Noise of a few percent does not fill the whole height.
    let span = (high - low).max(high / 4.0);
    let mut text = String::from(if first > 0 { "…" } else { "" });
    for (at, ratio) in (first..).zip(ratios()) {
        text.extend(
            trend
                .shifts
                .iter()
                .any(|shift| shift.at == at)
                .then_some('|'),
        );
        text.push(BARS[(((ratio - low) / span * 7.0).round() as usize).min(7)]);
    }
    text
}

/// Each trend as a row of bars, with its change points.
pub fn trends(trends: &[Trend]) -> String {
    let mut text = String::new();
    for group in trends.chunk_by(|a, b| words::trend_title(a) == words::trend_title(b)) {
        let row = |trend: &Trend| {
            let ends = [trend.points.first(), trend.points.last()]
                .map(|end| end.map_or(NONE.into(), |end| words::times(end.1)));
            [
                &[
                    trend.measure.to_string(),
                    sparkline(trend),
                    trend.points.len().to_string(),
                ][..],
                &ends,
            ]
            .concat()
        };
        text += &format!("\n  {}\n", paint(BOLD, words::trend_title(&group[0])));
        text += &table(
            &["ratio", "", "runs", "first", "latest"],
            2,
            group.iter().map(row),
        );
        for (trend, shift) in group
            .iter()
            .flat_map(|trend| trend.shifts.iter().map(move |shift| (trend, shift)))
        {
            let style = if shift.after > shift.before {
                BAD
            } else {
                GOOD
            };
            text += &format!(
                "  {} {}\n",
                paint(style, "change:"),
                paint(Style::new(), words::shift(trend, shift))
            );
        }
        if group
            .iter()
            .flat_map(|trend| &trend.points)
            .any(|(run, _)| run.is_best_of_n())
        {
            text += "  Some of these runs were judged by plain best-of-N.\n";
        }
    }
    text
}
