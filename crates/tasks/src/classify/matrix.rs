//! The confusion matrix, for a person to read.

use std::cmp::Reverse;

use benchclaim_scoring::share;
use benchclaim_text::columns_view;
use benchclaim_types::text::shown;

use super::confusion::Confusion;
use super::labels::{FIRST_STRAY, Label, numeral};

/// With more labels than this the matrix would not fit a screen, and its largest errors stand for it.
const MOST_LABELS: usize = 20;
const MOST_CONFUSIONS: usize = 10;
const OTHER: &str = "(other)";

/// The lines of the matrix. A label whose name is not known is shown by its number.
pub(super) fn lines(tally: &Confusion, name: impl Fn(Label) -> Option<String>) -> Vec<String> {
    let name = |label: Label| match name(label) {
        _ if label >= FIRST_STRAY => OTHER.to_owned(),
        Some(name) => shown(&name, 24),
        None => numeral(label),
    };
    let (mut labels, margins) = tally.margins();
    labels.retain(|&label| label < FIRST_STRAY);
    if labels.is_empty() {
        return Vec::new();
    }
    if labels.len() > MOST_LABELS {
        let mut errors = Vec::from_iter(
            tally
                .counts
                .iter()
                .filter(|((truth, said), _)| truth != said),
        );
        errors.sort_by_key(|&(_, &count)| Reverse(count));
        let line = |(&(truth, said), count): (&(Label, Label), &u64)| {
            format!("{} taken for {}: {count}", name(truth), name(said))
        };
        return errors.into_iter().take(MOST_CONFUSIONS).map(line).collect();
    }
    let has_strays = tally.strays() > 0;
    let mut header = vec![r"truth \ answer".to_owned()];
    header.extend(labels.iter().map(|&label| name(label)));
    header.extend(has_strays.then(|| OTHER.into()));
    header.extend(["precision", "recall", "F1"].map(String::from));
    let mut rows = vec![header];
    for (&truth, margin) in labels.iter().zip(margins) {
        let count = |&said: &Label| tally.counts.get(&(truth, said)).copied().unwrap_or(0);
        let strays = tally
            .counts
            .range((truth, FIRST_STRAY)..=(truth, Label::MAX));
        let strays = has_strays.then(|| strays.map(|it| *it.1).fold(0, u64::saturating_add));
        let figures = [
            share(margin.hits, margin.answers),
            share(margin.hits, margin.truths),
            margin.f1(),
        ];
        let mut row = vec![name(truth)];
        row.extend(
            labels
                .iter()
                .map(count)
                .chain(strays)
                .map(|it| it.to_string()),
        );
        row.extend(figures.map(|it| it.map_or("-".into(), |it| format!("{it:.3}"))));
        rows.push(row);
    }
    columns_view(&rows)
}
