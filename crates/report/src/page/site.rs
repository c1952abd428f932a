//! The files of a site: an index, and for each run a page, a badge and its line.

use std::collections::{BTreeMap, HashSet};

use benchclaim_claim::{Outline, Run};
use benchclaim_ledger::{Id, LedgerError, Line};
use maud::{DOCTYPE, html};

use super::browser;
use super::checking::line_file;
use super::parts::{Beside, Page, PageOptions, SiteFile, anchor};
use crate::documents::badge::badge;
use crate::markup::finished;
use crate::{Piece, Report, words};

/// A report as a folder of pages.
pub struct Site<'a> {
    /// What the pages of the runs share.
    page: Page<'a>,
    runs: Vec<&'a Outline>,
}

fn file(name: String, text: String) -> SiteFile {
    let bytes = text.into_bytes();
    SiteFile { name, bytes }
}

/// `ENGINE-on-CORPUS` in lower case, with a hyphen for each run of other characters than letters and digits.
fn slug(run: &Outline) -> String {
    let part = |name: &str| {
        let name = name.to_ascii_lowercase();
        let words = name.split(|c: char| !c.is_ascii_alphanumeric());
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        format!("{:.80}", words.join("-"))
    };
    format!(
        "{}-on-{}",
        part(words::subject(run)),
        part(&run.subject.corpus)
    )
}

impl<'a> Site<'a> {
    /// The name of the index.
    pub const INDEX: &'static str = "index.html";
    /// The name of the page of every line.
    pub const HISTORY: &'static str = "history.html";

    /// The site of `report`. The leading claims, their replays and their challenges have pages, and so have the `latest` runs.
    pub fn new(report: &'a Report<'a>, options: &'a PageOptions, latest: usize) -> Self {
        let leading = report.featured.iter().copied();
        let answers = leading.clone().flat_map(|run| {
            let challenges = run
                .challengers
                .iter()
                .filter_map(|it| report.history.get(it.id)?.run());
            challenges.chain(report.replays_of(run))
        });
        let latest = report.runs.iter().copied().rev().take(latest);
        let mut paged = HashSet::<Id>::new();
        let runs = leading.chain(answers).chain(latest);
        let runs = runs.filter(|run| paged.insert(run.id)).collect();
        let page = Page {
            paged,
            index: Self::INDEX,
            ..Page::new(report, options)
        };
        Self { page, runs }
    }

    /// The runs that have a page.
    pub fn runs(&self) -> &[&'a Outline] {
        &self.runs
    }

    /// One of those runs in full, and its line as its writer made it.
    pub fn load(&self, run: &Outline) -> Result<(Run, Line), LedgerError> {
        let history = self.page.report.history;
        let line = history.line(run.id)?;
        let wrapped = line.wrapped().and_then(Result::ok);
        Ok((history.load(run)?, wrapped.unwrap_or(line)))
    }

    /// A page that lists lines, and so links to those with no page within itself.
    fn listing(&self) -> Page<'a> {
        Page {
            paged: self.page.paged.clone(),
            ..Page::new(self.page.report, self.page.options)
        }
    }

    /// The text of the [`INDEX`](Self::INDEX).
    pub fn index(&self) -> Result<impl Iterator<Item = Piece> + 'a, LedgerError> {
        self.listing().whole()
    }

    /// The text of the [`HISTORY`](Self::HISTORY), if the index has no room for every line.
    pub fn history(&self) -> Result<Option<impl Iterator<Item = Piece> + 'a>, LedgerError> {
        self.listing().history()
    }

    fn badge(&self, runs: &[&Outline], whole: Option<&Run>) -> String {
        badge(runs, whole, self.page.report.history.problems().is_empty())
    }

    /// The page of `run`, its badge, its `line`, and the pictures and recordings that the page shows.
    pub fn files_of(
        &self,
        run: &Run,
        line: &Line,
        beside: Beside,
    ) -> Result<Vec<SiteFile>, LedgerError> {
        let id = run.id.short();
        let mut files = vec![
            file(format!("{id}.html"), self.page.single(run, &beside)?),
            file(format!("{id}.svg"), self.badge(&[run], Some(run))),
        ];
        files.extend(
            beside
                .has_line
                .then(|| file(line_file(run), format!("{line}\n"))),
        );
        files.extend(beside.contrast.into_iter().flat_map(browser::media));
        Ok(files)
    }

    /// For each engine and corpus, a badge and an address that follow the current claim. Where
    /// several are current, the badge counts them and the address leads to the index.
    pub fn lasting(&self) -> Result<Vec<SiteFile>, LedgerError> {
        let report = self.page.report;
        let mut named = BTreeMap::<_, Vec<_>>::new();
        for &run in &report.featured {
            named.entry(slug(run)).or_default().push(run);
        }
        let mut files = vec![file("badge.svg".into(), report.badge())];
        for (slug, runs) in named {
            let (whole, address) = match runs[..] {
                [run] => (Some(report.history.load(run)?), self.page.address(run.id)),
                _ => (None, format!("{}#{}", Self::INDEX, anchor(runs[0].id))),
            };
            let forward = html! {
                (DOCTYPE) meta charset="utf-8"; meta http-equiv="refresh" content={"0; url=" (address)};
                title { (words::title(runs[0])) } a href=(address) { (words::title(runs[0])) }
            };
            files.push(file(format!("{slug}.html"), finished(forward)));
            files.push(file(
                format!("{slug}.svg"),
                self.badge(&runs, whole.as_ref()),
            ));
        }
        Ok(files)
    }
}
