//! Runs that are stopped or killed, and those that go on from them.

use benchclaim_exec::End;
use benchclaim_gate::{GateOutcome, Outcome};
use benchclaim_types::Nanos;

use crate::lab::{Lab, RACE, rounds, speed};

/// A run of two clips whose engine took 40 ms a clip, and that was stopped in its fourth round.
fn stopped(is_killed: bool, prepare: fn(&mut Lab)) -> Lab {
    let mut lab = Lab::new(2, RACE);
    prepare(&mut lab);
    lab.script(move |act| match (act.tool.as_str(), act.nth) {
        ("ours", 10) => (act.end, act.is_fatal) = (End::Interrupted, is_killed),
        ("ours", _) => act.millis = 40,
        _ => {}
    });
    assert_eq!(lab.try_claim().is_err(), is_killed);
    lab.script(|_| {});
    lab.choice.resume = true;
    lab
}

#[test]
fn a_run_goes_on_from_its_whole_rounds_and_names_the_line_that_was_stopped() {
    for is_killed in [false, true] {
        let lab = stopped(is_killed, |lab| {
            lab.write(
                "bench.toml",
                &format!("{RACE}[gate]\nspeed.precision = 0.25"),
            )
        });
        let resumed = lab.claim();
        assert_eq!(
            rounds(&resumed, 0),
            [80, 80, 80, 100, 100, 100, 100, 100, 100]
        );
        assert_eq!(resumed.verdict.outcome, Outcome::Pass);
        assert_eq!(
            lab.count("ours"),
            2 * (1 + 6),
            "a new warm-up, and six rounds"
        );

        let [(id, first), _] = &lab.records()[..] else {
            panic!("each run has one line");
        };
        assert_eq!(first.verdict.outcome, Outcome::Interrupted);
        assert_eq!([rounds(first, 0), rounds(first, 1)], [[80; 3], [200; 3]]);
        assert_eq!(
            (resumed.resumes, resumed.plan.seeds),
            (Some(*id), first.plan.seeds)
        );
    }
}

#[test]
fn the_rounds_before_a_stop_are_charged_to_the_budget() {
    let lab = stopped(false, |lab| lab.choice.budget = Some(Nanos::millis(1500)));
    // Three rounds took 840 ms. A new warm-up and one more round take 600.
    assert_eq!(speed(&lab.claim()), (GateOutcome::Inconclusive, 4));
}

#[test]
fn a_run_goes_on_only_with_its_own_tools_bounds_and_machine() {
    type Change = fn(&mut Lab);
    let changes: [(Change, &str); 3] = [
        (|lab| lab.write("theirs", "101"), "plan.tools[1].pins"),
        (
            |lab| lab.choice.rounds = Some(20),
            "plan.policy.speed.rounds",
        ),
        (
            |lab| lab.fake.0.lock().unwrap().host.cores = Some(64),
            "machine.cores",
        ),
    ];
    for (change, named) in changes {
        let mut lab = stopped(false, |_| {});
        change(&mut lab);
        let refusal = lab.try_claim().unwrap_err().to_string();
        assert!(refusal.contains(named), "{refusal}");
        assert_eq!(lab.log().len(), 0);
    }
}

#[test]
fn a_finished_run_leaves_nothing_to_resume() {
    let lab = stopped(false, |_| {});
    lab.claim();
    let refusal = lab.try_claim().unwrap_err().to_string();
    assert!(refusal.contains("leave out --resume"), "{refusal}");
}

#[test]
fn a_run_that_dies_before_any_round_leaves_no_line() {
    let lab = Lab::new(1, RACE);
    lab.script_one("ours", 1, |act| act.is_fatal = true);
    lab.try_claim().unwrap_err();
    lab.claim();
    assert_eq!(lab.records().len(), 1);
}
