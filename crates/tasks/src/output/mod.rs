//! The task `output`: a command's output must equal the truth, or else a reference's.
//!
//! `task` is the task itself, and `compare` has the senses in which two outputs can be equal.

mod compare;
mod numbers;
mod task;

pub use self::compare::{Compare, Comparer, Difference};
pub(crate) use self::task::OUTPUT;
