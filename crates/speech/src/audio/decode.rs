use std::io::{Cursor, ErrorKind};

use benchclaim_types::Nanos;
use symphonia::core::codecs::audio::well_known::CODEC_ID_MP3;
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoderOptions};
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::MediaSourceStream;
use symphonia::core::packet::Packet;

use super::sound::{Audio, AudioError, MAX_SAMPLES, checked_rate, time_of};
use super::wav;

/// The packets of a file's first audio track.
struct Stream {
    reader: Box<dyn FormatReader>,
    track: u32,
    params: AudioCodecParameters,
    rate: u32,
    /// The encoder's own frames. Only MP3's packets count them in their lengths.
    padding: u128,
    /// Whether the packets ended because another stream begins.
    is_chained: bool,
}

impl Stream {
    fn open(mut bytes: Vec<u8>) -> Result<Self, AudioError> {
        wav::mend_header(&mut bytes)?;
        let source = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
        let reader = symphonia::default::get_probe()
            .probe(&Hint::new(), source, Default::default(), Default::default())
            .map_err(AudioError::undecodable)?;
        Self::of(reader)
    }

    fn of(reader: Box<dyn FormatReader>) -> Result<Self, AudioError> {
        let audio = reader.default_track(TrackType::Audio).and_then(|track| {
            let params = track.codec_params.as_ref()?.audio()?;
            let padding = [track.delay, track.padding]
                .into_iter()
                .flatten()
                .filter(|_| params.codec == CODEC_ID_MP3);
            Some((
                track.id,
                params.clone(),
                params.sample_rate?,
                padding.map(u128::from).sum(),
            ))
        });
        let (track, params, rate, padding) =
            audio.ok_or_else(|| AudioError::undecodable("no audio track"))?;
        Ok(Self {
            reader,
            track,
            params,
            rate: checked_rate(rate)?,
            padding,
            is_chained: false,
        })
    }

    /// The stream that follows this one in a chained Ogg file, once its packets have been read.
    fn next_link(self) -> Result<Option<Self>, AudioError> {
        self.is_chained.then(|| Self::of(self.reader)).transpose()
    }

    fn decode(&mut self, channel: Option<u16>, samples: &mut Vec<f32>) -> Result<(), AudioError> {
        let mut decoder = symphonia::default::get_codecs()
            .make_audio_decoder(&self.params, &AudioDecoderOptions::default())
            .map_err(AudioError::undecodable)?;
        let mut block = Vec::<f32>::new();
        while let Some(packet) = self.next_packet()? {
            let decoded = decoder.decode(&packet).map_err(AudioError::undecodable)?;
            let channels = decoded.spec().channels().count().max(1);
            decoded.copy_to_vec_interleaved(&mut block);
            let frames = block.chunks_exact(channels);
            match channel.map(usize::from) {
                None => samples.extend(frames.map(|it| it.iter().sum::<f32>() / channels as f32)),
                Some(one) if one < channels => samples.extend(frames.map(|frame| frame[one])),
                Some(one) => {
                    let problem = format!("it has no channel {one}, counted from 0");
                    return Err(AudioError::undecodable(problem));
                }
            }
            if samples.len() > MAX_SAMPLES {
                return Err(AudioError::TooLong);
            }
        }
        Ok(())
    }

    fn next_packet(&mut self) -> Result<Option<Packet>, AudioError> {
        loop {
            match self.reader.next_packet() {
                Ok(Some(packet)) if packet.track_id != self.track => {}
                Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => {
                    return Ok(None);
                }
                Err(Error::ResetRequired) => {
                    self.is_chained = true;
                    return Ok(None);
                }
                packet => return packet.map_err(AudioError::undecodable),
            }
        }
    }
}

/// How long a file plays, counted from its packets without decoding them.
pub fn duration(bytes: Vec<u8>) -> Result<Nanos, AudioError> {
    let (mut next, mut total) = (Some(Stream::open(bytes)?), Nanos::default());
    while let Some(mut stream) = next {
        let mut frames = 0;
        while let Some(packet) = stream.next_packet()? {
            frames += u128::from(packet.dur.get());
        }
        total += time_of(frames.saturating_sub(stream.padding), stream.rate);
        next = stream.next_link()?;
    }
    Ok(total)
}

impl Audio {
    /// Decodes WAV, RF64, FLAC, MP3 or Ogg Vorbis, and takes the mean of its channels.
    pub fn decode(bytes: Vec<u8>) -> Result<Self, AudioError> {
        Self::decode_channel(bytes, None)
    }

    /// Decodes one channel, counted from 0, or else the mean of all.
    pub(crate) fn decode_channel(bytes: Vec<u8>, channel: Option<u16>) -> Result<Self, AudioError> {
        let first = Stream::open(bytes)?;
        let (rate, mut next, mut samples) = (first.rate, Some(first), Vec::new());
        while let Some(mut stream) = next {
            if stream.rate != rate {
                let problem = "its chained streams differ in their sample rates";
                return Err(AudioError::undecodable(problem));
            }
            stream.decode(channel, &mut samples)?;
            next = stream.next_link()?;
        }
        if samples.iter().any(|sample| !sample.is_finite()) {
            return Err(AudioError::undecodable("some samples are not numbers"));
        }
        Ok(Self { rate, samples })
    }
}
