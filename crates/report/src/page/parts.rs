//! What the sections of a page share: its options, and its small pieces of markup.

use std::collections::{HashMap, HashSet};

use benchclaim_ledger::Id;
use maud::{Markup, html};

use crate::{Report, ToolClips};

/// What a page shows beside the ledger's own contents.
#[derive(Clone, Debug)]
pub struct PageOptions {
    /// The project's name.
    pub title: String,
    /// How many of the leading claims, and how many of the latest other runs, get their plots.
    pub plots: usize,
    /// The worst clips of some runs.
    pub worst: HashMap<Id, Vec<ToolClips>>,
}

impl Default for PageOptions {
    fn default() -> Self {
        Self {
            title: "Benchmark claims".into(),
            plots: 100,
            worst: HashMap::new(),
        }
    }
}

pub(super) struct Page<'a> {
    pub(super) report: &'a Report<'a>,
    pub(super) options: &'a PageOptions,
    /// The runs that have a card at the top.
    pub(super) carded: HashSet<Id>,
}

pub(super) fn anchor(id: Id) -> String {
    format!("l-{}", id.short())
}

pub(super) fn link(id: Id) -> Markup {
    html! { a.id href={"#" (anchor(id))} { (id.short()) } }
}

pub(super) fn pill(label: &str) -> Markup {
    let tone = label.split(' ').next().unwrap_or(label);
    html! { span class={"pill " (tone)} { (label) } }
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
