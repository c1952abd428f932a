//! Reading what an outside scorer printed. Anything doubtful gives no score.

use std::collections::BTreeMap;

use benchclaim_gate::{Direction, Metric, MetricKind};
use benchclaim_types::text::head;
use serde::Deserialize;
use serde_json::Value;

use super::pool::Report;
use crate::json_text;

/// The figures go into the ledger line, which must stay small and hold only exact JSON numbers.
const MOST_METRICS: usize = 64;
const LONGEST_NAME: usize = 64;
const LARGEST: f64 = 1e15;

/// How far, as a share of the scale, a rounded score may lie from the mean of its items.
const ROUNDING: f64 = 1e-4;

/// Why a scorer's reply gives no score.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BadReply {
    /// It is not the JSON object that is expected.
    #[error(
        "its reply is not {{\"score\": NUMBER}} with optional `metrics`, `items` and `count`: {0}"
    )]
    NotJson(serde_json::Error),
    /// The gated figure is absent.
    #[error(
        "its reply has no number for `score` or for {0:?} in `metrics`; check the option `metric`"
    )]
    NoScore(String),
    /// The score cannot be made a loss.
    #[error(
        "its score {score} is not possible on a scale of {scale}; check the options `scale` and `direction`"
    )]
    OffScale {
        /// What it gave.
        score: f64,
        /// What the corpus says.
        scale: f64,
    },
    /// Some clips were not scored.
    #[error("it scored {scored} items, and was given {given}")]
    Partial {
        /// How many it scored.
        scored: usize,
        /// How many it was given.
        given: usize,
    },
    /// A curve is made of the clips' own scores, and there are none.
    #[error("the task lossy needs a score for each clip; give them as `items`")]
    NoItems,
    /// An item was not asked for, or stands twice.
    #[error("it gave the item {0:?} twice, or was not asked for it")]
    StrayItem(String),
    /// The figures would not fit in a ledger line.
    #[error(
        "it may give up to {MOST_METRICS} metrics, with names of up to {LONGEST_NAME} bytes and values up to {LARGEST:e}"
    )]
    TooLarge,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Reply {
    score: Option<f64>,
    #[serde(default)]
    metrics: BTreeMap<String, Option<f64>>,
    items: Option<Items>,
    count: Option<usize>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "`items` is neither {ID: NUMBER} nor a list of {\"id\", \"score\"}"
)]
enum Items {
    List(Vec<Item>),
    ById(BTreeMap<String, Option<f64>>),
}

#[derive(Deserialize)]
struct Item {
    id: Value,
    score: Option<f64>,
}

impl Items {
    /// A score for each of `ids`, in their order.
    fn in_order(self, ids: &[&str]) -> Result<Vec<f64>, BadReply> {
        let pair = |item: Item| (json_text(&item.id), item.score);
        let pairs: Vec<_> = match self {
            Self::List(items) => items.into_iter().map(pair).collect(),
            Self::ById(items) => items.into_iter().collect(),
        };
        let mut places: BTreeMap<&str, usize> = ids.iter().copied().zip(0..).collect();
        let mut scores = vec![None; ids.len()];
        for (id, score) in pairs {
            let place = places
                .remove(id.as_str())
                .ok_or_else(|| BadReply::StrayItem(head(&id, 80)))?;
            scores[place] = score;
        }
        let scores: Vec<f64> = scores.into_iter().flatten().collect();
        check_count(scores.len(), ids).map(|()| scores)
    }
}

fn check_count(scored: usize, ids: &[&str]) -> Result<(), BadReply> {
    match ids.len() {
        given if given == scored => Ok(()),
        given => Err(BadReply::Partial { scored, given }),
    }
}

/// The whole text, or else its last line, since scorers like to print their progress first.
fn parse(text: &str) -> Result<Reply, BadReply> {
    let text = text.trim_start_matches('\u{feff}').trim();
    // Progress may be a Python dict, whose quotes are single.
    let is_json = |line: &str| {
        let inside = line.strip_prefix('{').map(str::trim);
        inside.is_some_and(|rest| rest.is_empty() || rest.starts_with('"'))
    };
    let is_doubtful = |before: &str| before.lines().any(is_json);
    serde_json::from_str(text)
        .or_else(|error| match text.rsplit_once('\n') {
            Some((before, last)) if last.starts_with('{') && !is_doubtful(before) => {
                serde_json::from_str(last)
            }
            _ => Err(error),
        })
        .map_err(BadReply::NotJson)
}

/// The pooled figures, and the score of each of `ids` if the scorer gave those.
pub(super) fn read(
    text: &str,
    metric: &Metric,
    kind: MetricKind,
    ids: &[&str],
) -> Result<(Report, Vec<f64>), BadReply> {
    let reply = parse(text)?;
    let (mut metrics, clips) = (reply.metrics, ids.len());
    check_count(reply.count.unwrap_or(clips), ids)?;
    let items = reply.items.map_or(Ok(Vec::new()), |it| it.in_order(ids))?;
    let score = metric
        .value(&metrics)
        .or(reply.score)
        .ok_or_else(|| BadReply::NoScore(metric.name.clone()))?;
    let (scale, rounding) = (metric.scale, metric.scale * ROUNDING);
    let has_top = kind != MetricKind::Open;
    if (metric.direction == Direction::Higher && has_top && score > scale + rounding)
        || (metric.direction == Direction::Lower && has_top && score < 0.0)
    {
        return Err(BadReply::OffScale { score, scale });
    }
    metrics.insert(metric.name.clone(), Some(score));
    let is_large = |value: &f64| value.abs() > LARGEST;
    if metrics.len() > MOST_METRICS
        || metrics.keys().any(|name| name.len() > LONGEST_NAME)
        || metrics.values().flatten().chain(&items).any(is_large)
    {
        return Err(BadReply::TooLarge);
    }
    let rounding = if has_top {
        rounding
    } else {
        rounding.max(score.abs() * ROUNDING)
    };
    let is_mean = !items.is_empty()
        && (items.iter().sum::<f64>() / items.len() as f64 - score).abs() <= rounding;
    let report = Report {
        clips,
        metrics,
        is_mean,
        without_parts: Vec::new(),
    };
    Ok((report, items))
}
