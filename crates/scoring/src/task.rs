//! What a task is.

use std::collections::BTreeMap;

use benchclaim_corpus::{Clip, Corpus};
use benchclaim_gate::{Metric, MetricKind, Metrics};

use super::case::{Case, Input, Output, ScoreError};
use crate::{AnyScorer, ModelRequest, Options, Respondent, TaskError};

/// How a task's clips reach a tool, and what happens to the outputs before they are scored.
///
/// A task is built from its options alone, so that stored tallies can be pooled with no corpus.
/// Implement [`Scorer`](crate::Scorer) too, which supplies the supertrait.
pub trait Task: AnyScorer {
    /// The metric that the quality gate reads.
    fn metric(&self) -> Metric;

    /// What sort of figure that metric is, which decides its slack and its test.
    fn metric_kind(&self) -> MetricKind {
        MetricKind::Share
    }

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

    /// Whether outputs that are spelt differently may be one answer, so that [`steadied`](Self::steadied) is needed.
    fn is_lenient(&self) -> bool {
        false
    }

    /// What is kept of `output`, so that the same answer has the same bytes in every round.
    /// `first` is what was kept of the tool's first answer to the clip.
    fn steadied(&self, output: Vec<u8>, _first: Option<&Output>) -> Result<Vec<u8>, TaskError> {
        Ok(output)
    }

    /// What to say of a tool that [is mute](crate::Scorer::is_mute), in a task where outputs that
    /// are not blank may also count as nothing.
    fn when_all_useless(&self) -> Option<&'static str> {
        None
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

    /// Whether its outputs are programs, so that of a model's reply only the code counts.
    fn wants_code(&self) -> bool {
        false
    }

    /// How many answers to each clip are wanted of a tool that is paid for them.
    fn paid_rounds(&self) -> u32 {
        1
    }

    /// Starts a tool that is a model. Called after [`prepare`](Self::prepare). A task that gives
    /// `None` has no way of its own, and the model gets each input in a prompt.
    fn respondent(
        &self,
        _request: &ModelRequest<'_>,
    ) -> Result<Option<Box<dyn Respondent + '_>>, TaskError> {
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

/// A second tool that turns each output into the thing that is scored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FollowUp {
    /// The tool's own `decode_command`. Its time is reported.
    Decode,
    /// One pinned `[[judge]]` for all tools, untimed.
    Judge,
}
