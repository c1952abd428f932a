//! Other people's ledgers.

use serde_json::{Value, json};

use super::{append, fixture, fixture_lines};
use crate::support::{Project, resealed, shared};

fn replay() -> Value {
    fixture_lines()
        .into_iter()
        .find(|line| line["body"]["kind"] == "replay")
        .unwrap()
}

#[test]
fn a_stranger_s_replay_comes_in_once_with_its_signature_and_evidence_and_no_ancestors() {
    let project = Project::new();
    let ours = append(&project, "ours");
    let import = || {
        project
            .bench(&["ledger", "import", &fixture("ledger.jsonl")])
            .exits(0)
    };
    import().says("Imported 1 line.");
    import().says("Already in the ledger: 1.");

    let lines = project.ledger();
    let (body, wrapped) = (&lines[1]["body"], replay());
    assert_eq!(
        (lines.len(), &body["parents"], &body["line"]),
        (2, &json!([ours]), &wrapped)
    );
    assert_eq!(
        project.bench(&["verify", "--json"]).exits(0).json()["upheld"],
        0
    );
    project
        .pipe(&["verify", "--deep", "-"], wrapped.to_string())
        .exits(0);
    project
        .bench(&["show", lines[1]["id"].as_str().unwrap()])
        .exits(0)
        .says("Signed by");
}

#[test]
fn a_forged_replay_is_refused_and_does_not_verify_if_it_is_wrapped_by_hand() {
    let project = Project::new();
    let (mut edited, mut missigned) = (replay(), replay());
    edited["body"]["verdict"]["gates"]["quality"]["outcome"] = json!("fail");
    missigned["sigs"] = fixture_lines()[1]["sigs"].clone();
    for forged in [edited.to_string(), resealed(&edited), missigned.to_string()] {
        project
            .pipe(&["ledger", "import", "-"], &forged)
            .exits(4)
            .says("line 1 was left out");
        assert!(project.ledger().is_empty());

        let line: Value = serde_json::from_str(&forged).unwrap();
        let wrapper = json!({ "body": { "v": 1, "kind": "import", "parents": [], "from": "bench", "line": line } });
        project.pipe(&["verify", "-"], resealed(&wrapper)).exits(4);
    }
}

#[test]
fn a_bad_line_of_ffai_is_named_and_the_rest_are_imported() {
    let project = Project::new();
    let record = |id| json!({ "id": id, "gates": { "results": [] } });
    project.write(
        "theirs.jsonl",
        format!("\u{feff}{}\r\n\r\n{{oops\r\n{}", record("a"), record("b")),
    );
    project
        .bench(&["ledger", "import", "theirs.jsonl"])
        .exits(2)
        .says("--from ffai");
    assert!(project.ledger().is_empty());
    let import = project.bench(&["ledger", "import", "--from", "ffai", "theirs.jsonl"]);
    import
        .exits(2)
        .says("line 3 was left out")
        .says("Imported 2 lines");
    project
        .bench(&["log"])
        .exits(0)
        .says("ffai record b, not a claim");
}

#[test]
#[ignore = "needs BENCH_TEST_DATA"]
fn all_of_ffai_s_ledger_comes_in_once_and_its_copied_verdict_is_flagged() {
    let (project, file) = (Project::new(), shared("data/ffai/ledger.jsonl"));
    let import = || {
        project
            .bench(&[
                "ledger",
                "import",
                "--from",
                "ffai",
                file.to_str().unwrap(),
                "--json",
            ])
            .exits(0)
            .json()
    };
    let report = import();
    let flagged: Vec<&Value> = report["flagged"]
        .as_array()
        .unwrap()
        .iter()
        .map(|flag| &flag["line"])
        .collect();
    assert_eq!(
        (&report["imported"], flagged),
        (&json!(293), vec![&json!(293)])
    );
    assert_eq!(import()["already"], 293);

    let lines = project.ledger();
    assert!(lines.len() == 293 && lines.iter().all(|line| line["body"]["kind"] == "import"));
    assert_eq!(
        project.bench(&["verify", "--json"]).exits(0).json()["upheld"],
        0
    );
    project
        .bench(&["show", lines[292]["id"].as_str().unwrap()])
        .says("do not support its verdict");
}
