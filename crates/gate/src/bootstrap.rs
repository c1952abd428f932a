//! The seeded percentile bootstrap over groups.

use benchclaim_types::Rng;
use benchclaim_types::schemars;
use serde::{Deserialize, Serialize};

/// An interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Interval {
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
    /// The share of the bootstrap samples that lie between them. In a check of rule 2, the confidence of each end.
    pub level: f64,
}

impl Interval {
    /// The central `level` of the finite `samples`, widened to the nearest samples.
    pub fn of(samples: impl IntoIterator<Item = f64>, level: f64) -> Option<Self> {
        let mut sorted: Vec<f64> = samples.into_iter().filter(|x| x.is_finite()).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        let last = sorted.len().checked_sub(1)?;
        let cut = (((1.0 - level) / 2.0 * last as f64) as usize).min(last / 2);
        Some(Self {
            low: sorted[cut],
            high: sorted[last - cut],
            level,
        })
    }

    /// Whether its ends differ by more than rounding. If not, it says nothing of other clips.
    pub fn has_width(&self) -> bool {
        self.high - self.low > 1e-12 * self.high.abs().max(self.low.abs()).max(1e-3)
    }
}

/// Bootstrap sample number `index` of `seed`: `groups` indices drawn with replacement.
///
/// Each sample has its own stream, so samples can be drawn in any order, and every tool is scored
/// on the same ones.
pub fn resample(seed: u64, index: u32, groups: usize) -> Vec<usize> {
    let mut rng = Rng::new(Rng::new(seed ^ (u64::from(index) << 32)).next_u64());
    (0..groups).map(|_| rng.below(groups)).collect()
}
