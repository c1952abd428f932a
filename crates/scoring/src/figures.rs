//! Making the figures of a tally.

use benchclaim_gate::Metrics;

/// `part` over `whole`, unless there is no whole.
pub fn share(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

/// Metrics from names and values.
pub fn metrics<const N: usize>(figures: [(&str, Option<f64>); N]) -> Metrics {
    figures
        .into_iter()
        .map(|(name, value)| (name.to_owned(), value))
        .collect()
}
