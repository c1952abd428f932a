//! `bench score classify`.

use benchclaim_scoring::{Scores, Scoring, TaskError};
use benchclaim_text::{Names, first_few, match_ids, read_answers};
use benchclaim_types::text::shown;
use serde_json::json;

use super::confusion::Confusion;
use super::labels::{FIRST_STRAY, Labels, Settings, spelt};
use super::matrix;

#[rustfmt::skip]
const NAMES: Names = Names {
    truth: &["truth", "y_true", "true_label", "ground_truth", "gold", "gold_label", "label", "labels", "target", "class", "reference", "expected", "actual"],
    predictions: &["prediction", "predictions", "y_pred", "pred", "predicted", "predicted_label", "pred_label", "predicted_class", "output", "answer"],
};

pub(super) fn score(request: &Scoring<'_>) -> Result<Scores, TaskError> {
    let ([truth, said], options) = read_answers(request, &NAMES)?;
    let settings = Settings::of(&options)?;
    let mut matched = match_ids(&truth, &said);
    let truths = matched.pairs.iter().map(|pair| spelt(pair.truth).into());
    let labels = Labels::new(&settings.labels, truths.collect());
    let (mut tally, mut wrong, mut strays) = (Confusion::default(), Vec::new(), Vec::new());
    for (pair, entry) in matched.pairs.iter().zip(&truth.entries) {
        let right = labels.of_truth(pair.truth);
        let right =
            right.map_err(|problem| TaskError::line(&request.truth, entry.line, problem))?;
        let said = labels.of_answer(pair.prediction);
        *tally.counts.entry((right, said)).or_default() += 1;
        if said != right && wrong.len() < request.worst {
            let [id, truth, said] = [pair.id, pair.truth, pair.prediction].map(|it| shown(it, 80));
            wrong.push(format!("{id}: `{truth}` taken for `{said}`"));
        }
        if said >= FIRST_STRAY {
            strays.push(pair.prediction.trim());
        }
    }
    strays.retain(|it| !it.is_empty());
    strays.sort_unstable();
    strays.dedup();
    matched.doubts.extend((!strays.is_empty()).then(|| {
        format!(
            "some predictions are no label of the truth, and count as wrong: {}",
            first_few(strays.iter())
        )
    }));
    let name = |label| labels.name(label).map(String::from);
    let metrics = tally.metrics(usize::MAX, |label| name(label).unwrap_or_default());
    let cells = tally.counts.iter().map(|(&(truth, said), count)| {
        json!({"truth": name(truth), "prediction": name(said), "count": count})
    });
    let mut scores = matched.scores(metrics, [matrix::lines(&tally, name), wrong].concat());
    scores.more.insert("confusion".into(), cells.collect());
    Ok(scores)
}
