//! What a server did under load, in one pass or in all.

use std::collections::BTreeMap;

use benchclaim_gate::{Latency, Traffic, median_of_rounds};
use benchclaim_types::Nanos;
use serde::{Deserialize, Serialize};

/// The loads of one server.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Served {
    pub(crate) connections: u32,
    pub(crate) rate: Option<f64>,
    pub(crate) errors: u64,
    /// How many timed requests took each time.
    pub(crate) latencies: BTreeMap<Nanos, u64>,
    /// The time to the first token of each timed reply of a model.
    pub(crate) first_tokens: Vec<Nanos>,
    pub(crate) rounds: Vec<ServedRound>,
}

/// The rates of one timed load.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct ServedRound {
    pub(crate) requests_per_second: f64,
    pub(crate) tokens_per_second: Option<f64>,
    pub(crate) generator_busy: f64,
    pub(crate) is_generator_bound: bool,
}

impl Served {
    /// Adds a `later` pass. Of one that was not `timed`, only the errors count.
    pub(crate) fn absorb(&mut self, later: Self, timed: bool) {
        (self.connections, self.rate) = (later.connections, later.rate);
        self.errors += later.errors;
        if timed {
            for (latency, count) in later.latencies {
                *self.latencies.entry(latency).or_default() += count;
            }
            self.first_tokens.extend(later.first_tokens);
            self.rounds.extend(later.rounds);
        }
    }

    /// Its figures, with an interval at `confidence`.
    pub(crate) fn traffic(&self, confidence: f64) -> Traffic {
        let median = |figure: fn(&ServedRound) -> Option<f64>| {
            median_of_rounds(self.rounds.iter().filter_map(figure).collect(), confidence)
        };
        let (requests_per_second, interval) = median(|it| Some(it.requests_per_second)).unzip();
        let bound = self.rounds.iter().filter(|it| it.is_generator_bound);
        Traffic {
            connections: self.connections,
            rate: self.rate,
            requests: self.latencies.values().sum(),
            errors: self.errors,
            requests_per_second,
            interval: interval.flatten(),
            latency: Latency::of_counts(&self.latencies),
            first_token: Latency::of(&self.first_tokens),
            tokens_per_second: median(|it| it.tokens_per_second).map(|it| it.0),
            generator_busy: median(|it| Some(it.generator_busy)).map_or(0.0, |it| it.0),
            is_generator_bound: 3 * bound.count() > self.rounds.len(),
        }
    }
}
