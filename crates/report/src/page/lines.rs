//! Lists of lines: replays, retractions, and the whole history.

use benchclaim_claim::{Entry, Run};
use maud::{Markup, PreEscaped, html};

use super::{Page, anchor, link, pill, table};
use crate::figures::shown;
use crate::words;

/// How many rows a list shows at first.
const FIRST_ROWS: usize = 50;

pub(super) fn agreement(replay: &Run) -> Markup {
    html! {
        (pill(words::agreement(replay).unwrap_or(&replay.status().to_string())))
        @if replay.imported { " imported" }
        @if replay.is_best_of_n() { " best-of-N" }
    }
}

/// A table of the newest of `runs`, or nothing if there are none.
fn newest<'a>(
    runs: impl DoubleEndedIterator<Item = &'a &'a Run>,
    header: &[&str],
    row: impl Fn(&Run) -> Vec<Markup>,
) -> Markup {
    let runs: Vec<_> = runs.rev().collect();
    html! {
        @if !runs.is_empty() { .panel { (table(header, header.len(), runs.iter().take(FIRST_ROWS).map(|run| row(run)))) } }
        @if runs.len() > FIRST_ROWS { p.dim { (runs.len() - FIRST_ROWS) " more are in the history." } }
    }
}

impl Page<'_> {
    pub(super) fn replays(&self) -> Markup {
        let replays = self
            .report
            .runs
            .iter()
            .filter(|run| run.record.replay.is_some());
        newest(
            replays,
            &["replay", "finding", "claim", "original", "processor"],
            |run| {
                let original = run.record.replay.as_ref().map(|replay| link(replay.of));
                let processor = shown(run.record.machine.get("cpu").and_then(|cpu| cpu.as_str()));
                vec![
                    link(run.id),
                    agreement(run),
                    html! { (words::title(run)) },
                    original.unwrap_or_default(),
                    html! { (processor) },
                ]
            },
        )
    }

    pub(super) fn retractions(&self) -> Markup {
        let retracted = self
            .report
            .runs
            .iter()
            .filter(|run| run.retraction.is_some());
        newest(
            retracted,
            &["line", "claim", "withdrawn by", "reason"],
            |run| {
                let cells = run
                    .retraction
                    .iter()
                    .flat_map(|(by, why)| [link(*by), html! { span.prose { (why) } }]);
                [link(run.id), html! { (words::title(run)) }]
                    .into_iter()
                    .chain(cells)
                    .collect()
            },
        )
    }

    fn row(&self, entry: &Entry, in_full: bool) -> Markup {
        let carded = self.carded.contains(&entry.id());
        html! {
            details.row id=[(!carded).then(|| anchor(entry.id()))] {
                summary { (pill(&words::label(entry))) " " span { (words::what(entry)) } " " time { (shown(entry.time().map(words::time))) } " " code { (entry.id().short()) } }
                @if let Some(run) = entry.run().filter(|_| !carded) {
                    (self.body(run, in_full))
                } @else {
                    .body { p {
                        @if carded { "Shown in full above: " (link(entry.id())) } @else { code { (entry.id()) } }
                        @if let Some(target) = entry.target() { " is about " (link(target)) }
                    } }
                }
            }
        }
    }

    /// A browser keeps the contents of `noscript` as one text, which is quick however long. The script cuts rows out of it as they are wanted.
    pub(super) fn lines(&self) -> Markup {
        let newest = self.report.entries.iter().rev().enumerate();
        let mut rows = newest.map(|(age, entry)| self.row(entry, age < self.options.plots));
        html! {
            @if !self.report.is_empty() {
                .search hidden {
                    input #query type="search" placeholder="Filter by tool, corpus, status or id" aria-label="Filter the history";
                    span #matches .dim role="status" {}
                }
                .panel.rows {
                    #rows { @for row in rows.by_ref().take(FIRST_ROWS) { "\n" (row) } }
                    noscript #older { @for row in rows { (PreEscaped("\n<!---->")) (row) } }
                }
                button #more hidden { "Show more" }
            }
        }
    }
}
