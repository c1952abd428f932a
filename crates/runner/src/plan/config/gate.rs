//! A `[gate]` table: changes to a policy, key by key.

use std::collections::BTreeMap;

use benchclaim_gate::{Clock, MOST_SEQUENTIAL_ROUNDS, Policy};
use benchclaim_types::amount::Amount;
use benchclaim_types::schemars;
use benchclaim_types::{Bytes, Nanos};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

/// The bounds that a claim must meet.
#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct GateTable {
    quality: Quality,
    speed: Speed,
    footprint: Footprint,
}

/// Bounds on the task's metric.
#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct Quality {
    /// The engine's loss may be this multiple of a reference's.
    max_ratio: Option<Ratio>,
    /// The engine's loss may be this much above a reference's.
    slack: Option<NotNegative>,
    /// The most by which the engine may be worse, in the metric's own units.
    margin: Option<NotNegative>,
    /// The level of the test; 0 compares the pooled figures as they are.
    confidence: Option<Level>,
    /// The least value of the metric itself.
    floor: Option<Finite>,
    /// The greatest value of the metric itself.
    ceiling: Option<Finite>,
    /// Bounds on further metrics, by name.
    #[serde(default, deserialize_with = "few_metrics")]
    metrics: BTreeMap<String, Further>,
}

/// Bounds on a further metric, in its own units.
#[derive(Clone, Debug, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct Further {
    /// The least value of the metric.
    floor: Option<Finite>,
    /// The greatest value of the metric.
    ceiling: Option<Finite>,
    /// The most by which the engine's figure may be below a rival's.
    max_drop: Option<NotNegative>,
    /// The most by which the engine's figure may be above a rival's.
    max_rise: Option<NotNegative>,
}

/// Each further metric may cost a bootstrap of its own, and lengthens the line.
const MOST_METRICS: usize = 64;

fn few_metrics<'de, D: Deserializer<'de>>(from: D) -> Result<BTreeMap<String, Further>, D::Error> {
    let metrics = BTreeMap::deserialize(from)?;
    let problem = || D::Error::custom(format!("bound at most {MOST_METRICS} further metrics"));
    (metrics.len() <= MOST_METRICS)
        .then_some(metrics)
        .ok_or_else(problem)
}

/// Bounds on time.
#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct Speed {
    /// A round is won if the engine takes less than this multiple of the reference's time.
    max_ratio: Option<Ratio>,
    /// The same, against an earlier build of the engine.
    baseline_ratio: Option<Ratio>,
    clock: Option<Clock>,
    /// The level of the sign test; 0 is plain best-of-N.
    confidence: Option<Level>,
    /// A decided race goes on until its interval is within this share of its figure.
    precision: Option<Precision>,
    /// Rounds stop here, decided or not.
    max_rounds: Option<MaxRounds>,
    /// Run exactly this many rounds, and judge them at the end.
    rounds: Option<Rounds>,
    /// Rounds stop when they have taken this long.
    budget: Option<Amount<Nanos>>,
    /// The greatest median time for one clip.
    p50: Option<Amount<Nanos>>,
    /// The greatest 99th percentile of the time for one clip.
    p99: Option<Amount<Nanos>>,
}

/// Bounds on memory and size.
#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct Footprint {
    /// The engine's peak may be this multiple of a reference's.
    max_ratio: Option<Ratio>,
    /// The same, against an earlier build of the engine.
    baseline_ratio: Option<Ratio>,
    /// The engine's peak may be this much above a reference's.
    slack: Option<Amount<Bytes>>,
    /// The greatest peak memory.
    max_memory: Option<Amount<Bytes>>,
    /// The greatest size of the program and its declared files.
    max_program: Option<Amount<Bytes>>,
    /// The most tokens or cost, for a model.
    max_spend: Option<NotNegative>,
}

/// Declares a number that is refused, at its own line, outside a range.
macro_rules! bounded {
    ($name:ident($inner:ty, $as_text:literal) in $low:literal $up_to:tt $high:expr, $expected:literal) => {
        #[derive(Clone, Copy, Debug, Deserialize, schemars::JsonSchema)]
        #[serde(try_from = $as_text)]
        #[schemars(inline, extend("minimum" = $low), transform = |schema: &mut schemars::Schema| {
            let key = if stringify!($up_to) == ".." { "exclusiveMaximum" } else { "maximum" };
            schema.insert(key.into(), $high.into());
        })]
        struct $name($inner);

        impl TryFrom<$inner> for $name {
            type Error = String;

            fn try_from(value: $inner) -> Result<Self, String> {
                let valid = ($low $up_to $high).contains(&value).then_some(Self(value));
                valid.ok_or_else(|| format!("{value} is not {}", $expected))
            }
        }
    };
}
bounded!(Ratio(f64, "f64") in 1e-6..=1e6, "a ratio above 0, such as 1.05");
bounded!(Level(f64, "f64") in 0.0..1.0, "a confidence from 0 to below 1, such as 0.99");
bounded!(Precision(f64, "f64") in 1e-6..=1e6, "a share above 0, such as 0.05");
bounded!(NotNegative(f64, "f64") in 0.0..1e15, "a number of 0 or more");
bounded!(Finite(f64, "f64") in -1e15..1e15, "a finite number");
bounded!(MaxRounds(u32, "u32") in 1..=MOST_SEQUENTIAL_ROUNDS, "a number of rounds from 1 to 1000");
bounded!(Rounds(u32, "u32") in 1..=100_000, "a number of rounds from 1 to 100000");

/// Copies each key that the table sets. Those after the semicolon are optional in the policy too.
macro_rules! overlay {
    ($from:expr => $to:expr; $($key:ident),*; $($optional:ident),*) => {
        $($to.$key = $from.$key.map_or($to.$key, |value| value.0);)*
        $($to.$optional = $from.$optional.map(|value| value.0).or($to.$optional);)*
    };
}

impl GateTable {
    /// Sets in `policy` the keys that this table has.
    pub(crate) fn apply(&self, policy: &mut Policy) {
        overlay!(self.quality => policy.quality; max_ratio, slack; margin, confidence, floor, ceiling);
        overlay!(self.speed => policy.speed; max_ratio, baseline_ratio, confidence, max_rounds, budget; precision, rounds, p50, p99);
        overlay!(self.footprint => policy.footprint; max_ratio, baseline_ratio, slack; max_memory, max_program, max_spend);
        for (name, further) in &self.quality.metrics {
            let bounds = policy.quality.metrics.entry(name.clone()).or_default();
            overlay!(further => bounds; ; floor, ceiling, max_drop, max_rise);
        }
        policy.quality.max_ratio_is_set |= self.quality.max_ratio.is_some();
        policy.speed.clock = self.speed.clock.unwrap_or(policy.speed.clock);
    }
}
