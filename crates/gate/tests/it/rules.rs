use benchclaim_gate::GateOutcome::{Fail, Inconclusive, Pass, Skipped};
use benchclaim_gate::*;
use benchclaim_types::{Bytes, Nanos};

use crate::{tool, winning};

/// The four outcomes after `change` is made to a winning claim.
fn gates_after(change: impl FnOnce(&mut Policy, &mut Evidence)) -> [GateOutcome; 4] {
    let (mut policy, mut evidence) = (Policy::default(), winning());
    change(&mut policy, &mut evidence);
    judge(&policy, &evidence)
        .gates
        .each()
        .map(|(_, gate)| gate.outcome)
}

fn quality(ours: f64, theirs: f64) -> GateOutcome {
    gates_after(|_, e| {
        e.tools[0].metrics.insert("error".into(), Some(ours));
        e.tools[1].metrics.insert("error".into(), Some(theirs));
    })[1]
}

#[test]
fn four_passes_on_the_holdout_hold() {
    assert_eq!(judge(&Policy::default(), &winning()).outcome, Outcome::Pass);
}

#[test]
fn quality_passes_within_the_ratio_or_the_slack() {
    assert_eq!(quality(0.104, 0.1), Pass);
    assert_eq!(quality(0.106, 0.1), Fail);
    assert_eq!(quality(0.002, 0.0), Pass);
    assert_eq!(quality(0.003, 0.0), Fail);
    assert_eq!(quality(0.0, 0.0), Pass);
    assert_eq!(quality(f64::NAN, 0.1), Skipped);
}

#[test]
fn a_metric_of_which_more_is_better_is_judged_as_a_loss() {
    let outcome = |ours| {
        gates_after(|_, e| {
            e.metric = Metric {
                scale: 100.0,
                ..Metric::higher("error")
            };
            e.tools[0].metrics.insert("error".into(), Some(ours));
            e.tools[1].metrics.insert("error".into(), Some(90.0));
        })[1]
    };
    assert_eq!(
        [outcome(95.0), outcome(89.6), outcome(89.0)],
        [Pass, Pass, Fail]
    );
}

#[test]
fn under_rule_1_quality_confidence_needs_the_whole_interval_within_the_bound() {
    let outcome = |high, groups| {
        gates_after(|p, e| {
            (p.rule, p.quality.confidence) = (1, Some(0.95));
            e.groups = groups;
            let excess = Interval {
                low: -0.1,
                high,
                level: 0.95,
            };
            e.tools[1].paired = Some(Paired {
                difference: excess,
                excess,
            });
        })[1]
    };
    assert_eq!(outcome(-0.01, 10), Pass);
    assert_eq!(outcome(0.01, 10), Inconclusive);
    assert_eq!(outcome(-0.01, 1), Inconclusive);
}

#[test]
fn a_broken_or_missing_rival_skips_the_compared_gates() {
    let skipped = [Pass, Skipped, Skipped, Skipped];
    assert_eq!(gates_after(|_, e| e.tools[1].missing = true), skipped);
    assert_eq!(gates_after(|_, e| e.tools[1].clips.failed = 1), skipped);
    assert_eq!(
        gates_after(|_, e| e.tools[1].standing = Standing::Context),
        skipped
    );
}

#[test]
fn an_optional_rival_may_be_missing_but_not_broken() {
    let with = |change: fn(&mut ToolEvidence)| {
        gates_after(|_, e| {
            e.tools.push(tool("third", 0.0, &[1; 9], 1));
            e.tools[2].optional = true;
            change(&mut e.tools[2]);
        })
    };
    assert_eq!(with(|t| t.missing = true), [Pass; 4]);
    assert_eq!(
        with(|t| t.clips.wrong = 1),
        [Pass, Skipped, Skipped, Skipped]
    );
    assert_eq!(
        with(|t| (t.missing, t.setup_failed) = (true, true)),
        [Pass, Skipped, Skipped, Skipped]
    );
    assert_eq!(with(|_| ()), [Pass, Fail, Fail, Fail]);
}

