//! The record of a claim, and questions over many records.
//!
//! A [`Record`] is the body of a `claim` or `replay` line: the [`Plan`] that was run, the machine,
//! the evidence and the verdict. It is enough by itself, and [`rejudge`] shows that by working out
//! the verdict again from a line and nothing else.
//!
//! ```
//! use benchclaim_claim::{Judgement, rejudge};
//! use benchclaim_ledger::{Kind, Line};
//!
//! // A well-formed line with no evidence in it is no claim.
//! let line = Line::seal(Kind::Claim, &[], Default::default())?;
//! assert!(matches!(rejudge(&line), Judgement::Refuted(_)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod attempts;
mod differences;
pub mod ffai;
mod history;
mod plan;
mod record;
mod rejudge;
mod release;
mod remark;
mod replay;
mod scenario;
mod tool;

pub use attempts::{Attempt, Attempts};
pub use differences::{Difference, Topic};
pub use history::{
    Board, Comparison, Entry, Filter, History, Measure, Outline, Place, Run, Shift, Status,
    Subject, Trend, current,
};
pub use plan::{Conditions, ContainerPlan, CorpusPlan, Harness, Plan, Seeds, Source};
pub use record::{Files, Machine, Record, RecordError, ShardRun, SweepPoint};
pub use rejudge::{Judgement, Refutation, Unjudged, rejudge};
pub use release::{Blocker, Mismatch, ReleaseHistory, Requirement, Support};
pub use remark::{Remark, Remarks, Says};
pub use replay::{Agreement, Provenance, Ratio, Recurrence, Replay, ratio};
pub use scenario::{Cache, Guard, Scenario};
pub use tool::{Drive, FilePin, Helper, HelperKind, Pins, Revision, Spec, Tool};
