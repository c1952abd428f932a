use super::sound::{Audio, AudioError, checked_rate};

const MAX_CHANNELS: u32 = 256;

impl Audio {
    /// A WAV file of 16-bit samples.
    pub fn to_wav(&self) -> Vec<u8> {
        let size = u32::try_from(self.samples.len() * 2).unwrap_or(u32::MAX);
        let (pcm, mono, frame_bytes, bits) = (1u16, 1u16, 2u16, 16u16);
        let header: [&[u8]; 12] = [
            b"RIFF",
            &size.saturating_add(36).to_le_bytes(),
            b"WAVEfmt ",
            &16u32.to_le_bytes(),
            &pcm.to_le_bytes(),
            &mono.to_le_bytes(),
            &self.rate.to_le_bytes(),
            &self.rate.saturating_mul(2).to_le_bytes(),
            &frame_bytes.to_le_bytes(),
            &bits.to_le_bytes(),
            b"data",
            &size.to_le_bytes(),
        ];
        let mut wav = header.concat();
        wav.extend(
            self.samples
                .iter()
                .flat_map(|sample| ((sample * 32768.0).round() as i16).to_le_bytes()),
        );
        wav
    }
}

/// Sets a WAV's lengths to what is there. A tool that writes to a pipe cannot know them, and puts
/// zero or some huge number. RF64 keeps them in a chunk of its own, and below 4 GiB is otherwise a WAV.
pub(super) fn mend_header(bytes: &mut [u8]) -> Result<(), AudioError> {
    let is_rf64 = bytes.starts_with(b"RF64") || bytes.starts_with(b"BW64");
    let is_wav = (is_rf64 || bytes.starts_with(b"RIFF")) && bytes.get(8..12) == Some(b"WAVE");
    let (true, Ok(total)) = (is_wav, u32::try_from(bytes.len())) else {
        return Ok(());
    };
    let word = |bytes: &[u8], at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
    let complete = word(bytes, 4) == Some(total - 8);
    bytes[4..8].copy_from_slice(&(total - 8).to_le_bytes());
    bytes[..4].copy_from_slice(b"RIFF");
    let (mut at, mut long_size) = (12, None);
    while let Some(size) = word(bytes, at + 4) {
        let left = total - at as u32 - 8;
        if bytes[at..].starts_with(b"fmt ") {
            // The decoder does arithmetic on these two before it checks them.
            word(bytes, at + 12).map(checked_rate).transpose()?;
            if word(bytes, at + 8)
                .is_some_and(|format_and_channels| format_and_channels >> 16 > MAX_CHANNELS)
            {
                return Err(AudioError::undecodable(format_args!(
                    "over {MAX_CHANNELS} channels"
                )));
            }
        } else if is_rf64 && bytes[at..].starts_with(b"ds64") {
            long_size = word(bytes, at + 16);
        } else if bytes[at..].starts_with(b"data") {
            let size = long_size.filter(|_| size == u32::MAX).unwrap_or(size);
            let is_wrong = size > left || (size == 0 && !complete);
            let size = if is_wrong { left } else { size };
            bytes[at + 4..at + 8].copy_from_slice(&size.to_le_bytes());
            break;
        }
        at += 8 + (size as usize).next_multiple_of(2);
    }
    Ok(())
}
