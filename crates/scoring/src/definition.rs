//! What a task gives to the registry, and how its entry points are called.

use std::path::Path;

use benchclaim_corpus::import::plain_folder;
use benchclaim_corpus::{Content, Corpus, Draft, DraftClip};
use benchclaim_types::text::Encoding;

use crate::outside::{OutsideScorer, Wrapped};
use crate::{
    Finding, Options, PastTally, ScoreRequest, Scores, Scoring, Task, TaskError, TextPath,
    take_encoding,
};

type Build = fn(&Options, Encoding) -> Result<Box<dyn Task>, TaskError>;
type Score = fn(&Scoring<'_>) -> Result<Scores, TaskError>;
type Lint = fn(&Corpus, &Options, Encoding, &[PastTally]) -> Result<Vec<Finding>, TaskError>;

/// One task's name and entry points. They get the task's own options: those of an outside scorer
/// are taken out, and the encoding is given apart.
pub struct Definition {
    /// The name in manifests and in `bench.toml`.
    pub name: &'static str,
    /// Makes the task.
    pub build: Build,
    /// Finds the clips at a path.
    pub import: fn(TextPath<'_>, &Options) -> Result<Draft, TaskError>,
    /// The options that only steer an import, and stay out of the manifest.
    pub import_options: &'static [&'static str],
    /// The keys of a clip's `meta` that it keeps when its corpus is imported again.
    pub lasting_meta: &'static [&'static str],
    /// Scores files with no run, if the task can.
    pub score: Option<Score>,
    /// The task's own checks of a corpus, beside what the ledger knows of it.
    pub lint: Option<Lint>,
    /// Whether the outputs are programs. Every tool is then a model with a language, and `score` and
    /// `lint` get the `[[language]]` tables of `bench.toml` as the option `declared`, and its folder
    /// as `project`.
    pub runs_code: bool,
    /// Whether every clip must have an input.
    pub needs_input: bool,
    /// Whether a table's rows can be its clips.
    pub rows: Rows,
}

/// What a task makes of a table whose columns the user names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rows {
    /// Each row is a clip, whose truth may be absent or empty.
    Any,
    /// Each row is a clip, and must have a truth.
    WithTruths,
    /// Its clips need more than an input and a truth, so only its own layouts serve.
    Refused,
}

impl Definition {
    /// A task for which each file of a folder is a clip, and which is scored only in a run.
    pub const fn new(name: &'static str, build: Build) -> Self {
        Self {
            name,
            build,
            import: |folder, _| Ok(plain_folder(&folder, |_| true)?),
            import_options: &[],
            lasting_meta: &[],
            score: None,
            lint: None,
            runs_code: false,
            needs_input: true,
            rows: Rows::Any,
        }
    }

    /// The task with these options.
    pub fn build(&self, options: &Options) -> Result<Box<dyn Task>, TaskError> {
        let (mut own, encoding) = own_options(options)?;
        // Of a task with no use for it, this only says how often a model is asked.
        own.retain(|key, _| self.runs_code || key != "samples");
        let task = (self.build)(&own, encoding)?;
        Ok(match OutsideScorer::named_in(options)? {
            Some(scorer) => Box::new(Wrapped { task, scorer }),
            None => task,
        })
    }

    /// Finds the clips at `path`. The draft's options are those that belong in the manifest.
    pub fn import(&self, path: &Path, options: &Options) -> Result<Draft, TaskError> {
        self.import_by(self.import, path, options)
    }

    /// As [`import`](Self::import), with another importer than the task's own.
    pub fn import_by(
        &self,
        importer: impl FnOnce(TextPath<'_>, &Options) -> Result<Draft, TaskError>,
        path: &Path,
        options: &Options,
    ) -> Result<Draft, TaskError> {
        OutsideScorer::named_in(options)?;
        let (own, encoding) = own_options(options)?;
        let mut draft = importer(TextPath { path, encoding }, &own)?;
        draft.options.extend(options.clone());
        draft
            .options
            .retain(|key, _| !self.import_options.contains(&key.as_str()));
        // Text that the importer has packed is UTF-8 by now.
        let is_packed = |clip: &DraftClip| match &clip.truth {
            Some(truth) => matches!(truth, Content::Text(_)),
            None => matches!(clip.input, Content::Text(_)),
        };
        if encoding == Encoding::default() || draft.clips.iter().all(is_packed) {
            draft.options.remove("encoding");
        }
        Ok(draft)
    }

    /// Scores predictions against truth.
    pub fn score(&self, request: &ScoreRequest<'_>) -> Result<Scores, TaskError> {
        let problem = "this task is scored only in a run; use `bench claim`";
        let score = self
            .score
            .ok_or_else(|| TaskError::input(self.name, problem))?;
        let mut options = request.options.clone();
        let encoding = take_encoding(&mut options, "encoding")?.unwrap_or_default();
        let other = take_encoding(&mut options, "predictions_encoding")?;
        let at = |path, encoding| TextPath { path, encoding };
        score(&Scoring {
            truth: at(request.truth, encoding),
            predictions: at(request.predictions, other.unwrap_or(encoding)),
            options,
            worst: request.worst,
        })
    }
}

/// The options that a task reads itself, and the encoding of its corpus.
pub fn own_options(options: &Options) -> Result<(Options, Encoding), TaskError> {
    let mut own = OutsideScorer::other_options(options);
    let encoding = take_encoding(&mut own, "encoding")?;
    Ok((own, encoding.unwrap_or_default()))
}
