//! When rounds end: by the sign test, by number, by the budget, and on a fault.

use std::sync::Mutex;

use benchclaim_exec::End;
use benchclaim_gate::GateOutcome::{Fail, Inconclusive, Pass, Skipped};
use benchclaim_gate::Outcome;
use benchclaim_runner::Event;
use benchclaim_types::{Bytes, Nanos};

use crate::lab::{Lab, RACE, rounds, speed};

#[test]
fn a_clear_race_ends_after_the_fewest_rounds_that_decide() {
    let lab = Lab::new(3, RACE);
    let won = lab.claim();
    assert_eq!(
        (won.verdict.outcome, speed(&won)),
        (Outcome::Pass, (Pass, 9))
    );
    assert_eq!([rounds(&won, 0), rounds(&won, 1)], [[150; 9], [300; 9]]);
    assert_eq!(lab.count("ours"), 3 * (1 + 9), "a warm-up, and the rounds");

    lab.write("ours", "101");
    assert_eq!(speed(&lab.claim()), (Fail, 9));
}

#[test]
fn one_lost_round_takes_five_more_to_outweigh() {
    let lab = Lab::new(1, RACE);
    lab.script_one("ours", 3, |act| act.millis = 120);
    assert_eq!(speed(&lab.claim()), (Pass, 14));
}

#[test]
fn a_decided_race_goes_on_for_precision_for_ten_seconds_unless_that_was_asked_for() {
    let rough = |gate: &str, millis: [u64; 2]| {
        let lab = Lab::new(1, &format!("{RACE}[gate]\n{gate}"));
        lab.write("theirs", "1000");
        lab.script(move |act| {
            if act.tool == "ours" {
                act.millis = millis[act.nth % 2];
            }
        });
        speed(&lab.claim())
    };
    assert_eq!(rough("", [490, 510]), (Pass, 9));
    assert_eq!(rough("", [400, 600]), (Pass, 9 + 6), "a round takes 1.5 s");
    assert_eq!(rough("speed.precision = 0.05", [400, 600]), (Pass, 80));
    assert_eq!(rough("speed.precision = 0.6", [400, 600]), (Pass, 9));
}

#[test]
fn outputs_that_are_empty_or_constant_check_nothing_without_truths() {
    let correctness = |output: Option<&'static str>| {
        let lab = Lab::new(1, RACE);
        std::fs::remove_file(lab.path("data/0.expected")).unwrap();
        (0..3).for_each(|clip| lab.write(&format!("data/{clip}.txt"), &format!("clip {clip}")));
        lab.import("output");
        lab.script(move |act| output.into_iter().for_each(|text| act.output = text.into()));
        let record = lab.claim();
        (
            record.verdict.gates.correctness.outcome,
            record.evidence.tools[0].empty_outputs,
        )
    };
    assert_eq!(correctness(None), (Pass, 0));
    assert_eq!(correctness(Some("\n")), (Skipped, 3));
    assert_eq!(correctness(Some("error: no licence")), (Skipped, 0));
}

#[test]
fn an_even_race_goes_on_to_the_most_rounds_and_is_not_won() {
    let lab = Lab::new(1, &format!("{RACE}[gate]\nspeed.max_rounds = 30"));
    lab.script(|act| {
        if act.tool == "ours" {
            act.millis = [90, 110][act.nth % 2];
        }
    });
    assert_eq!(speed(&lab.claim()), (Inconclusive, 30));
}

#[test]
fn the_race_goes_on_until_every_rival_is_beaten() {
    let third = "[[reference]]\nname = 'third'\ntask = 'output'\ncommand = ['./third']";
    let lab = Lab::new(1, &format!("{RACE}{third}"));
    lab.write("third", "60");
    lab.script_one("ours", 2, |act| act.millis = 70);
    assert_eq!(speed(&lab.claim()), (Pass, 14));
}

#[test]
fn rounds_that_are_asked_for_by_number_are_all_run() {
    let mut lab = Lab::new(1, RACE);
    lab.choice.budget = Some(Nanos(1));
    for (asked, outcome) in [(2, Inconclusive), (25, Pass)] {
        lab.choice.rounds = Some(asked);
        assert_eq!(speed(&lab.claim()), (outcome, asked as usize));
    }
}

