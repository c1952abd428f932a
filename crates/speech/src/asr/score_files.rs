//! `bench score asr`.

use benchclaim_scoring::{Scores, Scoring, Tally, TaskError, parse_options};
use benchclaim_text::{Named, Pair, Wanted, match_ids, most_errors, read_sides};
use benchclaim_types::text::printable;
use rayon::prelude::*;

use super::word_errors::{self, Errors, Settings};
use crate::audio::Length;

pub(super) fn score(request: &Scoring<'_>) -> Result<Scores, TaskError> {
    let (named, options) = Named::among(&request.options)?;
    let settings: Settings = parse_options(&options)?;
    let mode = settings.mode();
    let normalize = |text: &str| mode.apply(text).to_string();
    let [truth, predictions] =
        read_sides(request, named, Wanted::Utterances, [None, None], &normalize)?;
    if truth.entries.is_empty() {
        return Err((request.truth).refuse("it holds no transcripts; give lines of `id<TAB>text`"));
    }
    let mut matched = match_ids(&truth, &predictions);
    let pairs = &matched.pairs;
    let one = |pair: &Pair| Errors::between(mode, pair.truth, pair.prediction, Length::default());
    let each: Vec<Errors> = pairs.par_iter().map(one).collect();

    let mut metrics = Errors::sum(&each).text_metrics();
    metrics.insert("clips".into(), Some(each.len() as f64));
    let mut notes = Vec::new();
    for index in most_errors(each.iter().map(|errors| errors.words), request.worst) {
        let (pair, counts) = (&pairs[index], each[index].words);
        let (id, errors, words) = (printable(pair.id), counts.errors(), counts.reference_len());
        notes.push(format!("{id}: {errors} wrong, of {words} words"));
        let view = word_errors::view(mode, pair.truth, pair.prediction).unwrap_or_default();
        notes.extend(view.lines().map(String::from));
    }
    let mut checks = pairs.iter().map(|pair| settings.check(pair.id, pair.truth));
    let lossy = checks.find_map(Result::transpose).transpose()?;
    matched.doubts.extend(lossy);
    Ok(matched.scores(metrics, notes))
}
