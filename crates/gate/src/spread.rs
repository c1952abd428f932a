//! How much two tools' pooled losses would vary over other clips of the same kind.

use benchclaim_types::schemars;
use serde::{Deserialize, Serialize};

use crate::{Interval, MetricKind, quantile};

/// Standard errors of the engine's loss and of one reference's. They serve a test against any bound.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Spread {
    /// The standard error of the engine's loss.
    pub engine: f64,
    /// The standard error of the reference's loss.
    pub reference: f64,
    /// The standard error of their difference.
    pub difference: f64,
    /// How many independent parts the clips were cut into.
    pub parts: u64,
    /// If set, the test adds one adverse clip to this many, in place of an adverse group.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clips: Option<u64>,
}

impl Spread {
    /// The spread shown by the two tools' `losses` on bootstrap samples of `groups` groups.
    pub fn of_bootstrap(losses: impl IntoIterator<Item = (f64, f64)>, groups: u64) -> Option<Self> {
        let inflation = groups as f64 / (groups as f64 - 1.0);
        Self::of(losses, groups, inflation)
    }

    /// The spread shown by the two tools' `losses` with each part of the clips left out in turn.
    pub fn of_jackknife(losses: &[(f64, f64)]) -> Option<Self> {
        let parts = losses.len() as u64;
        Self::of(losses.iter().copied(), parts, parts as f64 - 1.0)
    }

    /// The spread that the percentile intervals of a line of rule 1 imply, for a metric of this `scale`.
    /// They are those of the engine's metric, of the reference's, and of the difference in their losses.
    pub fn of_intervals(intervals: [Interval; 3], scale: f64, groups: u64) -> Option<Self> {
        let inflation = (groups as f64 / (groups as f64 - 1.0)).sqrt();
        let [engine, reference, difference] = intervals.map(|Interval { low, high, level }| {
            (high - low) / 2.0 / quantile::student((1.0 + level) / 2.0, u64::MAX) * inflation
        });
        (groups > 1).then_some(Self {
            engine: engine / scale,
            reference: reference / scale,
            difference,
            parts: groups,
            clips: None,
        })
    }

    /// This spread, for a metric of this `kind` on `clips` clips in `groups` groups. A recogniser can
    /// fail on all of a new speaker, but what surprises a codec is one file.
    pub fn for_kind(self, kind: MetricKind, clips: u64, groups: u64) -> Self {
        let clips = (matches!(kind, MetricKind::Size | MetricKind::Curves) && clips > groups)
            .then_some(clips);
        Self { clips, ..self }
    }

    fn of(
        losses: impl IntoIterator<Item = (f64, f64)>,
        parts: u64,
        inflation: f64,
    ) -> Option<Self> {
        let pairs: Vec<_> = (losses.into_iter())
            .filter(|(own, other)| own.is_finite() && other.is_finite())
            .collect();
        let error = |pick: fn(&(f64, f64)) -> f64| {
            let count = pairs.len() as f64;
            let mean = pairs.iter().map(pick).sum::<f64>() / count;
            let squares = pairs.iter().map(pick).map(|x| (x - mean) * (x - mean));
            Some((squares.sum::<f64>() / count * inflation).sqrt()).filter(|error| *error < 1e15)
        };
        (parts > 1 && pairs.len() > 1).then_some(())?;
        Some(Self {
            engine: error(|pair| pair.0)?,
            reference: error(|pair| pair.1)?,
            difference: error(|pair| pair.0 - pair.1)?,
            parts,
            clips: None,
        })
    }

    /// The variance of the engine's loss less `slope` times the reference's.
    pub(crate) fn variance(&self, slope: f64) -> f64 {
        let [own, other, difference] =
            [self.engine, self.reference, self.difference].map(|error| error * error);
        (slope * difference + (1.0 - slope) * (own - slope * other)).max(0.0)
    }
}
