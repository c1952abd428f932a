//! Reading audio, and bringing it to the one form that a judge hears.
//!
//! Lengths are counted from the audio itself, since a header may say anything.
//!
//! ```
//! use benchclaim_speech::audio::Audio;
//!
//! let wav = Audio { rate: 8_000, samples: vec![0.25; 4_000] }.to_wav();
//! let heard = Audio::decode(wav)?.resample(16_000)?;
//! assert_eq!(heard.samples.len(), 8_000);
//! # Ok::<(), benchclaim_speech::audio::AudioError>(())
//! ```

mod clips;
mod decode;
mod resample;
mod sound;
mod wav;

pub(crate) use clips::{Length, Recordings, Segment, file_name};
pub use decode::duration;
pub(crate) use sound::is_audio;
pub use sound::{Audio, AudioError};
