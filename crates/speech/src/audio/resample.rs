use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{
    Async, FixedAsync, Resampler, SincInterpolationParameters, WindowFunction, calculate_cutoff,
};

use super::sound::{Audio, AudioError, MAX_SAMPLES, checked_rate};

/// The filter's length, in samples at the lower of the two rates.
const TAPS: usize = 256;
const WINDOW: WindowFunction = WindowFunction::BlackmanHarris2;

impl Audio {
    /// The same sound at `rate`, through a windowed sinc filter. Its length and timing are kept.
    pub fn resample(self, rate: u32) -> Result<Self, AudioError> {
        let ratio = f64::from(checked_rate(rate)?) / f64::from(checked_rate(self.rate)?);
        let frames = self.samples.len();
        if rate == self.rate || frames == 0 {
            return Ok(Self { rate, ..self });
        }
        if frames as f64 * ratio > MAX_SAMPLES as f64 {
            return Err(AudioError::TooLong);
        }
        // The filter runs at the input's rate, so it must be longer to keep its edge as steep.
        let length = (TAPS as f64 / ratio.min(1.0)).ceil() as usize;
        let filter = SincInterpolationParameters::new(length, WINDOW)
            .f_cutoff(calculate_cutoff(TAPS, WINDOW));
        let mut resampler = Async::new_sinc(ratio, 1.0, &filter, 1024, 1, FixedAsync::Input)
            .map_err(AudioError::undecodable)?;
        let input =
            InterleavedSlice::new(&self.samples, 1, frames).map_err(AudioError::undecodable)?;
        let output = resampler
            .process_all(&input, frames, None)
            .map_err(AudioError::undecodable)?;
        Ok(Self {
            rate,
            samples: output.take_data(),
        })
    }
}
