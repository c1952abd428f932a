//! The task `diarize`: who spoke when, scored by diarization error rate as pyannote scores it.

mod der;
mod files;
mod import;
mod labels;
#[cfg(test)]
mod properties;
mod rttm;
mod settings;
mod task;

pub use task::DIARIZE;
