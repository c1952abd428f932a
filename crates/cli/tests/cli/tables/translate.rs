//! The task `translate`.

use serde_json::Value;

use super::{bench, engine, import};
use crate::support::Project;

/// The example in sacrebleu's README.
fn project() -> Project {
    let project = Project::new();
    project.write(
        "said.txt",
        "The dog bit the man.\nIt wasn't surprising.\nThe man had just bitten him.\n",
    );
    project.write(
        "a.txt",
        "The dog bit the man.\nIt was not unexpected.\nThe man bit him first.\n",
    );
    project.write(
        "b.txt",
        "The dog had bit the man.\r\nNo one was surprised.\r\nThe man had bitten the dog.",
    );
    project.write("bench.toml", engine("translate", r#"cat "$1""#));
    project
}

fn assert_figures(metrics: &Value) {
    for (name, wanted) in [("bleu", 48.53082700993), ("chrf", 59.72751782685)] {
        assert!(
            (metrics[name].as_f64().unwrap() - wanted).abs() < 1e-9,
            "{name} in {metrics}"
        );
    }
}

#[test]
fn files_give_sacrebleu_s_figures() {
    let project = project();
    let score = |more: &str| {
        bench(
            &project,
            &format!("score translate --truth a.txt --predictions said.txt {more}"),
        )
    };
    assert_figures(&score("--json --option references=b.txt").exits(0).json()["metrics"]);
    score("--worst 1")
        .says("2: chrF")
        .says("expected: It was not unexpected.");
    assert!(
        score("--json --option metric=bleu").json()["metrics"]
            .get("chrf")
            .is_none()
    );
    project.write("b.txt", "One line.\n");
    score("--option references=b.txt")
        .exits(2)
        .says("it has 1 lines, and a.txt has 3");
    project.write("a.txt", "狗咬了人。\n这并不意外。\n人先咬了它。\n");
    score("").exits(0).says("set the option tokenize to zh");
}

#[test]
fn a_claim_and_its_shards_give_the_same_figures() {
    let project = project();
    import(&project, "said.txt --task translate")
        .exits(2)
        .says("--option references=FILE");
    import(
        &project,
        r#"said.txt --task translate --holdout 1 --option references=["a.txt","b.txt"]"#,
    )
    .exits(0);
    let tool = project.claim(&["--rounds", "1"]).exits(0).tool(0);
    assert_figures(&tool["metrics"]);
    assert!(
        tool["interval"]["low"].as_f64() < tool["interval"]["high"].as_f64(),
        "{tool}"
    );
    bench(&project, "verify --deep").exits(0);
    assert_figures(&super::in_shards(&project).tool(0)["metrics"]);
    project.write("bench.toml", engine("translate", "true"));
    assert_eq!(
        project.claim(&["--rounds", "1"]).exits(1).gates()[0],
        "fail"
    );
}
