//! The task `diarize`: who spoke when, scored by diarization error rate as pyannote scores it.

mod assign;
mod der;
mod files;
mod import;
mod labels;
#[cfg(test)]
mod properties;
mod rttm;

use std::collections::BTreeMap;
use std::path::PathBuf;

use benchclaim_corpus::{Clip, Corpus};
use benchclaim_gate::{Metric, Metrics, Timing};
use benchclaim_types::saved::canonical;
use serde::{Deserialize, Serialize};

use crate::audio::{Length, Recordings};
use crate::truths::{SharedTruths, truth_id};
use benchclaim_scoring::{
    Case, Definition, Flaw, Options, ScoreError, Scored, Scorer, Tally, Task, TaskError,
};
use benchclaim_scoring::{metrics, parse_options};
use der::{Rules, Times};
use labels::{Span, Turns};
use rttm::Rttm;

/// The task `diarize`.
pub const DIARIZE: Definition = Definition {
    name: "diarize",
    build,
    import: import::import,
    score: Some(files::score),
};

/// The key in a clip's `meta` of its scored regions, as pairs of seconds.
const REGIONS: &str = "uem";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    collar: f64,
    skip_overlap: bool,
    uem: Option<PathBuf>,
}

impl Settings {
    fn rules(&self) -> Result<Rules, TaskError> {
        let collar = labels::nanos(self.collar).filter(|&collar| collar >= 0);
        let bad = || {
            TaskError::Options(
                "collar is the seconds on each side of a boundary, such as 0.25".into(),
            )
        };
        Ok(Rules {
            collar: collar.ok_or_else(bad)?,
            skip_overlap: self.skip_overlap,
        })
    }
}

fn build(options: &Options) -> Result<Box<dyn Task>, TaskError> {
    let settings: Settings = parse_options(options)?;
    if let Some(uem) = &settings.uem {
        let problem = "a claim's scored regions are pinned in its corpus; give --uem to `bench corpus import`";
        return Err(TaskError::input(uem.display(), problem));
    }
    Ok(Box::new(Diarize {
        rules: settings.rules()?,
        recordings: Recordings::default(),
        truths: SharedTruths::default(),
    }))
}

struct Diarize {
    rules: Rules,
    recordings: Recordings,
    truths: SharedTruths<Rttm>,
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

fn figures(times: &Times) -> Metrics {
    metrics([
        ("der", Some(times.rate())),
        ("missed_seconds", Some(times.missed_ns.as_secs_f64())),
        (
            "false_alarm_seconds",
            Some(times.false_alarm_ns.as_secs_f64()),
        ),
        ("confusion_seconds", Some(times.confusion_ns.as_secs_f64())),
        ("speech_seconds", Some(times.speech_ns.as_secs_f64())),
    ])
}

fn describe(times: &Times) -> String {
    let [missed, false_alarm, confusion, speech] = [
        times.missed_ns,
        times.false_alarm_ns,
        times.confusion_ns,
        times.speech_ns,
    ]
    .map(|time| time.as_secs_f64());
    format!(
        "DER {:.2}%: {missed:.2} s missed, {false_alarm:.2} s false alarm and {confusion:.2} s confused, of {speech:.2} s of speech",
        times.rate() * 100.0
    )
}

impl Diarize {
    fn compare(&self, corpus: &Corpus, clip: &Clip, system: &Turns) -> Result<Times, TaskError> {
        let rttm = self.truths.of(corpus, clip, |path, text| {
            let mut rttm = Rttm::new();
            rttm::parse_rttm(text, &mut rttm).map_err(|bad| bad.in_file(path))?;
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
        Ok(Some(describe(&self.times(case)?)))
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
        let mut all = figures(&tally.times);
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
