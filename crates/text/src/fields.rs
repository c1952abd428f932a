//! Which field or column holds the text.

use std::collections::BTreeSet;
use std::path::Path;

use super::keyed::Side;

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
];
/// Scripts copy the truth's row and add their own field, so the names that a truth may have come last.
const PREDICTION_NAMES: &[&str] = &[
    "pred_text",
    "prediction",
    "pred",
    "predicted_text",
    "predicted_answer",
    "hypothesis",
    "hyp",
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
