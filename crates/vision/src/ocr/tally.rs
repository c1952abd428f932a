//! Counts one page's errors.

use std::collections::BTreeMap;

use benchclaim_gate::Metrics;
use benchclaim_scoring::{Tally, metrics};
use benchclaim_text::{Counts, Edit, align, aligned_view, count_words};
use benchclaim_types::text::{head, printable, single_spaced};
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

use super::layout::Regions;

const SHOWN_CONFUSIONS: usize = 10;
/// How many stretches of a page with errors are shown.
const SHOWN_BLOCKS: usize = 4;

/// The options of the task.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Settings {
    #[serde(default)]
    pub(super) characters: Unit,
    #[serde(default)]
    pub(super) regions: Regions,
}

/// What counts as one character.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Unit {
    /// A letter with its marks, as dinglehopper counts.
    #[default]
    #[serde(alias = "grapheme")]
    Graphemes,
    /// As jiwer counts.
    #[serde(alias = "codepoints", alias = "codepoint", alias = "code-point")]
    CodePoints,
}

/// A true character, what it was read as, and how often. An empty side is a deletion or insertion.
pub(super) type Confusion = (String, String, u64);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct PageTally {
    pages: u64,
    pub(super) characters: Counts,
    words: Counts,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) confusions: Vec<Confusion>,
}

/// NFC, with each run of white space made one space and the ends trimmed.
fn prepare(text: &str) -> String {
    single_spaced(text).nfc().collect()
}

/// The stretches in which two texts differ, aligned.
pub(super) fn view(truth: &str, reading: &str) -> String {
    aligned_view(&prepare(truth), &prepare(reading), SHOWN_BLOCKS)
}

impl Unit {
    fn split(self, text: &str) -> Vec<&str> {
        match self {
            Self::Graphemes => text.graphemes(true).collect(),
            Self::CodePoints => text.split_inclusive(|_| true).collect(),
        }
    }
}

impl PageTally {
    pub(super) fn new(truth: &str, reading: &str, unit: Unit) -> Self {
        let (truth, reading) = (prepare(truth), prepare(reading));
        let (wanted, read) = (unit.split(&truth), unit.split(&reading));
        let edits = align(&wanted, &read);
        let count = |kind| edits.iter().filter(|&&edit| edit == kind).count() as u64;
        let (mut wanted, mut read) = (wanted.into_iter(), read.into_iter());
        let errors = edits.iter().filter_map(|&edit| {
            let from = if edit == Edit::Insert {
                ""
            } else {
                wanted.next()?
            };
            let to = if edit == Edit::Delete {
                ""
            } else {
                read.next()?
            };
            (edit != Edit::Hit).then_some((from, to, 1))
        });
        Self {
            pages: 1,
            confusions: commonest_first(errors),
            characters: Counts {
                hits: count(Edit::Hit),
                substitutions: count(Edit::Substitute),
                deletions: count(Edit::Delete),
                insertions: count(Edit::Insert),
            },
            words: count_words(&truth, &reading),
        }
    }

    pub(super) fn metrics(&self) -> Metrics {
        let count = |count: u64| Some(count as f64);
        let rate = |counts: Counts| (self.pages > 0).then(|| counts.rate());
        metrics([
            ("cer", rate(self.characters)),
            ("wer", rate(self.words)),
            ("char_errors", count(self.characters.errors())),
            ("chars", count(self.characters.reference_len())),
            ("substitutions", count(self.characters.substitutions)),
            ("deletions", count(self.characters.deletions)),
            ("insertions", count(self.characters.insertions)),
            ("word_errors", count(self.words.errors())),
            ("words", count(self.words.reference_len())),
            ("pages", count(self.pages)),
        ])
    }

    /// Each distinct confusion once, commonest first.
    pub(super) fn confusions(&self) -> Vec<Confusion> {
        commonest_first(
            self.confusions
                .iter()
                .map(|(from, to, n)| (from.as_str(), to.as_str(), *n)),
        )
    }

    pub(super) fn confusion_table(&self) -> Vec<String> {
        let rows = self.confusions().into_iter().take(SHOWN_CONFUSIONS);
        let rows =
            rows.map(|(from, to, times)| format!("{times:>7}  {} → {}", named(&from), named(&to)));
        let title = (!self.confusions.is_empty())
            .then(|| "Commonest confusions, truth → output:".to_owned());
        title.into_iter().chain(rows).collect()
    }
}

impl Tally for PageTally {
    fn merge(&mut self, other: &Self) {
        self.pages = self.pages.saturating_add(other.pages);
        self.characters += other.characters;
        self.words += other.words;
        self.confusions.extend_from_slice(&other.confusions);
    }
}

/// A character, with its code points where it could pass for another.
fn named(character: &str) -> String {
    let shown = printable(&head(character, 8)).into_owned();
    match character {
        "" => "(nothing)".to_owned(),
        " " => "(space)".to_owned(),
        _ if character.is_ascii() => shown,
        _ => character
            .chars()
            .take(8)
            .fold(shown, |text, c| format!("{text} U+{:04X}", u32::from(c))),
    }
}

fn commonest_first<'a>(
    confusions: impl Iterator<Item = (&'a str, &'a str, u64)>,
) -> Vec<Confusion> {
    let mut counts = BTreeMap::<_, u64>::new();
    for (from, to, times) in confusions {
        let count = counts.entry((from, to)).or_default();
        *count = count.saturating_add(times);
    }
    let mut sorted: Vec<Confusion> = counts
        .into_iter()
        .map(|((from, to), times)| (from.into(), to.into(), times))
        .collect();
    sorted.sort_by_key(|&(_, _, times)| std::cmp::Reverse(times));
    sorted
}
