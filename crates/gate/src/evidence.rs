//! What was measured.

use std::collections::BTreeMap;

use benchclaim_types::{Bytes, Digest, Nanos};
use serde::{Deserialize, Serialize};

use crate::{Interval, Latency, Summary};

/// A task's pooled figures by name: counts, and rates as fractions. `None` is "not measured".
pub type Metrics = BTreeMap<String, Option<f64>>;

/// Which way a metric is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    /// Like an error rate.
    Lower,
    /// Like an accuracy.
    Higher,
}

/// The metric that the quality gate reads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Metric {
    /// Its key in [`Metrics`].
    pub name: String,
    /// Which way is better.
    pub direction: Direction,
    /// The value that stands for 100%.
    pub scale: f64,
}

impl Metric {
    /// A fraction of which less is better.
    pub fn lower(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            direction: Direction::Lower,
            scale: 1.0,
        }
    }

    /// A fraction of which more is better.
    pub fn higher(name: &str) -> Self {
        Self {
            direction: Direction::Higher,
            ..Self::lower(name)
        }
    }

    /// This metric's value, if it was measured.
    pub fn value(&self, metrics: &Metrics) -> Option<f64> {
        metrics
            .get(&self.name)
            .copied()
            .flatten()
            .filter(|value| value.is_finite())
    }

    /// `value` as a loss, of which less is always better.
    pub fn loss(&self, value: f64) -> f64 {
        match self.direction {
            Direction::Lower => value / self.scale,
            Direction::Higher => 1.0 - value / self.scale,
        }
    }
}

/// Why a run cannot hold as a claim, whatever its gates say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evidence {
    /// The gated metric.
    pub metric: Metric,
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
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScenarioEvidence {
    /// The scenario.
    pub name: String,
    /// The engine, if any, and the references.
    pub tools: Vec<ToolEvidence>,
}

/// Which side a tool is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// The tool that the claim is about.
    Engine,
    /// A tool that it is measured beside.
    Reference,
}

/// How a tool bears on the verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    /// It is judged.
    Engine,
    /// Like for like: the engine must meet the bounds against it.
    Rival,
    /// An earlier build of the engine: a rival with bounds of its own.
    Baseline,
    /// Measured and shown, and no more.
    Context,
}

/// How many clips ended each way, for one tool. Each clip is counted once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClipCounts {
    /// Well formed, stable, and past the task's own check.
    pub good: u64,
    /// No output: a crash, a timeout, a flood, a changed input.
    pub failed: u64,
    /// Output that is malformed or fails the task's own check.
    pub wrong: u64,
    /// Output that differed between rounds.
    pub unstable: u64,
    /// Not run or not checked, through no fault of the tool.
    pub unchecked: u64,
}

impl ClipCounts {
    /// The clips that went wrong through the tool's own fault.
    pub fn faulty(&self) -> u64 {
        self.failed
            .saturating_add(self.wrong)
            .saturating_add(self.unstable)
    }
}

/// The way in which a clip went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Fault {
    /// The tool could not start, exited with an error or was killed by a signal.
    Crashed,
    /// The tool ran past its timeout.
    TimedOut,
    /// The tool wrote more than the limit.
    Flooded,
    /// The tool was killed for using more memory than its limit.
    OutOfMemory,
    /// The tool deleted or rewrote its input.
    ChangedInput,
    /// The tool gave no answer for the clip.
    NoOutput,
    /// The tool answered with an error.
    Refused,
    /// The tool broke the serve or batch protocol.
    Protocol,
    /// The output is not in the task's format.
    Malformed,
    /// The output fails the task's own check.
    Mismatch,
    /// The output differed between rounds.
    Unstable,
    /// Something other than the tool kept the clip from being checked.
    Unchecked,
}

impl Fault {
    /// Counts one clip with this fault.
    pub fn count(self, counts: &mut ClipCounts) {
        *match self {
            Self::Malformed | Self::Mismatch => &mut counts.wrong,
            Self::Unstable => &mut counts.unstable,
            Self::Unchecked => &mut counts.unchecked,
            _ => &mut counts.failed,
        } += 1;
    }
}

