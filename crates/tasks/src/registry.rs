//! The list of tasks.

use std::path::Path;

use benchclaim_corpus::Draft;
use benchclaim_gate::Metrics;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::outside::{OutsideScorer, Wrapped};
use crate::{Task, TaskError};

/// Every task.
pub const TASKS: &[Entry] = &[
    // Commands and codecs.
    crate::output::ENTRY,
    crate::codec::ENTRY,
    // Programs.
    #[cfg(feature = "repair")]
    crate::repair::ENTRY,
    // Speech.
    #[cfg(feature = "speech")]
    crate::asr::ENTRY,
    #[cfg(feature = "speech")]
    crate::diarize::ENTRY,
    #[cfg(feature = "speech")]
    crate::tts::ENTRY,
    // Vision.
    #[cfg(feature = "vision")]
    crate::ocr::ENTRY,
    #[cfg(feature = "vision")]
    crate::detect::ENTRY,
    #[cfg(feature = "vision")]
    crate::vlm::ENTRY,
    // Code generation.
    #[cfg(feature = "codegen")]
    crate::codegen::ENTRY,
];

/// The tasks that a build may lack, each with its feature.
const OPTIONAL: [(&str, &str); 8] = [
    ("repair", "repair"),
    ("asr", "speech"),
    ("diarize", "speech"),
    ("tts", "speech"),
    ("ocr", "vision"),
    ("detect", "vision"),
    ("vlm", "vision"),
    ("codegen", "codegen"),
];

/// A task's options: the manifest's `[options]`, and over them the command line's.
pub type Options = serde_json::Map<String, serde_json::Value>;

type Build = fn(&Options) -> Result<Box<dyn Task>, TaskError>;
type Import = fn(&Path, &Options) -> Result<Draft, TaskError>;
type Score = fn(&ScoreRequest<'_>) -> Result<Scores, TaskError>;

/// One task's name and entry points.
pub struct Entry {
    /// The name in manifests and in `bench.toml`.
    pub name: &'static str,
    pub(crate) build: Build,
    pub(crate) import: Import,
    pub(crate) score: Option<Score>,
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
#[non_exhaustive]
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

impl Entry {
    /// The task with these options.
    #[doc(hidden)]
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

/// The task called `name`.
pub fn find(name: &str) -> Result<&'static Entry, TaskError> {
    TASKS
        .iter()
        .find(|entry| entry.name == name)
        .ok_or_else(|| match OPTIONAL.iter().find(|(task, _)| *task == name) {
            Some(&(task, feature)) => TaskError::NotBuilt(task, feature),
            None => TaskError::Unknown {
                name: name.to_owned(),
                known: TASKS
                    .iter()
                    .map(|entry| entry.name)
                    .collect::<Vec<_>>()
                    .join(", "),
            },
        })
}

/// Reads options into a task's own type, which should deny unknown fields.
pub(crate) fn parse_options<T: DeserializeOwned>(options: &Options) -> Result<T, TaskError> {
    T::deserialize(options).map_err(|error| TaskError::Options(error.to_string()))
}

/// The options of a task that has none.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct NoOptions {}

/// Imports every file of a plain folder, and keeps the options for the manifest.
pub(crate) fn import_any_files(path: &Path, options: &Options) -> Result<Draft, TaskError> {
    let mut draft = benchclaim_corpus::import::plain_folder(path, |_| true)?;
    draft.options = options.clone();
    Ok(draft)
}

/// `part` over `whole`, unless there is no whole.
pub(crate) fn share(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

/// Metrics from names and values.
pub(crate) fn metrics<const N: usize>(figures: [(&str, Option<f64>); N]) -> Metrics {
    figures
        .into_iter()
        .map(|(name, value)| (name.to_owned(), value))
        .collect()
}
