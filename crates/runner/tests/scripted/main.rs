//! The run loop and the flows, on a fake executor whose times are scripted. No tool is started.

#![cfg(unix)]
#![allow(
    clippy::unwrap_used,
    reason = "in a test's helper, a panic is the report"
)]

mod driving;
mod fake;
mod functions;
mod lab;
mod observing;
mod racing;
mod release;
mod resuming;
mod shards;
mod stopping;
