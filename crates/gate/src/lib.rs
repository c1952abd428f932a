//! The four gates of a benchmark claim, as a pure function.
//!
//! [`judge`] reads a [`Policy`] and some [`Evidence`] and nothing else: no file, no clock, and only
//! arithmetic that IEEE 754 defines exactly. That is why any machine can work out a verdict again
//! from its ledger line.
//!
//! ```
//! use benchclaim_gate::{Evidence, Metric, Outcome, Policy, Role, Standing, ToolEvidence, judge};
//!
//! let mut evidence = Evidence::new(Metric::lower("wer"), 10);
//! let mut engine = ToolEvidence::new("ours", Role::Engine, Standing::Engine);
//! engine.clips.good = 10;
//! evidence.tools.push(engine);
//!
//! // Correct on every clip, but compared with nothing: a skipped gate is not a pass.
//! assert_eq!(judge(&Policy::default(), &evidence).outcome, Outcome::Undecided);
//! ```

mod bootstrap;
mod evidence;
mod fault;
mod judge;
mod metric;
mod policy;
mod speed;
mod strictness;
mod summary;
mod tool;
mod verdict;

pub use bootstrap::{Interval, resample};
pub use evidence::{Caveat, Evidence, ScenarioEvidence, Speedup};
pub use fault::{ClipCounts, ClipFault, Fault};
pub use judge::{judge, speed_is_settled};
pub use metric::{Direction, Metric, Metrics, same_figure};
pub use policy::{Clock, FootprintPolicy, Policy, QualityPolicy, RULE, SpeedPolicy};
pub use speed::{Duel, MOST_SEQUENTIAL_ROUNDS, e_value, flagged_rounds, wins_needed};
pub use summary::{Latency, Summary};
pub use tool::{Paired, Role, Spend, Standing, Timing, ToolEvidence};
pub use verdict::{
    Budget, Check, Gate, GateName, GateOutcome, Gates, Outcome, Reason, ScenarioVerdict, Verdict,
};
