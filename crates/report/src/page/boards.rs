//! The leaderboards.

use benchclaim_claim::{Board, Place};
use benchclaim_ledger::LedgerError;
use maud::{Markup, html};

use super::charts;
use super::parts::{Page, ratio, table};
use crate::figures::{interval, number, range, shown};
use crate::pace::clock_name;
use crate::plot::Axis;
use crate::sentence::size;
use crate::words;

/// How many leaderboards, trends or sweeps are shown before the reader asks for more.
const UNFOLDED: usize = 4;

fn value(place: &Place) -> Option<f64> {
    place.run.record.evidence.metric.value(&place.tool.metrics)
}

/// Whether quality tells none of the tools apart.
fn is_level(board: &Board) -> bool {
    board.places.iter().all(|place| place.rank == Some(1))
}

/// The rank of `place`, with ties in quality broken by time. A tie that remains has no rank.
fn rank(board: &Board, place: &Place) -> Option<usize> {
    let tied = || board.places.iter().filter(|other| other.rank == place.rank);
    let is_decided = tied().count() == 1 || tied().all(|other| other.time.is_some());
    let ahead = tied().filter(|other| other.time < place.time).count();
    place.rank.filter(|_| is_decided).map(|rank| rank + ahead)
}

fn row(page: &Page, board: &Board, place: &Place) -> Vec<Markup> {
    let (tool, record) = (place.tool, &place.run.record);
    let planned = record
        .plan
        .tools
        .iter()
        .find(|planned| planned.spec.name == tool.name);
    let remarks = [
        planned.and_then(|planned| planned.spec.config.clone()),
        (tool.clips.faulty() > 0).then(|| format!("{} failed", tool.clips.faulty())),
        place.run.is_best_of_n().then(|| "best-of-N".into()),
    ];
    let rank = match (rank(board, place), place.rank) {
        (None, Some(_)) => "tie".to_owned(),
        (rank, _) => shown(rank),
    };
    let mut cells = vec![
        html! { (rank) },
        html! { b { (tool.name) } @for remark in remarks.iter().flatten() { " " small.dim { (remark) } } },
        html! {
            b { (shown(value(place).map(number))) }
            @if let Some(ends) = tool.interval.and_then(range) { small.range title=[tool.interval.and_then(interval)] { (ends) } }
        },
        ratio(place.time, words::times),
        ratio(place.footprint, words::times),
        page.link(place.run.id),
    ];
    if is_level(board) {
        cells.remove(2);
    }
    cells
}

fn board(page: &Page, board: &Board) -> Markup {
    let (corpus, metric) = (
        &board.latest.record.plan.corpus,
        &board.latest.record.evidence.metric,
    );
    let clock = clock_name(
        board
            .latest
            .record
            .plan
            .policy
            .of_part(board.scenario)
            .speed
            .clock,
    );
    let speeds = board.places.iter().map(|place| (place.tool, place.time));
    let chart = charts::quality_against_speed(
        speeds,
        metric,
        Axis::Ratio,
        &format!("{clock}, relative to {}", board.anchor),
    );
    let mut header = vec!["#", "tool", &metric.name, clock, "footprint", "line"];
    if is_level(board) {
        header.remove(2);
    }
    html! {
        article.panel {
            h3 { (words::within(&corpus.name, board.scenario)) }
            p.dim {
                (corpus.task) " · " (size(&board.latest.record)) " · digest " (corpus.digest.short())
                @if is_level(board) { " · all have the same quality" }
                " · " (clock) " and footprint relative to " (board.anchor)
                @for (name, value) in &corpus.options { " · " (name) " " (benchclaim_types::text::head(&value.to_string(), 40)) }
            }
            .beside {
                (table(&header, 2, board.places.iter().map(|place| row(page, board, place))))
                (charts::figure(&chart))
            }
        }
    }
}

impl Page<'_> {
    pub(super) fn boards(&self) -> Result<Markup, LedgerError> {
        let sources = self
            .report
            .history
            .load_all(&Board::sources(&self.report.runs))?;
        let mut boards = Board::all(&sources);
        // Two tools of the same quality in one run are a claim, which has its own card.
        let is_a_claim = |board: &Board| matches!(&board.places[..], [a, b] if a.run.id == b.run.id && is_level(board));
        boards.retain(|board| board.places.len() > 1 && !is_a_claim(board));
        self.some_of(&boards, |one| Ok(board(self, one)))
    }

    /// As many of `items` as may have plots, and a word on the rest.
    pub(super) fn some_of<T>(
        &self,
        items: &[T],
        show: impl Fn(&T) -> Result<Markup, LedgerError>,
    ) -> Result<Markup, LedgerError> {
        Ok(html! {
            @let shown = &items[..items.len().min(self.options.plots)];
            @let (first, folded) = shown.split_at(shown.len().min(UNFOLDED));
            @for item in first { "\n" (show(item)?) }
            @if !folded.is_empty() {
                details.more { summary { (folded.len()) " more" } @for item in folded { "\n" (show(item)?) } }
            }
            @if items.len() > self.options.plots {
                p.dim { (items.len() - self.options.plots) " more are left out; choose with " code { "--corpus" } ", or raise " code { "--plots" } "." }
            }
        })
    }
}
