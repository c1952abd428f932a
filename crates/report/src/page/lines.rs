//! Lists of lines: replays, retractions, and the whole history.

use benchclaim_claim::{Entry, Outline};
use benchclaim_ledger::LedgerError;
use maud::{Markup, PreEscaped, html};

use super::parts::{Page, anchor, link, pill, table};
use crate::figures::shown;
use crate::markup::spelled_out;
use crate::{Piece, words};

/// How many rows a list shows at first.
const FIRST_ROWS: usize = 50;
/// Marks the place of the other rows, which are too many to hold. Escaped text cannot spell it.
pub(super) const OLDER: &str = "<!--older-->";

pub(super) fn agreement(replay: &Outline) -> Markup {
    html! {
        (pill(words::agreement(replay).unwrap_or(&replay.status().to_string())))
        @if replay.imported { " imported" }
        @if replay.is_best_of_n() { " best-of-N" }
    }
}

/// A table of the newest of `runs`, or nothing if there are none.
fn newest<'a>(
    runs: impl DoubleEndedIterator<Item = &'a &'a Outline>,
    header: &[&str],
    row: impl Fn(&Outline) -> Result<Vec<Markup>, LedgerError>,
) -> Result<Markup, LedgerError> {
    let runs: Vec<_> = runs.rev().collect();
    let rows = runs.iter().take(FIRST_ROWS).map(|run| row(run));
    let rows: Vec<_> = rows.collect::<Result<_, _>>()?;
    Ok(html! {
        @if !runs.is_empty() { .panel { (table(header, header.len(), rows)) } }
        @if runs.len() > FIRST_ROWS { p.dim { (runs.len() - FIRST_ROWS) " more are in the history." } }
    })
}

impl<'a> Page<'a> {
    pub(super) fn replays(&self) -> Result<Markup, LedgerError> {
        let replays = self.report.runs.iter().filter(|run| run.replay.is_some());
        newest(
            replays,
            &["replay", "finding", "claim", "original", "processor"],
            |run| {
                let original = run.replay.map(|(original, _)| link(original));
                let machine = self.report.history.load(run)?.record.machine;
                let processor = shown(machine.get("cpu").and_then(|cpu| cpu.as_str()));
                Ok(vec![
                    link(run.id),
                    agreement(run),
                    html! { (words::title(run)) },
                    original.unwrap_or_default(),
                    html! { (processor) },
                ])
            },
        )
    }

    pub(super) fn retractions(&self) -> Result<Markup, LedgerError> {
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
                Ok([link(run.id), html! { (words::title(run)) }]
                    .into_iter()
                    .chain(cells)
                    .collect())
            },
        )
    }

    /// The row of the line that has `age` newer ones.
    fn row(&self, entry: &Entry, age: usize) -> Result<Markup, LedgerError> {
        let carded = self.carded.contains(&entry.id());
        Ok(html! {
            details.row id=[(!carded).then(|| anchor(entry.id()))] {
                summary { (pill(&words::label(entry))) " " span { (words::what(entry)) } " " time { (shown(entry.time().map(words::time))) } " " code { (entry.id().short()) } }
                @if let Some(run) = entry.run().filter(|_| !carded) {
                    (self.body(&self.report.history.load(run)?, age < self.options.plots))
                } @else {
                    .body { p {
                        @if carded { "Shown in full above: " (link(entry.id())) } @else { code { (entry.id()) } }
                        @if let Some(target) = entry.target() { " is about " (link(target)) }
                    } }
                }
            }
        })
    }

    /// The rows that go in the place of [`OLDER`].
    pub(super) fn older_rows(self) -> impl Iterator<Item = Piece> + 'a {
        let newest = self.report.entries.iter().rev().enumerate();
        newest.skip(FIRST_ROWS).map(move |(age, entry)| {
            Ok(format!(
                "\n<!---->{}",
                spelled_out(&self.row(entry, age)?.0)
            ))
        })
    }

    /// A browser keeps the contents of `noscript` as one text, which is quick however long. The script cuts rows out of it as they are wanted.
    pub(super) fn lines(&self) -> Result<Markup, LedgerError> {
        let newest = self.report.entries.iter().rev().enumerate();
        Ok(html! {
            @if !self.report.is_empty() {
                .search hidden {
                    input #query type="search" placeholder="Filter by tool, corpus, status or id" aria-label="Filter the history";
                    span #matches .dim role="status" {}
                }
                .panel.rows {
                    #rows { @for (age, entry) in newest.take(FIRST_ROWS) { "\n" (self.row(entry, age)?) } }
                    noscript #older { (PreEscaped(OLDER)) }
                }
                button #more hidden { "Show more" }
            }
        })
    }
}
