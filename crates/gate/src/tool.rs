//! What was measured of one tool.

use std::collections::BTreeMap;

use benchclaim_types::schemars;
use benchclaim_types::{Bytes, Digest, Nanos};
use serde::{Deserialize, Serialize};

use crate::{
    ClipCounts, ClipFault, Conduct, Curve, Interval, Latency, Metrics, RateGap, Spread, Summary,
    Traffic,
};

/// Which side a tool is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// The tool that the claim is about.
    Engine,
    /// A tool that it is measured beside.
    Reference,
}

/// How a tool bears on the verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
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

/// A footprint that is not memory.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Spend {
    /// Such as `tokens` or `usd`. Different units are never compared.
    pub unit: String,
    /// The total over the clips.
    pub amount: f64,
}

/// The engine's loss against one reference's, over the same bootstrap samples.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Paired {
    /// The engine's loss less the reference's.
    pub difference: Interval,
    /// The engine's loss less the greatest loss that would pass.
    pub excess: Interval,
}

/// The engine's time on each clip over one reference's, by the wall clock and each clip's median.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct ClipTimes {
    /// How many clips were timed.
    pub clips: u64,
    /// On how many of them the engine took longer.
    pub slower: u64,
    /// The geometric mean of the clips' ratios, in which a small clip counts as much as a large one.
    pub geometric_mean: f64,
}

impl ClipTimes {
    /// Sums up the engine's and the reference's time for each clip, if all were measurable.
    pub fn of(times: &[(Nanos, Nanos)]) -> Option<Self> {
        let logarithm = |(own, other): &(Nanos, Nanos)| (own.0 as f64 / other.0 as f64).ln();
        let mean = times.iter().map(logarithm).sum::<f64>() / times.len() as f64;
        mean.is_finite().then(|| Self {
            clips: times.len() as u64,
            slower: times.iter().filter(|(own, other)| own > other).count() as u64,
            geometric_mean: mean.exp(),
        })
    }
}

/// How outputs that agree with a reference's can fail to show that any work was done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Sameness {
    /// All of them are empty.
    Empty,
    /// They are the same for different inputs.
    Constant,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

/// A tool's times. Those of a function are for one call on each clip, and those of a server for one request.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Timing {
    /// The rounds on the gated clock.
    pub rounds: Option<Summary>,
    /// For a function or a server: the tool's `rounds_ns` and `waits_ns` are for so many calls on each clip,
    /// or so many requests, since one may take only a few nanoseconds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repeats: Option<u32>,
    /// What a server did under load.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub traffic: Option<Traffic>,
    /// For a command: the time that its interpreter, or else any process, takes to start and do nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub idle_start_ns: Option<Nanos>,
    /// Percentiles over the clips of each clip's median time, or for a server over all requests.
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

impl Timing {
    /// A time from `rounds_ns` or `waits_ns` in the terms of the other figures.
    pub fn for_one(&self, round: Nanos) -> Nanos {
        let repeats = u64::from(self.repeats.unwrap_or(1).max(1));
        Nanos(round.0.saturating_add(repeats / 2) / repeats)
    }
}

/// All that was measured of one tool.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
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
    /// Whether it never ran because its setup failed. It is then broken, even if it is optional.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub setup_failed: bool,
    /// What it was seen to do beside giving its outputs.
    #[serde(default, skip_serializing_if = "Conduct::is_empty")]
    pub conduct: Conduct,
    /// How its clips ended.
    pub clips: ClipCounts,
    /// The first few clips that went wrong.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub faults: Vec<ClipFault>,
    /// One digest over all its outputs, if it gave them all.
    pub outputs: Option<Digest>,
    /// How many of its outputs were empty, or only a line end.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub empty_outputs: u64,
    /// On the engine: why its outputs show nothing, if there was no truth to check them by.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sameness: Option<Sameness>,
    /// The task's pooled figures, if every clip was scored.
    pub metrics: Metrics,
    /// The same for each class of clip.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub classes: BTreeMap<String, Metrics>,
    /// A lossy codec's rate and quality at each setting of its ladder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub curve: Option<Curve>,
    /// On a reference: the engine's curve against its curve, if they overlap.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rate_gap: Option<RateGap>,
    /// The bootstrap interval of the gated metric.
    pub interval: Option<Interval>,
    /// On a reference: the engine against it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub paired: Option<Paired>,
    /// On a reference: what the quality test reads of the engine and it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spread: Option<Spread>,
    /// On a reference: the same for each further metric that is bounded against a rival.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub spreads: BTreeMap<String, Spread>,
    /// On a reference: the engine's time against its time, clip by clip.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clip_times: Option<ClipTimes>,
    /// The gated clock for each round in order, warm-ups left out.
    pub rounds_ns: Vec<Nanos>,
    /// How much of each of those rounds the tool may have lost in waiting for a processor that other
    /// work held. It is empty on the CPU clock, and where the platform does not tell.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub waits_ns: Vec<Nanos>,
    /// Figures about time.
    pub timing: Timing,
    /// Peak memory of the whole process tree, with its peak on GPUs added.
    pub peak_bytes: Option<Bytes>,
    /// The part of the peak that was on GPUs, if it used any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gpu_bytes: Option<Bytes>,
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
            setup_failed: false,
            conduct: Conduct::default(),
            empty_outputs: 0,
            sameness: None,
            spread: None,
            spreads: BTreeMap::new(),
            clip_times: None,
            clips: ClipCounts::default(),
            faults: Vec::new(),
            outputs: None,
            metrics: Metrics::new(),
            classes: BTreeMap::new(),
            curve: None,
            rate_gap: None,
            interval: None,
            paired: None,
            rounds_ns: Vec::new(),
            waits_ns: Vec::new(),
            timing: Timing::default(),
            peak_bytes: None,
            gpu_bytes: None,
            steady_bytes: None,
            memory_method: None,
            program_bytes: None,
            spend: None,
        }
    }

    /// The time of each round, which for a function is that of one call on each clip, and for a server that of one request.
    pub fn round_times(&self) -> Vec<Nanos> {
        Vec::from_iter(self.rounds_ns.iter().map(|it| self.timing.for_one(*it)))
    }

    /// Whether its figures under load are those of the load generator.
    pub fn is_generator_bound(&self) -> bool {
        (self.timing.traffic.iter()).any(|traffic| traffic.is_generator_bound)
    }

    /// Whether the engine must meet the bounds against this tool.
    pub fn is_rival(&self) -> bool {
        self.role == Role::Reference
            && matches!(self.standing, Standing::Rival | Standing::Baseline)
            && !(self.missing && self.optional && !self.setup_failed)
    }

    /// Whether it ran, got no clip wrong and took no short cut, so that its figures are those of the work.
    pub fn did_the_work(&self) -> bool {
        !self.missing && self.clips.faulty() == 0 && !self.conduct.proves_nothing()
    }
}