#[test]
fn no_round_is_begun_that_the_budget_cannot_pay_for() {
    let mut lab = Lab::new(1, RACE);
    // A round takes 150 ms, and the warm-up is not charged.
    for (millis, expected) in [
        (1, (Inconclusive, 1)),
        (899, (Inconclusive, 5)),
        (900, (Inconclusive, 6)),
        (3_600_000, (Pass, 9)),
    ] {
        lab.choice.budget = Some(Nanos::millis(millis));
        assert_eq!(speed(&lab.claim()), expected, "{millis} ms");
    }
}

#[test]
fn the_budget_follows_what_rounds_really_cost() {
    let mut lab = Lab::new(1, RACE);
    lab.choice.budget = Some(Nanos::secs(2));
    lab.script_one("theirs", 1, |act| act.millis = 60_000);
    assert_eq!(speed(&lab.claim()), (Pass, 9), "only the warm-up was slow");
    lab.script(|act| act.millis *= if act.nth == 1 { 1 } else { 4 });
    assert_eq!(
        speed(&lab.claim()),
        (Inconclusive, 3),
        "only the warm-up was quick"
    );
}

#[test]
fn the_estimate_is_that_of_a_real_round_unless_the_warm_up_was_long() {
    let estimates = |warm_up: u64| {
        let (lab, told) = (Lab::new(1, RACE), Mutex::new(Vec::new()));
        lab.script(move |act| act.millis *= if act.nth == 1 { warm_up } else { 1 });
        let watcher = |event: Event<'_>| {
            if let Event::Estimate { round, .. } = event {
                told.lock().unwrap().push(round);
            }
        };
        lab.with_runner(|usual, config, corpus| {
            let mut runner = usual.clone();
            runner.watcher = &watcher;
            runner.claim(config, corpus, &lab.choice).unwrap();
        });
        told.into_inner().unwrap()
    };
    assert_eq!(estimates(4), [Nanos::millis(150)]);
    assert_eq!(estimates(1000), [Nanos::secs(150)]);
}

#[test]
fn a_wrong_answer_is_found_before_any_round() {
    let lab = Lab::new(2, RACE);
    lab.script_one("ours", 2, |act| act.output = "no".into());
    let record = lab.claim();
    assert_eq!(record.verdict.gates.correctness.outcome, Fail);
    assert_eq!(speed(&record), (Skipped, 0));
}

#[test]
fn a_round_in_which_the_engine_crashes_counts_for_no_tool() {
    let lab = Lab::new(1, RACE);
    lab.script_one("ours", 4, |act| act.end = End::Signalled(11));
    let record = lab.claim();
    assert_eq!(record.verdict.outcome, Outcome::Fail);
    assert_eq!(
        [rounds(&record, 0), rounds(&record, 1)],
        [[50; 2], [100; 2]]
    );
}

#[test]
fn a_broken_rival_is_run_no_more_and_is_no_win() {
    let lab = Lab::new(1, RACE);
    lab.script_one("theirs", 3, |act| act.end = End::Exited(1));
    assert_eq!(speed(&lab.claim()), (Skipped, 5));
    assert_eq!(lab.count("theirs"), 3);
}

#[test]
fn a_pass_is_given_up_after_five_timeouts_in_a_row() {
    let lab = Lab::new(9, RACE);
    lab.script(|act| {
        if act.tool == "ours" && act.nth != 2 {
            act.end = End::TimedOut;
        }
    });
    assert_eq!(lab.claim().verdict.outcome, Outcome::Fail);
    assert_eq!(lab.count("ours"), 7);
}

#[test]
fn a_cached_round_makes_no_pass_of_best_of_n() {
    let mut lab = Lab::new(1, &format!("{RACE}[gate]\nspeed.confidence = 0"));
    lab.choice.rounds = Some(3);
    lab.write("ours", "900");
    for (quick, outcome) in [(89, Fail), (90, Inconclusive)] {
        lab.script(move |act| {
            if act.tool == "ours" && act.nth == 3 {
                act.millis = quick;
            }
        });
        assert_eq!(speed(&lab.claim()).0, outcome, "{quick} ms");
    }
}

#[test]
fn memory_is_the_peak_of_the_warm_ups() {
    let mut lab = Lab::new(2, RACE);
    lab.choice.warmups = Some(2);
    lab.script_one("ours", 3, |act| act.mebibytes = 40);
    let record = lab.claim();
    assert_eq!(record.evidence.tools[0].peak_bytes, Some(Bytes::mib(40)));
    assert_eq!(record.verdict.gates.footprint.outcome, Fail);
}
