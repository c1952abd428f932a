//! What a task is asked outside a run, and what it answers.

use std::path::Path;

use benchclaim_gate::Metrics;
use serde::Serialize;

use crate::{Options, TextPath};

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

/// A [`ScoreRequest`] as a task's own scorer gets it.
pub struct Scoring<'a> {
    /// The truth.
    pub truth: TextPath<'a>,
    /// A tool's predictions.
    pub predictions: TextPath<'a>,
    /// The task's own options.
    pub options: Options,
    /// How many of the worst items to describe in the notes.
    pub worst: usize,
}

/// A tally that the ledger holds for an earlier claim on a corpus.
pub struct PastTally {
    /// The tally, as JSON.
    pub json: String,
    /// Whether it counts the first attempts of a real tool, and not a mock's or later ones.
    pub is_first_attempt: bool,
}

/// How much a finding weighs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Results on the corpus cannot be trusted.
    Error,
    /// The corpus could be better.
    Warning,
    /// Something was not checked.
    Note,
}

/// Something that a rule of `bench corpus lint` found.
#[derive(Debug, Serialize)]
pub struct Finding {
    /// The file, as it is shown.
    pub file: String,
    /// The line of that file, if one is at fault.
    pub line: Option<usize>,
    /// How much it weighs.
    pub severity: Severity,
    /// The rule's name.
    pub rule: String,
    /// What is wrong, and what to do.
    pub message: String,
    /// The ids of the clips that it is about.
    pub clips: Vec<String>,
}
