//! The task `asr`: speech in, text out, scored by word and character error rate.

pub(crate) mod errors;
mod files;
mod import;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use crate::audio::Recordings;
use crate::normalize::Mode;
use crate::truths::{SharedTruths, truth_id, truth_of};
use benchclaim_corpus::{Clip, Corpus};
use benchclaim_gate::{Metric, Metrics, Timing};
use benchclaim_scoring::{
    Case, Definition, Input, Resampler, ScoreError, Scored, Scorer, Task, TaskError, parse_options,
    text_of,
};
use errors::{Errors, Settings};

/// The task `asr`.
pub const ASR: Definition = Definition {
    name: "asr",
    build: |options| {
        let Settings { normalize } = parse_options(options)?;
        Ok(Box::new(Asr {
            mode: normalize,
            ..Asr::default()
        }))
    },
    import: import::import,
    score: Some(files::score),
};

#[derive(Default)]
struct Asr {
    mode: Mode,
    recordings: Recordings,
    transcripts: SharedTruths<HashMap<String, String>>,
}

impl Asr {
    fn truth(&self, corpus: &Corpus, clip: &Clip) -> Result<String, TaskError> {
        let Some(id) = truth_id(clip) else {
            return text_of(corpus, truth_of(clip)?);
        };
        let transcripts = self.transcripts.of(corpus, clip, |path, text| {
            let entries = import::transcripts(Path::new(path), text)?
                .entries
                .into_iter();
            Ok(entries.map(|entry| (entry.id, entry.text)).collect())
        })?;
        let absent = || {
            TaskError::clip(
                &clip.id,
                format_args!("its truth file has no entry {id:?}; import the corpus again"),
            )
        };
        transcripts.get(&*id).cloned().ok_or_else(absent)
    }
}

impl Task for Asr {
    fn metric(&self) -> Metric {
        Metric::lower("wer")
    }

    fn prepare(&mut self, corpus: &Corpus, clips: &[&Clip]) -> Result<Vec<String>, TaskError> {
        let mut lossy = None;
        for clip in clips {
            let truth = self.truth(corpus, clip)?;
            lossy = lossy.or_else(|| self.mode.warning(&truth));
        }
        Ok(lossy
            .into_iter()
            .chain(self.recordings.measure(corpus, clips)?)
            .collect())
    }

    fn input(&self, corpus: &Corpus, clip: &Clip) -> Result<Option<Input>, TaskError> {
        self.recordings.input(corpus, clip)
    }

    fn output_extension(&self) -> &'static str {
        "txt"
    }

    fn explain(&self, case: &Case<'_>) -> Result<Option<String>, ScoreError> {
        Ok(errors::view(
            self.mode,
            &self.truth(case.corpus, case.clip)?,
            &case.output.text()?,
        ))
    }
}

impl Scorer for Asr {
    type Tally = Errors;

    fn score(&self, case: &Case<'_>) -> Result<Scored<Errors>, ScoreError> {
        let (truth, heard) = (self.truth(case.corpus, case.clip)?, case.output.text()?);
        Ok(Errors::between(self.mode, &truth, &heard, self.recordings.length(case.clip)).into())
    }

    fn metrics(&self, tally: &Errors) -> Metrics {
        tally.metrics()
    }

    fn rates(&self, tally: &Errors, timing: &Timing) -> BTreeMap<String, f64> {
        tally.length.real_time_factors(timing)
    }

    fn is_mute(&self, tally: &Errors) -> bool {
        let words = tally.words;
        words.deletions > 0 && words.hits + words.substitutions + words.insertions == 0
    }

    fn resampler<'a>(&'a self, clips: &'a [Errors]) -> Option<Resampler<'a>> {
        Some(errors::resampler(clips))
    }
}
