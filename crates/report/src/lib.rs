//! Text, tables and pages made from records.
//!
//! Nothing here opens a file or decides anything. Names and error texts come from tools and from
//! strangers' lines, so every view escapes them for its own medium.
//!
//! ```
//! let row = vec!["a\x1b[2J".to_owned(), "1".to_owned()];
//! assert!(benchclaim_report::table(&["tool", "n"], 1, [row]).contains(r"a\u{1b}[2J"));
//! ```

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
pub use documents::{Block, Document, DocumentError, MarkerError, Objection, markdown};
pub use figures::number;
pub use leaderboard::{codegen_summary, leaderboard};
pub use listing::{log, trends};
pub use page::PageOptions;
pub use prose::{Sentence, headline, sentence};
pub use release::blocker;
pub use replayed::{differences, replayed};
pub use selection::{Piece, Report};
pub use style::table;
pub use sweep::{Fit, Point, Sweep};
pub use terminal::summary;
