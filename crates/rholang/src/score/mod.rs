//! Scoring repairs, in a run and from a folder.

mod answer;
mod edits;
mod files;
mod likeness;
mod task;

pub(super) use files::files;
pub(super) use task::build;
