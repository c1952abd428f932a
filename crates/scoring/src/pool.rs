//! Scorers with their tally type hidden, so that one run loop serves every task.

use std::collections::BTreeMap;

use benchclaim_gate::{Curve, Metric, Metrics, Spend, Timing};
use serde::de::DeserializeOwned;
use serde_json::value::{RawValue, to_raw_value};

use crate::{Case, Resampler, ScoreError, Scored, Scorer, Tally, TaskError};

/// Any [`Scorer`], with tallies as JSON.
pub trait AnyScorer: Send + Sync {
    /// Scores one output.
    fn tally(&self, case: &Case<'_>) -> Result<Scored<Box<RawValue>>, ScoreError>;

    /// Reads the tallies of some clips. A clip that was scored over several rounds has several.
    fn pool(&self, clips: &[Vec<&RawValue>]) -> Result<Box<dyn Pool + '_>, TaskError>;

    /// What is published of a private clip's `tally`, if not all of it. See [`Scorer::withhold`].
    fn withheld(&self, _tally: &RawValue) -> Option<Box<RawValue>> {
        None
    }
}

/// One tool's tallies, a clip each. Clips are named by index, and may be named twice.
pub trait Pool: Sync {
    /// The figures of some clips together.
    fn metrics(&self, clips: &[usize]) -> Metrics;
    /// The curve of some clips together. See [`Scorer::curve`].
    fn curve(&self, _clips: &[usize]) -> Option<Curve> {
        None
    }
    /// The task's rates over all clips.
    fn rates(&self, timing: &Timing) -> BTreeMap<String, f64>;
    /// The footprint over all clips, where that is not memory.
    fn spend(&self) -> Option<Spend>;
    /// The task's notes on all clips.
    fn notes(&self) -> Vec<String>;
    /// See [`Scorer::is_mute`].
    fn is_mute(&self) -> bool {
        false
    }
    /// The gated metric with each part of the clips left out in turn, if this pool cannot score
    /// other choices of clips and was told those.
    fn without_parts(&self) -> &[f64] {
        &[]
    }
    /// A function for `metric` alone, to call many times.
    fn resampler<'a>(&'a self, metric: &'a Metric) -> Resampler<'a>;
}

/// The error for a stored tally that its task cannot read.
pub fn bad_tally(error: serde_json::Error) -> TaskError {
    TaskError::input(
        "a tally",
        format_args!("{error}; it does not belong to this task"),
    )
}

/// The stored tallies of each clip.
pub(crate) fn read_tallies<T: DeserializeOwned>(
    clips: &[Vec<&RawValue>],
) -> impl Iterator<Item = Result<Vec<T>, TaskError>> {
    let read = |raw: &&RawValue| serde_json::from_str(raw.get()).map_err(bad_tally);
    clips.iter().map(move |all| all.iter().map(read).collect())
}

impl<S: Scorer> AnyScorer for S {
    fn tally(&self, case: &Case<'_>) -> Result<Scored<Box<RawValue>>, ScoreError> {
        let Scored { tally, flaw } = self.score(case)?;
        let tally = to_raw_value(&tally).map_err(bad_tally)?;
        Ok(Scored { tally, flaw })
    }

    fn pool(&self, clips: &[Vec<&RawValue>]) -> Result<Box<dyn Pool + '_>, TaskError> {
        let merged = read_tallies(clips).map(|rounds| Ok(S::Tally::sum(&rounds?)));
        let clips = merged.collect::<Result<_, TaskError>>()?;
        Ok(Box::new(Tallies {
            scorer: self,
            clips,
        }))
    }

    fn withheld(&self, tally: &RawValue) -> Option<Box<RawValue>> {
        let mut tally = serde_json::from_str(tally.get()).ok()?;
        self.withhold(&mut tally)
            .then(|| to_raw_value(&tally).ok())?
    }
}

struct Tallies<'a, S: Scorer> {
    scorer: &'a S,
    clips: Vec<S::Tally>,
}

impl<S: Scorer> Pool for Tallies<'_, S> {
    fn metrics(&self, clips: &[usize]) -> Metrics {
        let tally = S::Tally::sum(clips.iter().filter_map(|&clip| self.clips.get(clip)));
        let mut metrics = self.scorer.metrics(&tally);
        metrics
            .values_mut()
            .for_each(|value| *value = value.filter(|x| x.is_finite()));
        metrics
    }

    fn rates(&self, timing: &Timing) -> BTreeMap<String, f64> {
        let mut rates = self.scorer.rates(&S::Tally::sum(&self.clips), timing);
        rates.retain(|_, rate| rate.is_finite());
        rates
    }

    fn curve(&self, clips: &[usize]) -> Option<Curve> {
        let tally = S::Tally::sum(clips.iter().filter_map(|&clip| self.clips.get(clip)));
        self.scorer.curve(&tally)
    }

    fn spend(&self) -> Option<Spend> {
        self.scorer.spend(&S::Tally::sum(&self.clips))
    }

    fn is_mute(&self) -> bool {
        self.scorer.is_mute(&S::Tally::sum(&self.clips))
    }

    fn notes(&self) -> Vec<String> {
        self.scorer.notes(&S::Tally::sum(&self.clips))
    }

    fn resampler<'a>(&'a self, metric: &'a Metric) -> Resampler<'a> {
        (self.scorer.resampler(&self.clips))
            .unwrap_or_else(|| Box::new(|clips| metric.value(&self.metrics(clips))))
    }
}
