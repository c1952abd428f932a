//! The record of a claim, and questions over many records.
//!
//! A [`Record`] is the body of a `claim`, `replay` or `challenge` line: the [`Plan`] that was run, the machine,
//! the evidence and the verdict. It is enough by itself, and [`rejudge`] shows that by working out
//! the verdict again from a line and nothing else.
//!
//! Other lines are [`Remark`]s, which withdraw, attest or import. A [`History`] is a whole ledger
//! judged again, with what those say of each run; a [`Filter`], a [`Trend`] and a [`Board`] are
//! questions over it. The folder `release` holds the rules by which a ledger supports a release.
//!
//! Start reading at `record.rs` and `plan.rs`, and then `rejudge.rs` and `history/read.rs`.
//!
//! ```
//! use benchclaim_claim::{History, Judgement, Status, rejudge};
//! use benchclaim_gate::Outcome;
//! use benchclaim_ledger::Ledger;
//!
//! # std::env::set_current_dir("../cli/tests/fixtures/format-1")?;
//! let ledger = Ledger::at("ledger.jsonl");
//! let line = ledger.find("f973414f")?;
//! assert!(matches!(rejudge(&line), Judgement::Upheld(Outcome::Pass)));
//!
//! // A history also knows what later lines say of each run.
//! let history = History::read(&ledger, &[])?;
//! let withdrawn = history.runs().find(|run| run.status() == Status::Retracted);
//! assert_eq!(withdrawn.and_then(|run| run.engine()), Some("cat"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(unreachable_pub)]

mod append_remark;
mod attempts;
mod challenge;
mod clip_times;
mod comparison;
mod contrast;
mod ffai;
mod history;
mod import;
mod plan;
#[doc(hidden)]
pub mod race;
mod record;
mod rejudge;
mod release;
mod remark;
mod replay;
mod replayable;
mod rule;
mod same_claim;
mod scenario;
mod settings;
mod tool;
mod traced;
mod two_runs;

pub use append_remark::{RemarkError, attest, retract};
pub use attempts::{Attempt, Attempts};
pub use challenge::{Challenge, Fared};
pub use clip_times::ClipTime;
pub use comparison::Comparison;
pub use history::{
    Board, Challenger, Entry, Filter, History, Measure, Outline, Place, Run, Shift, Status,
    Subject, Trend, current,
};
pub use import::{ImportNote, Imported};
pub use plan::{Conditions, ContainerPlan, CorpusPlan, Harness, Plan, Seeds, Source};
pub use record::{Files, Machine, Record, RecordError, ShardRun, SweepPoint, Unjudged};
pub use rejudge::{Judgement, Refutation, rejudge};
pub use remark::{Remark, Remarks, Says};
pub use replay::{Agreement, Difference, Provenance, Ratio, Recurrence, Replay, Shortfall, Topic};
pub use replayable::{FileSource, Replayable};
pub use scenario::{Cache, Guard, Scenario};
pub use settings::{Language, Model, Request, Settings};
pub use tool::{Drive, FilePin, Helper, HelperKind, Pins, Revision, Spec, Tool};
pub use traced::{Needs, Package, PythonNeeds, Traced, UsedAs, UsedFile};

// The runner hands these to a claim's page, and they change with that page.
#[doc(hidden)]
pub use contrast::{ClipResult, Contrast, ContrastedClip, Lead, Sample};

// The schema of a line describes the audit that an import of a foreign record holds.
#[doc(hidden)]
pub use ffai::Audit;

// The rules of a release change with those of the gates, so only `bench gate` promises them.
#[doc(hidden)]
pub use release::{Blocker, ChangedFile, Mismatch, Present, ReleaseHistory, Requirement, Support};
