//! Importers and scorers for each kind of benchmark.
//!
//! [`find`] gives a task by its name. A task turns a clip's output into a
//! tally. Tallies merge, so a class, a shard and a bootstrap sample are all the same operation.
//! A task never judges, and never times anything.
//!
//! This crate holds the list of tasks, in `registry.rs`, and those that every build has, such as
//! `output` and `classify`. Each feature brings in the crate of one more family.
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

#![warn(unreachable_pub)]

mod classify;
mod codec;
#[doc(hidden)]
pub mod http;
mod lossy;
mod model_tools;
mod output;
mod registry;
mod translate;

pub use benchclaim_scoring::{Options, ScoreRequest, Scores, TaskError};
#[doc(hidden)]
pub use benchclaim_text::Columns;
#[cfg(feature = "parquet")]
#[doc(hidden)]
pub use benchclaim_text::parquet_fault;
#[doc(hidden)]
pub use model_tools::{Declaration, start_model, stream_model};
#[doc(hidden)]
pub use output::{Compare, Comparer, Difference};
pub use registry::{Entry, TASKS, find};
#[cfg(fuzzing)]
pub use {
    lossy::check_picture,
    output::{check_answer, check_comparison},
};

// The program reaches the families through this crate, which knows which of them were built.
#[cfg(feature = "repair")]
#[doc(hidden)]
pub use benchclaim_rholang as repair;
#[cfg(feature = "speech")]
#[doc(hidden)]
pub use benchclaim_speech::audio;
#[cfg(feature = "codegen")]
#[doc(hidden)]
pub use {benchclaim_codegen as codegen, benchclaim_models as model};

/// Text normalisers, applied to both sides before errors are counted.
///
/// `english` and `basic` give what Whisper's normalisers give, faults included, because published
/// error rates depend on them.
///
/// ```
/// use benchclaim_tasks::normalize::Mode;
///
/// assert_eq!(Mode::English.apply("Mr. Grey's twenty-one colours"), "mister gray is 21 colors");
/// assert_eq!(Mode::Unicode.apply("Straße, नमस्ते!"), "strasse नमस्ते");
/// ```
#[cfg(feature = "speech")]
pub mod normalize {
    pub use benchclaim_speech::normalize::*;
}

/// Comparing transcripts by edit distance.
///
/// ```
/// use benchclaim_tasks::text::count_words;
///
/// let counts = count_words("the cat sat", "the hat sat down");
/// assert_eq!((counts.substitutions, counts.insertions), (1, 1));
/// assert_eq!(counts.rate(), 2.0 / 3.0);
/// ```
pub mod text {
    pub use benchclaim_text::{Counts, Edit, align, count, count_chars, count_words, distance};
}
