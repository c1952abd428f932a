//! What a replay found, beside what the original said.

use benchclaim_gate::{GateName, GateOutcome, Outcome, Verdict};
use benchclaim_ledger::Id;
use benchclaim_types::schemars;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Whether a replay bears out its original. One that could not run the tools has no line, and so none of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Agreement {
    /// It reached the same verdict, which may be a loss.
    Agrees,
    /// It reached the same verdict, with a speed that is plainly worse than the published one.
    PartlyAgrees,
    /// A gate came out the other way, or a quality figure did not come back.
    Disagrees,
    /// One of the two runs left the question open.
    Undecided,
}

/// Where a replay took the project's files from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Provenance {
    /// The recorded commit.
    Commit,
    /// A bundle: only the pinned files are known to be the original's.
    Bundle,
    /// A folder: only the pinned files are known to be the original's.
    Folder,
}

/// The part of a `replay` line that is about its original.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Replay {
    /// The original.
    pub of: Id,
    /// Where the project's files came from.
    pub provenance: Provenance,
    /// The original's outcome.
    pub outcome: Outcome,
    /// The outcomes of its correctness, quality, speed and footprint gates.
    pub gates: [GateOutcome; 4],
    /// Each tool's results in both runs.
    pub tools: Vec<Recurrence>,
    /// The engine against each reference in both runs. Times themselves are never compared.
    pub ratios: Vec<Ratio>,
    /// The published figures of speed that did not come back.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shortfalls: Vec<Shortfall>,
    /// Each way in which programs, conditions or machine differ.
    pub differences: Vec<Difference>,
    /// What follows from the above and the replay's own verdict.
    pub agreement: Agreement,
}

/// One tool's results in both runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Recurrence {
    /// The tool.
    pub name: String,
    /// The scenario, if the run has any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scenario: Option<String>,
    /// Whether it gave the same outputs, if both runs have them all.
    pub outputs_equal: Option<bool>,
    /// Whether the original's pooled figures all came back, if both runs have them.
    pub quality_equal: Option<bool>,
    /// The gated metric in the original.
    pub was: Option<f64>,
    /// The gated metric in the replay.
    pub now: Option<f64>,
    /// Whether that difference cannot be put down to chance or to the machine.
    pub contradicted: bool,
}

/// The engine's best time or peak memory over one reference's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Ratio {
    /// `speed` or `footprint`.
    pub gate: GateName,
    /// The reference.
    pub reference: String,
    /// The scenario, if the run has any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scenario: Option<String>,
    /// In the original.
    pub was: Option<f64>,
    /// In the replay.
    pub now: Option<f64>,
}

/// A published speed that a replay did not find. Each figure is the engine's time over the rival's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Shortfall {
    /// The rival.
    pub reference: String,
    /// The scenario, if the run has any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scenario: Option<String>,
    /// The original's median.
    pub was: f64,
    /// The worse end of the original's interval, which is the bound that it published.
    pub bound: f64,
    /// The replay's median.
    pub now: f64,
    /// The better end of the replay's interval, which is over 1.25 times that bound.
    pub best: f64,
}

/// The part of a run that differs.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Topic {
    /// A tool's settings, programs or files.
    Tools,
    /// The data.
    Corpus,
    /// The bounds.
    Policy,
    /// The commit.
    Source,
    /// The harness, and what the tools ran inside.
    Conditions,
    /// The machine.
    Machine,
}

/// One value that differs. `null` stands for one that is not there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Difference {
    /// Where it belongs.
    pub topic: Topic,
    /// Its name within that.
    pub what: String,
    /// Its value in the first run.
    pub was: Value,
    /// Its value in the second.
    pub now: Value,
}

impl Replay {
    /// What follows from this account of the original and the replay's own `verdict`.
    pub(crate) fn agreement_with(&self, verdict: &Verdict) -> Agreement {
        use GateOutcome::{Fail, Pass};
        let pairs: Vec<_> = self
            .gates
            .into_iter()
            .zip(verdict.gates.each().map(|(_, gate)| gate.outcome))
            .collect();
        let same_loss = pairs.contains(&(Fail, Fail));
        let reversed = pairs.contains(&(Pass, Fail)) || pairs.contains(&(Fail, Pass));
        let same_verdict = match self.shortfalls.is_empty() {
            true => Agreement::Agrees,
            false => Agreement::PartlyAgrees,
        };
        match (self.outcome, verdict.outcome) {
            _ if self.tools.iter().any(|tool| tool.contradicted) => Agreement::Disagrees,
            (Outcome::Pass, Outcome::Pass) => same_verdict,
            (Outcome::Fail, Outcome::Fail) if same_loss => same_verdict,
            (Outcome::Fail, Outcome::Pass) => Agreement::Disagrees,
            _ if reversed => Agreement::Disagrees,
            _ => Agreement::Undecided,
        }
    }
}
