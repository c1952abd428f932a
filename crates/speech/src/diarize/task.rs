//! Diarization in a run: each clip's turns are set beside those of its own recording.

use std::collections::BTreeMap;

use benchclaim_corpus::{Clip, Corpus};
use benchclaim_gate::{Metric, Metrics, Timing};
use benchclaim_scoring::{
    Case, Definition, Flaw, Options, ScoreError, Scored, Scorer, SharedFiles, Tally, Task,
    TaskError, parse_options, text_of, truth_of,
};
use benchclaim_types::saved::canonical;
use benchclaim_types::text::Encoding;
use serde::{Deserialize, Serialize};

use super::der::{Rules, Times};
use super::labels::{Span, Turns};
use super::rttm::Rttm;
use super::settings::{REGIONS, Settings};
use super::{der, import, rttm, score_files};
use crate::audio::{Length, Recordings};
use crate::truths::{WANTED, truth_id};

/// The task `diarize`.
pub const DIARIZE: Definition = Definition {
    import: import::import,
    // The option `uem` is stored with each clip.
    import_options: &["uem"],
    lasting_meta: &[REGIONS],
    score: Some(score_files::score),
    ..Definition::new("diarize", build)
};

fn build(options: &Options, encoding: Encoding) -> Result<Box<dyn Task>, TaskError> {
    let settings: Settings = parse_options(options)?;
    if let Some(uem) = &settings.uem {
        let problem = "a claim's scored regions are pinned in its corpus; give --uem to `bench corpus import`";
        return Err(TaskError::input(uem.display(), problem));
    }
    Ok(Box::new(Diarize {
        rules: settings.rules()?,
        encoding,
        ..Diarize::default()
    }))
}

#[derive(Default)]
struct Diarize {
    encoding: Encoding,
    rules: Rules,
    recordings: Recordings,
    truths: SharedFiles<Rttm>,
}

#[derive(Default, Serialize, Deserialize)]
struct Errors {
    #[serde(flatten)]
    times: Times,
    #[serde(flatten)]
    length: Length,
}

impl Tally for Errors {
    fn merge(&mut self, other: &Self) {
        self.times.merge(&other.times);
        self.length.merge(&other.length);
    }
}

impl Diarize {
    fn compare(&self, corpus: &Corpus, clip: &Clip, system: &Turns) -> Result<Times, TaskError> {
        let file = truth_of(clip, WANTED)?;
        let rttm = self.truths.of(file, || {
            let (mut rttm, text) = (Rttm::new(), text_of(corpus, file, self.encoding)?);
            rttm::parse_rttm(&text, &mut rttm).map_err(|bad| bad.in_file(file.path.as_ref()))?;
            Ok(rttm)
        })?;
        let silence = Turns::default();
        let truth = match rttm.get(&*truth_id(clip).unwrap_or_else(|| canonical(&clip.id))) {
            Some(turns) => turns,
            None if truth_id(clip).is_none() && rttm.len() <= 1 => {
                rttm.values().next().unwrap_or(&silence)
            }
            None => {
                return Err(TaskError::clip(
                    &clip.id,
                    "its RTTM does not name it; set meta.truth_id to its recording's id",
                ));
            }
        };
        Ok(der::score(
            truth,
            system,
            regions(clip)?.as_deref(),
            self.rules,
        ))
    }

    fn times(&self, case: &Case<'_>) -> Result<Times, ScoreError> {
        let mut rttm = Rttm::new();
        rttm::parse_rttm(&case.output.text()?, &mut rttm)
            .map_err(|bad| Flaw::malformed(bad.to_string()))?;
        if rttm.len() > 1 {
            return Err(Flaw::malformed(format!(
                "the output names {} recordings, not one",
                rttm.len()
            ))
            .into());
        }
        Ok(self.compare(
            case.corpus,
            case.clip,
            &rttm.into_values().next().unwrap_or_default(),
        )?)
    }
}

fn regions(clip: &Clip) -> Result<Option<Vec<Span>>, TaskError> {
    let spans = |value| {
        let pairs = Vec::<[f64; 2]>::deserialize(value).ok();
        let spans = pairs.and_then(|pairs| {
            pairs
                .into_iter()
                .map(|[start, end]| Span::between(start, end))
                .collect()
        });
        spans.ok_or_else(|| {
            TaskError::clip(
                &clip.id,
                "write meta.uem as [[start, end], ...], in seconds",
            )
        })
    };
    clip.meta.get(REGIONS).map(spans).transpose()
}

impl Task for Diarize {
    fn metric(&self) -> Metric {
        Metric::lower("der")
    }

    fn prepare(&mut self, corpus: &Corpus, clips: &[&Clip]) -> Result<Vec<String>, TaskError> {
        for clip in clips {
            self.compare(corpus, clip, &Turns::default())?;
        }
        self.recordings.measure(corpus, clips)
    }

    fn output_extension(&self) -> &'static str {
        "rttm"
    }

    fn explain(&self, case: &Case<'_>) -> Result<Option<String>, ScoreError> {
        Ok(Some(self.times(case)?.describe()))
    }
}

impl Scorer for Diarize {
    type Tally = Errors;

    fn score(&self, case: &Case<'_>) -> Result<Scored<Errors>, ScoreError> {
        Ok(Errors {
            times: self.times(case)?,
            length: self.recordings.length(case.clip),
        }
        .into())
    }

    fn metrics(&self, tally: &Errors) -> Metrics {
        let mut all = tally.times.figures();
        all.insert("audio_seconds".into(), tally.length.seconds());
        all
    }

    fn is_mute(&self, Errors { times, .. }: &Errors) -> bool {
        times.speech_ns.0 > 0 && times.missed_ns == times.speech_ns && times.false_alarm_ns.0 == 0
    }

    fn rates(&self, tally: &Errors, timing: &Timing) -> BTreeMap<String, f64> {
        tally.length.real_time_factors(timing)
    }
}
