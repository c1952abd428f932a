//! The scorers beside scikit-learn and sacrebleu.

use serde_json::Value;

use super::bench;
use crate::support::{Project, Ran, shared};

/// `peers.py` writes each case's files, and prints its flags and the peer's figures.
fn agree(task: &str, fewest: usize) {
    let (project, data) = (Project::new(), shared("data"));
    let arguments = ["-c", include_str!("peers.py"), task, data.to_str().unwrap()];
    let cases = Ran::from(project.command("python3", &arguments).output().unwrap())
        .exits(0)
        .stdout;
    assert!(cases.lines().count() >= fewest, "{cases}");
    for case in cases.lines() {
        let case: Value = serde_json::from_str(case).unwrap();
        let flags = case["flags"].as_str().unwrap();
        let ours = bench(&project, &format!("score {task} --json {flags}"))
            .exits(0)
            .json();
        for (name, theirs) in case["metrics"].as_object().unwrap() {
            let own = &ours["metrics"][name];
            let gap = own.as_f64().unwrap_or(f64::NAN) - theirs.as_f64().unwrap();
            assert!(gap.abs() < 1e-9, "{flags}: {name} is {own}, not {theirs}");
        }
    }
}

#[test]
#[ignore = "needs scikit-learn and the shared data"]
fn classify_gives_scikit_learn_s_figures() {
    agree("classify", 40);
}

#[test]
#[ignore = "needs sacrebleu and the shared data"]
fn translate_gives_sacrebleu_s_figures() {
    agree("translate", 100);
}
