//! Lists of lines: replays, retractions, and the whole history.

use benchclaim_claim::{Entry, Outline};
use benchclaim_ledger::LedgerError;
use maud::{Markup, PreEscaped, html};

use super::parts::{Page, agreement, anchor, pill, table};
use crate::figures::shown;
use crate::markup::spelled_out;
use crate::{Piece, words};

/// How many rows a list shows at first.
const FIRST_ROWS: usize = 50;
/// How many lines the report itself holds. The rest are in a page beside it.
pub(super) const MOST_ROWS: usize = 500;
/// Marks the place of the other rows, which are too many to hold. Escaped text cannot spell it.
const OLDER: &str = "<!--older-->";

/// The name of a file as a relative address.
fn encoded(name: &str) -> String {
    let encode = |byte: u8| match byte.is_ascii_alphanumeric() || b"-._".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    name.bytes().map(encode).collect()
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
                let original = run.replay.map(|(original, _)| self.link(original));
                let machine = self.report.history.load(run)?.record.machine;
                let processor = shown(machine.get("cpu").and_then(|cpu| cpu.as_str()));
                Ok(vec![
                    self.link(run.id),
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
                    .flat_map(|(by, why)| [self.link(*by), html! { span.prose { (why) } }]);
                Ok([self.link(run.id), html! { (words::title(run)) }]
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
                @if let Some(run) = entry.run().filter(|run| !carded && !self.paged.contains(&run.id)) {
                    (self.body(&self.report.history.load(run)?, age < self.options.plots))
                } @else {
                    .body { p {
                        @if entry.run().is_some() { "Shown in full at " (self.link(entry.id())) } @else { code { (entry.id()) } }
                        @if let Some(target) = entry.target() { " is about " (self.link(target)) }
                    } }
                }
            }
        })
    }

    /// The page `whole` in pieces, with the rest of its `most` rows in the place of [`OLDER`].
    pub(super) fn with_older_rows(
        self,
        whole: String,
        most: usize,
    ) -> impl Iterator<Item = Piece> + 'a {
        let (before, after) = whole.split_once(OLDER).unwrap_or((&whole, ""));
        let [before, after] = [before, after].map(|text| [Ok(text.to_owned())]);
        let newest = self.report.entries.iter().rev().enumerate().take(most);
        let rows = newest.skip(FIRST_ROWS).map(move |(age, entry)| {
            Ok(format!(
                "\n<!---->{}",
                spelled_out(&self.row(entry, age)?.0)
            ))
        });
        before.into_iter().chain(rows).chain(after)
    }

    /// A browser keeps the contents of `noscript` as one text, which is quick however long. The script cuts rows out of it as they are wanted.
    pub(super) fn lines(&self, most: usize) -> Result<Markup, LedgerError> {
        let newest = self.report.entries.iter().rev().enumerate();
        let count = self.report.entries.len();
        Ok(html! {
            @if count > most {
                p {
                    "These are the latest " (most) ". "
                    @if let Some(file) = &self.options.history { a #rest href=(encoded(file)) { "Search all " (count) " lines" } "." }
                    @else { "With " code { "--output" } ", all " (count) " lines are written to a second page." }
                }
            }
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
