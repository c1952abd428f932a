//! Importers and scorers for each kind of benchmark.
//!
//! A task is one module and one line in the [registry](TASKS). It turns each clip's output into a
//! [`Tally`]. Tallies merge, so a class, a shard and a bootstrap sample are all the same operation.
//! A task never judges, and never times anything.
//!
//! ```
//! let codec = benchclaim_tasks::find("codec")?.build(&Default::default())?;
//! assert_eq!(codec.metric().name, "ratio");
//! # Ok::<(), benchclaim_tasks::TaskError>(())
//! ```

#[cfg(feature = "speech")]
mod asr;
#[cfg(feature = "speech")]
pub mod audio;
mod codec;
#[cfg(feature = "codegen")]
pub mod codegen;
#[cfg(feature = "vision")]
mod detect;
#[cfg(feature = "speech")]
mod diarize;
mod driver;
mod error;
#[cfg(feature = "codegen")]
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
pub mod repair;
mod task;
pub mod text;
#[cfg(feature = "speech")]
mod truths;
#[cfg(feature = "speech")]
mod tts;
#[cfg(feature = "vision")]
mod vlm;

pub use driver::{Answer, Answers, Clients, Declaration, Driver, DriverRequest, Parts, Question};
pub use error::TaskError;
pub use outside::{BadReply, OutsideScorer};
pub use pool::{AnyScorer, Pool};
pub use registry::{Entry, Options, ScoreRequest, Scores, TASKS, find};
pub use task::{
    Case, Flaw, FollowUp, Input, Output, Resampler, ScoreError, Scored, Scorer, Tally, Task,
};
