//! What a task gives to the registry, and what the registry asks of it.

use std::path::Path;

use benchclaim_corpus::Draft;
use benchclaim_gate::Metrics;
use serde::Serialize;

use crate::outside::{OutsideScorer, Wrapped};
use crate::{Options, Task, TaskError};

type Build = fn(&Options) -> Result<Box<dyn Task>, TaskError>;
type Import = fn(&Path, &Options) -> Result<Draft, TaskError>;
type Score = fn(&ScoreRequest<'_>) -> Result<Scores, TaskError>;

/// One task's name and entry points.
pub struct Definition {
    /// The name in manifests and in `bench.toml`.
    pub name: &'static str,
    /// Makes the task from its options.
    pub build: Build,
    /// Finds the clips at a path.
    pub import: Import,
    /// Scores files with no run, if the task can.
    pub score: Option<Score>,
}

/// Files to score with no run.
pub struct ScoreRequest<'a> {
    /// The truth.
    pub truth: &'a Path,
    /// A tool's predictions.
    pub predictions: &'a Path,
    /// The task's options.
    pub options: &'a Options,
    /// How many of the worst items to describe in the notes.
    pub worst: usize,
}

impl<'a> ScoreRequest<'a> {
    /// A request for the figures alone.
    pub fn new(truth: &'a Path, predictions: &'a Path, options: &'a Options) -> Self {
        Self {
            truth,
            predictions,
            options,
            worst: 0,
        }
    }
}

/// What a scorer says of some files.
#[derive(Debug, Default, Serialize)]
pub struct Scores {
    /// The pooled figures.
    pub metrics: Metrics,
    /// What the user should know, such as ids with no prediction.
    pub warnings: Vec<String>,
    /// Lines to read beside the figures.
    pub notes: Vec<String>,
    /// More for `--json` to print, by key.
    #[serde(flatten)]
    pub more: Options,
}

impl Definition {
    /// The task with these options.
    pub fn build(&self, options: &Options) -> Result<Box<dyn Task>, TaskError> {
        let task = (self.build)(&OutsideScorer::part_options(options).1)?;
        Ok(match OutsideScorer::named_in(options)? {
            Some(scorer) => Box::new(Wrapped { task, scorer }),
            None => task,
        })
    }

    /// Finds the clips at `path`, in any layout that the task knows. The draft's options are those
    /// that belong in the manifest.
    pub fn import(&self, path: &Path, options: &Options) -> Result<Draft, TaskError> {
        OutsideScorer::named_in(options)?;
        let (scorers, own) = OutsideScorer::part_options(options);
        let mut draft = (self.import)(path, &own)?;
        draft.options.extend(scorers);
        Ok(draft)
    }

    /// Scores predictions against truth.
    pub fn score(&self, request: &ScoreRequest<'_>) -> Result<Scores, TaskError> {
        let problem = "this task is scored only in a run; use `bench claim`";
        self.score
            .ok_or_else(|| TaskError::input(self.name, problem))?(request)
    }
}

/// Imports every file of a plain folder, and keeps the options for the manifest.
pub fn import_any_files(path: &Path, options: &Options) -> Result<Draft, TaskError> {
    let mut draft = benchclaim_corpus::import::plain_folder(path, |_| true)?;
    draft.options = options.clone();
    Ok(draft)
}
