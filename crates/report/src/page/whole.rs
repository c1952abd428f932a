//! The whole report: its overview, the order of its sections, and the history beside it.

use benchclaim_claim::{Outline, Status};
use benchclaim_ledger::LedgerError;
use maud::{Markup, html};

use super::frame::Section;
use super::lines::MOST_ROWS;
use super::parts::{Page, PageOptions};
use crate::figures::counted;
use crate::{Piece, Report, words};

impl Page<'_> {
    fn sections(&self) -> Result<Vec<Section>, LedgerError> {
        let cards = self.report.featured(self.options.plots)?;
        let left_out = self.report.featured.len() - self.carded.len();
        let claims = html! {
            @for run in &cards { (self.card(run)) }
            @if left_out > 0 { p.dim { (left_out) " more are in the history." } }
        };
        let sections = [
            (
                "claims",
                "Claims",
                "A claim holds only if all four gates pass on the holdout. Each figure compares the engine with its rival in the same run.",
                claims,
            ),
            (
                "leaderboard",
                "Leaderboard",
                "Each tool's latest result, ranked by quality and then by time among those scored alike on the same data. Times are compared only within one run.",
                self.boards()?,
            ),
            (
                "trends",
                "Trends",
                "The engine's ratio to a reference, attempt by attempt. A dashed rule marks a lasting change.",
                self.trends()?,
            ),
            (
                "sweeps",
                "Sweeps",
                "A claim at each value of a parameter, or each size of input. A dashed line is the fitted power law.",
                self.sweeps()?,
            ),
            (
                "replays",
                "Replays",
                "Runs of an earlier line's plan, and whether they bore it out.",
                self.replays()?,
            ),
            (
                "challenges",
                "Challenges",
                "A claim that somebody else ran again, against a rival that they set up themselves.",
                self.challenges(),
            ),
            (
                "retractions",
                "Retractions",
                "A withdrawn line stays in the ledger, and still counts as an attempt.",
                self.retractions()?,
            ),
            (
                "history",
                "History",
                "Every line, newest first, losses included.",
                self.lines(MOST_ROWS)?,
            ),
        ];
        Ok(sections.into())
    }

    fn overview(&self) -> Markup {
        let report = self.report;
        let count =
            |fits: &dyn Fn(&Outline) -> bool| report.runs.iter().filter(|run| fits(run)).count();
        let figures = [
            (count(&|run| run.attempt.is_some()), "attempts"),
            (
                count(&|run| run.is_own() && run.status() == Status::Fails),
                "lost",
            ),
            (
                count(&|run| words::agreement(run) == Some("agrees")),
                "replays agree",
            ),
            (count(&|run| run.retraction.is_some()), "retracted"),
        ];
        let latest = report.entries.iter().filter_map(|entry| entry.time()).max();
        html! {
            .overview {
                div {
                    h1 { (words::tally(&report.featured).0) }
                    p.dim {
                        (counted(report.entries.len() as u64, "line"))
                        @if let Some(latest) = latest { ", the latest from " (words::time(latest)) " UTC" }
                        ". Each verdict was judged again for this page."
                    }
                }
                dl.counts { @for (count, name) in figures.into_iter().filter(|(count, name)| *count > 0 || *name == "lost") { div { dt { (name) } dd { (count) } } } }
            }
        }
    }
}

impl<'a> Page<'a> {
    /// The report, with a card for each leading claim.
    pub(super) fn whole(mut self) -> Result<impl Iterator<Item = Piece> + 'a, LedgerError> {
        let (featured, options) = (&self.report.featured, self.options);
        self.carded = featured
            .iter()
            .take(options.plots)
            .map(|run| run.id)
            .collect();
        let title = format!("{}: {}", options.title, words::tally(featured).0);
        let whole = self.framed(&title, self.overview(), self.sections()?);
        Ok(self.with_older_rows(whole, MOST_ROWS))
    }

    /// Every line and nothing else, unless the report has room for them all.
    pub(super) fn history(self) -> Result<Option<impl Iterator<Item = Piece> + 'a>, LedgerError> {
        let count = self.report.entries.len();
        if count <= MOST_ROWS {
            return Ok(None);
        }
        let top = html! { .overview { h1 { (counted(count as u64, "line")) } } };
        let lines = (
            "history",
            "History",
            "Every line, newest first, losses included.",
            self.lines(count)?,
        );
        let whole = self.framed(
            &format!("{}: history", self.options.title),
            top,
            vec![lines],
        );
        Ok(Some(self.with_older_rows(whole, count)))
    }
}

impl Report<'_> {
    /// One page with the claims, and the latest 500 lines of the history.
    pub fn html<'p>(
        &'p self,
        options: &'p PageOptions,
    ) -> Result<impl Iterator<Item = Piece> + 'p, LedgerError> {
        Page::new(self, options).whole()
    }

    /// A page of every line, if there are more than [`html`](Self::html) holds.
    pub fn history_html<'p>(
        &'p self,
        options: &'p PageOptions,
    ) -> Result<Option<impl Iterator<Item = Piece> + 'p>, LedgerError> {
        Page::new(self, options).history()
    }
}
