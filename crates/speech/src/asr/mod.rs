//! The task `asr`: speech in, text out, scored by word and character error rate.

pub(crate) mod errors;
mod files;
mod import;
mod task;

pub use task::ASR;
