//! The task `tts`: text in, speech out, scored by what one pinned recogniser hears in it.

mod import;

use std::collections::{BTreeMap, HashMap};

use benchclaim_corpus::{Clip, Corpus};
use benchclaim_gate::{Metric, Metrics, Timing};
use benchclaim_scoring::{
    Case, Definition, Flaw, FollowUp, Input, Output, Resampler, ScoreError, Scored, Scorer, Task,
    TaskError, parse_options, text_of,
};
use benchclaim_text::rate_resampler;
use benchclaim_types::text::Encoding;

use crate::asr::word_errors::{self, Errors, Settings};
use crate::audio::{Audio, AudioError, Length, duration, file_name};

/// The task `tts`.
pub const TTS: Definition = Definition {
    import: import::import,
    ..Definition::new("tts", |options, encoding| {
        Ok(Box::new(Tts {
            settings: parse_options(options)?,
            encoding,
            texts: HashMap::new(),
        }))
    })
};

/// The sample rate at which the judge hears every tool.
const JUDGE_RATE: u32 = 16_000;

struct Tts {
    settings: Settings,
    encoding: Encoding,
    /// What each clip asks a tool to say.
    texts: HashMap<String, String>,
}

impl Tts {
    /// The words that should be heard: the clip's truth if it has one, or else its text.
    fn truth(&self, corpus: &Corpus, clip: &Clip) -> Result<String, TaskError> {
        let words = clip.truth.as_ref().unwrap_or(&clip.input);
        text_of(corpus, words, self.encoding)
    }
}

fn heard(case: &Case<'_>) -> Result<String, ScoreError> {
    let transcript = case
        .derived
        .ok_or_else(|| Flaw::unchecked("the judge did not transcribe the audio"))?;
    transcript.text().map_err(|error| match error {
        ScoreError::Flaw(_) => Flaw::unchecked("the judge's transcript is not valid UTF-8").into(),
        fatal => fatal,
    })
}

fn bad_audio(error: AudioError) -> Flaw {
    Flaw::malformed(format!("the audio cannot be used: {error}"))
}

impl Task for Tts {
    fn metric(&self) -> Metric {
        Metric::lower("wer")
    }

    fn prepare(&mut self, corpus: &Corpus, clips: &[&Clip]) -> Result<Vec<String>, TaskError> {
        let mut lossy = None;
        for clip in clips {
            let text = text_of(corpus, &clip.input, self.encoding)?;
            let text = text.trim().replace("\r\n", "\n");
            if text.is_empty() {
                return Err(TaskError::clip(
                    &clip.id,
                    "it has no text to speak; remove it from the corpus",
                ));
            }
            lossy = lossy.or(self.settings.check(&clip.id, &self.truth(corpus, clip)?)?);
            self.texts.insert(clip.id.clone(), text);
        }
        Ok(lossy.into_iter().collect())
    }

    /// However the text was saved, a tool gets UTF-8 with no byte-order mark.
    fn input(&self, _corpus: &Corpus, clip: &Clip) -> Result<Option<Input>, TaskError> {
        Ok(self.texts.get(&clip.id).map(|text| Input {
            name: file_name(clip, "txt"),
            bytes: format!("{text}\n").into(),
        }))
    }

    fn fields(&self, clip: &Clip) -> BTreeMap<String, String> {
        self.texts
            .get(&clip.id)
            .map(|text| ("text".to_owned(), text.clone()))
            .into_iter()
            .collect()
    }

    fn output_extension(&self) -> &'static str {
        "wav"
    }

    fn follow_up(&self) -> Option<FollowUp> {
        Some(FollowUp::Judge)
    }

    fn follow_up_input(&self, output: &Output) -> Result<Option<Input>, ScoreError> {
        let audio = (output.size.0 > 0).then(|| output.bytes()).transpose()?;
        let audio = audio.map(Audio::decode).transpose().map_err(bad_audio)?;
        let audio = audio
            .filter(|audio| !audio.samples.is_empty())
            .ok_or_else(|| Flaw::malformed("the audio is empty"))?;
        let bytes = audio.resample(JUDGE_RATE).map_err(bad_audio)?.to_wav();
        Ok(Some(Input {
            name: "speech.wav".into(),
            bytes,
        }))
    }

    fn explain(&self, case: &Case<'_>) -> Result<Option<String>, ScoreError> {
        let truth = self.truth(case.corpus, case.clip)?;
        Ok(word_errors::view(
            self.settings.mode(),
            &truth,
            &heard(case)?,
        ))
    }
}

impl Scorer for Tts {
    type Tally = Errors;

    fn score(&self, case: &Case<'_>) -> Result<Scored<Errors>, ScoreError> {
        let length = Length::of(Some(duration(case.output.bytes()?).map_err(bad_audio)?));
        let truth = self.truth(case.corpus, case.clip)?;
        Ok(Errors::between(self.settings.mode(), &truth, &heard(case)?, length).into())
    }

    fn metrics(&self, tally: &Errors) -> Metrics {
        tally.metrics()
    }

    fn rates(&self, tally: &Errors, timing: &Timing) -> BTreeMap<String, f64> {
        tally.length.real_time_factors(timing)
    }

    fn resampler<'a>(&'a self, clips: &'a [Errors]) -> Option<Resampler<'a>> {
        Some(rate_resampler(clips.iter().map(|clip| clip.words)))
    }
}
