//! Sound in memory, and its bounds.

use std::path::Path;

use benchclaim_types::Nanos;
use benchclaim_types::fs::has_ending;

/// The lowest and highest sample rates that are read.
const RATES: std::ops::RangeInclusive<u32> = 1_000..=768_000;

/// The most samples that are held in memory: 2 GiB, or over three hours at 48 kHz.
pub(super) const MAX_SAMPLES: usize = 1 << 29;

/// One channel of sound.
#[derive(Clone, Debug, PartialEq)]
pub struct Audio {
    /// Samples a second.
    pub rate: u32,
    /// The samples, from -1 to 1.
    pub samples: Vec<f32>,
}

/// Why audio could not be used.
#[derive(Debug, thiserror::Error)]
pub enum AudioError {
    /// It is damaged, or in another format.
    #[error("not readable as WAV, FLAC, MP3 or Ogg Vorbis ({0})")]
    Undecodable(String),
    /// Its sample rate is not one that speech is recorded at.
    #[error("a sample rate of {0} Hz is outside {low} to {high}", low = RATES.start(), high = RATES.end())]
    Rate(u32),
    /// It does not fit in memory.
    #[error("longer than {MAX_SAMPLES} samples; cut it into shorter clips")]
    TooLong,
}

impl AudioError {
    pub(super) fn undecodable(cause: impl ToString) -> Self {
        Self::Undecodable(cause.to_string())
    }
}

impl Audio {
    /// How long it plays.
    pub fn duration(&self) -> Nanos {
        time_of(self.samples.len() as u128, self.rate)
    }
}

pub(super) fn time_of(frames: u128, rate: u32) -> Nanos {
    let nanos = frames.saturating_mul(1_000_000_000) / u128::from(rate.max(1));
    Nanos(nanos.try_into().unwrap_or(u64::MAX))
}

pub(super) fn checked_rate(rate: u32) -> Result<u32, AudioError> {
    RATES
        .contains(&rate)
        .then_some(rate)
        .ok_or(AudioError::Rate(rate))
}

/// Whether a file's name says that it is audio, even of a kind that only the tools can read.
pub(crate) fn is_audio(path: &Path) -> bool {
    let known = [
        "wav", "wave", "flac", "mp3", "ogg", "oga", "opus", "m4a", "aac", "aiff", "sph", "webm",
    ];
    has_ending(path, &known)
}
