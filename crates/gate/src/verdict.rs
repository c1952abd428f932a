//! What the gates decided, and why. Reasons are data; prose is made from them elsewhere.

use benchclaim_types::schemars;
use benchclaim_types::{Bytes, Nanos};
use serde::{Deserialize, Serialize};

use crate::{
    Against, ClipCounts, Direction, Duel, GateName, GateOutcome, Interval, Outcome, Sameness,
};

/// An absolute bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Budget {
    /// The least value of the metric.
    Floor,
    /// The greatest value of the metric.
    Ceiling,
    /// The median time for a clip, in nanoseconds.
    P50,
    /// The 99th percentile of the time for a clip, in nanoseconds.
    P99,
    /// Peak memory, in bytes.
    Memory,
    /// The program and its files, in bytes.
    Program,
    /// Tokens or cost.
    Spend,
}

/// What one check looked at. `reference` is always a tool's name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(tag = "check", rename_all = "snake_case")]
#[allow(missing_docs, reason = "each variant's sentence covers its fields")]
#[non_exhaustive]
pub enum Reason {
    /// The run had no engine.
    NoEngine,
    /// How the engine's `total` clips ended.
    Clips { total: u64, counts: ClipCounts },
    /// The engine failed correctness, so its figures are compared with nothing.
    EngineFaulty,
    /// There are no truths, and the outputs that agree would do so if no work were done.
    NothingChecked { outputs: Sameness },
    /// These `files` changed during the run, so its figures are of no one version.
    FilesChanged { files: Vec<String> },
    /// The `tool` read these `files`, which hold right answers.
    ReadTruths { tool: String, files: Vec<String> },
    /// The decoder of `tool` read these `files`, and so had more than the output.
    DecoderRead { tool: String, files: Vec<String> },
    /// The engine uses these `files` from one pass to the next, and no warm cache is declared.
    KeepsState { files: Vec<String> },
    /// The engine is a function whose first call takes much longer than later ones, and no warm cache is declared.
    Remembers { first_call_ns: Nanos },
    /// The load generator, and not the server `tool`, set the figures.
    GeneratorBound { tool: String },
    /// The engine won the rounds, but lost the first pass, and what it kept from that could not be seen.
    QuickerLater {
        reference: String,
        first_pass_ns: Nanos,
        round_ns: Nanos,
    },
    /// The baseline runs the same files as the engine, so there is nothing to compare.
    Unchanged { reference: String },
    /// The engine is installed outside the project, so the baseline would run today's too.
    RacesItself { reference: String },
    /// The gate has neither a like-for-like reference nor a budget.
    NothingToCompare,
    /// A like-for-like reference was not found.
    ReferenceMissing { reference: String },
    /// A like-for-like reference could not be set up.
    ReferenceSetupFailed { reference: String },
    /// A like-for-like reference got `faulty` clips wrong.
    ReferenceFaulty { reference: String, faulty: u64 },
    /// The figure that this gate needs was not measured for `tool`.
    NotMeasured { tool: String },
    /// The footprints were measured by different methods, or in different units.
    MethodsDiffer { reference: String },
    /// The engine's loss, the reference's, the greatest that passes, and the interval of the
    /// engine's excess over that if it was tested.
    Loss {
        reference: String,
        engine: f64,
        theirs: f64,
        allowed: f64,
        excess: Option<Interval>,
    },
    /// The engine's figure for a further `metric`, the reference's, and the last that passes on the side
    /// that `direction` makes the worse. `excess` is as for a loss.
    MetricGap {
        metric: String,
        direction: Direction,
        reference: String,
        engine: f64,
        theirs: f64,
        allowed: f64,
        excess: Option<Interval>,
    },
    /// The engine's `value` of a further `metric`, and the `limit` of its floor or ceiling.
    MetricBudget {
        metric: String,
        budget: Budget,
        value: f64,
        limit: f64,
    },
    /// A further `metric` has a bound, and `tool` has no such figure.
    NoMetric { metric: String, tool: String },
    /// The curves of the engine and the reference do not overlap in quality, or one has too few points.
    NoOverlap { reference: String },
    /// The engine is not shown to be worse than the reference, but is no better than a tool that answers nothing.
    NothingRight { reference: String },
    /// The policy asks for confidence, and there is no interval at that level over two groups or more (rule 1).
    NoInterval { reference: String },
    /// The paired rounds.
    Rounds { reference: String, duel: Duel },
    /// The engine won the rounds, but with each tool's waits for a processor taken off they are `duel`, which is no win.
    Waited { reference: String, duel: Duel },
    /// The engine's peak memory, the reference's, and the greatest that passes.
    Memory {
        reference: String,
        engine: Bytes,
        theirs: Bytes,
        allowed: Bytes,
    },
    /// The engine's spending in `unit`, the reference's, and the most that passes.
    Spend {
        reference: String,
        unit: String,
        engine: f64,
        theirs: f64,
        allowed: f64,
    },
    /// The engine's `value`, if it was measured, and the `limit` of a budget.
    Budget {
        budget: Budget,
        value: Option<f64>,
        limit: f64,
    },
}

/// One comparison within a gate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Check {
    /// How it came out.
    pub outcome: GateOutcome,
    /// What it looked at.
    #[serde(flatten)]
    pub reason: Reason,
}

/// One gate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Gate {
    /// The worst outcome of its checks, or over the scenarios.
    pub outcome: GateOutcome,
    /// Its checks. Empty in the summary of a run with scenarios.
    pub checks: Vec<Check>,
}

/// The four gates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Gates {
    /// Well-formed, stable output that passes the task's check.
    pub correctness: Gate,
    /// The task's metric.
    pub quality: Gate,
    /// Time.
    pub speed: Gate,
    /// Memory, size or spending.
    pub footprint: Gate,
}

impl Gates {
    /// Each gate with its name, in the usual order.
    pub fn each(&self) -> [(GateName, &Gate); 4] {
        [
            (GateName::Correctness, &self.correctness),
            (GateName::Quality, &self.quality),
            (GateName::Speed, &self.speed),
            (GateName::Footprint, &self.footprint),
        ]
    }
}

/// The gates of one scenario.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct ScenarioVerdict {
    /// The scenario.
    pub name: String,
    /// Its gates.
    pub gates: Gates,
}

/// What [`judge`](crate::judge) decided.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Verdict {
    /// Whether the claim holds.
    pub outcome: Outcome,
    /// The gates; with scenarios, the worst outcome of each.
    pub gates: Gates,
    /// The gates of each scenario.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scenarios: Vec<ScenarioVerdict>,
    /// The figures to publish, against each reference. A verdict of rule 1 has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub against: Vec<Against>,
}

impl Verdict {
    /// The gates of each scenario with its name, or of the whole run with none.
    pub fn parts(&self) -> Vec<(Option<&str>, &Gates)> {
        if self.scenarios.is_empty() {
            return vec![(None, &self.gates)];
        }
        self.scenarios
            .iter()
            .map(|part| (Some(part.name.as_str()), &part.gates))
            .collect()
    }
}
