//! The leaderboards.

use benchclaim_claim::{Board, Place};
use benchclaim_ledger::LedgerError;
use maud::{Markup, html};

use super::charts;
use super::parts::{Page, link, ratio, table};
use crate::figures::{interval, number, range, shown};
use crate::pace::clock_name;
use crate::plot::Axis;
use crate::sentence::size;
use crate::words;

fn row(place: &Place) -> Vec<Markup> {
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
    vec![
        html! { (shown(place.rank)) },
        html! { b { (tool.name) } @for remark in remarks.iter().flatten() { " " small.dim { (remark) } } },
        html! {
            b { (shown(record.evidence.metric.value(&tool.metrics).map(number))) }
            @if let Some(ends) = tool.interval.and_then(range) { small.range title=[tool.interval.and_then(interval)] { (ends) } }
        },
        ratio(place.time, words::times),
        ratio(place.footprint, words::times),
        link(place.run.id),
    ]
}

fn board(board: &Board) -> Markup {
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
    html! {
        article.panel {
            h3 { (words::within(&corpus.name, board.scenario)) }
            p.dim {
                (corpus.task) " · " (size(&board.latest.record)) " · digest " (corpus.digest.short())
                " · " (clock) " and footprint relative to " (board.anchor)
                @for (name, value) in &corpus.options { " · " (name) " " (benchclaim_types::text::head(&value.to_string(), 40)) }
            }
            .beside {
                (table(&["#", "tool", &metric.name, clock, "footprint", "line"], 2, board.places.iter().map(row)))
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
        boards.retain(|board| board.places.len() > 1);
        self.some_of(&boards, |one| Ok(board(one)))
    }

    /// As many of `items` as may have plots, and a word on the rest.
    pub(super) fn some_of<T>(
        &self,
        items: &[T],
        show: impl Fn(&T) -> Result<Markup, LedgerError>,
    ) -> Result<Markup, LedgerError> {
        Ok(html! {
            @for item in items.iter().take(self.options.plots) { "\n" (show(item)?) }
            @if items.len() > self.options.plots {
                p.dim { (items.len() - self.options.plots) " more are left out; choose with " code { "--corpus" } ", or raise " code { "--plots" } "." }
            }
        })
    }
}
