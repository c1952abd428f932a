//! What the sections of a page share: its options, and its small pieces of markup.

use std::collections::{HashMap, HashSet};

use benchclaim_claim::{Contrast, Outline, Spec};
use benchclaim_ledger::{BlobRef, Id};
use benchclaim_types::text::{head, inert_in_logs};
use maud::{Markup, html};

use crate::{Report, ToolClips, words};

/// What a page shows beside the ledger's own contents.
#[derive(Clone, Debug)]
pub struct PageOptions {
    /// The project's name.
    pub title: String,
    /// How many of the leading claims, and how many of the latest other runs, get their plots.
    pub plots: usize,
    /// The worst clips of some runs.
    pub worst: HashMap<Id, Vec<ToolClips>>,
    /// The name of the file beside the page that holds [`Report::history_html`], if there is one.
    pub history: Option<String>,
}

/// What the page of one run shows beside its line.
#[derive(Debug, Default)]
pub struct Beside {
    /// The clips on which the tools differ.
    pub contrast: Option<Contrast>,
    /// Each tool's worst clips, for a run whose tools do not differ.
    pub worst: Option<Vec<ToolClips>>,
    /// Whether the site has the line to download.
    pub has_line: bool,
    /// The line's evidence files, if the site has them all in its folder `evidence`.
    pub evidence: Vec<BlobRef>,
}

/// One file of a site.
#[derive(Debug)]
pub struct SiteFile {
    /// The file's path within the site. It is made of ids and plain letters alone.
    pub name: String,
    /// The file's contents.
    pub bytes: Vec<u8>,
}

impl Default for PageOptions {
    fn default() -> Self {
        Self {
            title: "Benchmark claims".into(),
            plots: 100,
            worst: HashMap::new(),
            history: None,
        }
    }
}

pub(super) struct Page<'a> {
    pub(super) report: &'a Report<'a>,
    pub(super) options: &'a PageOptions,
    /// The runs that have a card at the top.
    pub(super) carded: HashSet<Id>,
    /// The runs that have a page of their own beside this one.
    pub(super) paged: HashSet<Id>,
    /// The file in which the other lines are found. It is empty if that is this page.
    pub(super) index: &'static str,
}

impl<'a> Page<'a> {
    /// A page with no cards, in no site.
    pub(super) fn new(report: &'a Report<'a>, options: &'a PageOptions) -> Self {
        Self {
            report,
            options,
            carded: HashSet::new(),
            paged: HashSet::new(),
            index: "",
        }
    }

    /// The address at which the line `id` is shown most fully.
    pub(super) fn address(&self, id: Id) -> String {
        match self.paged.contains(&id) {
            true => format!("{}.html", id.short()),
            false => format!("{}#{}", self.index, anchor(id)),
        }
    }

    pub(super) fn link(&self, id: Id) -> Markup {
        html! { a.id href=(self.address(id)) { (id.short()) } }
    }
}

pub(super) fn anchor(id: Id) -> String {
    format!("l-{}", id.short())
}

pub(super) fn pill(label: &str) -> Markup {
    let tone = label.split(' ').next().unwrap_or(label);
    html! { span class={"pill " (tone)} { (label) } }
}

/// What a replay found.
pub(super) fn agreement(replay: &Outline) -> Markup {
    html! {
        (pill(words::agreement(replay).unwrap_or(&replay.status().to_string())))
        @if replay.imported { " imported" }
        @if replay.is_best_of_n() { " best-of-N" }
    }
}

/// A table that scrolls sideways on a narrow screen. Its first `text_columns` are aligned left.
pub(super) fn table(
    header: &[impl AsRef<str>],
    text_columns: usize,
    rows: impl IntoIterator<Item = Vec<Markup>>,
) -> Markup {
    html! {
        .scroll tabindex="0" { table class={"text-" (text_columns)} {
            thead { tr { @for name in header { th { (name.as_ref()) } } } }
            tbody { @for row in rows { tr { @for cell in row { td { (cell) } } } } }
        } }
    }
}

/// A list of names, each with its fact.
pub(super) fn facts(facts: impl IntoIterator<Item = (&'static str, String)>) -> Markup {
    html! { dl.facts { @for (name, fact) in facts { dt { (name) } dd { (fact) } } } }
}

/// Text from a tool or a clip, with its lines and spaces kept.
pub(super) fn verbatim(text: &str) -> Markup {
    html! { pre tabindex="0" { (inert_in_logs(&head(text, 4000).replace('\t', "    "))) } }
}

/// The command of `spec` as a shell would take it, unless it has none, or one that no shell could take.
pub(super) fn command(spec: &Spec) -> Markup {
    let line = shlex::try_join(spec.command.iter().map(String::as_str)).ok();
    let line = line.filter(|line| !line.is_empty() && line.len() < 4000);
    html! { @if let Some(line) = line { .wrapped { (verbatim(&line)) } } }
}

pub(super) fn texts(cells: impl IntoIterator<Item = String>) -> Vec<Markup> {
    cells.into_iter().map(|cell| html! { (cell) }).collect()
}

/// A ratio, over a bar that grows from the middle: left for better, right for worse, to a factor of 8.
pub(super) fn ratio(ratio: Option<f64>, in_words: fn(f64) -> String) -> Markup {
    let Some(ratio) = ratio else {
        return html! { span.dim { "-" } };
    };
    let reach = (ratio.log2().abs() / 3.0 * 50.0).clamp(0.0, 50.0).round();
    html! {
        span.ratio {
            b { (in_words(ratio)) }
            span.track { i class=(if ratio <= 1.0 { "below" } else { "above" }) style={"width:" (reach) "%"} {} }
        }
    }
}
