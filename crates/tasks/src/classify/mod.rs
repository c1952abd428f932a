//! The task `classify`: a tool gives one label for each clip.

mod confusion;
mod labels;
mod matrix;
mod score_files;
mod task;

pub(crate) use task::CLASSIFY;
