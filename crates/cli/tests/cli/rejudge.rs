//! `bench verify` works each verdict out again.

use serde_json::{Value, json};

use crate::support::{BUDGETS, Project, resealed, shell_tool};

/// A project whose ledger has a claim that holds and then one that fails.
fn two_claims() -> (Project, Value, Value) {
    let tools =
        shell_tool("engine", "right", r#"cat "$1""#) + &shell_tool("engine", "wrong", "echo no");
    let project = Project::with_corpus(2, &(tools + BUDGETS));
    let [held, failed] = ["right", "wrong"]
        .map(|engine| project.claim(&["--engine", engine, "--rounds", "2"]).json());
    (project, held, failed)
}

fn forged(line: &Value, pointer: &str, value: Value) -> String {
    let mut line = line.clone();
    *line["body"].pointer_mut(pointer).unwrap() = value;
    resealed(&line)
}

#[test]
fn a_verdict_copied_from_another_line_is_caught() {
    let (project, held, failed) = two_claims();
    project.write(
        "ledger.jsonl",
        format!(
            "{held}\n{}\n",
            forged(&failed, "/verdict", held["body"]["verdict"].clone())
        ),
    );
    project
        .bench(&["verify"])
        .exits(4)
        .says("line 2")
        .says("its verdict is pass, but its evidence gives fail");
}

#[test]
fn a_line_that_contradicts_itself_is_caught_even_with_a_new_id() {
    let (project, held, _) = two_claims();
    for (pointer, value) in [
        ("/verdict/gates/speed/outcome", json!("skipped")),
        ("/evidence/tools/0/peak_bytes", json!(1)),
        ("/evidence/tools/0/timing/rounds/best_ns", json!(1)),
        ("/evidence/tools/0/name", json!("other")),
        ("/evidence/tools/0/clips/good", json!(1)),
        ("/plan/corpus/split", json!("train")),
        ("/plan/policy/speed/p99_ns", json!(1)),
        ("/evidence", json!({})),
    ] {
        project
            .pipe(&["verify", "-"], forged(&held, pointer, value))
            .exits(4);
    }
}

#[test]
fn an_unknown_version_is_intact_and_never_a_pass() {
    let (project, held, _) = two_claims();
    for pointer in ["/v", "/plan/policy/rule"] {
        project
            .pipe(&["verify", "-"], forged(&held, pointer, json!(99)))
            .exits(3)
            .says("intact, cannot judge");
    }
    let mut extended = held;
    extended["body"]["later"] = json!({"field": 1});
    project.pipe(&["verify", "-"], resealed(&extended)).exits(0);
}

#[test]
fn only_the_evidence_files_show_a_forged_pooled_figure() {
    let (project, _, failed) = two_claims();
    let line = forged(&failed, "/evidence/tools/0/metrics/mismatches", json!(1));
    assert_eq!(
        project
            .pipe(&["verify", "-", "--json"], &line)
            .exits(0)
            .json()["depth"],
        "re-judged"
    );
    project
        .pipe(&["verify", "-", "--deep"], &line)
        .exits(4)
        .says("evidence.tools[0].metrics.mismatches is 1");
}

#[test]
fn the_depth_reached_is_told_when_evidence_is_missing_or_damaged() {
    let (project, held, _) = two_claims();
    assert_eq!(
        project
            .bench(&["verify", "--deep", "--json"])
            .exits(0)
            .json()["depth"],
        "re-aggregated"
    );
    let store = benchclaim_ledger::Store::at(project.path("evidence"));
    let file = store.path(
        &held["body"]["files"]["clips"]["sha256"]
            .as_str()
            .unwrap()
            .parse()
            .unwrap(),
    );
    std::fs::remove_file(&file).unwrap();
    assert_eq!(
        project
            .bench(&["verify", "--deep", "--json"])
            .exits(3)
            .json()["depth"],
        "re-judged"
    );
    std::fs::write(&file, "{}").unwrap();
    project.bench(&["verify", "--deep"]).exits(4);
    project.bench(&["verify"]).exits(0);
}

#[test]
fn an_unreadable_line_is_named_and_the_others_are_still_read() {
    let (project, held, failed) = two_claims();
    project.write("ledger.jsonl", format!("{held}\nnot a line\n{failed}\n"));
    project
        .bench(&["verify"])
        .exits(4)
        .says("line 2 is unreadable")
        .says("Verdicts upheld: 2");
    project
        .bench(&["log"])
        .says("line 2")
        .says("right on c")
        .says("wrong on c");
}
