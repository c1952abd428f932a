//! What a round gives its tools and records of them beside its time: padding, waits, CPU time and memory.

use std::sync::{Arc, Mutex};

use benchclaim_claim::Record;
use benchclaim_exec::End;
use benchclaim_gate::GateOutcome;
use benchclaim_runner::Merge;
use benchclaim_types::{Bytes, Nanos};

use crate::fake::Act;
use crate::lab::{Lab, RACE, speed};

const WAYS: [&str; 3] = ["command", "serve_command", "batch_command"];

/// A race of one clip and four rounds, whose engine is driven by `way`.
fn lab(way: &str, gate: &str) -> Lab {
    let race = RACE.replacen("command", way, 1);
    let mut lab = Lab::new(1, &format!("{race}[gate]\nspeed.rounds = 4\n{gate}"));
    lab.choice.seed = Some(1);
    lab
}

fn padding(act: &Act) -> usize {
    let mut lines = act.env.lines();
    let value = lines.find_map(|line| line.strip_prefix("BENCH_LAYOUT_PADDING="));
    value.unwrap().len()
}

/// The lengths of padding that each of the two tools gets during `flow`, with repeats left out.
fn paddings<T>(lab: &Lab, flow: impl FnOnce(&Lab) -> T) -> [Vec<usize>; 2] {
    let seen = Arc::new(Mutex::new([vec![], vec![]]));
    let noted = Arc::clone(&seen);
    lab.script(move |act| {
        let own = &mut noted.lock().unwrap()[usize::from(act.tool != "ours")];
        own.push(padding(act));
        own.dedup();
    });
    flow(lab);
    seen.lock().unwrap().clone()
}

fn shard(lab: &Lab, number: u32) {
    let (shard, path) = (format!("{number}/2"), format!("shards/{number}.json"));
    let (shard, path) = (shard.parse().unwrap(), lab.path(&path));
    lab.with_runner(|runner, config, corpus| {
        runner.shard(config, corpus, &lab.choice, shard, &path)
    })
    .unwrap();
}

fn waits(record: &Record) -> Vec<u64> {
    let waits = record.evidence.tools[0].waits_ns.iter();
    waits.map(|wait| wait.0 / 1_000_000).collect()
}

#[test]
fn all_tools_get_the_same_padding_in_a_round_however_they_are_driven() {
    let [first, _] = paddings(&lab("command", ""), Lab::claim);
    assert_eq!((first.len(), first[0]), (1 + 4, 0));
    for way in WAYS {
        let both = paddings(&lab(way, ""), Lab::claim);
        assert_eq!(both, [first.clone(), first.clone()], "{way}");
    }
    let mut other = lab("command", "");
    other.choice.seed = Some(2);
    assert_ne!(paddings(&other, Lab::claim)[0], first);
}

#[test]
fn a_resumed_run_has_the_paddings_of_a_whole_one_and_keeps_its_waits() {
    let [whole, _] = paddings(&lab("command", ""), Lab::claim);
    let stopped = || {
        let mut lab = lab("command", "");
        lab.script(|act| match (act.tool.as_str(), act.nth) {
            ("ours", 4) => act.end = End::Interrupted,
            _ => act.waits = Some((7, 0)),
        });
        lab.claim();
        (lab.choice.resume, lab.choice.seed) = (true, None);
        lab
    };
    assert_eq!(paddings(&stopped(), Lab::claim)[0], [0, whole[3], whole[4]]);

    let lab = stopped();
    lab.script(|act| act.waits = Some((1, 0)));
    assert_eq!(waits(&lab.claim()), [7, 7, 1, 1]);
}

#[test]
fn shards_have_the_same_paddings_and_their_waits_add_up() {
    let lab = Lab::new(2, &format!("{RACE}[gate]\nspeed.rounds = 4"));
    let [first, second] = [1, 2].map(|number| paddings(&lab, |lab| shard(lab, number)));
    assert_eq!(first, second);

    for number in [1, 2] {
        lab.script(move |act| act.waits = Some((number.into(), 0)));
        shard(&lab, number);
    }
    let shards = Merge::read(&[lab.path("shards")]).unwrap();
    let merged = lab.with_runner(|runner, _, corpus| runner.merge(shards, corpus));
    assert_eq!(waits(&merged.unwrap().record), [3; 4]);
}

#[test]
fn a_tool_that_prints_its_environment_is_as_steady_as_any() {
    for way in ["command", "serve_command"] {
        let lab = lab(way, "");
        lab.script(|act| act.output = act.env.clone());
        assert_eq!(speed(&lab.claim()).1, 4, "{way}");
    }
}

#[test]
fn an_output_that_depends_on_the_padding_fails_unless_the_tool_sets_it() {
    for (own, rounds) in [("", 0), ("env.BENCH_LAYOUT_PADDING = ''\n", 4)] {
        let race = RACE.replacen("command", &format!("{own}command"), 1);
        let mut lab = Lab::new(1, &format!("{race}[gate]\nspeed.rounds = 4"));
        lab.choice.seed = Some(1);
        lab.script(|act| {
            if act.tool == "ours" {
                act.output += &" ".repeat(padding(act));
            }
        });
        assert_eq!(speed(&lab.claim()).1, rounds);
    }
}

#[test]
fn waits_are_those_of_the_gated_clock() {
    for (clock, wanted) in [("wall", &[30; 4][..]), ("warm", &[10; 4]), ("cpu", &[])] {
        let lab = lab("serve_command", &format!("speed.clock = '{clock}'"));
        lab.script(|act| (act.cpu, act.waits) = (Some(5), Some((30, 20))));
        assert_eq!(waits(&lab.claim()), wanted, "{clock}");
    }
}

#[test]
fn the_waits_of_clips_add_up_and_one_that_is_unknown_leaves_none() {
    let lab = Lab::new(3, &format!("{RACE}[gate]\nspeed.rounds = 4"));
    lab.script(|act| act.waits = Some((2, 0)));
    assert_eq!(waits(&lab.claim()), [6; 4]);
    lab.script(|act| act.waits = (act.nth != 8).then_some((2, 0)));
    assert!(waits(&lab.claim()).is_empty());
}

#[test]
fn cpu_time_that_is_lost_once_in_a_warm_up_or_a_round_skips_that_clock() {
    let lab = Lab::new(2, &format!("{RACE}[gate]\nspeed.clock = 'cpu'"));
    lab.script(|act| act.cpu = Some(act.millis));
    let timing = &lab.claim().evidence.tools[0].timing;
    assert_eq!(timing.cpu_ns, Some(Nanos::millis(100)));
    for lost in [1, 6] {
        lab.script(move |act| {
            act.cpu = (act.tool != "ours" || act.nth != lost).then_some(act.millis);
        });
        let record = lab.claim();
        assert_eq!(speed(&record), (GateOutcome::Skipped, 0), "{lost}");
        assert_eq!(record.evidence.tools[0].timing.cpu_ns, None);
    }
}

#[test]
fn memory_that_only_a_timed_round_takes_is_in_the_peak() {
    for way in WAYS {
        let lab = lab(way, "");
        lab.script_one("ours", 4, |act| act.mebibytes = 64);
        let peak = lab.claim().evidence.tools[0].peak_bytes;
        assert_eq!(peak, Some(Bytes::mib(64)), "{way}");
    }
}
