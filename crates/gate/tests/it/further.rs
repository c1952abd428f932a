//! Bounds on metrics other than the gated one.

use benchclaim_gate::GateOutcome::{Fail, Inconclusive, Pass, Skipped};
use benchclaim_gate::*;

use crate::winning;

fn bounded(change: impl FnOnce(&mut MetricBounds)) -> Policy {
    let mut policy = Policy::default();
    change(policy.quality.metrics.entry("f1".into()).or_default());
    policy
}

fn with_f1(ours: f64, theirs: f64) -> Evidence {
    let mut evidence = winning();
    for (tool, value) in evidence.tools.iter_mut().zip([ours, theirs]) {
        tool.metrics.insert("f1".into(), Some(value));
        tool.spreads.extend(tool.spread.map(|it| ("f1".into(), it)));
    }
    evidence
}

fn quality(policy: &Policy, evidence: &Evidence) -> GateOutcome {
    judge(policy, evidence).gates.quality.outcome
}

#[test]
fn each_bound_guards_its_own_side_though_the_gated_metric_passes() {
    for (policy, outcomes) in [
        (bounded(|it| it.floor = Some(0.75)), [Fail, Pass, Pass]),
        (bounded(|it| it.ceiling = Some(0.85)), [Pass, Pass, Fail]),
        (bounded(|it| it.max_drop = Some(0.05)), [Fail, Pass, Pass]),
        (bounded(|it| it.max_rise = Some(0.05)), [Pass, Pass, Fail]),
    ] {
        let found = [0.7, 0.8, 0.9].map(|ours| quality(&policy, &with_f1(ours, 0.8)));
        assert_eq!(found, outcomes);
        assert_eq!(quality(&policy, &winning()), Skipped, "f1 is not measured");
    }
}

#[test]
fn a_bound_against_a_rival_is_tested_at_the_gate_s_confidence() {
    let (mut policy, mut evidence) = (bounded(|it| it.max_drop = Some(0.05)), with_f1(0.8, 0.8));
    let noisy = Spread::of_bootstrap([(0.1, 0.2), (0.3, 0.2)], 100).unwrap();
    evidence.tools[1].spreads.insert("f1".into(), noisy);
    assert_eq!(quality(&policy, &evidence), Inconclusive);
    evidence.tools[1].spreads.clear();
    assert_eq!(quality(&policy, &evidence), Inconclusive);
    policy.quality.confidence = Some(0.0);
    assert_eq!(quality(&policy, &evidence), Pass);
}

#[test]
fn a_dropped_or_looser_bound_is_weaker() {
    let [loose, tight] = [0.1, 0.05].map(|margin| bounded(|it| it.max_drop = Some(margin)));
    let floored = bounded(|it| it.floor = Some(0.5));
    for weaker in [&Policy::default(), &loose, &floored] {
        assert_eq!(weaker.weaker_keys(&tight), ["quality.metrics"]);
        let both = weaker.tightened_by(&tight);
        assert!(both.weaker_keys(&tight).is_empty() && both.weaker_keys(weaker).is_empty());
    }
    assert!(tight.weaker_keys(&loose).is_empty());
}
