//! The `bench` command, run as a user runs it.

#![cfg(unix)]
#![allow(
    clippy::unwrap_used,
    reason = "in a test's helper, a panic is the report"
)]

mod answers;
mod bad_input;
mod challenge;
mod claim;
#[cfg(feature = "codegen")]
mod codegen;
mod conditions;
mod corpus;
mod files;
#[cfg(target_os = "linux")]
mod gpu;
mod import_graph;
mod install;
mod interrupted;
mod layout;
mod ledger;
#[cfg(target_os = "linux")]
mod limits;
mod lossy;
mod private;
mod race;
mod rejudge;
mod release;
#[cfg(feature = "repair")]
mod repair;
#[cfg(feature = "repair")]
mod repair_suite;
mod replay;
mod replayable;
mod report;
mod scale;
mod scorer;
mod services;
#[cfg(feature = "speech")]
mod speech;
mod support;
mod sweep;
mod tables;
mod tools;
#[cfg(target_os = "linux")]
mod traced;
mod views;
#[cfg(feature = "vision")]
mod vision;
