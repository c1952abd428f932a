//! What a task is.

use std::collections::BTreeMap;
use std::path::PathBuf;

use benchclaim_corpus::{Blob, Clip, Corpus, CorpusError};
use benchclaim_gate::{Fault, Metric, Metrics, Spend, Timing};
use benchclaim_types::{Bytes, Digest, text};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{AnyScorer, Driver, DriverRequest, Options, TaskError};

/// How a task's clips reach a tool, and what happens to the outputs before they are scored.
///
/// A task is built from its options alone, so that stored tallies can be pooled with no corpus.
/// Implement [`Scorer`] too, which supplies the supertrait.
pub trait Task: AnyScorer {
    /// The metric that the quality gate reads.
    fn metric(&self) -> Metric;

    /// Runs once before any tool does. Loads what clips share, refuses a corpus that cannot be
    /// scored, and returns warnings.
    fn prepare(&mut self, _corpus: &Corpus, _clips: &[&Clip]) -> Result<Vec<String>, TaskError> {
        Ok(Vec::new())
    }

    /// What a tool gets for `clip`, if that is not a copy of the clip's input.
    fn input(&self, _corpus: &Corpus, _clip: &Clip) -> Result<Option<Input>, TaskError> {
        Ok(None)
    }

    /// More that a tool gets for `clip`: fields of a serve request, and `{NAME}` in a command.
    fn fields(&self, _clip: &Clip) -> BTreeMap<String, String> {
        BTreeMap::new()
    }

    /// What an outside scorer is told of `clip`'s truth, where its text alone would not serve.
    fn truth_fields(&self, _clip: &Clip) -> Result<Options, TaskError> {
        Ok(Options::new())
    }

    /// The ending of the file that `{output}` names.
    fn output_extension(&self) -> &str {
        "out"
    }

    /// The second tool, if any, that each output passes through.
    fn follow_up(&self) -> Option<FollowUp> {
        None
    }

    /// What the follow-up tool gets for `output`, if that is not a copy of it.
    fn follow_up_input(&self, _output: &Output) -> Result<Option<Input>, ScoreError> {
        Ok(None)
    }

    /// Whether a reference's output stands in for the truth of a clip that has none.
    fn truth_from_reference(&self) -> bool {
        false
    }

    /// How many answers to each clip are wanted of a tool that is paid for them.
    fn paid_rounds(&self) -> u32 {
        1
    }

    /// Starts a tool that is a model. Called after [`prepare`](Self::prepare). A task that gives
    /// `None` has no way of its own, and the model gets each input in a prompt.
    fn driver(
        &self,
        _request: &DriverRequest<'_>,
    ) -> Result<Option<Box<dyn Driver + '_>>, TaskError> {
        Ok(None)
    }

    /// More metrics for the engine, which set its own beside those of a reference.
    fn relative(&self, _engine: &Metrics, _reference: &Metrics) -> Metrics {
        Metrics::new()
    }

    /// The difference between output and truth, for a person to read. Never stored.
    fn explain(&self, _case: &Case<'_>) -> Result<Option<String>, ScoreError> {
        Ok(None)
    }
}

/// The gated metric of some clips, given by index and with repeats.
pub type Resampler<'a> = Box<dyn Fn(&[usize]) -> Option<f64> + Sync + 'a>;

/// How a task's outputs become figures.
pub trait Scorer: Send + Sync {
    /// What is counted for one clip, or for many.
    type Tally: Tally;

    /// Scores one output. Called in parallel, outside any timed span.
    fn score(&self, case: &Case<'_>) -> Result<Scored<Self::Tally>, ScoreError>;

    /// The figures of a tally: its rates as fractions, and the counts that they come from.
    /// They go into the ledger line, so keep them to a few kilobytes.
    fn metrics(&self, tally: &Self::Tally) -> Metrics;

    /// Rates that need a tool's times too, such as a real-time factor. `tally` covers each clip once.
    fn rates(&self, _tally: &Self::Tally, _timing: &Timing) -> BTreeMap<String, f64> {
        BTreeMap::new()
    }

    /// The footprint, where that is not memory.
    fn spend(&self, _tally: &Self::Tally) -> Option<Spend> {
        None
    }

    /// Lines for a person to read about the whole tally, such as the commonest confusions.
    fn notes(&self, _tally: &Self::Tally) -> Vec<String> {
        Vec::new()
    }

    /// Whether the tool gave nothing at all, though some clip called for something. That fails
    /// correctness even in a task where one empty output is a fair answer.
    fn is_mute(&self, _tally: &Self::Tally) -> bool {
        false
    }

    /// A quicker way than merging to score each bootstrap sample of `clips`.
    fn resampler<'a>(&'a self, _clips: &'a [Self::Tally]) -> Option<Resampler<'a>> {
        None
    }
}

/// Counts that merge. They are committed as evidence, so they hold no input and no truth, and
/// their JSON form is a stored format.
pub trait Tally: Default + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// Adds `other`, which may be a clip that was added before.
    fn merge(&mut self, other: &Self);
}

