//! The audio of a corpus's clips: how long each plays, and cutting those that are part of a recording.

use std::collections::{BTreeMap, HashMap};
use std::sync::Mutex;

use benchclaim_corpus::{Clip, Corpus, DraftClip};
use benchclaim_gate::Timing;
use benchclaim_scoring::{Input, TaskError, is_zero};
use benchclaim_types::sync::lock;
use benchclaim_types::{Digest, Nanos};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::duration;
use super::sound::Audio;

/// How long some clips play.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Length {
    audio_ns: Nanos,
    /// Clips whose length could not be read.
    #[serde(default, skip_serializing_if = "is_zero")]
    unmeasured: u64,
}

impl Length {
    pub(crate) fn of(duration: Option<Nanos>) -> Self {
        Self {
            audio_ns: duration.unwrap_or_default(),
            unmeasured: duration.is_none().into(),
        }
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        self.audio_ns += other.audio_ns;
        self.unmeasured = self.unmeasured.saturating_add(other.unmeasured);
    }

    pub(crate) fn seconds(self) -> Option<f64> {
        (self.unmeasured == 0).then(|| self.audio_ns.as_secs_f64())
    }

    /// Seconds of work for each second of audio, with and without loading.
    pub(crate) fn real_time_factors(self, timing: &Timing) -> BTreeMap<String, f64> {
        let times = [
            ("rtf_warm", timing.warm_ns),
            ("rtf_end_to_end", timing.end_to_end_ns),
        ];
        let factor = |(name, time): (&str, Option<Nanos>)| {
            Some((name.to_owned(), time?.as_secs_f64() / self.seconds()?))
        };
        times.into_iter().filter_map(factor).collect()
    }
}

/// The stretch of a recording that a clip is, in seconds. It is kept in the clip's `meta`.
#[derive(Clone, Copy, Deserialize)]
pub(crate) struct Segment {
    pub(crate) start: f64,
    /// By default, the end of the recording.
    pub(crate) end: Option<f64>,
    /// Counted from 0. By default, the mean of all channels.
    pub(crate) channel: Option<u16>,
}

impl Segment {
    pub(crate) fn mark(self, clip: &mut DraftClip) {
        clip.meta.insert("start".into(), self.start.into());
        clip.meta
            .extend(self.end.map(|end| ("end".into(), end.into())));
        clip.meta
            .extend(self.channel.map(|it| ("channel".into(), it.into())));
    }

    fn of(clip: &Clip) -> Result<Option<Self>, TaskError> {
        let read = clip
            .meta
            .contains_key("start")
            .then(|| Self::deserialize(&clip.meta));
        read.transpose().map_err(|error| {
            TaskError::clip(
                &clip.id,
                format_args!("{error}; give start and end in seconds"),
            )
        })
    }

    fn cut(self, audio: &Audio) -> Option<Audio> {
        let index = |seconds: f64| {
            ((seconds * f64::from(audio.rate)).round() as usize).min(audio.samples.len())
        };
        let samples = audio
            .samples
            .get(index(self.start)..index(self.end.unwrap_or(f64::INFINITY)))?;
        (!samples.is_empty()).then(|| Audio {
            rate: audio.rate,
            samples: samples.to_vec(),
        })
    }
}

/// A name for an input that is made for `clip`. No two clips share one, since a batch tool may
/// name each output after its input.
pub(crate) fn file_name(clip: &Clip, ending: &str) -> String {
    let id = &clip.id;
    let plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
    if id.len() <= 100 && id.chars().all(plain) {
        format!("{id}.{ending}")
    } else {
        format!("{:.16}.{ending}", Digest::of(id))
    }
}

/// A recording, and the channel of it that is heard.
type Track = (Digest, Option<u16>);

/// What is known of the recordings of one run.
#[derive(Default)]
pub(crate) struct Recordings {
    durations: HashMap<String, Nanos>,
    /// The recording that was last cut. Its segments mostly come together.
    decoded: Mutex<Option<(Track, Audio)>>,
}

impl Recordings {
    /// Measures every clip, and warns if some cannot be measured.
    pub(crate) fn measure(
        &mut self,
        corpus: &Corpus,
        clips: &[&Clip],
    ) -> Result<Vec<String>, TaskError> {
        let (mut segments, whole): (Vec<&Clip>, Vec<&Clip>) = clips
            .iter()
            .partition(|clip| clip.meta.contains_key("start"));
        let read = |clip: &&Clip| Ok::<_, TaskError>(duration(corpus.read(&clip.input)?));
        let lengths = whole.par_iter().map(read).collect::<Result<Vec<_>, _>>()?;
        let mut problems = Vec::new();
        for (clip, length) in whole.iter().zip(lengths) {
            match length {
                Ok(length) => drop(self.durations.insert(clip.id.clone(), length)),
                Err(error) => problems.push(TaskError::clip(&clip.id, error)),
            }
        }
        segments.sort_by_key(|clip| {
            (
                clip.input.sha256,
                clip.meta.get("channel").and_then(|it| it.as_u64()),
            )
        });
        for clip in segments {
            let length = self
                .cut(corpus, clip)?
                .map(|audio| (clip.id.clone(), audio.duration()));
            self.durations.extend(length);
        }
        let warn = |first| {
            format!(
                "no real-time factor, since the length of {} of the clips is unknown; {first}",
                problems.len()
            )
        };
        Ok(problems.first().map(warn).into_iter().collect())
    }

    pub(crate) fn length(&self, clip: &Clip) -> Length {
        Length::of(self.durations.get(&clip.id).copied())
    }

    /// A clip's own file, if it is only part of its recording.
    pub(crate) fn input(&self, corpus: &Corpus, clip: &Clip) -> Result<Option<Input>, TaskError> {
        Ok(self.cut(corpus, clip)?.map(|audio| Input {
            name: file_name(clip, "wav"),
            bytes: audio.to_wav(),
        }))
    }

    fn cut(&self, corpus: &Corpus, clip: &Clip) -> Result<Option<Audio>, TaskError> {
        let Some(segment) = Segment::of(clip)? else {
            return Ok(None);
        };
        let track = (clip.input.sha256, segment.channel);
        let mut last = lock(&self.decoded);
        let (_, audio) = match last.take().filter(|kept| kept.0 == track) {
            Some(kept) => last.insert(kept),
            None => {
                let audio = Audio::decode_channel(corpus.read(&clip.input)?, segment.channel)
                    .map_err(|error| TaskError::input(&clip.input.path, error))?;
                last.insert((track, audio))
            }
        };
        let outside = || {
            TaskError::clip(
                &clip.id,
                "its segment holds none of the recording; mend its start and end",
            )
        };
        segment.cut(audio).map(Some).ok_or_else(outside)
    }
}
