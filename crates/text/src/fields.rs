//! Which field or column holds the text.

use std::collections::BTreeSet;
use std::path::Path;

use super::keyed::Side;
use super::lines::ID_NAMES;

const TRUTH_NAMES: &[&str] = &[
    "reference",
    "ref",
    "truth",
    "ground_truth",
    "gt",
    "text",
    "sentence",
    "transcript",
    "transcription",
    "answers",
    "answer",
    "caption",
    "label",
    "references",
    "ref_text",
    "target",
];
/// Scripts copy the truth's row and add their own field, so the names that a truth may have come last.
const PREDICTION_NAMES: &[&str] = &[
    "pred_text",
    "prediction",
    "predictions",
    "pred",
    "predicted",
    "predicted_text",
    "predicted_answer",
    "hypothesis",
    "hyp",
    "hyp_text",
    "model_answer",
    "model_output",
    "output",
    "reply",
    "response",
    "transcription",
    "transcript",
    "text",
    "sentence",
    "answer",
    "caption",
];

/// Fields that are known not to hold a tool's text.
const OTHER_NAMES: &[&str] = &[
    "question",
    "prompt",
    "choices",
    "options",
    "class",
    "category",
    "speaker",
    "speaker_id",
    "client_id",
    "lang",
    "language",
    "locale",
    "split",
];

/// Whether `names` has a field for the truth and another for the prediction.
pub(super) fn has_both_sides<'a>(names: impl Iterator<Item = &'a String> + Clone) -> bool {
    let [truth, said] =
        [Side::Truth, Side::Predictions].map(|side| Fields::new(side).choose(names.clone()));
    truth.is_some() && said.is_some() && truth != said
}

/// Whether the field `other` may hold the prediction, in a row whose field `read` was taken for it.
pub(super) fn may_be_meant(read: &str, other: &str, its_text: &str) -> bool {
    let is_known = [ID_NAMES, OTHER_NAMES, TRUTH_NAMES]
        .iter()
        .any(|it| it.contains(&other));
    TRUTH_NAMES.contains(&read) && !is_known && its_text.contains(char::is_alphabetic)
}

/// Names of the field or column that holds the text of `side`, best first.
pub fn text_names(side: Side) -> &'static [&'static str] {
    match side {
        Side::Truth => TRUTH_NAMES,
        Side::Predictions => PREDICTION_NAMES,
    }
}

/// The fields of one file that could hold its text, and those that were read, by rank.
pub(super) struct Fields {
    pub(super) side: Side,
    seen: BTreeSet<usize>,
    read: BTreeSet<usize>,
}

impl Fields {
    pub(super) fn new(side: Side) -> Self {
        Self {
            side,
            seen: BTreeSet::new(),
            read: BTreeSet::new(),
        }
    }

    /// The best of a row's `names`.
    pub(super) fn choose<'a>(
        &mut self,
        names: impl Iterator<Item = &'a String>,
    ) -> Option<&'static str> {
        let known = text_names(self.side);
        let ranks = names.filter_map(|name| known.iter().position(|it| it == name));
        let best = ranks.inspect(|&rank| _ = self.seen.insert(rank)).min()?;
        self.read.insert(best);
        Some(known[best])
    }

    /// A tool's own field, and a field that may be a copy of the truth, if some rows were read from each.
    pub(super) fn mixed(&self) -> Option<[&'static str; 2]> {
        let read = || self.read.iter().map(|&rank| text_names(self.side)[rank]);
        let own = read().find(|name| !TRUTH_NAMES.contains(name))?;
        Some([own, read().find(|name| TRUTH_NAMES.contains(name))?])
    }

    /// Says which field was read, if there was a choice.
    pub(super) fn warning(&self, path: &Path) -> Option<String> {
        let listed = |ranks: &BTreeSet<usize>, between| {
            let names = ranks
                .iter()
                .map(|&rank| format!("`{}`", text_names(self.side)[rank]));
            names.collect::<Vec<_>>().join(between)
        };
        let what = match self.side {
            Side::Truth => "truth",
            Side::Predictions => "prediction",
        };
        (self.seen.len() > 1).then(|| {
            format!(
                "{}: of {}, the {what} is read from {}",
                path.display(),
                listed(&self.seen, " and "),
                listed(&self.read, ", or else ")
            )
        })
    }
}
