//! Figures from what an outside scorer returned.

use std::collections::BTreeMap;

use benchclaim_gate::{Curve, Metric, Metrics, Spend, Timing};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::{Pool, Resampler};

/// One clip's tally under an outside scorer.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Stored {
    /// The wrapped task's own tally.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) own: Option<Box<RawValue>>,
    /// The scorer's score for this clip.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) score: Option<f64>,
    /// Its score for this clip at each setting of a ladder.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) rungs: Vec<f64>,
    /// Kept with the first clip of each run of the scorer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) report: Option<Report>,
}

/// What one run of the scorer said of its clips together.
#[derive(Serialize, Deserialize)]
pub(super) struct Report {
    pub(super) clips: usize,
    pub(super) metrics: Metrics,
    /// Whether the gated figure is the mean of the items. Only then can a subset be scored.
    pub(super) is_mean: bool,
    /// The gated figure with each part of the clips left out in turn, where it is no mean.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) without_parts: Vec<f64>,
}

pub(super) struct Scores<'a> {
    own: Option<Box<dyn Pool + 'a>>,
    metric: &'a Metric,
    clips: usize,
    /// The scorer's figures for all clips.
    whole: Metrics,
    /// Each clip's mean score, where those pool to the scorer's own figure.
    items: Option<Vec<f64>>,
    /// Each clip's mean score at each setting of a ladder.
    rungs: Vec<Vec<Option<f64>>>,
    /// The first report's figures with each part of the clips left out.
    without_parts: Vec<f64>,
}

fn mean(values: impl ExactSizeIterator<Item = Option<f64>>) -> Option<f64> {
    let count = values.len();
    Some(values.sum::<Option<f64>>()? / count as f64).filter(|mean| mean.is_finite())
}

impl<'a> Scores<'a> {
    pub(super) fn new(
        own: Option<Box<dyn Pool + 'a>>,
        metric: &'a Metric,
        clips: &[Vec<Stored>],
    ) -> Self {
        let reports: Vec<&Report> = clips.iter().flatten().flat_map(|it| &it.report).collect();
        let counts = reports.iter().map(|report| report.clips);
        let is_complete = counts.fold(0, usize::saturating_add) == clips.iter().flatten().count();
        let has_items = is_complete && reports.iter().all(|report| report.is_mean);
        let item = |rounds: &Vec<Stored>| mean(rounds.iter().map(|it| it.score));
        let items: Option<_> = clips.iter().map(item).collect();
        // Several reports on all clips are the rounds of a tool that is not deterministic.
        let is_whole = is_complete && reports.iter().all(|report| report.clips == clips.len());
        let names = reports.iter().flat_map(|report| report.metrics.keys());
        let whole = names.chain([&metric.name]).map(|name| {
            let rounds = reports.iter().map(|report| *report.metrics.get(name)?);
            (name.clone(), mean(rounds).filter(|_| is_whole))
        });
        let rungs = |rounds: &Vec<Stored>| {
            let at = |rung: usize| mean(rounds.iter().map(|it| it.rungs.get(rung).copied()));
            (0..rounds.first().map_or(0, |it| it.rungs.len()))
                .map(at)
                .collect()
        };
        Self {
            own,
            rungs: clips.iter().map(rungs).collect(),
            metric,
            clips: clips.len(),
            whole: whole.collect(),
            without_parts: (reports.first().filter(|_| is_whole))
                .map_or(Vec::new(), |report| report.without_parts.clone()),
            items: items.filter(|_| has_items),
        }
    }

    fn of_subset(&self, clips: &[usize]) -> Option<f64> {
        let items = self.items.as_ref()?;
        mean(clips.iter().map(|&clip| items.get(clip).copied()))
    }
}

#[warn(clippy::missing_trait_methods)]
impl Pool for Scores<'_> {
    fn metrics(&self, clips: &[usize]) -> Metrics {
        let own = self.own.as_ref().map(|own| own.metrics(clips));
        let mut metrics = own.unwrap_or_default();
        metrics.retain(|name, _| !self.whole.contains_key(name));
        if clips.iter().copied().eq(0..self.clips) {
            metrics.extend(self.whole.clone());
        }
        let gated = metrics.entry(self.metric.name.clone()).or_default();
        *gated = gated.or_else(|| self.of_subset(clips));
        metrics
    }

    fn curve(&self, clips: &[usize]) -> Option<Curve> {
        let mut curve = self.own.as_ref()?.curve(clips)?;
        (curve.quality, curve.direction) = (self.metric.name.clone(), self.metric.direction);
        for (rung, point) in curve.points.iter_mut().enumerate() {
            point.quality = mean(clips.iter().map(|&clip| *self.rungs.get(clip)?.get(rung)?));
        }
        Some(curve)
    }

    fn rates(&self, timing: &Timing) -> BTreeMap<String, f64> {
        self.own.iter().flat_map(|own| own.rates(timing)).collect()
    }

    fn spend(&self) -> Option<Spend> {
        self.own.as_ref()?.spend()
    }

    fn is_mute(&self) -> bool {
        self.own.as_ref().is_some_and(|own| own.is_mute())
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = self.own.as_ref().map(|own| own.notes()).unwrap_or_default();
        if self.items.is_none() && self.metric.value(&self.whole).is_some() {
            notes.push("No interval and no figure per class: the scorer gave no items whose mean is its score.".into());
        }
        notes
    }

    fn without_parts(&self) -> &[f64] {
        &self.without_parts
    }

    fn resampler<'b>(&'b self, _: &'b Metric) -> Resampler<'b> {
        Box::new(|clips| self.of_subset(clips))
    }
}
