//! What the tests of the vision tasks and the outside scorer share.

use std::path::{Path, PathBuf};

use benchclaim_corpus::import::PinOptions;
use benchclaim_corpus::{Corpus, Split};
use benchclaim_gate::Metrics;
use benchclaim_scoring::{
    Case, Options, Output, ScoreError, ScoreRequest, Scored, Scores, Task, TaskError,
};
use benchclaim_types::{Bytes, Digest};
use serde_json::Value;
use serde_json::value::RawValue;

pub fn shared(path: &str) -> PathBuf {
    Path::new(&std::env::var_os("BENCH_TEST_DATA").expect("BENCH_TEST_DATA is set")).join(path)
}

pub fn oracle(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(shared("oracles/vision").join(name)).unwrap()).unwrap()
}

pub fn options(value: Value) -> Options {
    value.as_object().cloned().unwrap_or_default()
}

pub fn score(
    task: &str,
    truth: &Path,
    predictions: &Path,
    settings: Value,
) -> Result<Scores, TaskError> {
    crate::find(task).score(&ScoreRequest {
        truth,
        predictions,
        options: &options(settings),
        worst: 3,
    })
}

#[track_caller]
pub fn assert_close(got: Option<f64>, wanted: f64, what: &str) {
    assert!(
        got.is_some_and(|got| (got - wanted).abs() < 1e-12),
        "{what}: {got:?}, not {wanted}"
    );
}

/// A temporary folder of files.
pub struct Files(tempfile::TempDir);

impl Files {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn put(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }
}

/// An imported corpus and its task, ready to score outputs as a run does.
pub struct Run {
    pub corpus: Corpus,
    pub task: Box<dyn Task>,
    files: Files,
}

impl Run {
    pub fn import(task: &str, path: &Path, settings: Value) -> Result<Self, TaskError> {
        let (entry, files) = (crate::find(task), Files::new());
        let draft = entry.import(path, &options(settings))?;
        let root = draft.root.clone();
        let manifest_path = files.path("test.toml");
        let pin = PinOptions {
            name: "test".into(),
            task: task.into(),
            holdout: 1.0,
            license: None,
            manifest_path,
        };
        let corpus = Corpus::new(draft.pin(&pin)?, root);
        let mut task = entry.build(&corpus.manifest().options)?;
        task.prepare(&corpus, &corpus.clips(Split::Holdout))?;
        Ok(Self {
            corpus,
            task,
            files,
        })
    }

    pub fn ids(&self) -> Vec<&str> {
        self.corpus
            .clips(Split::Holdout)
            .into_iter()
            .map(|clip| clip.id.as_str())
            .collect()
    }

    pub fn with_case<T>(&self, id: &str, text: &str, work: impl FnOnce(&Case<'_>) -> T) -> T {
        let clip = self
            .corpus
            .manifest()
            .clips
            .iter()
            .find(|clip| clip.id == id)
            .unwrap();
        let output = Output {
            path: self.files.put("output", text),
            sha256: Digest::of(text),
            size: Bytes(text.len() as u64),
        };
        work(&Case {
            corpus: &self.corpus,
            clip,
            input_size: Bytes(1),
            output: &output,
            derived: None,
            peer: None,
        })
    }

    pub fn tally(&self, id: &str, output: &str) -> Result<Scored<Box<RawValue>>, ScoreError> {
        self.with_case(id, output, |case| self.task.tally(case))
    }

    /// A tally for each holdout clip, of the output that `tool` gives for its id.
    pub fn tallies(&self, tool: impl Fn(&str) -> String) -> Vec<Box<RawValue>> {
        self.ids()
            .into_iter()
            .map(|id| self.tally(id, &tool(id)).unwrap().tally)
            .collect()
    }

    pub fn pool(&self, tallies: &[Box<RawValue>]) -> Box<dyn benchclaim_scoring::Pool + '_> {
        self.task
            .pool(
                &tallies
                    .iter()
                    .map(|tally| vec![&**tally])
                    .collect::<Vec<_>>(),
            )
            .unwrap()
    }

    pub fn metrics(&self, tallies: &[Box<RawValue>]) -> Metrics {
        self.pool(tallies)
            .metrics(&Vec::from_iter(0..tallies.len()))
    }
}
