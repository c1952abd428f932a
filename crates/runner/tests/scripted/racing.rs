//! How long `bench race` goes on, what it saves, and that the steps beside a run are in no round.

use benchclaim_claim::race::Raced;
use benchclaim_gate::{GateOutcome, Outcome};
use benchclaim_runner::Race;
use benchclaim_types::Rng;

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

/// Races `ours`, which takes each of `times` in turn, against `theirs`, which takes 200 ms.
/// It gives the interval of the ratio and the milliseconds of all rounds.
fn race_against_200(times: &'static [u64]) -> ((f64, f64), u64) {
    let lab = Lab::new(1, "");
    lab.script(|act| {
        act.millis = match &*act.tool {
            "ours" => times[act.nth % times.len()],
            _ => 200,
        }
    });
    let (raced, spent) = race(&lab, &BOTH, None);
    let time = raced.record.verdict.against[0].time.unwrap();
    ((time.low.unwrap(), time.high.unwrap()), spent)
}

#[test]
fn a_narrow_win_goes_on_until_the_interval_vouches_for_half_of_the_lead() {
    // Nine wins decide, and the interval then ends at the worst of them.
    let mut times = [194; 40];
    times[3] = 199;
    let (interval, spent) = race_against_200(times.to_vec().leak());
    assert_eq!((interval, spent / 394), ((0.97, 0.97), 14));
}

#[test]
fn a_lucky_start_does_not_tell_equal_commands_apart() {
    let lucky = [199, 194, 194].repeat(4);
    let times = [lucky, [201, 206, 206].repeat(4)].concat();
    let ((low, high), spent) = race_against_200(times.leak());
    assert!(low < 1.0 && 1.0 < high && spent < 10_000, "{low} {high}");
}

#[test]
fn commands_that_are_level_to_a_hundredth_are_raced_no_further() {
    let (interval, spent) = race_against_200(&[199, 201]);
    assert_eq!((interval, spent / 399), ((0.995, 1.005), 9));
}

#[test]
fn a_race_goes_on_for_a_close_rival_when_another_has_won() {
    let lab = Lab::new(1, "");
    lab.write("third", "10");
    lab.script(|act| {
        if act.tool == "theirs" {
            act.millis = [45, 55][act.nth % 2];
        }
    });
    let (_, spent) = race(&lab, &["./ours", "./theirs", "./third"], None);
    assert!((9000..10_000).contains(&spent), "{spent}");
}

/// Races commands of 10 ms and `slower` times that, of which every run is off by a share with a standard deviation of 5%.
/// It gives the interval of their ratio and the time of all rounds.
fn noisy_race(seed: u64, slower: f64) -> ((f64, f64), u64) {
    let (lab, mut rng) = (Lab::new(1, ""), Rng::new(seed));
    lab.script(move |act| {
        let normal = (0..12).map(|_| rng.fraction()).sum::<f64>() - 6.0;
        let usual = if act.tool == "ours" { 1.0 } else { slower };
        (act.millis, act.micros) = (0, (10_000.0 * usual * (1.0 + 0.05 * normal)) as u64);
    });
    let record = race(&lab, &BOTH, None).0.record;
    let time = record.verdict.against[0].time.unwrap();
    let rounds = record.evidence.tools.iter().flat_map(|it| &it.rounds_ns);
    let spent = rounds.map(|time| time.0).sum::<u64>() / 1_000_000;
    ((time.low.unwrap(), time.high.unwrap()), spent)
}

#[test]
fn three_percent_of_ten_milliseconds_is_found_in_noise_of_five_and_no_difference_is_invented() {
    for seed in 0..5 {
        let ((_, high), spent) = noisy_race(seed, 1.03);
        assert!(high < 1.0 && spent < 9100, "{seed}: {high} in {spent}");
        let ((low, high), spent) = noisy_race(seed, 1.0);
        assert!(
            low < 1.0 && 1.0 < high && spent < 9100,
            "{seed}: {low} {high}"
        );
    }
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
