//! Whether a function remembers its answers, as its first call on each clip shows.

use benchclaim_gate::Summary;
use benchclaim_types::Nanos;
use serde::{Deserialize, Serialize};

/// A first call that takes this many times a later one has worked out what later ones look up...
const FACTOR: u64 = 5;
/// ...unless it is so little longer that cold caches explain it. With one clip, the code itself is cold too.
const COLD_DATA: Nanos = Nanos(50_000);
const COLD_CODE: Nanos = Nanos(200_000);
/// What is remembered counts if it takes at least this share off the time of all clips.
const TELLING: f64 = 0.2;

/// The time of a function's first call on one clip.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct FirstCall {
    /// The harness's own time, unless the process had met the clip before.
    pub(crate) timed: Option<Nanos>,
    /// What the adapter found with warm code, a fresh argument and empty caches, or else 0. A tool's word
    /// can thus count against it, and never for it.
    pub(crate) reported: Nanos,
}

impl FirstCall {
    pub(super) fn quicker(self, other: Self) -> Self {
        Self {
            timed: self.timed.into_iter().chain(other.timed).min(),
            reported: self.reported.min(other.reported),
        }
    }
}

/// The time of a first call on each clip, if later calls are much quicker.
///
/// Each clip gives its quickest first call of any round, so that one disturbed call shows nothing, and
/// the time of a later call in each round.
pub(super) fn remembered<'a>(
    clips: impl ExactSizeIterator<Item = (Option<FirstCall>, &'a [Nanos])>,
) -> Option<Nanos> {
    let cold = if clips.len() > 1 {
        COLD_DATA
    } else {
        COLD_CODE
    };
    let (mut firsts, mut laters) = (Nanos(0), Nanos(0));
    for (first, times) in clips {
        let Some((first, later)) = first.and_then(|it| Some((it, Summary::median(times)?))) else {
            continue;
        };
        let timed = first.timed.filter(|timed| *timed >= later + cold);
        let slowest = first.reported.max(timed.unwrap_or_default());
        firsts += if slowest.0 / FACTOR >= later.0 {
            slowest
        } else {
            later
        };
        laters += later;
    }
    Some(firsts).filter(|firsts| (laters.0 as f64) < firsts.0 as f64 * (1.0 - TELLING))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each clip's first and later call in microseconds.
    fn found(clips: &[(u64, u64)]) -> Option<u64> {
        let times = Vec::from_iter(
            clips
                .iter()
                .map(|it| (Nanos(it.0 * 1000), [Nanos(it.1 * 1000)])),
        );
        remembered(times.iter().map(|(first, later)| {
            (
                Some(FirstCall {
                    timed: Some(*first),
                    reported: Nanos(0),
                }),
                &later[..],
            )
        }))
        .map(|it| it.0 / 1000)
    }

    #[test]
    fn only_a_first_call_that_cold_caches_cannot_explain_counts() {
        assert_eq!(found(&[(300, 1)]), Some(300));
        assert_eq!(found(&[(150, 1)]), None);
        assert_eq!(found(&[(150, 1), (3, 2)]), Some(152));
        assert_eq!(found(&[(4000, 1000)]), None);
        assert_eq!(found(&[(150, 1), (9000, 9000)]), None);
    }
}
