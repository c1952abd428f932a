//! How outputs become counts, and counts become figures.

use std::collections::BTreeMap;

use benchclaim_gate::{Curve, Metrics, Spend, Timing};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::case::{Case, ScoreError, Scored};

/// The gated metric of some clips, given by index and with repeats.
pub type Resampler<'a> = Box<dyn Fn(&[usize]) -> Option<f64> + Sync + 'a>;

/// How a task's outputs become figures.
pub trait Scorer: Send + Sync {
    /// What is counted for one clip, or for many.
    type Tally: Tally;

    /// Scores one output. Called in parallel, outside any timed span.
    fn score(&self, case: &Case<'_>) -> Result<Scored<Self::Tally>, ScoreError>;

    /// The figures of a tally: its rates as fractions, and the counts that they come from.
    /// They go into the ledger line, so keep them to a few kilobytes.
    fn metrics(&self, tally: &Self::Tally) -> Metrics;

    /// Rates that need a tool's times too, such as a real-time factor. `tally` covers each clip once.
    fn rates(&self, _tally: &Self::Tally, _timing: &Timing) -> BTreeMap<String, f64> {
        BTreeMap::new()
    }

    /// The rate and the quality at each setting of a ladder, in a task whose metric lies between curves.
    fn curve(&self, _tally: &Self::Tally) -> Option<Curve> {
        None
    }

    /// The footprint, where that is not memory.
    fn spend(&self, _tally: &Self::Tally) -> Option<Spend> {
        None
    }

    /// Lines for a person to read about the whole tally, such as the commonest confusions.
    fn notes(&self, _tally: &Self::Tally) -> Vec<String> {
        Vec::new()
    }

    /// Takes out of one clip's tally what only the notes need and what quotes the clip, and says
    /// whether there was any. This is done where the corpus is private.
    fn withhold(&self, _tally: &mut Self::Tally) -> bool {
        false
    }

    /// Whether the tool gave nothing at all, though some clip called for something. That fails
    /// correctness even in a task where one empty output is a fair answer.
    fn is_mute(&self, _tally: &Self::Tally) -> bool {
        false
    }

    /// A quicker way than merging to score each bootstrap sample of `clips`.
    fn resampler<'a>(&'a self, _clips: &'a [Self::Tally]) -> Option<Resampler<'a>> {
        None
    }
}

/// Counts that merge. They are committed as evidence, so they hold no input and no truth, and
/// their JSON form is a stored format.
pub trait Tally: Default + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// Adds `other`, which may be a clip that was added before.
    fn merge(&mut self, other: &Self);

    /// Some tallies together.
    fn sum<'a>(tallies: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut sum = Self::default();
        tallies.into_iter().for_each(|tally| sum.merge(tally));
        sum
    }
}

/// `part` over `whole`, unless there is no whole.
pub fn share(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

/// Metrics from names and values.
pub fn metrics<const N: usize>(figures: [(&str, Option<f64>); N]) -> Metrics {
    figures.map(|(name, value)| (name.to_owned(), value)).into()
}

/// For leaving a count of zero out of a stored tally.
pub fn is_zero(count: &u64) -> bool {
    *count == 0
}
