//! The bounds that a claim must meet.

use std::collections::BTreeMap;

use benchclaim_types::schemars;
use benchclaim_types::{Bytes, Nanos};
use serde::{Deserialize, Serialize};

use crate::{MetricBounds, Standing};

/// The version of the rules for a new claim. [`judge`](crate::judge) applies any from 1 to this.
pub const RULE: u32 = 2;

/// The bounds of all gates. Correctness has none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Policy {
    /// The version of the rules that these bounds belong to.
    pub rule: u32,
    /// Bounds on the task's metric.
    pub quality: QualityPolicy,
    /// Bounds on time, and how many rounds may decide it.
    pub speed: SpeedPolicy,
    /// Bounds on memory and size.
    pub footprint: FootprintPolicy,
    /// Whole policies for the scenarios that have their own.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub scenarios: BTreeMap<String, Policy>,
}

/// Bounds on the task's metric.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct QualityPolicy {
    /// The engine's loss may be this multiple of a reference's...
    pub max_ratio: f64,
    /// ...or this much above it.
    pub slack: f64,
    /// The most by which the engine may be worse, in the metric's own units. It takes the place of
    /// `max_ratio` and `slack`, unless `max_ratio_is_set`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub margin: Option<f64>,
    /// Whether `max_ratio` was asked for, so that it holds beside a margin.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub max_ratio_is_set: bool,
    /// The level of the test. With 0 or none, the pooled figures are compared as they are.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub confidence: Option<f64>,
    /// The least value of the metric itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub floor: Option<f64>,
    /// The greatest value of the metric itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ceiling: Option<f64>,
    /// Bounds on further metrics, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub metrics: BTreeMap<String, MetricBounds>,
}

/// Which time of a round is gated.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Clock {
    /// Elapsed time from end to end, a served tool's loading included.
    Wall,
    /// User and system time of the whole process tree.
    Cpu,
    /// Elapsed time less a served tool's loading.
    Warm,
}

/// Bounds on time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct SpeedPolicy {
    /// A round is won if the engine takes less than this multiple of the reference's time.
    pub max_ratio: f64,
    /// The same, against an earlier build of the engine.
    pub baseline_ratio: f64,
    /// The gated clock.
    pub clock: Clock,
    /// The level of the sign test; 0 is plain best-of-N.
    pub confidence: f64,
    /// If set, a decided race goes on until its interval is within this share of its figure.
    /// Otherwise it aims for [`USUAL_PRECISION`](Self::USUAL_PRECISION), for a short while.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub precision: Option<f64>,
    /// Rounds stop here, decided or not.
    pub max_rounds: u32,
    /// Rounds stop when they have taken this long.
    #[serde(rename = "budget_ns")]
    pub budget: Nanos,
    /// If set, exactly this many rounds are run, and judged once at the end.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rounds: Option<u32>,
    /// The greatest median time for one clip.
    #[serde(rename = "p50_ns", default, skip_serializing_if = "Option::is_none")]
    pub p50: Option<Nanos>,
    /// The greatest 99th percentile of the time for one clip.
    #[serde(rename = "p99_ns", default, skip_serializing_if = "Option::is_none")]
    pub p99: Option<Nanos>,
}

/// Bounds on memory and size.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct FootprintPolicy {
    /// The engine's peak may be this multiple of a reference's...
    pub max_ratio: f64,
    /// The same, against an earlier build of the engine.
    pub baseline_ratio: f64,
    /// ...or this much above it.
    #[serde(rename = "slack_bytes")]
    pub slack: Bytes,
    /// The greatest peak memory.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_memory: Option<Bytes>,
    /// The greatest size of the program and its declared files.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_program: Option<Bytes>,
    /// The most tokens or cost, for a tool whose footprint is what it spends.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_spend: Option<f64>,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            rule: RULE,
            quality: QualityPolicy {
                max_ratio: 1.05,
                slack: 0.0025,
                margin: None,
                max_ratio_is_set: false,
                confidence: Some(0.95),
                floor: None,
                ceiling: None,
                metrics: BTreeMap::new(),
            },
            speed: SpeedPolicy {
                max_ratio: 1.0,
                baseline_ratio: 1.1,
                clock: Clock::Wall,
                confidence: 0.99,
                precision: None,
                max_rounds: 80,
                budget: Nanos::secs(30 * 60),
                rounds: None,
                p50: None,
                p99: None,
            },
            footprint: FootprintPolicy {
                max_ratio: 1.0,
                baseline_ratio: 1.1,
                slack: Bytes::mib(1),
                max_memory: None,
                max_program: None,
                max_spend: None,
            },
            scenarios: BTreeMap::new(),
        }
    }
}

impl Policy {
    /// The policy that judges `scenario`.
    pub fn of_scenario(&self, scenario: &str) -> &Self {
        self.scenarios.get(scenario).unwrap_or(self)
    }

    /// The policy that judges one of [`Evidence::parts`](crate::Evidence::parts): a scenario, or a run that has none.
    pub fn of_part(&self, scenario: Option<&str>) -> &Self {
        scenario.map_or(self, |name| self.of_scenario(name))
    }

    /// Whether speed is judged with no test, here or in any scenario.
    pub fn is_best_of_n(&self) -> bool {
        self.speed.confidence == 0.0 || self.scenarios.values().any(Self::is_best_of_n)
    }
}

impl QualityPolicy {
    /// The greatest loss that is within the ratio or the slack of the loss `reference`. That is the
    /// bound of rule 1. Rule 2 may allow less, as each of its checks says.
    pub fn allowed_loss(&self, reference: f64) -> f64 {
        (self.max_ratio * reference).max(reference + self.slack)
    }

    /// The greatest BD-rate that passes against a reference of this standing.
    pub fn allowed_bd_rate(&self, standing: Standing) -> f64 {
        let least = if standing == Standing::Baseline {
            1.0
        } else {
            0.0
        };
        let by_ratio = self.has_ratio().then(|| self.max_ratio.max(least) - 1.0);
        by_ratio
            .into_iter()
            .chain(self.margin)
            .fold(f64::MAX, f64::min)
    }

    /// Whether `max_ratio` and `slack` are a bound.
    pub fn has_ratio(&self) -> bool {
        self.margin.is_none() || self.max_ratio_is_set
    }

    /// The level of the test, unless the pooled figures are compared as they are.
    pub fn level(&self) -> Option<f64> {
        self.confidence.filter(|&level| level > 0.0)
    }

    /// The level at which intervals are recorded.
    #[doc(hidden)]
    pub fn interval_level(&self) -> f64 {
        self.level().unwrap_or(0.95)
    }
}

impl SpeedPolicy {
    /// The precision that a race aims for, unless another is set.
    pub const USUAL_PRECISION: f64 = 0.05;
    /// How long a decided race goes on for the usual precision.
    pub const USUAL_OVERTIME: Nanos = Nanos::secs(10);

    /// The bound against a reference of this standing.
    pub fn bound(&self, standing: Standing) -> f64 {
        match standing {
            Standing::Baseline => self.baseline_ratio,
            _ => self.max_ratio,
        }
    }
}

impl FootprintPolicy {
    /// The bound against a reference of this standing.
    pub fn bound(&self, standing: Standing) -> f64 {
        match standing {
            Standing::Baseline => self.baseline_ratio,
            _ => self.max_ratio,
        }
    }
}
