//! The speech tasks: recognition ([`ASR`]), diarization ([`DIARIZE`]) and synthesis ([`TTS`]).
//!
//! This crate is internal to `bench` and carries no promise. Programs use `benchclaim-tasks`.
//!
//! Each task has a folder, with its importer, its scorer for a run and its scorer for loose files.
//! All three decode and cut recordings through [`audio`]. `asr` and `tts` count word errors after
//! [`normalize`] has made both texts alike. Start reading at `asr/task.rs`.

#![warn(unreachable_pub)]

mod asr;
pub mod audio;
mod diarize;
pub mod normalize;
mod truths;
mod tts;

pub use asr::ASR;
pub use diarize::DIARIZE;
pub use tts::TTS;
