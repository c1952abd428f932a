//! The ways to drive a tool, and what is done to outputs untimed.

use benchclaim_exec::End;
use benchclaim_gate::{GateOutcome, Outcome};
use benchclaim_types::Nanos;

use crate::lab::{Lab, RACE, rounds};

fn engine_with(key: &str) -> String {
    RACE.replacen("command", key, 1)
}

#[test]
fn each_way_gives_the_same_outputs_and_times_all_of_its_work() {
    let mut outputs = Vec::new();
    for (key, millis) in [
        ("command", 150),
        ("serve_command", 200),
        ("batch_command", 50),
    ] {
        let record = Lab::new(3, &engine_with(key)).claim();
        assert_eq!(record.verdict.outcome, Outcome::Pass, "{key}");
        assert_eq!(rounds(&record, 0), [millis; 9], "{key}");
        outputs.push(record.evidence.tools[0].outputs.unwrap());
    }
    assert_eq!(outputs, [outputs[0]; 3]);
}

#[test]
fn the_warm_clock_leaves_out_loading_alone() {
    let config = engine_with("serve_command") + "[gate]\nspeed.clock = 'warm'";
    let record = Lab::new(3, &config).claim();
    assert_eq!(rounds(&record, 0), [150; 9]);
    assert_eq!(
        record.evidence.tools[0].timing.load_ns,
        Some(Nanos::millis(50))
    );
}

#[test]
fn a_served_tool_that_crashes_is_started_again_for_the_next_clip() {
    let lab = Lab::new(3, &engine_with("serve_command"));
    lab.script_one("ours", 3, |act| act.end = End::Signalled(11));
    let clips = lab.claim().evidence.tools[0].clips;
    assert_eq!((clips.good, clips.faulty()), (2, 1));
}

#[test]
fn the_order_of_the_tools_follows_the_seed() {
    let mut lab = Lab::new(1, RACE);
    let [first, again, other] = [1, 1, 2].map(|seed| {
        lab.choice.seed = Some(seed);
        lab.script(|_| {});
        lab.claim();
        lab.log()
    });
    assert!(first == again && first != other);
    let leads = |tool| first.chunks(2).any(|round| round[0] == tool);
    assert!(leads("ours") && leads("theirs"));
}

#[test]
fn a_decoder_is_checked_once_and_its_time_is_in_no_round() {
    let decoded = "task = 'codec'\ndecode_command = ['./decoder']";
    let lab = Lab::new(2, &RACE.replace("task = 'output'", decoded));
    lab.import("codec");
    lab.write("decoder", "7000");
    let record = lab.claim();
    assert_eq!(rounds(&record, 0), [100; 9]);
    assert_eq!(
        record.evidence.tools[0].timing.decode_ns,
        Some(Nanos::secs(14))
    );
    assert_eq!(lab.count("decoder"), 2 * 2);

    lab.script_one("decoder", 1, |act| act.output.push('!'));
    assert_eq!(
        lab.claim().verdict.gates.correctness.outcome,
        GateOutcome::Fail
    );
}
