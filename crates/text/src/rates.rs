//! Error counts over many clips.

use std::cmp::Reverse;

use benchclaim_scoring::Resampler;

use super::Counts;

/// The places of the `limit` counts with the most errors, worst first. Each has some error.
pub fn most_errors(counts: impl Iterator<Item = Counts>, limit: usize) -> Vec<usize> {
    let places = counts.map(|it| Reverse(it.errors())).zip(0..);
    let mut order: Vec<_> = places
        .filter(|(errors, _)| errors.0 > 0 && limit > 0)
        .collect();
    order.sort_unstable();
    order.iter().take(limit).map(|&(_, at)| at).collect()
}

/// The error rates of bootstrap samples of `clips`, without building each sample's metrics.
pub fn rate_resampler<'a>(clips: impl Iterator<Item = Counts>) -> Resampler<'a> {
    let clips: Vec<Counts> = clips.collect();
    Box::new(move |drawn| {
        let drawn = drawn.iter().filter_map(|&clip| clips.get(clip).copied());
        Some(drawn.sum::<Counts>().rate())
    })
}
