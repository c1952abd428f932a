//! Puts an HTTP server on loopback under load, and checks every response.
//!
//! This crate is internal to `bench` and carries no promise. A [`Load`] says what to send, [`run`]
//! sends it, and an [`Outcome`] says what came back and when. The crate starts no server and judges
//! no body: it keeps each different body once, for a task to score.
//!
//! Start reading at `phases.rs`, which takes a server from its first response to the timed load.
//! A phase is run by a `worker` on each thread, which takes requests from the shared `schedule`,
//! sends them over its `connection`s, and adds what `response` has read to a `tally`.

#![warn(unreachable_pub)]

mod connection;
mod load;
mod outcome;
mod phases;
mod response;
mod schedule;
mod tally;
mod worker;

pub use load::{Load, MOST_BYTES, Request, Shape};
pub use outcome::{Body, Failure, Outcome, Responses, Timed};
pub use phases::{Room, run};
#[cfg(fuzzing)]
pub use response::check_response;
