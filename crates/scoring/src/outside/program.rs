//! The outside scorer that a corpus names: what it is asked, and how its reply is kept.

use benchclaim_gate::{Direction, Metric, MetricKind};
use benchclaim_types::text::Encoding;
use serde::Deserialize;
use serde_json::value::{RawValue, to_raw_value};

use super::pool::Stored;
use super::reply;
use super::reply::BadReply;
use crate::{Case, Options, Task, TaskError, parse_options, take_encoding};

const KEYS: [&str; 4] = ["scorer", "metric", "direction", "scale"];

/// The outside scorer that a corpus names, and the figure of it that is gated.
#[derive(Clone, Debug)]
pub struct OutsideScorer {
    name: String,
    pub(super) metric: Metric,
    pub(super) kind: MetricKind,
    encoding: Encoding,
}

#[derive(Deserialize)]
struct Settings {
    scorer: String,
    metric: String,
    direction: Direction,
    scale: Option<f64>,
}

impl OutsideScorer {
    /// The scorer that `options` name, if any.
    pub fn named_in(options: &Options) -> Result<Option<Self>, TaskError> {
        if !options.contains_key("scorer") {
            return Ok(None);
        }
        let settings: Settings = parse_options(options)?;
        let scale = settings.scale.unwrap_or(1.0);
        if !(scale.is_finite() && scale > 0.0) {
            return Err(TaskError::Options(
                "`scale` must be above 0, such as 1 or 100".into(),
            ));
        }
        Ok(Some(Self {
            name: settings.scorer,
            encoding: take_encoding(&mut options.clone(), "encoding")?.unwrap_or_default(),

            metric: Metric {
                name: settings.metric,
                direction: settings.direction,
                scale,
            },
            kind: settings
                .scale
                .map_or(MetricKind::Open, |_| MetricKind::Share),
        }))
    }

    /// The options that are not an outside scorer's.
    pub(crate) fn other_options(options: &Options) -> Options {
        let mut others = options.clone();
        others.retain(|key, _| !(options.contains_key("scorer") && KEYS.contains(&key.as_str())));
        others
    }

    /// The name of its `[[scorer]]` in `bench.toml`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name of the figure that it is asked for.
    pub fn metric_name(&self) -> &str {
        &self.metric.name
    }

    /// Adds the items of the scorer's `reply` on the next setting of a ladder to the tallies of the clips.
    pub fn record_rung(
        &self,
        reply: &str,
        clips: &mut [(&str, &mut Box<RawValue>)],
    ) -> Result<(), BadReply> {
        let ids: Vec<&str> = clips.iter().map(|(id, _)| *id).collect();
        let (_, items) = reply::read(reply, &self.metric, self.kind, &ids)?;
        if items.is_empty() {
            return Err(BadReply::NoItems);
        }
        for ((_, tally), item) in clips.iter_mut().zip(items) {
            let mut stored: Stored =
                serde_json::from_str(tally.get()).map_err(BadReply::NotJson)?;
            stored.rungs.push(item);
            **tally = to_raw_value(&stored).map_err(BadReply::NotJson)?;
        }
        Ok(())
    }

    /// What the scorer is told of one clip. Bytes that are not text are null.
    pub fn request(&self, task: &dyn Task, case: &Case<'_>) -> Result<Options, TaskError> {
        let as_text =
            |bytes: Vec<u8>, encoding: Encoding| encoding.decode(&bytes).ok().map(String::from);
        let clip = case.clip;
        let mut request = Options::new();
        let mut tell = |key: &str, text: Option<String>| request.insert(key.into(), text.into());
        for (key, text) in task.fields(clip) {
            tell(&key, Some(text));
        }
        tell("id", Some(clip.id.clone()));
        tell(
            "prediction",
            as_text(case.output.bytes()?, Encoding::default()),
        );
        if let Some(peer) = case.peer {
            tell("reference", as_text(peer.bytes()?, Encoding::default()));
        }
        for (key, label) in [("class", &clip.class), ("part", &clip.part)] {
            request.extend(label.clone().map(|label| (key.into(), label.into())));
        }
        request.extend(task.truth_fields(clip)?);
        if let (Some(truth), None) = (&clip.truth, &clip.part)
            && !truth.is_folder()
        {
            let text = as_text(case.corpus.read(truth)?, self.encoding);
            request.insert("truth".into(), text.into());
        }
        Ok(request)
    }

    /// Whether `reply` has a score that is not the mean of its items. Only by scoring parts of the
    /// clips can one tell how such a score varies.
    pub fn needs_parts(&self, reply: &str, ids: &[&str]) -> bool {
        reply::read(reply, &self.metric, self.kind, ids).is_ok_and(|(report, _)| !report.is_mean)
    }

    /// The gated figure in a `reply` on the clips `ids`.
    pub fn score(&self, reply: &str, ids: &[&str]) -> Option<f64> {
        let (report, _) = reply::read(reply, &self.metric, self.kind, ids).ok()?;
        self.metric.value(&report.metrics)
    }

    /// Adds the scorer's `reply` to the tallies of the clips that it was asked about, given by id.
    /// `without_parts` has its scores with each part of the clips left out, if it was asked for those.
    /// A bad reply leaves them as they were, which is without a score.
    pub fn record(
        &self,
        reply: &str,
        without_parts: &[f64],
        clips: &mut [(&str, &mut Box<RawValue>)],
    ) -> Result<(), BadReply> {
        let ids: Vec<&str> = clips.iter().map(|(id, _)| *id).collect();
        let (mut report, items) = reply::read(reply, &self.metric, self.kind, &ids)?;
        report.without_parts = without_parts.to_vec();
        let mut report = Some(report);
        let scored = clips.iter().enumerate().map(|(index, (_, tally))| {
            let stored: Stored = serde_json::from_str(tally.get())?;
            to_raw_value(&Stored {
                score: items.get(index).copied(),
                report: report.take(),
                ..stored
            })
        });
        let scored = scored
            .collect::<Result<Vec<_>, _>>()
            .map_err(BadReply::NotJson)?;
        for ((_, tally), scored) in clips.iter_mut().zip(scored) {
            **tally = scored;
        }
        Ok(())
    }
}
