//! Servers whose figures may be those of the load generator.

use benchclaim_gate::GateOutcome::{Fail, Inconclusive, Pass};
use benchclaim_gate::{Latency, Policy, Traffic, judge};
use benchclaim_types::Nanos;

use crate::winning;

#[test]
fn where_the_generator_was_the_limit_only_a_loss_to_a_held_back_rival_stands() {
    for (is_bound, wins, wanted) in [
        ([false, false], true, Pass),
        ([true, false], true, Inconclusive),
        ([false, true], true, Inconclusive),
        ([true, false], false, Inconclusive),
        ([false, true], false, Fail),
    ] {
        let (mut evidence, mut policy) = (winning(), Policy::default());
        for (tool, is_generator_bound) in evidence.tools.iter_mut().zip(is_bound) {
            tool.timing.traffic = Some(Traffic {
                is_generator_bound,
                ..Traffic::default()
            });
        }
        policy.speed.max_ratio = if wins { 1.0 } else { 0.1 };
        assert_eq!(
            judge(&policy, &evidence).gates.speed.outcome,
            wanted,
            "{is_bound:?} {wins}"
        );
    }
}

#[test]
fn percentiles_of_counts_are_those_of_the_times_themselves() {
    let counts = [(Nanos(1), 94), (Nanos(5), 4), (Nanos(9), 2)];
    let times = Vec::from_iter(
        counts
            .iter()
            .flat_map(|&(time, count)| vec![time; count as usize]),
    );
    assert_eq!(Latency::of_counts(&counts.into()), Latency::of(&times));
    assert_eq!(Latency::of_counts(&[].into()), None);
}
