use benchclaim_gate::GateOutcome::{Fail, Inconclusive, Pass};
use benchclaim_gate::*;
use benchclaim_types::Nanos;

use crate::winning;

fn race(ours: &[u64], theirs: &[u64]) -> Evidence {
    let mut evidence = winning();
    evidence.tools[0].rounds_ns = ours.iter().copied().map(Nanos).collect();
    evidence.tools[1].rounds_ns = theirs.iter().copied().map(Nanos).collect();
    evidence
}

fn by_rule(
    rule: u32,
    ours: &[u64],
    theirs: &[u64],
    change: impl FnOnce(&mut SpeedPolicy),
) -> GateOutcome {
    let mut policy = Policy::default();
    policy.rule = rule;
    change(&mut policy.speed);
    judge(&policy, &race(ours, theirs)).gates.speed.outcome
}

fn speed(ours: &[u64], theirs: &[u64], change: impl FnOnce(&mut SpeedPolicy)) -> GateOutcome {
    by_rule(RULE, ours, theirs, change)
}

fn published(ours: &[u64], theirs: &[u64]) -> Option<TimeRatio> {
    judge(&Policy::default(), &race(ours, theirs)).against[0].time
}

#[test]
fn the_thresholds_are_the_documented_ones() {
    let needed = [8, 9, 20, 40, 80].map(|rounds| wins_needed(rounds, 0.99));
    assert_eq!(needed, [None, Some(9), Some(18), Some(31), Some(56)]);
    assert_eq!(
        [4, 5].map(|rounds| wins_needed(rounds, 0.9)),
        [None, Some(5)]
    );
}

#[test]
fn the_e_value_equals_its_formula_in_exact_integers() {
    let choose =
        |n: u32, k: u32| (0..k).fold(1u128, |c, i| c * u128::from(n - i) / u128::from(i + 1));
    for n in 0..=100 {
        for w in 0..=n {
            let sum: u128 = (0..=w).map(|k| choose(n + 1, k)).sum();
            let exact = sum as f64 / (u128::from(n + 1) * choose(n, w)) as f64;
            assert!((e_value(n, w) / exact - 1.0).abs() < 1e-12, "{w} of {n}");
        }
    }
}

#[test]
fn a_tool_no_faster_than_the_bound_passes_in_at_most_0_56_percent_of_runs() {
    let mut alive = vec![1.0];
    let mut passed = 0.0;
    for n in 1..=80u32 {
        let at = |w: Option<usize>| w.and_then(|w| alive.get(w)).copied().unwrap_or(0.0);
        alive = (0..=n as usize)
            .map(|w| (at(Some(w)) + at(w.checked_sub(1))) / 2.0)
            .collect();
        if let Some(needed) = wins_needed(n, 0.99) {
            passed += alive.drain(needed as usize..).sum::<f64>();
        }
    }
    assert!((0.0050..0.00565).contains(&passed), "{passed}");
}

#[test]
fn all_rounds_decide_where_under_rule_1_the_first_decision_stood() {
    let ours = [[50; 9], [200; 9]].concat();
    assert_eq!(speed(&ours, &[100; 18], |_| ()), Inconclusive);
    assert_eq!(by_rule(1, &ours, &[100; 18], |_| ()), Pass);
    assert_eq!(
        by_rule(1, &ours, &[100; 18], |p| p.rounds = Some(18)),
        Inconclusive
    );
}

#[test]
fn the_figure_is_the_median_ratio_and_its_ends_are_order_statistics() {
    for (rounds, wins) in [(9, 9), (20, 18), (40, 31), (80, 56)] {
        let ours: Vec<u64> = (1..=rounds).rev().map(|round| 1000 + round).collect();
        let time = published(&ours, &vec![1; ours.len()]).unwrap();
        assert_eq!(time.ratio, 1000.0 + (rounds + 1) as f64 / 2.0);
        let ends = [rounds + 1 - wins, wins].map(|rank| Some((1000 + rank) as f64));
        assert_eq!([time.low, time.high], ends);
    }
    let few = published(&[50; 8], &[100; 8]).unwrap();
    assert_eq!((few.ratio, few.low, few.high), (0.5, None, None));
}

