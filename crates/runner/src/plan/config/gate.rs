//! A `[gate]` table: changes to a policy, key by key.

use benchclaim_gate::{Clock, MOST_SEQUENTIAL_ROUNDS, Policy};
use benchclaim_types::amount::Amount;
use benchclaim_types::{Bytes, Nanos};
use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct GateTable {
    quality: Quality,
    speed: Speed,
    footprint: Footprint,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Quality {
    max_ratio: Option<Ratio>,
    slack: Option<NotNegative>,
    confidence: Option<Level>,
    floor: Option<Finite>,
    ceiling: Option<Finite>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Speed {
    max_ratio: Option<Ratio>,
    baseline_ratio: Option<Ratio>,
    clock: Option<Clock>,
    confidence: Option<Level>,
    max_rounds: Option<MaxRounds>,
    rounds: Option<Rounds>,
    budget: Option<Amount<Nanos>>,
    p50: Option<Amount<Nanos>>,
    p99: Option<Amount<Nanos>>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Footprint {
    max_ratio: Option<Ratio>,
    baseline_ratio: Option<Ratio>,
    slack: Option<Amount<Bytes>>,
    max_memory: Option<Amount<Bytes>>,
    max_program: Option<Amount<Bytes>>,
    max_spend: Option<NotNegative>,
}

/// Declares a number that is refused, at its own line, outside a range.
macro_rules! bounded {
    ($name:ident($inner:ty, $as_text:literal) in $range:expr, $expected:literal) => {
        #[derive(Clone, Copy, Debug, Deserialize)]
        #[serde(try_from = $as_text)]
        struct $name($inner);

        impl TryFrom<$inner> for $name {
            type Error = String;

            fn try_from(value: $inner) -> Result<Self, String> {
                let valid = ($range).contains(&value).then_some(Self(value));
                valid.ok_or_else(|| format!("{value} is not {}", $expected))
            }
        }
    };
}
bounded!(Ratio(f64, "f64") in 1e-6..=1e6, "a ratio above 0, such as 1.05");
bounded!(Level(f64, "f64") in 0.0..1.0, "a confidence from 0 to below 1, such as 0.99");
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
        overlay!(self.quality => policy.quality; max_ratio, slack; confidence, floor, ceiling);
        overlay!(self.speed => policy.speed; max_ratio, baseline_ratio, confidence, max_rounds, budget; rounds, p50, p99);
        overlay!(self.footprint => policy.footprint; max_ratio, baseline_ratio, slack; max_memory, max_program, max_spend);
        policy.speed.clock = self.speed.clock.unwrap_or(policy.speed.clock);
    }
}