/// A second tool that turns each output into the thing that is scored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FollowUp {
    /// The tool's own `decode_command`. Its time is reported.
    Decode,
    /// One pinned `[[judge]]` for all tools, untimed.
    Judge,
}

/// A file made for a tool.
#[derive(Clone, Debug)]
pub struct Input {
    /// Its name, with no folder.
    pub name: String,
    /// Its contents.
    pub bytes: Vec<u8>,
}

/// A scorer holds many times the size of a text in tokens, boxes or turns.
const MAX_TEXT: Bytes = Bytes::mib(64);

/// What a tool wrote, kept in a file.
#[derive(Clone, Debug)]
pub struct Output {
    /// Where it is kept.
    pub path: PathBuf,
    /// Its digest.
    pub sha256: Digest,
    /// Its length.
    pub size: Bytes,
}

impl Output {
    /// Reads it.
    pub fn bytes(&self) -> Result<Vec<u8>, TaskError> {
        std::fs::read(&self.path).map_err(TaskError::reading(&self.path))
    }

    /// Reads it as text, less any byte-order mark. Anything but UTF-8 is the tool's flaw, and so
    /// is more text than a scorer takes.
    pub fn text(&self) -> Result<String, ScoreError> {
        if self.size > MAX_TEXT {
            return Err(ScoreError::from(Flaw {
                fault: Fault::Flooded,
                detail: format!(
                    "it gave more than the {MAX_TEXT} of text that is scored for one clip"
                ),
            }));
        }
        match String::from_utf8(self.bytes()?) {
            Ok(text) => Ok(text
                .strip_prefix('\u{feff}')
                .map_or_else(|| text.clone(), Into::into)),
            Err(error) => {
                let line = text::line_at(error.as_bytes(), error.utf8_error().valid_up_to());
                Err(Flaw::malformed(format!("line {line} of the output is not valid UTF-8")).into())
            }
        }
    }
}

/// One tool's answer to one clip.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    /// The corpus.
    pub corpus: &'a Corpus,
    /// The clip.
    pub clip: &'a Clip,
    /// The size of the input that the tool got.
    pub input_size: Bytes,
    /// What the tool wrote.
    pub output: &'a Output,
    /// What the follow-up tool made of that.
    pub derived: Option<&'a Output>,
    /// The reference's output, if the task takes its truth from one.
    pub peer: Option<&'a Output>,
}

impl Case<'_> {
    /// The clip's truth, as text in any encoding that people save.
    pub fn truth_text(&self) -> Result<String, TaskError> {
        let Some(truth) = &self.clip.truth else {
            let problem =
                "it has no truth; add ground_truth, or put NAME.gt.txt beside it and import again";
            return Err(TaskError::clip(&self.clip.id, problem));
        };
        text_of(self.corpus, truth)
    }
}

/// A file of the corpus, as text in any encoding that people save.
pub fn text_of(corpus: &Corpus, blob: &Blob) -> Result<String, TaskError> {
    let bytes = corpus.read(blob)?;
    let decoded = text::decode(&bytes).map_err(|error| TaskError::input(&blob.path, error))?;
    Ok(decoded.into_owned())
}

/// What is wrong with one output.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flaw {
    /// Its kind.
    pub fault: Fault,
    /// Particulars. They may reach the ledger, so they quote no input and no truth.
    pub detail: String,
}

impl Flaw {
    /// The output is not in the task's format.
    pub fn malformed(detail: impl Into<String>) -> Self {
        Self {
            fault: Fault::Malformed,
            detail: detail.into(),
        }
    }

    /// The output fails the task's own check.
    pub fn mismatch(detail: impl Into<String>) -> Self {
        Self {
            fault: Fault::Mismatch,
            detail: detail.into(),
        }
    }

    /// The output could not be checked, through no fault of the tool.
    pub fn unchecked(detail: impl Into<String>) -> Self {
        Self {
            fault: Fault::Unchecked,
            detail: detail.into(),
        }
    }
}

/// An output that could be counted.
#[derive(Clone, Debug)]
pub struct Scored<T> {
    /// Its counts.
    pub tally: T,
    /// Set if it fails correctness all the same.
    pub flaw: Option<Flaw>,
}

impl<T> From<T> for Scored<T> {
    fn from(tally: T) -> Self {
        Self { tally, flaw: None }
    }
}

/// Why an output could not be counted.
#[derive(Debug)]
pub enum ScoreError {
    /// The clip fails, and the run goes on.
    Flaw(Flaw),
    /// The corpus or the machine is at fault, and the run stops.
    Fatal(TaskError),
}

impl From<Flaw> for ScoreError {
    fn from(flaw: Flaw) -> Self {
        Self::Flaw(flaw)
    }
}

impl From<TaskError> for ScoreError {
    fn from(error: TaskError) -> Self {
        Self::Fatal(error)
    }
}

impl From<CorpusError> for ScoreError {
    fn from(error: CorpusError) -> Self {
        Self::Fatal(error.into())
    }
}