#[test]
fn a_wrong_engine_wins_no_race() {
    assert_eq!(
        gates_after(|_, e| e.tools[0].clips.wrong = 1),
        [Fail, Pass, Skipped, Skipped]
    );
}

#[test]
fn memory_passes_within_the_slack_and_only_by_one_method() {
    let peak = |mib| gates_after(|_, e| e.tools[0].peak_bytes = Some(Bytes::mib(mib)))[3];
    assert_eq!([peak(21), peak(22)], [Pass, Fail]);
    assert_eq!(
        gates_after(|_, e| e.tools[1].memory_method = Some("rss".into()))[3],
        Skipped
    );
    assert_eq!(gates_after(|_, e| e.tools[0].peak_bytes = None)[3], Skipped);
}

#[test]
fn half_the_memory_means_half_whatever_the_slack() {
    let peak = |rule, kib: u64| {
        gates_after(|p, e| {
            (p.rule, p.footprint.max_ratio) = (rule, 0.5);
            e.tools[0].peak_bytes = Some(Bytes(kib * 1024));
        })[3]
    };
    assert_eq!(
        [10_240, 10_241, 20_480].map(|kib| peak(2, kib)),
        [Pass, Fail, Fail]
    );
    assert_eq!(peak(1, 20_480), Pass);
}

#[test]
fn agreement_that_shows_no_work_is_skipped() {
    for outputs in [Sameness::Empty, Sameness::Constant] {
        let gates = gates_after(|_, e| e.tools[0].sameness = Some(outputs));
        assert_eq!(gates[..2], [Skipped, Skipped]);
    }
}

#[test]
fn what_a_tool_was_seen_to_do_skips_what_it_could_explain() {
    let with = |tool: usize, note: fn(&mut Conduct) -> &mut Vec<String>| {
        gates_after(|_, e| note(&mut e.tools[tool].conduct).push("a file".into()))
    };
    assert_eq!(with(0, |it| &mut it.state), [Pass, Pass, Skipped, Pass]);
    assert_eq!(
        with(1, |it| &mut it.state),
        [Pass; 4],
        "a rival's cache only made the win harder"
    );
    for tool in [0, 1] {
        assert_eq!(with(tool, |it| &mut it.changed), [Skipped; 4]);
        assert_eq!(with(tool, |it| &mut it.truths)[1..], [Skipped; 3]);
        assert_eq!(with(tool, |it| &mut it.decoder_reads)[1..], [Skipped; 3]);
    }
    let slower = gates_after(|_, e| {
        e.tools[0].conduct.state.push("a file".into());
        e.tools[0].rounds_ns = vec![Nanos::millis(200); 9];
    });
    assert_eq!(slower[2], Fail);
}

#[test]
fn rounds_far_quicker_than_a_lost_first_pass_are_no_win_where_state_could_not_be_seen() {
    let speed = |is_traced: bool, first: u64| {
        gates_after(|_, e| {
            e.tools[0].conduct.untraced = (!is_traced).then(|| "forbidden".into());
            e.tools[0].timing.end_to_end_ns = Some(Nanos::millis(50));
            e.tools[0].conduct.first_pass_ns = Some(Nanos::millis(first));
            e.tools[1].conduct.first_pass_ns = Some(Nanos::millis(150));
        })[2]
    };
    assert_eq!(
        [speed(false, 200), speed(false, 140), speed(true, 200)],
        [Inconclusive, Pass, Pass]
    );
}

#[test]
fn spending_stands_in_for_memory_in_one_unit() {
    let spend = |unit: &str, amount| {
        gates_after(|_, e| {
            e.tools[0].spend = Some(Spend {
                unit: unit.into(),
                amount,
            });
            e.tools[1].spend = Some(Spend {
                unit: "tokens".into(),
                amount: 100.0,
            });
        })[3]
    };
    assert_eq!(
        [
            spend("tokens", 100.0),
            spend("tokens", 101.0),
            spend("usd", 1.0)
        ],
        [Pass, Fail, Skipped]
    );
}

