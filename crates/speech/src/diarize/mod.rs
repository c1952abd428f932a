//! The task `diarize`: who spoke when, scored by diarization error rate as pyannote scores it.

mod der;
mod import;
mod labels;
#[cfg(test)]
mod properties;
mod rttm;
mod score_files;
mod settings;
mod task;

pub use task::DIARIZE;
