//! What came back.

use benchclaim_types::Nanos;
use serde::{Deserialize, Serialize};

/// What one start of a server gave.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outcome {
    /// The time from the server's start to its first response, if there was one.
    pub ready_after: Option<Nanos>,
    /// Why there was no first response, unless the server ended.
    pub unready: Option<String>,
    /// Why the generator itself could not go on. That is no fault of the server.
    pub breakdown: Option<String>,
    /// The responses to each request, over all phases.
    pub responses: Vec<Responses>,
    /// The figures of the timed phase, if the server got so far.
    pub timed: Option<Timed>,
}

impl Outcome {
    /// The reason why a server that never listens is not ready.
    pub const NO_LISTENER: &str = "nothing listens on its {port} of loopback";

    /// That of a server which was never ready, for this reason.
    pub fn unready(why: &str) -> Self {
        Self {
            unready: Some(why.to_owned()),
            ..Self::default()
        }
    }
}

/// The responses to one request.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Responses {
    /// Each different body. That of the first response comes first.
    pub bodies: Vec<Body>,
    /// Whether more different bodies came than could be kept.
    pub has_more: bool,
    /// The first thing that went wrong.
    pub failure: Option<Failure>,
    /// How often anything went wrong.
    pub errors: u64,
    /// The mean time of a response in the timed phase.
    pub latency: Option<Nanos>,
}

/// The body of a response.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Body {
    /// Its bytes, with the chunks joined.
    pub bytes: Vec<u8>,
    /// Whether the response said that they are compressed with gzip.
    pub is_gzipped: bool,
    /// How many of them had come at each time since the request, if that was asked for.
    pub arrivals: Vec<(usize, Nanos)>,
}

/// Why a request got no good response.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Failure {
    /// The response had this status, and its body began so.
    Status(u16, String),
    /// The connection was refused or broken.
    Connection(String),
    /// The response is not HTTP, in this way.
    Malformed(String),
    /// The response did not come in time.
    TimedOut,
    /// The responses are too large to be kept.
    TooLarge,
}

/// The figures of the timed phase.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Timed {
    /// How many requests were answered within `elapsed`.
    pub answered: u64,
    /// The time that those took.
    pub elapsed: Nanos,
    /// The latency of every request, as the top of each bucket with its count. A bucket is under 1% wide.
    pub latencies: Vec<(Nanos, u64)>,
    /// The mean of those latencies.
    pub mean: f64,
    /// The share of its time in which the generator's busiest thread was at work.
    pub generator_busy: f64,
    /// Whether the generator, and not the server, set the figures.
    pub is_generator_bound: bool,
}
