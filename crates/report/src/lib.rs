//! Text, tables and pages made from records.
//!
//! Nothing here opens a file or decides anything. Names and error texts come from tools and from
//! strangers' lines, so every view escapes them for its own medium.
//!
//! A [`Report`] is some lines of a ledger, with a method for each format: the `page`, the `documents`
//! in Markdown, and `data` for programs. [`summary`], [`details`] and [`Diff`] show single runs in a
//! terminal, and a [`Document`] keeps the claims in a README true. They all take their wording from
//! `sentence.rs`, `prose.rs` and `words.rs`, so that two views never say different things.
//!
//! Start reading at `selection.rs` and `sentence.rs`, and then the view that you want.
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

mod challenged;
mod clip_times;
mod clips;
mod curves;
mod data;
mod details;
mod diff;
mod documents;
pub mod escape;
mod figures;
mod listing;
mod markup;
mod pace;
mod page;
mod plot;
mod prose;
#[doc(hidden)]
pub mod race;
mod release;
mod repeated;
mod replayed;
mod selection;
mod sentence;
mod style;
mod sweep;
mod terminal;
mod words;

pub use challenged::{challenged, challenged_by};
pub use clip_times::clip_times;
pub use clips::{Clip, ToolClips};
pub use data::envelope;
pub use details::details;
pub use diff::Diff;
pub use documents::markdown::section;
pub use documents::{Block, Document, DocumentError, MarkerError, Objection};
pub use listing::{log, trends};
pub use page::PageOptions;
pub use replayed::replayed;
pub use selection::{Piece, Report};
pub use sweep::Sweep;
pub use terminal::summary;

// The command lays out its other tables with this one.
#[doc(hidden)]
pub use style::table;

// The command writes a site with these. Its addresses are promised, and these items are not.
#[doc(hidden)]
pub use page::{Beside, Site, SiteFile};

// This shows the rules of a release, which `claim` does not promise.
#[doc(hidden)]
pub use release::ReleaseReport;
