//! What a challenge says of the claim that it answers.

use benchclaim_gate::{GateOutcome, Outcome, Verdict};
use benchclaim_ledger::Id;
use benchclaim_types::schemars;
use serde::{Deserialize, Serialize};

use crate::Provenance;

/// The part of a `challenge` line that is about its original.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Challenge {
    /// The claim that is challenged.
    pub of: Id,
    /// Where the files of the claim's project came from.
    pub provenance: Provenance,
    /// Whether the engine passed correctness in the original, and gave the very same outputs again.
    pub same_outputs: bool,
}

/// How a claim fares against a challenger's rival. The variants go from the worst for the claim to the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Fared {
    /// A gate failed.
    Fails,
    /// No gate failed, and not all passed.
    Undecided,
    /// The clips have no truths, and the rival's outputs are not those that the claim certified.
    OtherOutputs,
    /// All four gates passed.
    Holds,
}

impl Challenge {
    /// What follows from the `verdict` of the challenge's own run.
    pub fn fared(&self, verdict: &Verdict) -> Fared {
        let is_wrong = verdict.gates.correctness.outcome == GateOutcome::Fail;
        match verdict.outcome {
            Outcome::Pass => Fared::Holds,
            Outcome::Fail if is_wrong && self.same_outputs => Fared::OtherOutputs,
            Outcome::Fail => Fared::Fails,
            Outcome::Undecided | Outcome::Interrupted => Fared::Undecided,
        }
    }
}
