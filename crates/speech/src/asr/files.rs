//! `bench score asr`.

use std::cmp::Reverse;

use benchclaim_scoring::{ScoreRequest, Scores, Tally, TaskError, parse_options};
use benchclaim_text::{Keyed, Pair, Side, match_ids};
use benchclaim_types::text::printable;
use rayon::prelude::*;

use super::errors::{self, Errors, Settings};
use crate::audio::Length;
use crate::normalize::Mode;

pub(super) fn score(request: &ScoreRequest<'_>) -> Result<Scores, TaskError> {
    let Settings { normalize: mode } = parse_options(request.options)?;
    let (truth, predictions) = rayon::join(
        || Keyed::read(request.truth, Side::Truth),
        || Keyed::read(request.predictions, Side::Predictions),
    );
    let (truth, predictions) = (truth?, predictions?);
    if truth.entries.is_empty() {
        return Err(TaskError::input(
            request.truth.display(),
            "it holds no transcripts; give lines of `id<TAB>text`",
        ));
    }
    let matched = match_ids(&truth, &predictions);
    let one = |pair: &Pair| Errors::between(mode, pair.truth, pair.prediction, Length::default());
    let each: Vec<Errors> = matched.pairs.par_iter().map(one).collect();
    let mut total = Errors::default();
    each.iter().for_each(|errors| total.merge(errors));

    let mut scores = Scores {
        metrics: total.text_metrics(),
        warnings: [&truth.warnings[..], &predictions.warnings].concat(),
        notes: worst(mode, &matched.pairs, &each, request.worst),
        ..Scores::default()
    };
    scores
        .metrics
        .insert("clips".into(), Some(each.len() as f64));
    scores.warnings.extend(
        matched
            .pairs
            .iter()
            .find_map(|pair| mode.warning(pair.truth)),
    );
    matched.report(&mut scores);
    Ok(scores)
}

/// Aligned views of the pairs with the most word errors.
fn worst(mode: Mode, pairs: &[Pair], each: &[Errors], limit: usize) -> Vec<String> {
    let mut order: Vec<_> = each
        .iter()
        .map(|errors| Reverse(errors.words.errors()))
        .zip(0..)
        .collect();
    if limit < order.len() {
        order.select_nth_unstable(limit);
        order.truncate(limit);
    }
    order.sort_unstable();
    let describe = |(Reverse(errors), index): (Reverse<u64>, usize)| {
        let (pair, words) = (&pairs[index], each[index].words.reference_len());
        let view = errors::view(mode, pair.truth, pair.prediction)?;
        Some(format!(
            "{}: {errors} wrong, of {words} words\n{view}",
            printable(pair.id)
        ))
    };
    order
        .into_iter()
        .filter_map(describe)
        .flat_map(|note| note.lines().map(String::from).collect::<Vec<_>>())
        .collect()
}
