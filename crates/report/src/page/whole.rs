//! The page's frame, its overview, and the order of its sections.

use base64::Engine as _;
use benchclaim_claim::{Outline, Status};
use benchclaim_ledger::LedgerError;
use benchclaim_types::Digest;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::lines;
use super::parts::{Page, PageOptions};
use crate::figures::counted;
use crate::markup::finished;
use crate::{Piece, Report, words};

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");

/// An anchor, a title, an introduction and the contents.
type Section = (&'static str, &'static str, &'static str, Markup);

impl Page<'_> {
    /// Each section that has anything in it.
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
                "Each tool's latest result, ranked by quality among those scored alike on the same data. Times are compared only within one run.",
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
                "retractions",
                "Retractions",
                "A withdrawn line stays in the ledger, and still counts as an attempt.",
                self.retractions()?,
            ),
            (
                "history",
                "History",
                "Every line, newest first, losses included.",
                self.lines()?,
            ),
        ];
        Ok(sections
            .into_iter()
            .filter(|section| !section.3.0.is_empty())
            .collect())
    }

    fn overview(&self) -> Markup {
        let (report, problems) = (self.report, self.report.history.problems());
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
                dl.counts { @for (count, name) in figures { div { dt { (name) } dd { (count) } } } }
            }
            @if !problems.is_empty() {
                .alert role="alert" {
                    b { "This ledger does not verify." }
                    ul { @for problem in problems.iter().take(20) { li { (problem) } } }
                    @if problems.len() > 20 { "There are " (problems.len() - 20) " more; " code { "bench verify" } " lists them." }
                }
            }
        }
    }

    fn whole(&self) -> Result<Markup, LedgerError> {
        let (sections, title) = (self.sections()?, &self.options.title);
        let script = SCRIPT.replace('\r', "");
        let hash = base64::engine::general_purpose::STANDARD.encode(Digest::of(&script).0);
        Ok(html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content={"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-" (hash) "'"};
                    title { (title) ": " (words::tally(&self.report.featured).0) }
                    style { (PreEscaped(STYLE.replace('\r', ""))) }
                }
                body {
                    header { .wrap {
                        a.brand href="#" { (title) }
                        nav { @for (id, name, ..) in &sections { a href={"#" (id)} { (name) } } }
                    } }
                    main.wrap {
                        (self.overview())
                        @for (id, name, introduction, contents) in sections {
                            "\n" section id=(id) { h2 { (name) } p.dim.introduction { (introduction) } (contents) }
                        }
                    }
                    footer.wrap.dim {
                        "Made by bench " (env!("CARGO_PKG_VERSION")) ". Check it with " code { "bench verify --deep" } ". Only "
                        code { "bench replay" } " runs the tools again, and a run that was never appended cannot be seen."
                    }
                    script { (PreEscaped(script)) }
                }
            }
        })
    }
}

impl Report<'_> {
    /// One page with everything in it.
    pub fn html<'p>(
        &'p self,
        options: &'p PageOptions,
    ) -> Result<impl Iterator<Item = Piece> + 'p, LedgerError> {
        let carded = self.featured.iter().take(options.plots);
        let page = Page {
            report: self,
            options,
            carded: carded.map(|run| run.id).collect(),
        };
        let whole = finished(page.whole()?);
        let (before, after) = whole.split_once(lines::OLDER).unwrap_or((&whole, ""));
        let [before, after] = [before, after].map(|text| [Ok(text.to_owned())]);
        Ok(before.into_iter().chain(page.older_rows()).chain(after))
    }
}
