//! What one run measured.

use benchclaim_types::Bytes;
use benchclaim_types::schemars;
use serde::{Deserialize, Serialize};

use crate::{Metric, MetricKind, Role, ToolEvidence};

/// Why a run cannot hold as a claim, whatever its gates say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Caveat {
    /// It ran on the train split.
    Train,
    /// It ran on a chosen part of the split.
    Subset,
    /// A tool was a mock.
    Mock,
}

/// All that one run measured.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Evidence {
    /// The gated metric.
    pub metric: Metric,
    /// What sort of figure that is.
    #[serde(default, skip_serializing_if = "MetricKind::is_share")]
    pub metric_kind: MetricKind,
    /// How many clips each tool had to answer.
    pub clips: u64,
    /// How many groups those clips form.
    pub groups: u64,
    /// The size of all inputs.
    pub input_bytes: Bytes,
    /// The engine, if any, and the references. With scenarios, those of the first.
    pub tools: Vec<ToolEvidence>,
    /// Each scenario, if the run had any. They are then what is judged.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scenarios: Vec<ScenarioEvidence>,
    /// Each tool's speed in each scenario, over its speed in each earlier one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub speedups: Vec<Speedup>,
    /// Why this run cannot hold.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub caveats: Vec<Caveat>,
    /// Whether the run was stopped before its end.
    pub interrupted: bool,
}

impl Evidence {
    /// Evidence of no tools yet.
    pub fn new(metric: Metric, clips: u64) -> Self {
        Self {
            metric,
            metric_kind: MetricKind::Share,
            clips,
            groups: clips,
            input_bytes: Bytes(0),
            tools: Vec::new(),
            scenarios: Vec::new(),
            speedups: Vec::new(),
            caveats: Vec::new(),
            interrupted: false,
        }
    }

    /// The engine's summary, unless the run is a baseline.
    pub fn engine(&self) -> Option<&ToolEvidence> {
        self.tools.iter().find(|tool| tool.role == Role::Engine)
    }

    /// The tools of each scenario with its name, or of the whole run with none.
    pub fn parts(&self) -> Vec<(Option<&str>, &[ToolEvidence])> {
        if self.scenarios.is_empty() {
            return vec![(None, &self.tools)];
        }
        let parts = self.scenarios.iter();
        parts
            .map(|part| (Some(part.name.as_str()), part.tools.as_slice()))
            .collect()
    }

    /// The same tools, to be written. Call [`summarize`](Self::summarize) afterwards.
    pub fn parts_mut(&mut self) -> Vec<&mut [ToolEvidence]> {
        if self.scenarios.is_empty() {
            return vec![&mut self.tools];
        }
        let parts = self.scenarios.iter_mut();
        parts.map(|part| part.tools.as_mut_slice()).collect()
    }

    /// Sets what follows from the scenarios: `tools` and `speedups`.
    pub fn summarize(&mut self) {
        if let Some(first) = self.scenarios.first() {
            self.tools = first.tools.clone();
        }
        self.speedups = Speedup::between(&self.scenarios).collect();
    }
}

/// How much quicker a tool was in one scenario than in another. No gate reads it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Speedup {
    /// The tool.
    pub tool: String,
    /// The later scenario.
    pub scenario: String,
    /// The earlier one.
    pub over: String,
    /// The median round from end to end in `over`, divided by that in `scenario`.
    pub ratio: f64,
}

impl Speedup {
    /// The speed-ups of every tool that was right in both of a pair of `scenarios`.
    pub fn between(scenarios: &[ScenarioEvidence]) -> impl Iterator<Item = Self> {
        let median = |tool: &ToolEvidence| {
            let time = tool.timing.end_to_end_ns?;
            (time.0 > 0 && tool.clips.faulty() == 0).then_some(time.0 as f64)
        };
        let pairs = (scenarios.iter().enumerate())
            .flat_map(|(index, own)| scenarios[..index].iter().map(move |over| (own, over)));
        pairs.flat_map(move |(own, over)| {
            (own.tools.iter().zip(&over.tools)).filter_map(move |(now, then)| {
                Some(Self {
                    tool: now.name.clone(),
                    scenario: own.name.clone(),
                    over: over.name.clone(),
                    ratio: median(then)? / median(now)?,
                })
            })
        })
    }
}

/// What was measured under one scenario.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct ScenarioEvidence {
    /// The scenario.
    pub name: String,
    /// The engine, if any, and the references.
    pub tools: Vec<ToolEvidence>,
}
