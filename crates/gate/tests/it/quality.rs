//! The bounds of the quality gate, and when it needs a test.

use benchclaim_gate::GateOutcome::{Fail, Inconclusive, Pass, Skipped};
use benchclaim_gate::*;
use benchclaim_types::Digest;

use crate::winning;

fn scores(metric: Metric, ours: f64, theirs: f64) -> Evidence {
    let mut evidence = winning();
    evidence.metric = metric;
    evidence.tools[0].metrics.insert("error".into(), Some(ours));
    evidence.tools[1]
        .metrics
        .insert("error".into(), Some(theirs));
    evidence
}

fn of_kind(kind: MetricKind, mut evidence: Evidence) -> Evidence {
    evidence.metric_kind = kind;
    evidence
}

/// `evidence` as if it came from `groups` clips, all with the same scores.
fn on_clips(mut evidence: Evidence, groups: u64) -> Evidence {
    evidence.groups = groups;
    evidence.tools[1].spread = Spread::of_bootstrap([(0.0, 0.0); 2], groups);
    evidence
}

fn quality(evidence: &Evidence, change: impl FnOnce(&mut QualityPolicy)) -> GateOutcome {
    let mut policy = Policy::default();
    change(&mut policy.quality);
    judge(&policy, evidence).gates.quality.outcome
}

fn share() -> Metric {
    Metric::lower("error")
}

fn out_of(scale: f64) -> Metric {
    Metric {
        scale,
        ..Metric::higher("error")
    }
}

#[test]
fn a_ratio_below_one_has_no_slack() {
    let half = |ours| quality(&scores(share(), ours, 0.1), |p| p.max_ratio = 0.5);
    assert_eq!([0.049, 0.051, 0.1].map(half), [Pass, Fail, Fail]);
}

#[test]
fn a_tie_at_nothing_is_no_pass() {
    let outcome = |metric, ours, theirs| quality(&scores(metric, ours, theirs), |_| ());
    assert_eq!(outcome(out_of(1.0), 0.0, 0.0), Skipped);
    assert_eq!(outcome(share(), 1.2, 1.3), Skipped);
    assert_eq!(outcome(out_of(1.0), 0.0, 0.5), Fail);
    assert_eq!(outcome(out_of(1.0), 0.5, 0.0), Pass);
    let incompressible = of_kind(MetricKind::Size, scores(share(), 1.01, 1.01));
    assert_eq!(quality(&incompressible, |_| ()), Pass);
}

#[test]
fn a_size_has_no_slack() {
    let size = |ours| {
        quality(
            &of_kind(MetricKind::Size, scores(share(), ours, 0.0005)),
            |_| (),
        )
    };
    assert_eq!([0.00052, 0.00053, 0.00235].map(size), [Pass, Fail, Fail]);
}

#[test]
fn a_codec_is_surprised_by_one_file_and_a_rate_by_a_whole_group() {
    let tie = |kind, clips| {
        let mut evidence = on_clips(of_kind(kind, scores(share(), 0.35, 0.35)), 3);
        let spread = &mut evidence.tools[1].spread;
        *spread = spread.map(|spread| spread.for_kind(kind, clips, 3));
        quality(&evidence, |_| ())
    };
    assert_eq!(
        [3, 12].map(|clips| tie(MetricKind::Size, clips)),
        [Inconclusive, Pass]
    );
    assert_eq!(tie(MetricKind::Share, 12_000), Inconclusive);
}

#[test]
fn where_more_is_better_the_score_must_be_within_the_ratio_too() {
    let usual = |metric, ours, theirs| quality(&scores(metric, ours, theirs), |_| ());
    assert_eq!(usual(out_of(100.0), 22.6, 25.6), Fail);
    assert_eq!(usual(out_of(100.0), 24.6, 25.6), Pass);
    assert_eq!(usual(out_of(1e6), 1000.0, 48_000.0), Fail);
    let open = |ours| {
        quality(
            &of_kind(MetricKind::Open, scores(out_of(1.0), ours, 48_000.0)),
            |_| (),
        )
    };
    assert_eq!([1000.0, 45_000.0, 46_000.0].map(open), [Fail, Fail, Pass]);
}

#[test]
fn a_negative_score_of_which_less_is_better_may_be_a_twentieth_nearer_to_zero() {
    let open = |ours| {
        quality(
            &of_kind(MetricKind::Open, scores(share(), ours, -100.0)),
            |_| (),
        )
    };
    assert_eq!(
        [-110.0, -100.0, -96.0, -94.0, 5.0].map(open),
        [Pass, Pass, Pass, Fail, Fail]
    );
}

#[test]
fn a_margin_is_in_the_metrics_units_and_replaces_the_ratio_unless_that_is_set() {
    let within_two = |ours, max_ratio_is_set| {
        quality(&scores(out_of(100.0), ours, 90.0), |p| {
            (p.margin, p.max_ratio_is_set) = (Some(2.0), max_ratio_is_set)
        })
    };
    assert_eq!(
        [within_two(88.1, false), within_two(87.9, false)],
        [Pass, Fail]
    );
    assert_eq!(
        [within_two(88.1, true), within_two(89.6, true)],
        [Fail, Pass]
    );
}

#[test]
fn a_tie_on_few_clips_is_inconclusive_and_the_advice_for_it_is_true() {
    for groups in [1, 2, 10, 200] {
        let tie = on_clips(scores(share(), 0.1, 0.1), groups);
        assert_eq!(quality(&tie, |_| ()), Inconclusive);
        assert_eq!(quality(&tie, |p| p.confidence = Some(0.0)), Pass);

        let supported = Supported::of(&Policy::default(), &tie, &tie.tools[0], &tie.tools[1]);
        let needed = supported.groups_needed.unwrap();
        let on = |groups| quality(&on_clips(tie.clone(), groups), |_| ());
        assert_eq!([on(needed), on(needed * 9 / 10)], [Pass, Inconclusive]);
        assert_eq!(supported.quality_margin.is_some(), groups >= FEWEST_GROUPS);
        if let Some(margin) = supported.quality_margin {
            let at = |margin| quality(&tie, |p| p.margin = Some(margin));
            assert_eq!([at(margin), at(margin * 0.98)], [Pass, Inconclusive]);
        }
    }
}

#[test]
fn exact_outputs_and_those_of_an_unchanged_engine_need_no_test() {
    let exact = on_clips(of_kind(MetricKind::Exact, scores(share(), 0.0, 0.0)), 1);
    assert_eq!(quality(&exact, |_| ()), Pass);

    let against = |standing, outputs: &str| {
        let mut evidence = on_clips(scores(share(), 0.1, 0.1), 5);
        evidence.tools[0].outputs = Some(Digest::of("ours"));
        evidence.tools[1].outputs = Some(Digest::of(outputs));
        evidence.tools[1].standing = standing;
        quality(&evidence, |_| ())
    };
    assert_eq!(against(Standing::Baseline, "ours"), Pass);
    assert_eq!(against(Standing::Baseline, "others"), Inconclusive);
    assert_eq!(against(Standing::Rival, "ours"), Inconclusive);
}
