//! A task's figures, and the one that is gated.

use std::collections::BTreeMap;

use benchclaim_types::schemars;
use serde::{Deserialize, Serialize};

/// A task's pooled figures by name: counts, and rates as fractions. `None` is "not measured".
pub type Metrics = BTreeMap<String, Option<f64>>;

/// Which way a metric is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    /// Like an error rate.
    Lower,
    /// Like an accuracy.
    Higher,
}

/// What sort of figure a metric is, which decides its slack and its test.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MetricKind {
    /// A share of the metric's scale, such as an error rate or an accuracy.
    #[default]
    Share,
    /// The share of outputs that are not exactly right. Correctness needs it to be 0, so it needs no test.
    Exact,
    /// The size of the outputs, which has no slack.
    Size,
    /// A score with no stated scale, which has no slack and may have no top.
    Open,
    /// How much larger the outputs are than a reference's at equal quality. It lies between two tools'
    /// curves, so the gate reads each rival's `rate_gap`. It has no slack.
    Curves,
}

impl MetricKind {
    pub(crate) fn is_share(&self) -> bool {
        *self == Self::Share
    }
}

/// The metric that the quality gate reads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Metric {
    /// Its key in [`Metrics`].
    pub name: String,
    /// Which way is better.
    pub direction: Direction,
    /// The value that stands for 100%.
    pub scale: f64,
}

impl Metric {
    /// A fraction of which less is better.
    pub fn lower(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            direction: Direction::Lower,
            scale: 1.0,
        }
    }

    /// A fraction of which more is better.
    pub fn higher(name: &str) -> Self {
        Self {
            direction: Direction::Higher,
            ..Self::lower(name)
        }
    }

    /// This metric's value, if it was measured.
    pub fn value(&self, metrics: &Metrics) -> Option<f64> {
        metrics
            .get(&self.name)
            .copied()
            .flatten()
            .filter(|value| value.is_finite())
    }

    /// `value` as a loss, of which less is always better.
    pub fn loss(&self, value: f64) -> f64 {
        match self.direction {
            Direction::Lower => value / self.scale,
            Direction::Higher => 1.0 - value / self.scale,
        }
    }

    /// The value that has this `loss`.
    pub fn value_of(&self, loss: f64) -> f64 {
        match self.direction {
            Direction::Lower => loss * self.scale,
            Direction::Higher => (1.0 - loss) * self.scale,
        }
    }

    /// How many times worse the value `own` is than `other`: the ratio of their losses, or for a score
    /// past its scale, which has no loss, the inverse ratio of the scores.
    pub fn times_worse(&self, own: f64, other: f64) -> f64 {
        let (own_loss, other_loss) = (self.loss(own), self.loss(other));
        match own_loss.min(other_loss) {
            _ if own_loss == other_loss => 1.0,
            ..0.0 if self.direction == Direction::Higher => other / own.max(0.0),
            ..0.0 => other / own.min(-0.0),
            _ => own_loss / other_loss,
        }
    }
}

/// Whether two figures are the same, but for the last digits, in which platforms' logarithms differ.
pub fn same_figure(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-12 * a.abs().max(b.abs())
}