/// One clip that went wrong.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClipFault {
    /// The clip's id.
    pub clip: String,
    /// How.
    pub fault: Fault,
    /// Particulars, such as the tail of the tool's error text.
    pub detail: String,
}

/// A footprint that is not memory.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spend {
    /// Such as `tokens` or `usd`. Different units are never compared.
    pub unit: String,
    /// The total over the clips.
    pub amount: f64,
}

/// The engine's loss against one reference's, over the same bootstrap samples.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Paired {
    /// The engine's loss less the reference's.
    pub difference: Interval,
    /// The engine's loss less the greatest loss that would pass.
    pub excess: Interval,
}

/// A tool's times. Only `latency` is read by a gate.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Timing {
    /// The rounds on the gated clock.
    pub rounds: Option<Summary>,
    /// Percentiles over the clips of each clip's median time.
    pub latency: Option<Latency>,
    /// Percentiles of the time from a request to the tool's signal that its first audio is ready.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_audio: Option<Latency>,
    /// The median round from end to end.
    pub end_to_end_ns: Option<Nanos>,
    /// The median round less loading.
    pub warm_ns: Option<Nanos>,
    /// The median time until a served tool was ready.
    pub load_ns: Option<Nanos>,
    /// The median round's user and system time.
    pub cpu_ns: Option<Nanos>,
    /// CPU time over elapsed time: 1 is one busy core.
    pub cpu_use: Option<f64>,
    /// Clips a second in the median round, loading left out.
    pub clips_per_second: Option<f64>,
    /// Input bytes a second in the median round, loading left out.
    pub bytes_per_second: Option<f64>,
    /// One pass of the decoder over all outputs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decode_ns: Option<Nanos>,
    /// The task's own rates, such as a real-time factor.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub rates: BTreeMap<String, f64>,
    /// Times that the tool gave of itself, in seconds. They never gate.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub self_reported: BTreeMap<String, f64>,
}

/// All that was measured of one tool.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolEvidence {
    /// The tool.
    pub name: String,
    /// Its side.
    pub role: Role,
    /// How it bears on the verdict.
    pub standing: Standing,
    /// Whether its program was not found, so that it never ran.
    pub missing: bool,
    /// Whether it may be missing.
    pub optional: bool,
    /// How its clips ended.
    pub clips: ClipCounts,
    /// The first few clips that went wrong.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub faults: Vec<ClipFault>,
    /// One digest over all its outputs, if it gave them all.
    pub outputs: Option<Digest>,
    /// The task's pooled figures, if every clip was scored.
    pub metrics: Metrics,
    /// The same for each class of clip.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub classes: BTreeMap<String, Metrics>,
    /// The bootstrap interval of the gated metric.
    pub interval: Option<Interval>,
    /// On a reference: the engine against it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub paired: Option<Paired>,
    /// The gated clock for each round in order, warm-ups left out.
    pub rounds_ns: Vec<Nanos>,
    /// Figures about time.
    pub timing: Timing,
    /// Peak memory of the whole process tree.
    pub peak_bytes: Option<Bytes>,
    /// The median of the memory samples.
    pub steady_bytes: Option<Bytes>,
    /// How memory was measured. Different methods are never compared.
    pub memory_method: Option<String>,
    /// The size of the program and its declared files.
    pub program_bytes: Option<Bytes>,
    /// If set, this is the footprint, and memory is not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spend: Option<Spend>,
}

impl ToolEvidence {
    /// A tool of which nothing is measured yet.
    pub fn new(name: &str, role: Role, standing: Standing) -> Self {
        Self {
            name: name.to_owned(),
            role,
            standing,
            missing: false,
            optional: false,
            clips: ClipCounts::default(),
            faults: Vec::new(),
            outputs: None,
            metrics: Metrics::new(),
            classes: BTreeMap::new(),
            interval: None,
            paired: None,
            rounds_ns: Vec::new(),
            timing: Timing::default(),
            peak_bytes: None,
            steady_bytes: None,
            memory_method: None,
            program_bytes: None,
            spend: None,
        }
    }

    /// Whether the engine must meet the bounds against this tool.
    pub fn is_rival(&self) -> bool {
        self.role == Role::Reference
            && matches!(self.standing, Standing::Rival | Standing::Baseline)
            && !(self.missing && self.optional)
    }
}
