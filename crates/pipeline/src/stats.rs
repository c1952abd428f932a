//! Counts and times. They are only reported; no result depends on them.

use std::time::{Duration, Instant};

use crate::problem::Layer;

/// What a [`crate::Repairer`] has done so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Programs answered from the cache.
    pub cache_hits: u64,
    /// Programs that had to be searched.
    pub cache_misses: u64,
    layers: [Duration; Layer::ALL.len()],
}

impl Stats {
    /// The time spent in `layer`. Respelling keywords is part of the search, and counts as syntax.
    pub fn time(&self, layer: Layer) -> Duration {
        self.layers[layer as usize]
    }
}

/// Charges time to whichever layer was entered last.
pub(crate) struct Clock {
    pub(crate) stats: Stats,
    layer: Layer,
    since: Instant,
}

impl Clock {
    pub(crate) fn start(stats: Stats) -> Self {
        Clock {
            stats,
            layer: Layer::Syntax,
            since: Instant::now(),
        }
    }

    pub(crate) fn enter(&mut self, layer: Layer) {
        let now = Instant::now();
        self.stats.layers[self.layer as usize] += now - self.since;
        (self.layer, self.since) = (layer, now);
    }
}
