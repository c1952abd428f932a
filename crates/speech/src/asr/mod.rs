//! The task `asr`: speech in, text out, scored by word and character error rate.

mod import;
mod score_files;
mod task;
pub(crate) mod word_errors;

pub use task::ASR;
