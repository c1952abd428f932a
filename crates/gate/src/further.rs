//! Bounds on further metrics, which the quality gate checks beside the gated one.

use benchclaim_types::schemars;
use serde::{Deserialize, Serialize};

use crate::Metric;

/// The bounds on one further metric, in its own units. They name their side, so the metric needs no direction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct MetricBounds {
    /// The least value of the metric.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub floor: Option<f64>,
    /// The greatest value of the metric.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ceiling: Option<f64>,
    /// The most by which the engine's figure may be below a rival's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_drop: Option<f64>,
    /// The most by which the engine's figure may be above a rival's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_rise: Option<f64>,
}

impl MetricBounds {
    /// Each bound against a rival as a margin, with the metric `name` in the direction that it guards.
    pub fn margins(&self, name: &str) -> impl Iterator<Item = (Metric, f64)> + use<> {
        let drop = self.max_drop.map(|margin| (Metric::higher(name), margin));
        let rise = self.max_rise.map(|margin| (Metric::lower(name), margin));
        drop.into_iter().chain(rise)
    }
}