#[test]
fn budgets_alone_can_pass_or_fail_a_gate() {
    let alone = |scale: u64| {
        gates_after(|p, e| {
            e.tools.truncate(1);
            e.tools[0].timing.latency = Latency::of(&[Nanos(15)]);
            e.tools[0].program_bytes = Some(Bytes(15));
            p.quality.ceiling = Some(0.06 * scale as f64);
            p.speed.p99 = Some(Nanos(10 * scale));
            p.footprint.max_program = Some(Bytes(10 * scale));
        })
    };
    assert_eq!(alone(2), [Pass; 4]);
    assert_eq!(alone(1), [Pass, Fail, Fail, Fail]);
    assert_eq!(gates_after(|p, _| p.quality.floor = Some(0.2))[1], Fail);
    assert_eq!(gates_after(|p, _| p.speed.p50 = Some(Nanos(1)))[2], Skipped);
}

#[test]
fn an_earlier_build_has_its_own_bound() {
    let against = |standing| {
        gates_after(|_, e| {
            e.tools = vec![
                tool("ours", 0.1, &[105; 9], 105),
                tool("old", 0.1, &[100; 9], 100),
            ];
            e.tools[1].standing = standing;
        })
    };
    assert_eq!(against(Standing::Baseline), [Pass; 4]);
    assert_eq!(against(Standing::Rival), [Pass, Pass, Fail, Fail]);
}

#[test]
fn a_baseline_claims_nothing() {
    assert_eq!(gates_after(|_, e| drop(e.tools.remove(0))), [Skipped; 4]);
}

#[test]
fn each_scenario_must_pass_its_own_policy() {
    let (mut policy, mut evidence) = (Policy::default(), winning());
    for name in ["cold", "warm"] {
        evidence.scenarios.push(ScenarioEvidence {
            name: name.into(),
            tools: winning().tools,
        });
    }
    assert_eq!(judge(&policy, &evidence).outcome, Outcome::Pass);
    let mut warm = Policy::default();
    warm.speed.max_ratio = 0.4;
    policy.scenarios.insert("warm".into(), warm);
    let verdict = judge(&policy, &evidence);
    assert_eq!(verdict.scenarios[0].gates.speed.outcome, Pass);
    assert_eq!(
        (verdict.outcome, verdict.gates.speed.outcome),
        (Outcome::Fail, Fail)
    );
}

#[test]
fn summaries_match_figures_worked_by_hand() {
    let times = [2, 4, 4, 4, 5, 5, 7, 9].map(|n| Nanos(n * 1000));
    let summary = Summary::of(&times).unwrap();
    let figures = [
        summary.best_ns,
        summary.median_ns,
        summary.mean_ns,
        summary.max_ns,
    ];
    assert_eq!(figures, [2000, 4500, 5000, 9000].map(Nanos));
    assert_eq!(summary.stddev_ns, Some(Nanos(2138)));
    let latency = Latency::of(&(1..=200).map(Nanos).collect::<Vec<_>>()).unwrap();
    assert_eq!(
        [latency.p50_ns, latency.p95_ns, latency.p99_ns],
        [100, 190, 198].map(Nanos)
    );
}

#[test]
fn the_bootstrap_interval_of_a_mean_is_near_the_normal_one() {
    let mean = |index| resample(7, index, 400).iter().filter(|&&g| g < 200).count() as f64 / 400.0;
    let interval = Interval::of((0..2000).map(mean), 0.95).unwrap();
    assert!((interval.low - 0.451).abs() < 0.006, "{interval:?}");
    assert!((interval.high - 0.549).abs() < 0.006, "{interval:?}");
}
