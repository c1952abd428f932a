//! The `bench` command, run as a user runs it.

#![cfg(unix)]
#![allow(
    clippy::unwrap_used,
    reason = "in a test's helper, a panic is the report"
)]

mod claim;
#[cfg(feature = "codegen")]
mod codegen;
mod conditions;
mod corpus;
mod ledger;
#[cfg(feature = "repair")]
mod repair;
mod scorer;
#[cfg(feature = "speech")]
mod speech;
mod support;
#[cfg(feature = "vision")]
mod vision;
