//! A task whose gated metric is an outside scorer's.

use std::collections::BTreeMap;

use benchclaim_corpus::{Clip, Corpus};
use benchclaim_gate::{Metric, MetricKind, Metrics};
use serde_json::value::{RawValue, to_raw_value};

use super::OutsideScorer;
use super::pool::{Scores, Stored};
use crate::pool::{bad_tally, read_tallies};
use crate::{
    AnyScorer, Case, Flaw, FollowUp, Input, ModelRequest, Options, Output, Pool, Respondent,
    ScoreError, Scored, Task, TaskError,
};

pub(crate) struct Wrapped {
    pub(crate) task: Box<dyn Task>,
    pub(crate) scorer: OutsideScorer,
}

impl Wrapped {
    /// A task that only compares outputs for equality has nothing to add to the scorer's figure.
    fn scores_too(&self) -> bool {
        !self.task.truth_from_reference()
    }
}

impl AnyScorer for Wrapped {
    fn tally(&self, case: &Case<'_>) -> Result<Scored<Box<RawValue>>, ScoreError> {
        let (mut stored, mut flaw) = (Stored::default(), None);
        if self.scores_too() {
            let scored = self.task.tally(case)?;
            (stored.own, flaw) = (Some(scored.tally), scored.flaw);
        } else if case.output.size.0 == 0 {
            flaw = Some(Flaw::malformed("the output is empty"));
        }
        let tally = to_raw_value(&stored).map_err(bad_tally)?;
        Ok(Scored { tally, flaw })
    }

    fn pool(&self, clips: &[Vec<&RawValue>]) -> Result<Box<dyn Pool + '_>, TaskError> {
        let clips: Vec<Vec<Stored>> = read_tallies(clips).collect::<Result<_, _>>()?;
        let own = clips
            .iter()
            .map(|rounds| rounds.iter().filter_map(|it| it.own.as_deref()).collect());
        let own = self
            .scores_too()
            .then(|| self.task.pool(&own.collect::<Vec<_>>()))
            .transpose()?;
        Ok(Box::new(Scores::new(own, &self.scorer.metric, &clips)))
    }

    fn withheld(&self, tally: &RawValue) -> Option<Box<RawValue>> {
        let mut stored: Stored = serde_json::from_str(tally.get()).ok()?;
        stored.own = Some(self.task.withheld(stored.own.as_deref()?)?);
        to_raw_value(&stored).ok()
    }
}

// A method left to its default would not reach the wrapped task.
#[warn(clippy::missing_trait_methods)]
impl Task for Wrapped {
    // Between curves, the scorer's figure is only the axis of quality.
    fn metric(&self) -> Metric {
        match self.task.metric_kind() {
            MetricKind::Curves => self.task.metric(),
            _ => self.scorer.metric.clone(),
        }
    }

    fn metric_kind(&self) -> MetricKind {
        match self.task.metric_kind() {
            MetricKind::Curves => MetricKind::Curves,
            _ => self.scorer.kind,
        }
    }

    fn prepare(&mut self, corpus: &Corpus, clips: &[&Clip]) -> Result<Vec<String>, TaskError> {
        self.task.prepare(corpus, clips)
    }

    fn input(&self, corpus: &Corpus, clip: &Clip) -> Result<Option<Input>, TaskError> {
        self.task.input(corpus, clip)
    }

    fn fields(&self, clip: &Clip) -> BTreeMap<String, String> {
        self.task.fields(clip)
    }

    fn truth_fields(&self, clip: &Clip) -> Result<Options, TaskError> {
        self.task.truth_fields(clip)
    }

    fn output_extension(&self) -> &str {
        self.task.output_extension()
    }

    // A scorer gets each output as the tool wrote it.
    fn is_lenient(&self) -> bool {
        false
    }

    fn steadied(&self, output: Vec<u8>, _: Option<&Output>) -> Result<Vec<u8>, TaskError> {
        Ok(output)
    }

    /// The outside scorer may have a use for answers that the task has none for.
    fn when_all_useless(&self) -> Option<&'static str> {
        None
    }

    fn follow_up(&self) -> Option<FollowUp> {
        self.task.follow_up()
    }

    fn follow_up_input(&self, output: &Output) -> Result<Option<Input>, ScoreError> {
        self.task.follow_up_input(output)
    }

    fn truth_from_reference(&self) -> bool {
        false
    }

    fn relative(&self, engine: &Metrics, reference: &Metrics) -> Metrics {
        self.task.relative(engine, reference)
    }

    fn wants_code(&self) -> bool {
        self.task.wants_code()
    }

    fn paid_rounds(&self) -> u32 {
        self.task.paid_rounds()
    }

    fn respondent(
        &self,
        request: &ModelRequest<'_>,
    ) -> Result<Option<Box<dyn Respondent + '_>>, TaskError> {
        self.task.respondent(request)
    }

    fn explain(&self, case: &Case<'_>) -> Result<Option<String>, ScoreError> {
        if self.scores_too() {
            self.task.explain(case)
        } else {
            Ok(None)
        }
    }
}
