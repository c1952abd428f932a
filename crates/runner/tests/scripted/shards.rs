//! One claim in parts.

use benchclaim_claim::Record;
use benchclaim_exec::End;
use benchclaim_gate::GateOutcome;
use benchclaim_runner::{Merge, RunError};
use benchclaim_types::Bytes;

use crate::lab::{Lab, RACE, rounds, speed};

fn shard(lab: &Lab, shard: &str) -> Result<(), RunError> {
    let path = lab.path(&format!("shards/{}.json", &shard[..1]));
    lab.with_runner(|runner, config, corpus| {
        runner.shard(config, corpus, &lab.choice, shard.parse().unwrap(), &path)
    })
}

fn merge(lab: &Lab) -> Result<Record, RunError> {
    let shards = Merge::read(&[lab.path("shards")])?;
    Ok(lab
        .with_runner(|runner, _, corpus| runner.merge(shards, corpus))?
        .record)
}

#[test]
fn the_times_of_shards_add_up_round_by_round_and_the_peak_is_the_largest() {
    let lab = Lab::new(3, RACE);
    shard(&lab, "1/2").unwrap();
    // The second machine is three times as slow, and has one clip to the first one's two.
    lab.script(|act| (act.millis, act.mebibytes) = (act.millis * 3, 12));
    shard(&lab, "2/2").unwrap();
    let merged = merge(&lab).unwrap();
    assert_eq!(
        [rounds(&merged, 0), rounds(&merged, 1)],
        [[250; 20], [500; 20]]
    );
    assert_eq!(merged.evidence.tools[0].peak_bytes, Some(Bytes::mib(12)));
    assert_eq!(speed(&merged).0, GateOutcome::Pass);
}

#[test]
fn a_win_on_one_shard_does_not_hide_a_greater_loss_on_another() {
    let lab = Lab::new(2, RACE);
    shard(&lab, "1/2").unwrap();
    lab.script(|act| act.millis = if act.tool == "ours" { 160 } else { 100 });
    shard(&lab, "2/2").unwrap();
    assert_eq!(speed(&merge(&lab).unwrap()), (GateOutcome::Fail, 20));
}

#[test]
fn a_stopped_shard_writes_no_file_and_goes_on_from_its_rounds() {
    let mut lab = Lab::new(2, RACE);
    shard(&lab, "1/2").unwrap();
    lab.script_one("ours", 17, |act| act.end = End::Interrupted);
    assert!(matches!(shard(&lab, "2/2"), Err(RunError::ShardStopped(_))));
    assert!(merge(&lab).unwrap_err().to_string().contains("missing 2/2"));

    lab.script(|_| {});
    lab.choice.resume = true;
    shard(&lab, "2/2").unwrap();
    assert_eq!(lab.count("ours"), 1 + 5, "a new warm-up, and five rounds");
    assert_eq!(rounds(&merge(&lab).unwrap(), 0), [100; 20]);
}

#[test]
fn shards_of_two_builds_do_not_merge() {
    let lab = Lab::new(2, RACE);
    shard(&lab, "1/2").unwrap();
    lab.write("ours", "49");
    shard(&lab, "2/2").unwrap();
    let refusal = merge(&lab).unwrap_err().to_string();
    assert!(refusal.contains("plan.tools[0].pins"), "{refusal}");
}

#[test]
fn a_rival_is_not_charged_for_its_start_in_every_shard() {
    let driven_by = |way: &str| RACE.replace("command = ['./th", &format!("{way} = ['./th"));
    let lab = Lab::new(2, &driven_by("serve_command"));
    let whole = rounds(&lab.claim(), 1)[0];
    shard(&lab, "1/2").unwrap();
    shard(&lab, "2/2").unwrap();
    assert_eq!(rounds(&merge(&lab).unwrap(), 1)[0], whole);

    let batch = driven_by("batch_command").replace("theirs']", "theirs', '{filelist}']");
    let refusal = shard(&Lab::new(2, &batch), "1/2").unwrap_err();
    assert!(refusal.to_string().contains("once in each shard"));
}
