use benchclaim_gate::GateOutcome::{Fail, Inconclusive, Pass};
use benchclaim_gate::*;
use benchclaim_types::Nanos;

use crate::winning;

fn speed(ours: &[u64], theirs: &[u64], change: impl FnOnce(&mut SpeedPolicy)) -> GateOutcome {
    let (mut policy, mut evidence) = (Policy::default(), winning());
    change(&mut policy.speed);
    evidence.tools[0].rounds_ns = ours.iter().copied().map(Nanos).collect();
    evidence.tools[1].rounds_ns = theirs.iter().copied().map(Nanos).collect();
    judge(&policy, &evidence).gates.speed.outcome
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
fn a_decision_stands_while_rounds_go_on_for_another_rival() {
    let ours = [[50; 9], [200; 9]].concat();
    assert_eq!(speed(&ours, &[100; 18], |_| ()), Pass);
    assert_eq!(
        speed(&ours, &[100; 18], |p| p.rounds = Some(18)),
        Inconclusive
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
    let policy = Policy::default().speed;
    let [ours, slow, quick] = [100, 200, 50].map(|time| [Nanos(time); 9]);
    let close = [99, 101, 99, 101, 99, 101, 99, 101, 99].map(Nanos);
    let settled =
        |a: &[Nanos], b: &[Nanos]| speed_is_settled(&policy, &ours, &[(1.0, a), (1.0, b)]);
    assert!(settled(&slow, &slow));
    assert!(settled(&close, &quick));
    assert!(!settled(&slow, &close));
}

#[test]
#[ignore = "needs BENCH_TEST_DATA"]
fn recorded_timings_give_the_published_table() {
    let folder = std::env::var("BENCH_TEST_DATA").unwrap();
    let text = std::fs::read_to_string(format!("{folder}/data/timing/rounds.csv")).unwrap();
    let mut rows = text.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let header = rows.next().unwrap();
    let rows: Vec<_> = rows.collect();
    let tally = |engine: &str, reference: &str, bound: f64, clock: &str| {
        let outcomes: Vec<_> = (rows.chunk_by(|a, b| a[0] == b[0]))
            .map(|block| {
                let column = |name: &str| -> Vec<u64> {
                    let at = header
                        .iter()
                        .position(|h| *h == format!("{name}_{clock}_us"))
                        .unwrap();
                    block
                        .iter()
                        .map(|row| row[at].parse::<u64>().unwrap() * 1000)
                        .collect()
                };
                speed(&column(engine), &column(reference), |p| p.max_ratio = bound)
            })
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
