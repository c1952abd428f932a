//! The task `output`: a command's output must equal the truth, or else a reference's.
//!
//! `task` is the task itself, and `compare` has the senses in which two outputs can be equal.
//! `answer` takes its place where only a final answer counts, and a wrong one is no fault.

mod answer;
mod compare;
mod numbers;
mod task;
mod vectors;

pub use self::compare::{Compare, Comparer, Difference};
pub(crate) use self::task::OUTPUT;
#[cfg(fuzzing)]
pub use self::{answer::check_answer, compare::check_comparison};
