//! A whole ledger with every verdict judged again, and what later lines say of each run.

mod entry;
mod filter;
mod leaderboard;
mod links;
mod notes;
mod outline;
mod read;
mod trend;

pub use entry::Entry;
pub use filter::Filter;
pub use leaderboard::{Board, Place};
pub use links::current;
pub use outline::{Challenger, Outline, Run, Status, Subject};
pub use read::History;
pub use trend::{Measure, Shift, Trend};
