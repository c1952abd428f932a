//! The repair engine, through its public interface.

#![allow(
    clippy::unwrap_used,
    reason = "in a test's helper, a panic is the report"
)]

mod caution;
mod checks;
mod dialect;
mod grammar;
mod limits;
mod properties;
mod repairs;

use std::sync::Arc;

use benchclaim_pipeline::{Mode, Repairer, Report, Settings};

/// A valid program with most of the language in it.
const SAMPLE: &str = include_str!("../bank.rho");

fn report(mode: Mode, program: &str) -> Arc<Report> {
    Repairer::new(Settings::new(mode)).repair(program).unwrap()
}

/// The first offer, if there is one.
fn offer(mode: Mode, program: &str) -> Option<String> {
    (report(mode, program).offers.first()).map(|offer| offer.text.clone())
}

/// The best repair, or the program if there is none.
fn best(mode: Mode, program: &str) -> String {
    report(mode, program)
        .corrections
        .first()
        .map_or(program, |best| &best.text)
        .to_owned()
}
