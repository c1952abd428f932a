//! The speech tasks, through their public interfaces.
#![allow(clippy::unwrap_used)]

mod asr;
mod audio;
mod diarize;
mod normalize;
mod oracles;
mod tts;

use std::fs;
use std::path::Path;

use benchclaim_corpus::{Clip, Corpus, PinOptions, Split};
use benchclaim_gate::Metrics;
use benchclaim_scoring::{Case, Flaw, Output, ScoreError, ScoreRequest, Scores, Task};
use benchclaim_speech::audio::Audio;
use benchclaim_types::{Bytes, Digest};
use serde_json::Value;
use tempfile::TempDir;

fn folder(files: &[(&str, &[u8])]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    folder
}

fn tone(rate: u32, hertz: f64, seconds: f64) -> Audio {
    let step = std::f64::consts::TAU * hertz / f64::from(rate);
    let samples =
        (0..(seconds * f64::from(rate)) as u32).map(|n| (0.5 * (step * f64::from(n)).sin()) as f32);
    Audio {
        rate,
        samples: samples.collect(),
    }
}

fn wav(seconds: f64) -> Vec<u8> {
    tone(8_000, 440.0, seconds).to_wav()
}

fn score_files(
    task: &str,
    truth: &Path,
    predictions: &Path,
    options: &Value,
) -> Result<Scores, String> {
    let request = ScoreRequest {
        truth,
        predictions,
        options: options.as_object().unwrap(),
        worst: 2,
    };
    find(task)
        .score(&request)
        .map_err(|error| error.to_string())
}

fn score(task: &str, truth: &str, predictions: &str, options: &Value) -> Result<Scores, String> {
    let files = folder(&[
        ("truth", truth.as_bytes()),
        ("predictions", predictions.as_bytes()),
    ]);
    score_files(
        task,
        &files.path().join("truth"),
        &files.path().join("predictions"),
        options,
    )
}

fn figure(metrics: &Metrics, name: &str) -> f64 {
    metrics[name].unwrap()
}

/// An imported corpus, with its task prepared.
struct Prepared {
    task: Box<dyn Task>,
    corpus: Corpus,
    warnings: Vec<String>,
    scratch: TempDir,
}

impl Prepared {
    fn import(task: &str, path: &Path, options: &Value) -> Result<Self, String> {
        let (entry, scratch) = (find(task), folder(&[]));
        let draft = entry
            .import(path, options.as_object().unwrap())
            .map_err(|error| error.to_string())?;
        let manifest_path = scratch.path().join("corpus.toml");
        let pin = PinOptions {
            name: "c".into(),
            task: task.into(),
            holdout: 1.0,
            license: None,
            manifest_path,
        };
        let manifest = draft.pin(&pin).unwrap();
        let root = scratch
            .path()
            .join(manifest.root.clone().unwrap_or_default());
        let mut task = entry.build(&manifest.options).unwrap();
        let corpus = Corpus::new(manifest, root);
        let warnings = task
            .prepare(&corpus, &corpus.clips(Split::Holdout))
            .map_err(|error| error.to_string())?;
        Ok(Self {
            task,
            corpus,
            warnings,
            scratch,
        })
    }

    fn clips(&self) -> Vec<&Clip> {
        self.corpus.clips(Split::Holdout)
    }

    fn output(&self, bytes: &[u8]) -> Output {
        let sha256 = Digest::of(bytes);
        let path = self.scratch.path().join(sha256.short());
        fs::write(&path, bytes).unwrap();
        Output {
            path,
            sha256,
            size: Bytes(bytes.len() as u64),
        }
    }

    /// The pooled figures of one output for each clip, which the judge hears as `heard`.
    fn pooled(&self, outputs: &[&[u8]], heard: Option<&str>) -> Result<Metrics, Flaw> {
        assert_eq!(outputs.len(), self.clips().len());
        let derived = heard.map(|text| self.output(text.as_bytes()));
        let mut tallies = Vec::new();
        for (clip, output) in self.clips().into_iter().zip(outputs) {
            let output = &self.output(output);
            let case = Case {
                corpus: &self.corpus,
                clip,
                input_size: Bytes(0),
                output,
                derived: derived.as_ref(),
                peer: None,
            };
            tallies.push(self.task.tally(&case).map_err(flaw)?.tally);
        }
        let each: Vec<_> = tallies.iter().map(|tally| vec![&**tally]).collect();
        Ok(self
            .task
            .pool(&each)
            .unwrap()
            .metrics(&Vec::from_iter(0..each.len())))
    }
}

fn flaw(error: ScoreError) -> Flaw {
    match error {
        ScoreError::Flaw(flaw) => flaw,
        ScoreError::Fatal(error) => panic!("{error}"),
    }
}

fn find(task: &str) -> &'static benchclaim_scoring::Definition {
    use benchclaim_speech::{ASR, DIARIZE, TTS};
    let mut tasks = [&ASR, &DIARIZE, &TTS].into_iter();
    tasks.find(|known| known.name == task).unwrap()
}
