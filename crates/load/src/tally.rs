//! What one thread has seen in one phase.

use std::collections::HashMap;
use std::time::Duration;

use benchclaim_types::{Bytes, Nanos};
use hdrhistogram::Histogram;

use crate::outcome::{Body, Failure, Responses};
use crate::response::Response;

/// The most that is kept of bodies which differ from the first one to their request.
pub(crate) const MOST_OTHER_BYTES: Bytes = Bytes::mib(24);
/// A body counts as this much more than its length, so that the number of short ones is limited too.
const BYTES_A_BODY: u64 = 32;
/// How much of an error's body is quoted.
const QUOTED_BYTES: usize = 300;

/// The responses to one request.
#[derive(Default)]
struct Seen {
    first: Option<Body>,
    /// Each other body, and whether it is compressed.
    others: HashMap<Vec<u8>, bool>,
    has_more: bool,
    failure: Option<Failure>,
    errors: u64,
    count: u32,
    latency: Duration,
}

pub(crate) struct Tally {
    seen: Vec<Seen>,
    /// How many more bytes of bodies may be kept.
    room: u64,
    pub(crate) latencies: Histogram<u64>,
    /// The sum of all latencies.
    pub(crate) latency: Duration,
    /// The part of that sum for which a request was due, a connection was free, and nothing was sent.
    pub(crate) own_delay: Duration,
    /// The share of its time in which the thread was at work.
    pub(crate) busy: f64,
}

impl Tally {
    pub(crate) fn new(requests: usize, room: u64) -> std::io::Result<Self> {
        Ok(Self {
            seen: (0..requests).map(|_| Seen::default()).collect(),
            room,
            latencies: Histogram::new(2).map_err(std::io::Error::other)?,
            latency: Duration::ZERO,
            own_delay: Duration::ZERO,
            busy: 0.0,
        })
    }

    /// Adds the latency of the request at `index`, however it has ended.
    pub(crate) fn time(&mut self, index: usize, latency: Duration) {
        // The histogram grows to hold any value that a clock can give.
        let _ = self.latencies.record(Nanos::from(latency).0);
        self.latency += latency;
        let seen = &mut self.seen[index];
        seen.count = seen.count.saturating_add(1);
        seen.latency += latency;
    }

    pub(crate) fn fail(&mut self, index: usize, failure: Failure) {
        self.seen[index].failure.get_or_insert(failure);
        self.seen[index].errors += 1;
    }

    pub(crate) fn fail_by_status(&mut self, index: usize, status: u16, body: &[u8]) {
        let quoted = String::from_utf8_lossy(&body[..body.len().min(QUOTED_BYTES)]);
        self.fail(index, Failure::Status(status, quoted.into_owned()));
    }

    /// Checks the body of a `response` against the one that an earlier phase has `known`, and keeps it if it is new.
    pub(crate) fn check(
        &mut self,
        index: usize,
        known: Option<&Body>,
        response: &Response,
        arrivals: &[(usize, Nanos)],
    ) {
        let (seen, body, is_gzipped) =
            (&mut self.seen[index], response.body(), response.is_gzipped);
        let first = known.or(seen.first.as_ref());
        if first.is_some_and(|first| first.bytes == body) || seen.others.contains_key(body) {
            return;
        }
        let room = self.room.checked_sub(body.len() as u64 + BYTES_A_BODY);
        self.room = room.unwrap_or(self.room);
        match (first, room) {
            (None, None) => self.fail(index, Failure::TooLarge),
            (Some(_), None) => seen.has_more = true,
            (Some(_), Some(_)) => drop(seen.others.insert(body.to_vec(), is_gzipped)),
            (None, Some(_)) => {
                let (bytes, arrivals) = (body.to_vec(), arrivals.to_vec());
                seen.first = Some(Body {
                    bytes,
                    is_gzipped,
                    arrivals,
                });
            }
        }
    }

    /// Adds the `tallies` of one phase to `all`, whose latencies become those of this phase.
    pub(crate) fn add_to(tallies: &mut [Self], all: &mut [Responses]) {
        for (index, responses) in all.iter_mut().enumerate() {
            let (mut count, mut latency) = (0, Duration::ZERO);
            for tally in &mut *tallies {
                let seen = std::mem::take(&mut tally.seen[index]);
                let others = seen.others.into_iter().map(|(bytes, is_gzipped)| Body {
                    bytes,
                    is_gzipped,
                    arrivals: Vec::new(),
                });
                responses
                    .bodies
                    .extend(seen.first.into_iter().chain(others));
                responses.has_more |= seen.has_more;
                responses.failure = responses.failure.take().or(seen.failure);
                responses.errors += seen.errors;
                (count, latency) = (seen.count.saturating_add(count), latency + seen.latency);
            }
            responses.latency = latency.checked_div(count).map(Into::into);
        }
    }
}
