//! Scoring by a program of the benchmark's or the user's own, for any task.
//!
//! The options `scorer`, `metric`, `direction` and `scale` wrap a task. The runner gives the program
//! a [request](OutsideScorer::request) for each clip and [records](OutsideScorer::record) its reply
//! in the clips' tallies, so that the figures can be pooled again without running it.

mod pool;
mod program;
mod reply;
mod wrapper;

pub use program::OutsideScorer;
pub use reply::BadReply;
pub(crate) use wrapper::Wrapped;
