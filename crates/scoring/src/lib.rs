//! The traits that every task implements, and the scoring that all tasks share.
//!
//! This crate is internal to `bench` and carries no promise. Programs use `benchclaim-tasks`.
//!
//! A task has four roles. Its [`Definition`] names it, imports a corpus and scores loose files.
//! The [`Task`] says what a tool is given. The [`Scorer`] turns one [`Case`], which is a tool's
//! answer to a clip, into a [`Tally`] or a [`Flaw`]. Tallies merge, so a class, a shard and a
//! bootstrap sample are all the same operation. The run loop sees a scorer as an [`AnyScorer`],
//! whose tallies are JSON, and reads figures from its [`Pool`]. An [`OutsideScorer`] wraps any task,
//! and puts another program's figure in place of its metric.
//!
//! Start reading at `task.rs`.

#![warn(unreachable_pub)]

mod definition;
mod driver;
mod error;
mod figures;
mod json_fault;
mod options;
mod outside;
mod pool;
mod task;
#[cfg(feature = "yaml")]
pub mod yaml;

pub use definition::{Definition, ScoreRequest, Scores, import_any_files};
pub use driver::{Answer, Answers, Clients, Driver, DriverRequest, Parts, Question};
pub use error::TaskError;
pub use figures::{metrics, share};
pub use json_fault::{json_cause, json_fault};
pub use options::{NoOptions, Options, parse_options};
pub use outside::{BadReply, OutsideScorer};
pub use pool::{AnyScorer, Pool};
pub use task::{
    Case, Flaw, FollowUp, Input, Output, Resampler, ScoreError, Scored, Scorer, Tally, Task,
    text_of,
};
