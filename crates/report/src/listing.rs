//! Many lines, and their trends, for a terminal.

use anstyle::Style;
use benchclaim_claim::{Entry, Status, Trend};

use crate::figures::{NONE, shown};
use crate::style::{self, BAD, DIM, GOOD, heading, paint, table};
use crate::words;

fn outcome(entry: &Entry) -> String {
    shown(entry.run().map(|run| match run.status() {
        Status::Retracted | Status::Unverified => run.status().to_string(),
        _ => run.outcome.to_string(),
    }))
}

/// A heading, and a row for each line in the order given. Rows are made as they are wanted.
pub fn log(entries: &[&Entry]) -> impl Iterator<Item = String> {
    let widths = entries.iter().map(|entry| outcome(entry).len());
    let width = widths.fold("outcome".len(), usize::max);
    // Only the last column holds anybody else's text.
    let line = move |style, [id, time, outcome, marks, what]: [&str; 5]| {
        let text = format!("  {id:12}  {time:16}  {outcome:width$}  {marks:7}  {what}");
        paint(style, text.trim_end()) + "\n"
    };
    let row = move |entry: &&Entry| {
        let run = entry.run().filter(|run| words::has_gates(run));
        let marks = run.map(|run| {
            run.gates
                .map(|gate| style::of_gate(gate).1.to_string())
                .join(" ")
        });
        let cells = [
            entry.id().short(),
            shown(entry.time().map(words::time)),
            outcome(entry),
            shown(marks),
            words::what(entry),
        ];
        line(Style::new(), cells.each_ref().map(String::as_str))
    };
    let heading = line(DIM, ["line", "time (UTC)", "outcome", "C Q S F", "what"]);
    [heading].into_iter().chain(entries.iter().map(row))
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
    for group in words::matchups(trends) {
        let row = |trend: &Trend| {
            let ends = [trend.points.first(), trend.points.last()]
                .map(|end| end.map_or(NONE.into(), |end| words::times(end.1)));
            [
                &[
                    words::measure(trend),
                    sparkline(trend),
                    trend.points.len().to_string(),
                ][..],
                &ends,
            ]
            .concat()
        };
        text += &heading(words::trend_title(&group[0]));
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
        text.extend(words::trend_caution(group).map(|caution| format!("  {caution}\n")));
    }
    text
}
