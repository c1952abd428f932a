//! Other people's ledgers.

use serde_json::{Value, json};

use crate::support::{Project, shared};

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
