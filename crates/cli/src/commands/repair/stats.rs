//! What `--stats` writes.
//!
//! Counting the heap slows every allocation of the whole program, so only a build with the
//! `heap` feature does it.

use std::sync::Arc;

use benchclaim_pipeline::{Layer, Refusal, Repairer, Report};
use serde_json::{Map, Value, json};

#[cfg(feature = "heap")]
#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

/// The result of `work`, and the most heap that it held at once.
#[cfg(feature = "heap")]
fn weighed<T>(work: impl FnOnce() -> T) -> (T, Option<usize>) {
    HEAP.reset_peak_usage();
    let before = HEAP.current_usage();
    (work(), Some(HEAP.peak_usage().saturating_sub(before)))
}

#[cfg(not(feature = "heap"))]
fn weighed<T>(work: impl FnOnce() -> T) -> (T, Option<usize>) {
    (work(), None)
}

/// A repairer, and the most heap that any one of its repairs took.
pub struct Meter {
    repairer: Repairer,
    peak_heap: Option<usize>,
    /// The heap that the latest repair took.
    pub latest_heap: Option<usize>,
}

impl Meter {
    pub fn new(repairer: Repairer) -> Self {
        Meter {
            repairer,
            peak_heap: None,
            latest_heap: None,
        }
    }

    pub fn repair(&mut self, program: &str) -> Result<Arc<Report>, Refusal> {
        let (report, heap) = weighed(|| self.repairer.repair(program));
        (self.peak_heap, self.latest_heap) = (self.peak_heap.max(heap), heap);
        report
    }

    pub fn to_json(&self) -> Value {
        let stats = self.repairer.stats();
        let time = |layer: Layer| {
            (
                layer.name().to_owned(),
                u64::try_from(stats.time(layer).as_nanos()).ok().into(),
            )
        };
        json!({
            "requests": stats.cache_hits + stats.cache_misses,
            "cache_hits": stats.cache_hits,
            "layer_ns": Layer::ALL.into_iter().map(time).collect::<Map<_, _>>(),
            "peak_heap_bytes": self.peak_heap,
        })
    }
}
