//! The `codegen` task: how well a model writes a language.
//!
//! A [`Problem`] becomes a prompt, the reply becomes a program, and the program runs confined
//! against tests that the model has not seen. Each round of a claim draws one more sample.
//!
//! ```
//! use benchclaim_tasks::codegen::{Language, Problem};
//!
//! let yaml = "id: greet\nprompt: Print hello in <LANG>.\nexpected_stdout: hello\n";
//! let problems = Problem::parse(yaml.as_bytes())?;
//! let question = problems[0].question(&Language::find("rust", &[])?);
//! assert!(question.starts_with("Print hello in Rust."));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod confine;
mod extract;
mod formats;
mod functions;
mod grade;
mod grader;
mod language;
pub mod lint;
mod outline;
mod printed;
mod problem;
mod prompt;
#[cfg(any(test, fuzzing))]
mod properties;
mod sample;
mod score;
mod stub;
mod tally;
mod task;
mod tool;
mod types;
mod value;

pub(crate) use self::extract::unfenced;
pub use self::formats::BadFile;
pub use self::language::{BadLanguage, Language};
pub use self::problem::Problem;
#[cfg(fuzzing)]
pub use self::properties::check_extraction;
pub use self::tally::pass_at_k;
pub(crate) use self::task::ENTRY;
