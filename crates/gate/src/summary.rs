//! Descriptive statistics of times. No gate decides on a mean or a deviation.

use std::collections::BTreeMap;

use benchclaim_types::Nanos;
use benchclaim_types::schemars;
use serde::{Deserialize, Serialize};
use statrs::statistics::Statistics;

/// The spread of a tool's rounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Summary {
    /// The quickest.
    pub best_ns: Nanos,
    /// The median.
    pub median_ns: Nanos,
    /// The mean.
    pub mean_ns: Nanos,
    /// The 95th percentile.
    pub p95_ns: Nanos,
    /// The slowest.
    pub max_ns: Nanos,
    /// The sample standard deviation, if there were two rounds or more.
    pub stddev_ns: Option<Nanos>,
}

/// Percentiles of the time for one clip, by nearest rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Latency {
    /// The 50th.
    pub p50_ns: Nanos,
    /// The 95th.
    pub p95_ns: Nanos,
    /// The 99th.
    pub p99_ns: Nanos,
}

fn sorted(times: &[Nanos]) -> Option<Vec<Nanos>> {
    let mut sorted = times.to_vec();
    sorted.sort_unstable();
    (!sorted.is_empty()).then_some(sorted)
}

fn nearest_rank(sorted: &[Nanos], percent: usize) -> Nanos {
    sorted[(sorted.len() * percent).div_ceil(100) - 1]
}

fn middle(sorted: &[Nanos]) -> Nanos {
    Nanos(
        sorted[(sorted.len() - 1) / 2]
            .0
            .midpoint(sorted[sorted.len() / 2].0),
    )
}

impl Summary {
    /// The summary of `times`, unless there are none.
    pub fn of(times: &[Nanos]) -> Option<Self> {
        let sorted = sorted(times)?;
        let values = || sorted.iter().map(|time| time.0 as f64);
        Some(Self {
            best_ns: sorted[0],
            median_ns: middle(&sorted),
            mean_ns: Nanos(values().mean().round() as u64),
            p95_ns: nearest_rank(&sorted, 95),
            max_ns: nearest_rank(&sorted, 100),
            stddev_ns: (sorted.len() > 1).then(|| Nanos(values().std_dev().round() as u64)),
        })
    }

    /// The median of `times`, unless there are none.
    pub fn median(times: &[Nanos]) -> Option<Nanos> {
        sorted(times).map(|sorted| middle(&sorted))
    }
}

impl Latency {
    /// The percentiles of times that are given with their counts, unless there are none.
    pub fn of_counts(counts: &BTreeMap<Nanos, u64>) -> Option<Self> {
        let total: u64 = counts.values().sum();
        let at = |percent: u64| {
            let (rank, mut below) = (total.saturating_mul(percent).div_ceil(100), 0);
            let reached = counts.iter().find(|(_, count)| {
                below += **count;
                below >= rank
            });
            reached.map(|(time, _)| *time)
        };
        Some(Self {
            p50_ns: at(50)?,
            p95_ns: at(95)?,
            p99_ns: at(99)?,
        })
    }

    /// The percentiles of `times`, unless there are none.
    pub fn of(times: &[Nanos]) -> Option<Self> {
        let sorted = sorted(times)?;
        Some(Self {
            p50_ns: nearest_rank(&sorted, 50),
            p95_ns: nearest_rank(&sorted, 95),
            p99_ns: nearest_rank(&sorted, 99),
        })
    }
}
