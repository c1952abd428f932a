//! What a server did under load.

use benchclaim_types::schemars;
use serde::{Deserialize, Serialize};

use crate::{Interval, Latency};

/// The figures of a server over all its rounds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Traffic {
    /// The most connections that were open at once.
    pub connections: u32,
    /// The requests a second that were sent, if that was fixed. A round's time is then the mean latency.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rate: Option<f64>,
    /// How many requests were timed.
    pub requests: u64,
    /// How many requests got no good response, timed or not.
    pub errors: u64,
    /// The requests a second that were answered in the median round.
    pub requests_per_second: Option<f64>,
    /// The interval of that median, once there are enough rounds. Its level is the confidence of each end.
    pub interval: Option<Interval>,
    /// Percentiles over all timed requests, each from when it was due.
    pub latency: Option<Latency>,
    /// For a language model: percentiles of the time from a request to its first token.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_token: Option<Latency>,
    /// For a language model: the tokens a second of all connections together, in the median round.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tokens_per_second: Option<f64>,
    /// The share of the median round in which the load generator was at work.
    pub generator_busy: f64,
    /// Whether the generator was the limit in over a third of the rounds. The speed gate is then inconclusive.
    pub is_generator_bound: bool,
}
