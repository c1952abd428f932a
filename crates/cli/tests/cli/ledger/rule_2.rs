//! Stored lines of rule 2. They may never be edited, and must always verify.

use serde_json::{Value, json};

use crate::support::{Project, repository, resealed};

fn ledger() -> String {
    let path = repository("crates/cli/tests/fixtures/rule-2/ledger.jsonl");
    path.to_str().unwrap().to_owned()
}

fn line(index: usize) -> Value {
    let text = std::fs::read_to_string(ledger()).unwrap();
    serde_json::from_str(text.lines().nth(index).unwrap()).unwrap()
}

#[test]
fn they_verify_with_their_evidence() {
    let arguments = ["verify", "--json", "--deep", "--ledger", &ledger()];
    let report = Project::new().bench(&arguments).exits(0).json();
    assert_eq!(
        (&report["depth"], &report["upheld"]),
        (&json!("re-aggregated"), &json!(5))
    );
}

#[test]
fn a_published_figure_that_was_edited_does_not_verify() {
    for figure in ["time/ratio", "time/low", "time/high", "memory/ratio"] {
        let mut line = line(0);
        *line
            .pointer_mut(&format!("/body/verdict/against/0/{figure}"))
            .unwrap() = json!(0.1);
        Project::new()
            .pipe(&["verify", "-"], resealed(&line))
            .exits(4);
    }
}

#[test]
fn a_condition_that_was_left_out_does_not_verify_with_the_evidence() {
    let mut line = line(3);
    line["body"]["evidence"]["tools"][1]
        .as_object_mut()
        .unwrap()
        .remove("clip_times");
    let arguments = ["verify", "--deep", "--ledger", &ledger(), "-"];
    Project::new()
        .pipe(&arguments, resealed(&line))
        .exits(4)
        .says("clip_times");
}
