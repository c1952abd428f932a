//! Text, tables and pages made from records.
//!
//! Nothing here opens a file or decides anything. Names and error texts come from tools and from
//! strangers' lines, so every view escapes them for its own medium.
//!
//! ```
//! use benchclaim_claim::{Filter, History};
//! use benchclaim_ledger::Ledger;
//! use benchclaim_report::Report;
//!
//! # std::env::set_current_dir("../cli/tests/fixtures/format-1")?;
//! let history = History::read(&Ledger::at("ledger.jsonl"), &[])?;
//! let report = Report::new(&history, &Filter::default(), &[]);
//! assert!(report.markdown()?.starts_with("## 1 of 3 claims hold"));
//!
//! // Long formats come in pieces, to be written as they are made.
//! let csv: String = report.csv().collect::<Result<_, _>>()?;
//! assert!(csv.contains("\"gzip-5\""));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(unreachable_pub)]

mod clips;
mod data;
mod details;
mod diff;
mod documents;
mod figures;
mod leaderboard;
mod listing;
mod markup;
mod page;
mod plot;
mod prose;
mod release;
mod replayed;
mod selection;
mod style;
mod sweep;
mod terminal;
mod words;

pub use clips::{Clip, ToolClips};
pub use details::details;
pub use diff::Diff;
pub use documents::{Block, Document, DocumentError, MarkerError, Objection};
pub use page::PageOptions;
pub use selection::{Piece, Report};
pub use terminal::summary;

// For the other crates of bench alone.
#[doc(hidden)]
pub use documents::markdown;
#[doc(hidden)]
pub use figures::number;
#[doc(hidden)]
pub use leaderboard::{codegen_summary, leaderboard};
#[doc(hidden)]
pub use listing::{log, trends};
#[doc(hidden)]
pub use prose::Sentence;
#[doc(hidden)]
pub use release::blocker;
#[doc(hidden)]
pub use replayed::replayed;
#[doc(hidden)]
pub use style::table;
#[doc(hidden)]
pub use sweep::{Fit, Point, Sweep};

pub(crate) use replayed::differences;
