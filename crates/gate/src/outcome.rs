//! The names of the gates, and the ways in which they come out.

use std::fmt;

use benchclaim_types::schemars;
use serde::{Deserialize, Serialize};

/// The outcome of a whole claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// All four gates passed on the holdout: the claim holds.
    Pass,
    /// A gate failed.
    Fail,
    /// No gate failed, and yet the claim does not hold.
    Undecided,
    /// The run was stopped before any gate had failed.
    Interrupted,
}

/// The outcome of one gate or check, from best to worst.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum GateOutcome {
    /// Measured, and within the bound.
    Pass,
    /// Measured, and too close to tell.
    Inconclusive,
    /// Not measured, or compared with nothing.
    Skipped,
    /// Measured, and outside the bound.
    Fail,
}

impl GateOutcome {
    pub(crate) fn of(within_bound: bool) -> Self {
        if within_bound { Self::Pass } else { Self::Fail }
    }
}

/// The name of a gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum GateName {
    /// Well-formed, stable output that passes the task's check.
    Correctness,
    /// The task's metric.
    Quality,
    /// Time.
    Speed,
    /// Memory, size or spending.
    Footprint,
}

/// Each is shown by the word that a line has for it.
macro_rules! display_as_stored {
    ($($name:ty),*) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.serialize(f)
            }
        }
    )*};
}
display_as_stored!(Outcome, GateOutcome, GateName, crate::Standing);
