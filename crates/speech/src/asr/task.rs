//! Recognition in a run: each clip is set beside its own transcript.

use std::collections::{BTreeMap, HashMap};

use benchclaim_corpus::{Clip, Corpus};
use benchclaim_gate::{Metric, Metrics, Timing};
use benchclaim_scoring::{
    Case, Definition, Flaw, Input, Resampler, ScoreError, Scored, Scorer, SharedFiles, Task,
    TaskError, parse_options, text_of, truth_of,
};
use benchclaim_text::{nearest_readings, rate_resampler, running_text};
use benchclaim_types::text::Encoding;

use super::word_errors::{Errors, Settings};
use super::{import, score_files, word_errors};
use crate::audio::Recordings;
use crate::truths::{WANTED, truth_id};

/// The task `asr`.
pub const ASR: Definition = Definition {
    import: import::import,
    score: Some(score_files::score),
    ..Definition::new("asr", |options, encoding| {
        Ok(Box::new(Asr {
            settings: parse_options(options)?,
            encoding,
            ..Asr::default()
        }))
    })
};

#[derive(Default)]
struct Asr {
    settings: Settings,
    encoding: Encoding,
    recordings: Recordings,
    transcripts: SharedFiles<HashMap<String, Transcript>>,
}

/// A text, and whether it is in sclite's notation.
type Transcript = (String, bool);

impl Asr {
    fn truth(&self, corpus: &Corpus, clip: &Clip) -> Result<Transcript, TaskError> {
        let truth = truth_of(clip, WANTED)?;
        let text = || text_of(corpus, truth, self.encoding);
        let Some(id) = truth_id(clip) else {
            return Ok((running_text(truth.path.as_ref(), &text()?)?.into(), false));
        };
        let transcripts = self.transcripts.of(truth, || {
            let list = import::transcripts(truth.path.as_ref(), &text()?)?;
            let entries = list.entries.into_iter();
            Ok(entries
                .map(|it| (it.id, (it.text, list.has_alternatives)))
                .collect())
        })?;
        let absent = || {
            TaskError::clip(
                &clip.id,
                format_args!("its truth file has no entry {id:?}; import the corpus again"),
            )
        };
        transcripts.get(&*id).cloned().ok_or_else(absent)
    }

    /// The truth that is nearest to what was heard, and what was heard.
    fn texts(&self, case: &Case<'_>) -> Result<[String; 2], ScoreError> {
        let (truth, has_alternatives) = self.truth(case.corpus, case.clip)?;
        let output = case.output.text()?;
        let heard = running_text("the output".as_ref(), &output);
        let heard = heard.map_err(|error| Flaw::malformed(error.to_string()))?;
        let texts = [(&*truth, has_alternatives), (&*heard, false)];
        let nearest = nearest_readings(texts, &|text| self.settings.mode().apply(text).to_string());
        Ok(nearest.map_err(|problem| TaskError::clip(&case.clip.id, problem))?)
    }
}

impl Task for Asr {
    fn metric(&self) -> Metric {
        Metric::lower("wer")
    }

    fn prepare(&mut self, corpus: &Corpus, clips: &[&Clip]) -> Result<Vec<String>, TaskError> {
        let mut lossy = None;
        for clip in clips {
            let (truth, _) = self.truth(corpus, clip)?;
            lossy = lossy.or(self.settings.check(&clip.id, &truth)?);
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
        let [truth, heard] = self.texts(case)?;
        Ok(word_errors::view(self.settings.mode(), &truth, &heard))
    }
}

impl Scorer for Asr {
    type Tally = Errors;

    fn score(&self, case: &Case<'_>) -> Result<Scored<Errors>, ScoreError> {
        let [truth, heard] = self.texts(case)?;
        Ok(Errors::between(
            self.settings.mode(),
            &truth,
            &heard,
            self.recordings.length(case.clip),
        )
        .into())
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
        Some(rate_resampler(clips.iter().map(|clip| clip.words)))
    }
}
