//! A change beside its base.

use serde_json::json;

use super::{configure, project};
use crate::support::{Project, Ran, shell_tool};

fn against_main(project: &Project) -> Ran {
    project.claim(&["--baseline", "main", "--no-append"])
}

/// A project with no truths, no rival and no budget, on a branch from `main`.
fn change(script: &str, files: &[(&str, &str)]) -> Project {
    let project = Project::new();
    project.write("data/a.txt", "a");
    project.import("output");
    project.write("bench.toml", shell_tool("engine", "ours", script));
    files
        .iter()
        .for_each(|(name, text)| project.write(name, text));
    project.commit("first");
    project.git(&["checkout", "-qb", "change"]);
    project
}

#[test]
fn an_engine_that_runs_the_same_files_passes_with_no_race() {
    let project = change(". ./lib.sh", &[("lib.sh", "cat $1"), ("test.sh", "1")]);
    for file in ["README.md", "test.sh"] {
        project.write(file, "changed");
        project.commit("a change");
        assert_eq!(
            against_main(&project).exits(0).tool(0)["rounds_ns"],
            json!([])
        );
    }
    project.write("lib.sh", "echo garbage");
    against_main(&project).exits(1);
}

#[test]
fn an_engine_that_is_installed_outside_is_not_compared_with_itself() {
    for script in ["../tool $1", ". ./run.sh"] {
        let project = Project::new();
        let tool = project.path("../tool");
        std::fs::copy("/bin/cat", &tool).unwrap();
        let run = format!("{} $1", tool.display());
        let script = script.replace("../tool $1", &run);
        let changed = change(&script, &[("run.sh", &run), ("tool.c", "1")]);
        changed.write("tool.c", "2");
        changed.commit("a change");
        let ran = against_main(&changed).exits(3).says("races itself");
        assert_eq!(ran.gates(), ["pass", "skipped", "skipped", "skipped"]);
    }
}

#[test]
fn a_change_can_tighten_its_bounds_and_cannot_loosen_them() {
    let project = project("cat $1", &[]);
    project.git(&["checkout", "-qb", "change"]);
    configure(
        &project,
        "speed.p99 = '60s'",
        "speed.baseline_ratio = 50\nfootprint.baseline_ratio = 1.01",
    );
    let policy = &against_main(&project).json()["body"]["plan"]["policy"];
    let bounds = [
        &policy["speed"]["baseline_ratio"],
        &policy["speed"]["p99_ns"],
        &policy["footprint"]["baseline_ratio"],
    ];
    assert_eq!(json!(bounds), json!([1.1, 60_000_000_000u64, 1.01]));
}

#[test]
fn a_change_is_raced_if_it_hides_its_files_or_adds_to_a_folder_that_is_listed() {
    let is_raced = |project: &Project| {
        project.commit("a change");
        let ran = project.claim(&["--baseline", "main", "--no-append", "--rounds", "1"]);
        ran.tool(0)["rounds_ns"] != json!([])
    };
    let project = change(". ./lib.sh", &[("lib.sh", "cat $1")]);
    project.write("lib.sh", "true; cat $1");
    project.write(
        "bench.toml",
        project.read("bench.toml") + "[release]\nignore = ['*']",
    );
    assert!(is_raced(&project));

    let project = change(
        ". ./lib.sh",
        &[("lib.sh", "true rules/*; cat $1"), ("rules/a", "")],
    );
    project.write("other/b", "");
    assert!(!is_raced(&project));
    project.write("rules/more/b", "");
    assert!(is_raced(&project));
}

#[test]
fn a_module_that_setup_installs_outside_is_not_compared_with_itself() {
    let outside = Project::new();
    let installed = outside.path("lib.sh").display().to_string();
    let project = change(
        ". ./run.sh",
        &[("run.sh", &format!(". {installed}")), ("lib.sh", "cat $1")],
    );
    let setup = format!("setup = ['sh', '-c', 'sleep 0.1; cp lib.sh {installed}']");
    project.write("bench.toml", project.read("bench.toml") + &setup);
    project.commit("a setup");
    project.git(&["branch", "-f", "main"]);
    project.write("lib.sh", "true; cat $1");
    project.commit("a change");
    against_main(&project).exits(3).says("races itself");
}
