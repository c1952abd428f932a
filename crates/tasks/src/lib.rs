//! Importers and scorers for each kind of benchmark.
//!
//! [`find`] gives a task by its name. Each is one module here, and turns a clip's output into a
//! tally. Tallies merge, so a class, a shard and a bootstrap sample are all the same operation.
//! A task never judges, and never times anything.
//!
//! ```
//! # #[cfg(feature = "speech")] {
//! use benchclaim_tasks::{Options, ScoreRequest, find};
//!
//! let folder = tempfile::tempdir()?;
//! let (truth, heard) = (folder.path().join("truth.tsv"), folder.path().join("heard.tsv"));
//! std::fs::write(&truth, "intro\tTwenty-one cats sat down.")?;
//! std::fs::write(&heard, "intro\t21 hats sat down")?;
//!
//! let scores = find("asr")?.score(&ScoreRequest::new(&truth, &heard, &Options::new()))?;
//! assert_eq!(scores.metrics["wer"], Some(0.25));
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![cfg_attr(
    not(all(
        feature = "codegen",
        feature = "repair",
        feature = "speech",
        feature = "vision"
    )),
    allow(dead_code, reason = "the optional tasks share helpers")
)]
#![warn(unreachable_pub)]

#[cfg(feature = "speech")]
mod asr;
#[cfg(feature = "speech")]
#[doc(hidden)]
pub mod audio;
mod codec;
#[cfg(feature = "codegen")]
#[doc(hidden)]
pub mod codegen;
#[cfg(feature = "vision")]
mod detect;
#[cfg(feature = "speech")]
mod diarize;
mod driver;
mod error;
mod json_fault;
#[cfg(feature = "codegen")]
#[doc(hidden)]
pub mod model;
#[cfg(feature = "speech")]
pub mod normalize;
#[cfg(feature = "vision")]
mod ocr;
mod output;
mod outside;
#[cfg(feature = "vision")]
mod pictures;
mod pool;
mod registry;
#[cfg(feature = "repair")]
#[doc(hidden)]
pub mod repair;
mod task;
pub mod text;
#[cfg(feature = "speech")]
mod truths;
#[cfg(feature = "speech")]
mod tts;
#[cfg(feature = "vision")]
mod vlm;
#[cfg(any(feature = "codegen", feature = "vision"))]
mod yaml;

pub use error::TaskError;
pub use registry::{Entry, Options, ScoreRequest, Scores, TASKS, find};

// For the other crates of bench alone.
#[doc(hidden)]
pub use driver::{Answer, Answers, Clients, Declaration, Driver, DriverRequest, Parts, Question};
#[doc(hidden)]
pub use outside::{BadReply, OutsideScorer};
#[doc(hidden)]
pub use pool::{AnyScorer, Pool};
#[doc(hidden)]
pub use task::{
    Case, Flaw, FollowUp, Input, Output, Resampler, ScoreError, Scored, Scorer, Tally, Task,
};