#[test]
fn a_lucky_round_does_not_move_the_figure() {
    let ours = [100, 100, 100, 20, 100, 100, 100].repeat(4);
    let time = published(&ours, &[125; 28]).unwrap();
    assert_eq!((time.ratio, time.high), (0.8, Some(0.8)));
}

#[test]
fn the_gate_passes_just_where_the_certified_end_is_within_the_bound() {
    let ours: Vec<u64> = (0..40).map(|round| 500 + round * 7 % 100).collect();
    let high = published(&ours, &[1000; 40]).unwrap().high.unwrap();
    let at = |bound| speed(&ours, &[1000; 40], |p| p.max_ratio = bound);
    assert_eq!([at(high + 1e-6), at(high - 1e-6)], [Pass, Inconclusive]);

    let evidence = race(&ours, &[1000; 40]);
    let supported = Supported::of(
        &Policy::default(),
        &evidence,
        &evidence.tools[0],
        &evidence.tools[1],
    );
    assert_eq!(at(supported.speed_ratio.unwrap()), Pass);
    assert!(supported.speed_ratio.unwrap() <= high + 0.001001);
}

#[test]
fn with_scenarios_the_worst_figure_is_published() {
    let mut evidence = winning();
    for (name, ours) in [("cold", 80), ("warm", 20)] {
        let (name, tools) = (name.into(), race(&[ours; 9], &[100; 9]).tools);
        evidence.scenarios.push(ScenarioEvidence { name, tools });
    }
    let time = judge(&Policy::default(), &evidence).against[0]
        .time
        .unwrap();
    assert_eq!((time.ratio, time.high), (0.8, Some(0.8)));
}

#[test]
fn a_win_that_waiting_for_a_processor_could_explain_is_inconclusive() {
    let waited = |ours: u64, theirs: u64| {
        let mut evidence = race(&[110; 9], &[180; 9]);
        evidence.tools[0].waits_ns = vec![Nanos(ours); 9];
        evidence.tools[1].waits_ns = vec![Nanos(theirs); 9];
        judge(&Policy::default(), &evidence)
            .gates
            .speed
            .checks
            .remove(0)
    };
    let undone = waited(0, 120);
    assert!(matches!(undone.reason, Reason::Waited { .. }));
    assert_eq!(undone.outcome, Inconclusive);
    assert_eq!(
        [waited(0, 10).outcome, waited(70, 120).outcome],
        [Pass, Pass]
    );
}

#[test]
fn fixed_rounds_decide_only_when_all_were_run() {
    assert_eq!(
        speed(&[50; 10], &[100; 10], |p| p.rounds = Some(20)),
        Inconclusive
    );
    assert_eq!(speed(&[150; 20], &[100; 20], |p| p.rounds = Some(20)), Fail);
}

#[test]
fn wins_do_not_pass_while_the_best_rounds_are_out_of_bound() {
    let mut theirs = [100; 40];
    theirs[0] = 40;
    assert_eq!(speed(&[50; 40], &theirs, |_| ()), Inconclusive);
}

#[test]
fn one_cached_round_is_flagged_and_cannot_make_a_pass() {
    let mut ours = [750; 9];
    ours[4] = 11;
    assert_eq!(flagged_rounds(&ours.map(Nanos)), [4]);
    assert_ne!(speed(&ours, &[700; 9], |_| ()), Pass);
    assert_eq!(speed(&ours, &[700; 9], |p| p.confidence = 0.0), Fail);
    assert_eq!(speed(&ours, &[800; 9], |_| ()), Inconclusive);
}

#[test]
fn commands_too_quick_to_tell_apart_are_inconclusive() {
    let (ours, theirs) = ([500, 520].repeat(40), [520, 500].repeat(40));
    assert_eq!(speed(&ours, &theirs, |_| ()), Inconclusive);
    assert_eq!(speed(&[0; 80], &[0; 80], |_| ()), Inconclusive);
    assert_eq!(
        Duel::count(&[Nanos(0)], &[Nanos(0)], 1.0).unwrap().ratio(),
        None
    );
}

