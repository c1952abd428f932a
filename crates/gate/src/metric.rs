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
}

/// Whether two figures are the same, but for the last digits, in which platforms' logarithms differ.
pub fn same_figure(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-12 * a.abs().max(b.abs())
}
