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
//! Start reading at `definition.rs`, and go on to `task.rs` and `scorer.rs`.

#![warn(unreachable_pub)]

mod case;
mod definition;
pub mod difference;
mod error;
mod files;
mod json;
mod options;
mod outside;
mod pool;
mod reply;
mod requests;
mod respondent;
mod scorer;
mod task;
#[cfg(feature = "yaml")]
pub mod yaml;

pub use case::{Case, Flaw, Input, Output, ScoreError, Scored};
pub use definition::{Definition, Rows, own_options};
pub use error::TaskError;
pub use files::{SharedFiles, TextPath, real, text_of, truth_of};
pub use json::{is_json, is_meant_as_json, json_cause, json_fault, json_records, json_text};
pub use options::{NoOptions, Options, parse_options, take_encoding};
pub use outside::{BadReply, OutsideScorer};
pub use pool::{AnyScorer, Pool, bad_tally};
pub use reply::{final_answer, without_thinking};
pub use requests::{Finding, PastTally, ScoreRequest, Scores, Scoring, Severity};
pub use respondent::{
    Answer, Answers, Clients, ModelRequest, Parts, Question, Respondent, Streamed, Streamer,
};
pub use scorer::{Resampler, Scorer, Tally, is_zero, metrics, share};
pub use task::{FollowUp, Task};
