//! Lines that an early release wrote. They may never be edited, and must always verify.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{fixture, fixture_lines};
use crate::support::{Project, Ran, repository};

#[test]
fn every_kind_of_line_verifies_with_its_evidence_signers_and_checkpoint() {
    let (ledger, allowed, checkpoint) = (
        fixture("ledger.jsonl"),
        fixture("allowed_signers"),
        fixture("checkpoint.json"),
    );
    let arguments = [
        "verify",
        "--json",
        "--deep",
        "--ledger",
        &ledger,
        "--allowed-signers",
        &allowed,
        "--since",
        &checkpoint,
    ];
    let report = Project::new().bench(&arguments).exits(0).json();
    assert_eq!(
        (&report["depth"], &report["upheld"]),
        (&"re-aggregated".into(), &6.into())
    );

    let found = |pointer| -> BTreeSet<String> {
        let value = |line: &Value| Some(line.pointer(pointer)?.as_str()?.to_owned());
        fixture_lines().iter().filter_map(value).collect()
    };
    assert!(
        found("/body/kind")
            .iter()
            .eq(["attest", "claim", "import", "replay", "retract"])
    );
    assert!(
        found("/body/verdict/outcome")
            .iter()
            .eq(["fail", "interrupted", "pass", "undecided"])
    );
}

#[test]
fn each_line_verifies_alone_and_can_be_shown() {
    let project = Project::new();
    for line in fixture_lines() {
        project.pipe(&["verify", "-"], format!("{line:#}")).exits(0);
        project
            .pipe(&["show", "-"], line.to_string())
            .exits(0)
            .says(&line["id"].as_str().unwrap()[7..19]);
    }
}

#[test]
#[ignore = "needs python3 and ssh-keygen"]
fn a_verifier_written_from_the_manual_agrees() {
    let (project, script) = (
        Project::new(),
        repository("crates/ledger/examples/verify.py"),
    );
    let verify = |text: String| {
        project.write("ledger.jsonl", text);
        Ran::from(
            project
                .command("python3", &[script.to_str().unwrap(), "ledger.jsonl"])
                .output()
                .unwrap(),
        )
    };
    let text = std::fs::read_to_string(fixture("ledger.jsonl")).unwrap();
    verify(text.clone())
        .exits(0)
        .says(&format!("{} lines are intact", text.lines().count()));
    verify(text.replacen("\"fail\"", "\"pass\"", 1))
        .exits(1)
        .says("does not match");
}