#[test]
fn rounds_stop_when_one_rival_has_won_or_all_have_lost() {
    let [slow, quick] = [[200; 9], [50; 9]];
    let close = [99, 101, 99, 101, 99, 101, 99, 101, 99];
    let settled = |a: &[u64], b: &[u64]| {
        let [mut first, mut second] = [a, b].map(|theirs| race(&[100; 9], theirs).tools);
        let rivals = [first.remove(1), second.remove(1)];
        speed_is_settled(&Policy::default(), &first[0], &rivals)
    };
    assert!(settled(&slow, &slow));
    assert!(settled(&close, &quick));
    assert!(!settled(&slow, &close));
}

/// The recorded times of one variant on one clock, in a list for each block of rounds.
fn recorded(variant: &str, clock: &str) -> Vec<Vec<u64>> {
    let folder = std::env::var("BENCH_TEST_DATA").unwrap();
    let text = std::fs::read_to_string(format!("{folder}/data/timing/rounds.csv")).unwrap();
    let mut rows = text.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let name = format!("{variant}_{clock}_us");
    let at = rows
        .next()
        .unwrap()
        .iter()
        .position(|h| *h == name)
        .unwrap();
    let rows: Vec<_> = rows.collect();
    let times = |block: &[Vec<&str>]| {
        block
            .iter()
            .map(|row| row[at].parse::<u64>().unwrap() * 1000)
            .collect()
    };
    rows.chunk_by(|a, b| a[0] == b[0]).map(times).collect()
}

#[test]
#[ignore = "needs BENCH_TEST_DATA"]
fn the_interval_covers_the_pooled_median_of_recorded_timings_after_every_round() {
    let mut covered = Vec::new();
    for (engine, clock) in ["a_again", "plus5", "plus10"]
        .into_iter()
        .flat_map(|name| [(name, "wall"), (name, "cpu")])
    {
        let (ours, theirs) = (recorded(engine, clock), recorded("a", clock));
        let pairs = ours.iter().flatten().zip(theirs.iter().flatten());
        let mut ratios: Vec<f64> = pairs
            .map(|(own, other)| *own as f64 / *other as f64)
            .collect();
        ratios.sort_by(f64::total_cmp);
        let truth = ratios[ratios.len() / 2];
        covered.extend(ours.iter().zip(&theirs).map(|(ours, theirs)| {
            (9..=ours.len()).all(|rounds| {
                let time = published(&ours[..rounds], &theirs[..rounds]).unwrap();
                (time.low.unwrap()..=time.high.unwrap()).contains(&truth)
            })
        }));
    }
    let share = covered.iter().filter(|&&is| is).count() as f64 / covered.len() as f64;
    println!("covered in {share:.4} of {} series", covered.len());
    assert!(share >= 0.96, "{share}");
}

#[test]
#[ignore = "needs BENCH_TEST_DATA"]
fn recorded_timings_give_the_published_table() {
    let tally = |engine: &str, reference: &str, bound: f64, clock: &str| {
        let outcomes: Vec<_> = (recorded(engine, clock)
            .iter()
            .zip(&recorded(reference, clock)))
        .map(|(ours, theirs)| by_rule(1, ours, theirs, |p| p.max_ratio = bound))
        .collect();
        [Pass, Fail, Inconclusive].map(|kind| outcomes.iter().filter(|&&o| o == kind).count())
    };
    for (engine, reference, bound, wall, cpu) in [
        ("a_again", "a", 1.0, [2, 0, 51], [1, 0, 52]),
        ("plus5", "a", 1.0, [0, 35, 18], [0, 53, 0]),
        ("plus10", "a", 1.0, [0, 46, 7], [0, 53, 0]),
        ("a", "plus10", 1.0, [44, 0, 9], [53, 0, 0]),
        ("a_again", "a", 1.1, [47, 0, 6], [53, 0, 0]),
    ] {
        assert_eq!(
            tally(engine, reference, bound, "wall"),
            wall,
            "{engine} {reference} {bound}"
        );
        assert_eq!(
            tally(engine, reference, bound, "cpu"),
            cpu,
            "{engine} {reference} {bound}"
        );
    }
}
