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
}

impl Stream {
    fn open(mut bytes: Vec<u8>) -> Result<Self, AudioError> {
        wav::mend_header(&mut bytes)?;
        let source = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
        let reader = symphonia::default::get_probe()
            .probe(&Hint::new(), source, Default::default(), Default::default())
            .map_err(AudioError::undecodable)?;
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
        })
    }

    fn next_packet(&mut self) -> Result<Option<Packet>, AudioError> {
        loop {
            match self.reader.next_packet() {
                Ok(Some(packet)) if packet.track_id != self.track => {}
                Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => {
                    return Ok(None);
                }
                packet => return packet.map_err(AudioError::undecodable),
            }
        }
    }
}

/// How long a file plays, counted from its packets without decoding them.
pub fn duration(bytes: Vec<u8>) -> Result<Nanos, AudioError> {
    let mut stream = Stream::open(bytes)?;
    let mut frames = 0;
    while let Some(packet) = stream.next_packet()? {
        frames += u128::from(packet.dur.get());
    }
    Ok(time_of(frames.saturating_sub(stream.padding), stream.rate))
}

impl Audio {
    /// Decodes WAV, FLAC, MP3 or Ogg Vorbis, and takes the mean of its channels.
    pub fn decode(bytes: Vec<u8>) -> Result<Self, AudioError> {
        let mut stream = Stream::open(bytes)?;
        let mut decoder = symphonia::default::get_codecs()
            .make_audio_decoder(&stream.params, &AudioDecoderOptions::default())
            .map_err(AudioError::undecodable)?;
        let (mut samples, mut block) = (Vec::new(), Vec::<f32>::new());
        while let Some(packet) = stream.next_packet()? {
            let decoded = decoder.decode(&packet).map_err(AudioError::undecodable)?;
            let channels = decoded.spec().channels().count().max(1);
            decoded.copy_to_vec_interleaved(&mut block);
            samples.extend(
                block
                    .chunks(channels)
                    .map(|frame| frame.iter().sum::<f32>() / channels as f32),
            );
            if samples.len() > MAX_SAMPLES {
                return Err(AudioError::TooLong);
            }
        }
        if samples.iter().any(|sample| !sample.is_finite()) {
            return Err(AudioError::undecodable("some samples are not numbers"));
        }
        Ok(Self {
            rate: stream.rate,
            samples,
        })
    }
}
