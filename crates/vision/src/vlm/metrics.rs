//! The built-in metrics. Each scores one reply from 0 to 1, and pools as a mean.

use std::collections::BTreeMap;

use benchclaim_gate::Metrics;
use benchclaim_scoring::{Tally, final_answer, without_thinking};
use benchclaim_text::distance;
use benchclaim_types::text::single_spaced;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::items::Item;
use super::{choice, vqa};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum BuiltIn {
    #[default]
    #[serde(alias = "exact")]
    ExactMatch,
    #[serde(alias = "choice")]
    MultipleChoice,
    #[serde(alias = "vqa")]
    VqaAccuracy,
    Anls,
}

impl BuiltIn {
    const ALL: [Self; 4] = [
        Self::ExactMatch,
        Self::MultipleChoice,
        Self::VqaAccuracy,
        Self::Anls,
    ];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::ExactMatch => "exact_match",
            Self::MultipleChoice => "multiple_choice",
            Self::VqaAccuracy => "vqa_accuracy",
            Self::Anls => "anls",
        }
    }

    /// What an item must have for this metric to score it.
    pub(super) fn needs(self) -> &'static str {
        match self {
            Self::ExactMatch | Self::Anls => "an answer",
            Self::MultipleChoice => "an answer that is yes, no, a letter, or one of its `choices`",
            Self::VqaAccuracy => "the answers of at least four people",
        }
    }

    /// `None` where the item lacks what the metric [needs](Self::needs).
    pub(super) fn score(self, item: &Item, reply: &str) -> Option<f64> {
        let answers = item.answers.iter();
        // A choice may be argued for in many words, which are read as a whole.
        let reply = match (self, final_answer(reply)) {
            (Self::MultipleChoice, marked) if choice::bare_letter(marked).is_none() => {
                without_thinking(reply)
            }
            (_, marked) => marked,
        };
        let reply = item.same_number(reply).unwrap_or(reply);
        match self {
            Self::ExactMatch => {
                best(answers.map(|answer| f64::from(plain(answer) == plain(reply))))
            }
            Self::MultipleChoice => {
                best(answers.filter_map(|answer| picks(item, answer, reply).map(f64::from)))
            }
            Self::VqaAccuracy => {
                (answers.len() >= vqa::FEWEST_ANSWERS).then(|| vqa::accuracy(reply, &item.answers))
            }
            Self::Anls => best(answers.map(|answer| similarity(answer, reply))),
        }
    }
}

fn best(scores: impl Iterator<Item = f64>) -> Option<f64> {
    scores.reduce(f64::max)
}

/// In lower case and NFC, with single spaces.
fn folded(text: &str) -> String {
    single_spaced(text).to_lowercase().nfc().collect()
}

/// Folded, and less a full stop at the end.
fn plain(text: &str) -> String {
    folded(text.trim_end().strip_suffix('.').unwrap_or(text))
}

/// Whether `reply` picks `answer`, if that is something to pick.
fn picks(item: &Item, answer: &str, reply: &str) -> Option<bool> {
    let by_text = item
        .choices
        .iter()
        .position(|choice| plain(choice) == plain(answer));
    let by_letter = choice::bare_letter(answer)
        .filter(|&at| item.choices.is_empty() || at < item.choices.len());
    match (by_letter.or(by_text), plain(answer).as_str()) {
        (Some(right), _) => Some(choice::picked(reply, &item.choices) == Some(right)),
        (None, word @ ("yes" | "no")) => Some(choice::yes_or_no(reply) == Some(word == "yes")),
        (None, _) => None,
    }
}

/// One less the normalised Levenshtein distance, or 0 where half or more differs.
fn similarity(answer: &str, reply: &str) -> f64 {
    let (answer, reply) = (folded(answer), folded(reply));
    // The benchmark's scorer takes lengths in upper case, where `ß` is two letters.
    let length = |text: &str| text.to_uppercase().chars().count();
    let chars = |text: &str| text.chars().collect::<Vec<_>>();
    let share = distance(&chars(&answer), &chars(&reply)) as f64
        / length(&answer).max(length(&reply)).max(1) as f64;
    if share < 0.5 { 1.0 - share } else { 0.0 }
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Points {
    items: u64,
    /// For each metric, how many items it could score, and the sum of their scores.
    sums: BTreeMap<BuiltIn, (u64, f64)>,
}

impl Points {
    pub(super) fn of(item: &Item, reply: &str) -> Self {
        let scores = BuiltIn::ALL
            .into_iter()
            .filter_map(|it| Some((it, (1, it.score(item, reply)?))));
        Self {
            items: 1,
            sums: scores.collect(),
        }
    }

    /// The mean, if the metric scored every item.
    pub(super) fn mean(&self, metric: BuiltIn) -> Option<f64> {
        let &(scored, sum) = self.sums.get(&metric)?;
        (scored == self.items && scored > 0).then(|| sum / scored as f64)
    }

    pub(super) fn metrics(&self) -> Metrics {
        let means = BuiltIn::ALL
            .into_iter()
            .map(|metric| (metric.name().to_owned(), self.mean(metric)));
        means
            .chain([("items".to_owned(), Some(self.items as f64))])
            .collect()
    }
}

impl Tally for Points {
    fn merge(&mut self, other: &Self) {
        self.items = self.items.saturating_add(other.items);
        for (&metric, &(scored, sum)) in &other.sums {
            let total = self.sums.entry(metric).or_default();
            *total = (total.0.saturating_add(scored), total.1 + sum);
        }
    }
}
