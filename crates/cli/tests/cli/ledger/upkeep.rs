//! Retractions, repairs, checkpoints and exports.

use serde_json::Value;

use super::{append, claim, claimable, without_line};
use crate::support::Project;

#[test]
fn a_retracted_claim_stays_and_every_view_says_why() {
    let project = claimable();
    let id = claim(&project, &[]);
    let before = project.read("ledger.jsonl");
    let retract =
        |line: &str, why| project.bench(&["ledger", "retract", line, "--why", why, "--json"]);
    retract(&id, " ").exits(2);
    retract("0123456789", "no such line").exits(2);
    assert_eq!(project.read("ledger.jsonl"), before);

    let retraction = retract(&id[7..15], "the fan \x1b[2Jwas off")
        .exits(0)
        .json();
    assert!(project.read("ledger.jsonl").starts_with(&before));
    for view in [&["log"][..], &["show", &id], &["verify", &id]] {
        project
            .bench(view)
            .exits(0)
            .says(r"the fan \u{1b}[2Jwas off");
    }
    retract(&id, "again").exits(2).says("already withdrawn");
    retract(retraction["id"].as_str().unwrap(), "never mind").exits(2);
    project.bench(&["verify"]).exits(0);
}

#[test]
fn a_torn_line_is_reported_and_set_aside_whole() {
    let project = Project::new();
    append(&project, "a");
    let whole = project.read("ledger.jsonl");
    project.write("ledger.jsonl", format!("{whole}{}", &whole[..50]));
    project
        .bench(&["verify"])
        .exits(4)
        .says("line 2 is torn")
        .says("bench ledger repair");
    project.bench(&["ledger", "checkpoint"]).exits(4);

    let repaired = project
        .bench(&["ledger", "repair", "--json"])
        .exits(0)
        .json();
    assert_eq!(
        project.read(repaired["saved_in"].as_str().unwrap()),
        whole[..50]
    );
    assert_eq!(project.read("ledger.jsonl"), whole);
    project
        .bench(&["ledger", "repair"])
        .exits(0)
        .says("No line is torn");
}

#[test]
fn a_checkpoint_catches_the_loss_of_the_last_line() {
    let project = Project::new();
    append(&project, "a");
    append(&project, "b");
    project
        .bench(&["ledger", "checkpoint", "-o", "./ledger.jsonl"])
        .exits(2);
    project
        .bench(&["ledger", "checkpoint", "-o", "point.json"])
        .exits(0);
    project.write("old.jsonl", project.read("ledger.jsonl"));
    let since = |name| project.bench(&["verify", "--since", name]);

    project.write(
        "ledger.jsonl",
        without_line(&project.read("ledger.jsonl"), 1),
    );
    append(&project, "another history");
    project.bench(&["verify"]).exits(0);
    since("point.json").exits(4).says("is gone");
    since("old.jsonl").exits(4).says("is gone");

    project
        .bench(&["ledger", "merge", "old.jsonl"])
        .exits(0)
        .says("3 lines, 1 of them new");
    since("point.json").exits(0);
    project.write(
        "point.json",
        project
            .read("point.json")
            .replace(r#""lines":2"#, r#""lines":1"#),
    );
    since("point.json").exits(4).says("was changed");
    project.write("point.json", "");
    since("point.json").exits(2);
}

#[test]
fn an_envelope_names_the_engine_and_the_corpus_and_holds_the_line() {
    let project = claimable();
    let id = claim(&project, &[]);
    let export = project
        .bench(&["ledger", "export", &id, "--format", "dsse"])
        .exits(0)
        .says("unsigned");
    let envelope = export.json();
    assert_eq!(envelope["payloadType"], "application/vnd.in-toto+json");
    project.write("payload", envelope["payload"].as_str().unwrap());
    let payload = std::fs::File::open(project.path("payload")).unwrap();
    let decoded = project
        .command("base64", &["-d"])
        .stdin(payload)
        .output()
        .unwrap();
    let statement: Value = serde_json::from_slice(&decoded.stdout).unwrap();

    let line = project.ledger().remove(0);
    let (plan, subjects) = (
        &line["body"]["plan"],
        statement["subject"].as_array().unwrap(),
    );
    assert_eq!(statement["predicate"], line);
    assert_eq!(
        subjects[0]["digest"]["sha256"],
        plan["tools"][0]["pins"]["programs"][0]["sha256"]
    );
    assert_eq!(
        subjects.last().unwrap()["digest"]["sha256"],
        plan["corpus"]["digest"]
    );
}

#[test]
fn a_retraction_is_seen_through_a_pipe_and_its_damage_is_told() {
    let project = claimable();
    let id = claim(&project, &[]);
    project
        .bench(&["ledger", "retract", &id, "--why", "a slip"])
        .exits(0);
    let text = project.read("ledger.jsonl");
    for command in ["show", "verify"] {
        project
            .pipe(&[command, &id, "--ledger", "/dev/stdin"], &text)
            .says("RETRACTED");
    }
    project.write("ledger.jsonl", text.replace("a slip", "a slap"));
    project
        .bench(&["verify", &id])
        .says("a retraction may be missed");
}
