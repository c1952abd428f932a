//! The task `repair`: a tool gets a broken Rholang program, and should give back the original.
//!
//! The suite has its own lexer, grammar and checks, and shares no code with the engine that it
//! measures.
//!
//! This crate is internal to `bench` and carries no promise. Programs use `benchclaim-tasks`.
//!
//! `lang` parses a program and `check` finds its [`faults`]. `generate` writes sound programs,
//! `inject` breaks them, and `corpora` makes clips of those or of a repository's history. `score`
//! compares a repair with the original, and `reference` holds the rivals. Start reading at `score`.

#![warn(unreachable_pub)]

mod check;
mod corpora;
mod dice;
mod generate;
mod inject;
mod lang;
mod load;
mod pipe;
mod reference;
mod score;

use benchclaim_scoring::Definition;

pub use check::{Fault, Layer, faults};
pub use corpora::{Generator, Recipe, RecipeError, Sample};
pub use inject::ErrorKind;
pub use lang::{Dialect, error_line, parses};
pub use load::zipf_requests;
pub use reference::{Grammar, Speller, TOP, Terminal, patched};

/// The task `repair`.
pub const REPAIR: Definition = Definition {
    import: corpora::import,
    import_options: &["history", "max_tokens"],
    score: Some(score::files),
    ..Definition::new("repair", score::build)
};
