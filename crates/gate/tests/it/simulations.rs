//! How often the quality gate errs, over seeded corpora whose true error rates are known.

use benchclaim_gate::GateOutcome::{Fail, Pass};
use benchclaim_gate::*;
use benchclaim_types::Rng;

use crate::winning;

const RUNS: usize = 1000;
const RESAMPLES: u32 = 200;
const SIZES: [usize; 4] = [10, 50, 200, 2000];

/// What a clip is made of, and whether the tools go wrong in the same places.
#[derive(Clone, Copy, Debug)]
struct World {
    has_words: bool,
    shares_errors: bool,
}

const WORLDS: [World; 4] = [
    World {
        has_words: false,
        shares_errors: false,
    },
    World {
        has_words: false,
        shares_errors: true,
    },
    World {
        has_words: true,
        shares_errors: false,
    },
    World {
        has_words: true,
        shares_errors: true,
    },
];

impl World {
    /// A clip's size, and the errors of two tools whose true rates are `rates`. An item has size 1.
    fn clip(self, rng: &mut Rng, rates: [f64; 2]) -> [u32; 3] {
        let size = if self.has_words {
            5 + rng.below(26) as u32
        } else {
            1
        };
        // Some recordings are much harder than others, and the mean is 1.
        let hardness = if self.has_words {
            3.0 * rng.fraction().powi(2)
        } else {
            1.0
        };
        let mut clip = [size, 0, 0];
        for _ in 0..size {
            let first = rng.fraction();
            let second = if self.shares_errors {
                first
            } else {
                rng.fraction()
            };
            clip[1] += u32::from(first < rates[0] * hardness);
            clip[2] += u32::from(second < rates[1] * hardness);
        }
        clip
    }

    /// The shares of runs on `size` clips in which the judge passes and fails quality.
    fn shares(self, size: usize, rates: [f64; 2]) -> [f64; 2] {
        let samples: Vec<_> = (0..RESAMPLES)
            .map(|index| resample(1, index, size))
            .collect();
        let (all, mut rng): (Vec<_>, _) = ((0..size).collect(), Rng::new(size as u64));
        let run = |_| {
            let clips: Vec<_> = (0..size).map(|_| self.clip(&mut rng, rates)).collect();
            let pooled = |chosen: &Vec<usize>| {
                let add =
                    |sum: [u32; 3], &at: &usize| [0, 1, 2].map(|part| sum[part] + clips[at][part]);
                let [size, own, other] = chosen.iter().fold([0; 3], add).map(f64::from);
                (own / size, other / size)
            };
            let (mut evidence, (own, other)) = (winning(), pooled(&all));
            evidence.groups = size as u64;
            evidence.tools[0].metrics.insert("error".into(), Some(own));
            evidence.tools[1]
                .metrics
                .insert("error".into(), Some(other));
            evidence.tools[1].spread =
                Spread::of_bootstrap(samples.iter().map(pooled), size as u64);
            judge(&Policy::default(), &evidence).gates.quality.outcome
        };
        let outcomes: Vec<_> = (0..RUNS).map(run).collect();
        let shares = [Pass, Fail]
            .map(|kind| outcomes.iter().filter(|&&it| it == kind).count() as f64 / RUNS as f64);
        println!("{self:?}, {size} clips, {rates:?}: passes and fails in {shares:?}");
        shares
    }
}

/// The greatest shares of passes and of failures, over all worlds and sizes.
fn most(rates: [f64; 2]) -> [f64; 2] {
    let all = WORLDS
        .iter()
        .flat_map(|world| SIZES.map(|size| world.shares(size, rates)));
    all.fold([0.0; 2], |most, shares| {
        [most[0].max(shares[0]), most[1].max(shares[1])]
    })
}

#[test]
fn an_engine_with_a_fifth_more_errors_seldom_passes() {
    assert!(most([0.12, 0.10])[0] <= 0.05);
}

#[test]
fn an_engine_exactly_at_the_bound_seldom_passes() {
    assert!(most([0.105, 0.10])[0] <= 0.07);
}

#[test]
fn an_equal_engine_seldom_fails() {
    assert!(most([0.10, 0.10])[1] <= 0.05);
}

#[test]
fn half_the_errors_on_a_thousand_clips_pass() {
    for world in WORLDS {
        assert!(world.shares(1000, [0.05, 0.10])[0] >= 0.95);
    }
}
