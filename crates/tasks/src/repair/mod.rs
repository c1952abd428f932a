//! The task `repair`: a tool gets a broken Rholang program, and should give back the original.
//!
//! The suite has its own lexer, grammar and checks, and shares no code with the engine that it
//! measures.

mod check;
mod corpora;
mod dice;
mod generate;
mod inject;
mod lang;
mod pipe;
mod reference;
mod score;

pub use check::{Fault, Layer, faults};
pub use corpora::{Generator, Recipe, RecipeError, Sample};
pub use inject::ErrorKind;
pub use lang::parses;
pub use reference::{Speller, cpct};

pub(crate) const ENTRY: crate::Entry = crate::Entry {
    name: "repair",
    build: score::build,
    import: corpora::import,
    score: Some(score::files),
};
