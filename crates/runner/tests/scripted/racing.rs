//! How long `bench race` goes on, what it saves, and that the steps beside a run are in no round.

use benchclaim_claim::race::Raced;
use benchclaim_gate::{GateOutcome, Outcome};
use benchclaim_runner::Race;

use crate::lab::{Lab, RACE, rounds, speed};

/// Races `lines` on one file, and gives the milliseconds of all its rounds too.
fn race(lab: &Lab, lines: &[&str], save: Option<&str>) -> (Raced, u64) {
    let race = Race {
        lines: lines.iter().map(|line| line.to_string()).collect(),
        input: Some(lab.path("data/0.txt")),
        save: save.map(Into::into),
        ..Race::default()
    };
    let ran = lab.with_runner(|runner, config, _| runner.race(&race, &lab.choice, config.path()));
    let raced = ran.unwrap().0;
    let spent = (0..lines.len())
        .flat_map(|tool| rounds(&raced.record, tool))
        .sum();
    (raced, spent)
}

const BOTH: [&str; 2] = ["./ours", "./theirs"];

#[test]
fn a_clear_race_ends_as_soon_as_its_figure_is_precise() {
    let (raced, spent) = race(&Lab::new(1, ""), &BOTH, None);
    assert_eq!(
        (speed(&raced.record), spent),
        ((GateOutcome::Pass, 9), 1350)
    );
}

#[test]
fn a_decided_race_ends_within_three_seconds_however_rough_its_figure() {
    let lab = Lab::new(1, "");
    lab.script(|act| {
        act.millis -= if act.tool == "ours" {
            act.nth as u64 % 2 * 30
        } else {
            0
        }
    });
    let (raced, spent) = race(&lab, &BOTH, None);
    assert_eq!(speed(&raced.record).0, GateOutcome::Pass);
    assert!((2500..3000).contains(&spent), "{spent}");
}

#[test]
fn a_close_race_ends_within_ten_seconds_undecided() {
    let lab = Lab::new(1, "");
    lab.script(|act| {
        act.millis = if act.tool == "ours" {
            95 + act.nth as u64 % 2 * 10
        } else {
            100
        }
    });
    let (raced, spent) = race(&lab, &BOTH, None);
    assert_eq!(speed(&raced.record).0, GateOutcome::Inconclusive);
    assert!((9000..10_000).contains(&spent), "{spent}");
}

#[test]
fn slow_commands_still_get_the_rounds_that_a_test_needs() {
    let lab = Lab::new(1, "");
    lab.script(|act| act.millis *= 100);
    assert_eq!(
        speed(&race(&lab, &BOTH, None).0.record),
        (GateOutcome::Pass, 9)
    );
    assert_eq!(
        rounds(&race(&lab, &BOTH[..1], None).0.record, 0),
        [5000; 10]
    );
}

#[test]
fn a_wrong_output_is_timed_only_briefly() {
    let lab = Lab::new(1, "");
    lab.script(|act| act.output += &act.tool);
    let (raced, spent) = race(&lab, &BOTH, None);
    assert_eq!((raced.is_sound(), spent), (false, 600));
}

#[test]
fn the_bounds_of_a_saved_race_hold_for_its_figures_win_or_lose_and_for_none_far_worse() {
    for (lines, bounds) in [(BOTH, (0.61, 0.3)), (["./theirs", "./ours"], (2.5, 4.8))] {
        let lab = Lab::new(1, "");
        let sized =
            |act: &mut crate::fake::Act| act.mebibytes = if act.tool == "ours" { 10 } else { 40 };
        lab.script(sized);
        race(&lab, &lines, Some("saved"));
        std::fs::rename(lab.path("corpora/saved.toml"), lab.path("corpora/c.toml")).unwrap();
        let record = lab.claim();
        let policy = &record.plan.policy;
        assert_eq!((policy.speed.max_ratio, policy.footprint.max_ratio), bounds);
        assert_eq!(record.verdict.outcome, Outcome::Pass);
        lab.script(move |act| {
            act.millis += if lines[0].ends_with(&act.tool) {
                act.millis / 2
            } else {
                0
            }
        });
        assert_eq!(speed(&lab.claim()).0, GateOutcome::Fail);
    }
}

#[test]
fn prepare_and_the_check_run_beside_every_run_and_count_in_no_figure() {
    let steps = "command = ['./ours']\nprepare = ['./before']\ncheck_command = ['./after']";
    let lab = Lab::new(1, &RACE.replace("command = ['./ours']", steps));
    lab.write("before", "7000");
    lab.write("after", "9000");
    lab.script(|act| act.mebibytes += act.millis / 1000);
    let record = lab.claim();
    assert_eq!(rounds(&record, 0), [50; 9]);
    assert_eq!(record.verdict.outcome, Outcome::Pass);
    let mut log = lab.log();
    log.retain(|name| name != "theirs");
    assert_eq!(log, ["before", "ours", "after"].repeat(10));

    lab.script_one("after", 5, |act| act.output.push('!'));
    assert_eq!(lab.claim().evidence.tools[0].clips.unstable, 1);
}
