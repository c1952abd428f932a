//! The `codegen` task: how well a model writes a language.
//!
//! This crate is internal to `bench` and carries no promise. Programs use `benchclaim-tasks`.
//!
//! A [`Problem`] becomes a prompt, the reply becomes a program, and the program runs confined
//! against tests that the model has not seen. Each round of a claim draws one more sample.
//!
//! `formats` reads problem sets, and a [`Language`] says how to build and run a program. `sample`
//! asks the model, `grader` runs its answer inside `confine`, and `tally` counts the grades.
//! `lint` checks a problem set itself. Start reading at `task.rs`.
//!
//! ```
//! use benchclaim_codegen::{Language, Problem};
//!
//! let yaml = "id: greet\nprompt: Print hello in <LANG>.\nexpected_stdout: hello\n";
//! let problems = Problem::parse(yaml.as_bytes())?;
//! let question = problems[0].question(&Language::find("rust", &[])?);
//! assert!(question.starts_with("Print hello in Rust."));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(unreachable_pub)]

mod confine;
mod formats;
mod functions;
mod grade;
mod grader;
mod language;
mod lint;
mod printed_value;
mod problem;
mod prompt;
mod sample;
mod score_files;
mod set;
mod settings;
mod tally;
mod task;
mod tool;
mod types;
mod value;

pub use self::language::{BadLanguage, Language};
pub use self::problem::Problem;
pub use self::tally::pass_at_k;
pub use self::task::CODEGEN;
