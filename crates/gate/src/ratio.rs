//! The figures that get published: the engine's time and memory over each reference's.

use benchclaim_types::{Nanos, schemars};
use serde::{Deserialize, Serialize};

use crate::speed::{flag_limit, less_waits};
use crate::{Clock, Evidence, Interval, Policy, Role, SpeedPolicy, ToolEvidence, wins_needed};

/// A ratio above this does not fit in a line.
const LARGEST: f64 = 1e15;

/// The median over the rounds of the engine's time divided by a reference's. Below 1 the engine is faster.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct TimeRatio {
    /// The median.
    pub ratio: f64,
    /// The lower end of its interval, once there are enough rounds.
    pub low: Option<f64>,
    /// The upper end, which is the ratio that is certified.
    pub high: Option<f64>,
    /// The clock that was read.
    pub clock: Clock,
    /// The confidence of each end.
    pub confidence: f64,
    /// The median once each tool's waits for a processor are taken off, where those are known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub without_waits: Option<f64>,
}

/// Each round's ratio, from least to greatest. A round that can be no win, such as a flagged one, is infinite.
fn sorted_ratios(engine: &[Nanos], reference: &[Nanos]) -> Vec<f64> {
    let limit = flag_limit(engine);
    let ratio = |(own, other): (&Nanos, &Nanos)| match own.0 < limit || other.0 == 0 {
        true => f64::INFINITY,
        false => own.0 as f64 / other.0 as f64,
    };
    let mut ratios: Vec<f64> = engine.iter().zip(reference).map(ratio).collect();
    ratios.sort_unstable_by(f64::total_cmp);
    ratios
}

fn median(sorted: &[f64]) -> Option<f64> {
    let below = sorted.len().checked_sub(1)? / 2;
    Some((sorted[below] + sorted[sorted.len() / 2]) / 2.0).filter(|ratio| *ratio < LARGEST)
}

/// The interval of the median of `sorted`, with `confidence` in each end.
fn ends(sorted: &[f64], confidence: f64) -> Option<(f64, f64)> {
    let count = sorted.len();
    let needed = wins_needed(count as u32, confidence).map(|wins| wins as usize);
    needed
        .filter(|&wins| confidence > 0.0 && 2 * wins > count)
        .map(|wins| (sorted[count - wins], sorted[wins - 1]))
        .filter(|(_, high)| *high < LARGEST)
}

/// The median of a figure from each round, and its interval once there are enough rounds for `confidence`.
#[doc(hidden)]
pub fn median_of_rounds(mut figures: Vec<f64>, confidence: f64) -> Option<(f64, Option<Interval>)> {
    figures.sort_unstable_by(f64::total_cmp);
    let interval = ends(&figures, confidence).map(|(low, high)| Interval {
        low,
        high,
        level: confidence,
    });
    Some((median(&figures)?, interval))
}

impl TimeRatio {
    /// The ratio over all rounds that `policy` counts. The interval is the sign test turned round, so
    /// it may be read after every round.
    pub fn of(
        policy: &SpeedPolicy,
        engine: &ToolEvidence,
        reference: &ToolEvidence,
    ) -> Option<Self> {
        let rounds = policy.counted(&engine.rounds_ns, &reference.rounds_ns);
        let ratios = sorted_ratios(&engine.rounds_ns[..rounds], &reference.rounds_ns);
        let ratio = median(&ratios)?;
        let ends = ends(&ratios, policy.confidence);
        let unhindered = less_waits(engine, reference);
        Some(Self {
            ratio,
            low: ends.map(|(low, _)| low),
            high: ends.map(|(_, high)| high),
            clock: policy.clock,
            confidence: policy.confidence,
            without_waits: unhindered
                .and_then(|[own, other]| median(&sorted_ratios(&own[..rounds], &other))),
        })
    }

    /// Whether both ends of the interval are within the share `precision` of the median.
    pub fn is_within(&self, precision: f64) -> bool {
        let is_near = |end: f64| (end - self.ratio).abs() <= precision * self.ratio;
        self.low.is_some_and(is_near) && self.high.is_some_and(is_near)
    }

    /// The worse of each figure, which bounds the worse of two scenarios.
    fn worst(self, other: Self) -> Self {
        let worse = |a: Option<f64>, b: Option<f64>| Some(a?.max(b?));
        Self {
            low: worse(self.low, other.low),
            high: worse(self.high, other.high),
            confidence: self.confidence.min(other.confidence),
            without_waits: worse(self.without_waits, other.without_waits),
            ..if other.ratio > self.ratio {
                other
            } else {
                self
            }
        }
    }
}

/// The engine's peak memory divided by a reference's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct MemoryRatio {
    /// The ratio. Below 1 the engine is smaller.
    pub ratio: f64,
}

impl MemoryRatio {
    fn of(engine: &ToolEvidence, reference: &ToolEvidence) -> Option<Self> {
        let ratio = engine.peak_bytes?.0 as f64 / reference.peak_bytes?.0 as f64;
        let is_alike = engine.memory_method == reference.memory_method;
        (is_alike && ratio < LARGEST).then_some(Self { ratio })
    }
}

/// The engine against one reference. With scenarios, each figure is the worst of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Against {
    /// The reference's name.
    pub reference: String,
    /// Their times, if both did all the work and were timed.
    pub time: Option<TimeRatio>,
    /// Their memory, if both did all the work and were measured in the same way.
    pub memory: Option<MemoryRatio>,
}

impl Against {
    /// The engine against each reference of `evidence`. A run with no engine has none.
    pub fn each(policy: &Policy, evidence: &Evidence) -> Vec<Self> {
        let of_part = |(scenario, tools): (Option<&str>, &[ToolEvidence])| {
            let speed = &policy.of_part(scenario).speed;
            let engine = tools.iter().find(|tool| tool.role == Role::Engine);
            let references = tools.iter().filter(|tool| tool.role == Role::Reference);
            let pairs = references.filter_map(|reference| Some((engine?, reference)));
            let against = pairs.map(|(engine, reference)| {
                let is_fair = engine.did_the_work() && reference.did_the_work();
                Self {
                    reference: reference.name.clone(),
                    time: TimeRatio::of(speed, engine, reference).filter(|_| is_fair),
                    memory: MemoryRatio::of(engine, reference).filter(|_| is_fair),
                }
            });
            against.collect::<Vec<_>>()
        };
        let worst = |a: Vec<Self>, b: Vec<Self>| a.into_iter().zip(b).map(Self::worst).collect();
        let parts = evidence.parts().into_iter().map(of_part);
        parts.reduce(worst).unwrap_or_default()
    }

    fn worst((own, other): (Self, Self)) -> Self {
        let larger = |(a, b): (MemoryRatio, MemoryRatio)| if b.ratio > a.ratio { b } else { a };
        Self {
            reference: own.reference,
            time: own.time.zip(other.time).map(|(a, b)| a.worst(b)),
            memory: own.memory.zip(other.memory).map(larger),
        }
    }
}
