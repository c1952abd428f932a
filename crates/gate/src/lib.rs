//! The four gates of a benchmark claim, as a pure function.
//!
//! [`judge`] reads a [`Policy`] and some [`Evidence`] and nothing else: no file, no clock, and only
//! arithmetic that IEEE 754 defines exactly. That is why any machine can work out a verdict again
//! from its ledger line.
//!
//! The evidence has a [`ToolEvidence`] for each tool, whose [`Standing`] says whether the engine must
//! meet it. The [`Verdict`] has four [`Gates`], each a list of checks, and each check gives its
//! [`Reason`] as data. The words for those are in `benchclaim-report`.
//!
//! Start reading at `judge.rs`, which has every rule but the two tests in `speed.rs` and `quality.rs`.
//! A policy names its [`RULE`], and stored lines keep the judge of theirs.
//!
//! ```
//! use benchclaim_gate::{Evidence, GateOutcome, Metric, Outcome, Policy, Role, Standing, ToolEvidence, judge};
//! use benchclaim_types::Nanos;
//!
//! let mut evidence = Evidence::new(Metric::lower("wer"), 10);
//! for (name, role, standing, millis) in [
//!     ("ours", Role::Engine, Standing::Engine, 80),
//!     ("theirs", Role::Reference, Standing::Rival, 100),
//! ] {
//!     let mut tool = ToolEvidence::new(name, role, standing);
//!     tool.clips.good = 10;
//!     tool.metrics.insert("wer".into(), Some(0.05));
//!     tool.rounds_ns = vec![Nanos::millis(millis); 9];
//!     evidence.tools.push(tool);
//! }
//! let verdict = judge(&Policy::default(), &evidence);
//! assert_eq!(verdict.gates.speed.outcome, GateOutcome::Pass);
//!
//! // Memory was not measured, and a skipped gate is not a pass.
//! assert_eq!(verdict.gates.footprint.outcome, GateOutcome::Skipped);
//! assert_eq!(verdict.outcome, Outcome::Undecided);
//! ```

#![warn(unreachable_pub)]

mod bootstrap;
mod conduct;
mod curve;
mod evidence;
mod fault;
mod further;
mod judge;
mod metric;
mod outcome;
mod policy;
mod quality;
mod quantile;
mod ratio;
mod speed;
mod spread;
mod strictness;
mod summary;
mod supported;
mod tool;
mod traffic;
mod verdict;

pub use bootstrap::Interval;
pub use conduct::{Conduct, Kinship, Wrapper};
pub use curve::{Curve, CurvePoint, RateGap};
pub use evidence::{Caveat, Evidence, ScenarioEvidence, Speedup};
pub use fault::{ClipCounts, ClipFault, Fault};
pub use further::MetricBounds;
pub use judge::judge;
pub use metric::{Direction, Metric, MetricKind, Metrics, same_figure};
pub use outcome::{GateName, GateOutcome, Outcome};
pub use policy::{Clock, FootprintPolicy, Policy, QualityPolicy, RULE, SpeedPolicy};
pub use quality::FEWEST_GROUPS;
pub use ratio::{Against, MemoryRatio, TimeRatio};
pub use speed::{Duel, e_value, flagged_rounds, wins_needed};
pub use spread::Spread;
pub use summary::{Latency, Summary};
pub use supported::Supported;
pub use tool::{ClipTimes, Paired, Role, Sameness, Spend, Standing, Timing, ToolEvidence};
pub use traffic::Traffic;
pub use verdict::{Budget, Check, Gate, Gates, Reason, ScenarioVerdict, Verdict};

// These serve the present version of the rules, and change with it.
#[doc(hidden)]
pub use {
    bootstrap::resample, ratio::median_of_rounds, speed::MOST_SEQUENTIAL_ROUNDS,
    speed::speed_is_settled,
};
