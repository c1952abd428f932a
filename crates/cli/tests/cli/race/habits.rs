//! The flags that come from hyperfine.

use std::process::Stdio;

use serde_json::{Value, json};

use super::{race, with_tree};
use crate::interrupted::{signal, wait_until};
use crate::support::{BENCH, Project, Ran};

#[test]
fn setup_and_cleanup_run_once_and_prepare_before_every_run() {
    let project = Project::new();
    let note = |word: &str| format!("'echo {word} >> steps.log'");
    let flags = format!("-w 2 -s {} -p {} -c {}", note("s"), note("p"), note("c"));
    race(&project, &format!("{} {flags}", note("run")))
        .exits(0)
        .says("after an untimed step");
    // A command that leaves a file behind is traced once more after its rounds.
    assert_eq!(
        project.read("steps.log"),
        format!("s\n{}c\n", "p\nrun\n".repeat(2 + 2 + 1))
    );
    race(&project, "false -c 'touch cleaned'").exits(1);
    assert!(project.path("cleaned").exists());
    race(&project, "true -s false").exits(2).says("--setup");
    race(&project, "true -p false")
        .exits(1)
        .says("its prepare command exited");
}

#[test]
fn ctrl_c_saves_nothing_and_says_that_the_cleanup_is_left_to_do() {
    let project = Project::new();
    let hangs = "touch began; sleep 60";
    let mut command = project.command(BENCH, &["race", hangs, "-c", "true", "--save", "s"]);
    let piped = command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let child = piped.spawn().unwrap();
    wait_until(|| project.path("began").exists());
    assert!(signal(&project, "INT", &child.id().to_string()));
    Ran::from(child.wait_with_output().unwrap())
        .exits(2)
        .says("stopped --cleanup too");
    assert!(!project.path("corpora").exists());
}

#[test]
fn setup_may_make_the_input_which_is_then_on_standard_input() {
    let project = Project::new();
    race(
        &project,
        "cat 'echo made' -s 'echo made > data' --input data",
    )
    .exits(0)
    .says("the same output");
    race(&project, "cat true --input null").exits(0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_that_prepare_makes_anew_is_no_kept_result_and_one_that_it_brings_back_is() {
    let state = |prepare: &str| {
        let commands = "'cat cache || echo a | tee cache; cp cache saved' 'echo a'";
        let ran = race(&Project::new(), &format!("{commands} -p '{prepare}' -p ''")).exits(0);
        let said = ran.says("the same output").stdout;
        let (_, rest) = said.split_once("earlier runs left: ")?;
        rest.split('.').next().map(String::from)
    };
    assert_eq!(state("true").unwrap(), "cache");
    assert_eq!(state("rm -f cache"), None);
    assert_eq!(state("echo a > cache"), None);
    assert_eq!(
        state("rm -f cache; cp saved cache || true").unwrap(),
        "saved"
    );
}

#[test]
fn prepare_may_change_the_copy_that_a_command_only_reads() {
    let project = with_tree();
    race(
        &project,
        "'cat a.txt' 'printf \"pear\\napple\\nnew\"' --in src -p 'echo new >> a.txt'",
    )
    .exits(0);
    assert_eq!(project.read("src/a.txt"), "pear\napple\n");
}

#[test]
fn a_variable_of_the_users_is_passed_only_when_asked_and_never_recorded() {
    let project = Project::new();
    race(&project, "'echo $OF_THE_USER'")
        .exits(2)
        .says("--env OF_THE_USER");
    race(&project, "'printenv OF_THE_USER'")
        .exits(1)
        .says("--env OF_THE_USER");
    let ran = race(
        &project,
        "'echo $OF_THE_USER' 'printenv OF_THE_USER' --env OF_THE_USER --json",
    );
    assert!(!ran.exits(0).stdout.contains("secret value"));
    race(&project, "'printenv A' 'echo x{n}' --env A=x{n} -L n 1,2").exits(0);
    race(
        &project,
        "'echo $OF_THE_USER |' 'echo \\$OF_THE_USER \\|' -N",
    )
    .exits(0);
}

#[test]
fn the_exports_have_hyperfines_shape_and_order() {
    let project = Project::new();
    race(
        &project,
        "'exit {n}' 'false | true' -P n 9 10 -i --export-json t.json --export-markdown t.md",
    )
    .exits(0)
    .says("different statuses: 9 and 1");
    let results: Value = project.read("t.json").parse().unwrap();
    let results = results["results"].as_array().unwrap();
    let told = results
        .iter()
        .map(|it| json!([it["command"], it["parameters"], it["exit_codes"]]));
    let wanted = json!([
        ["exit 9", { "n": "9" }, [9, 9]],
        ["false | true", { "n": "9" }, [1, 1]],
        ["exit 10", { "n": "10" }, [10, 10]],
        ["false | true", { "n": "10" }, [1, 1]],
    ]);
    assert_eq!(Value::from_iter(told), wanted);
    let figure = |key: &str| results[0][key].as_f64().unwrap();
    let times: Vec<f64> = serde_json::from_value(results[0]["times"].clone()).unwrap();
    assert_eq!(
        (figure("min"), figure("max")),
        (times[0].min(times[1]), times[0].max(times[1]))
    );
    assert!((figure("mean") - (times[0] + times[1]) / 2.0).abs() < 1e-8);
    assert!(cfg!(not(target_os = "linux")) || figure("user") + figure("system") > 0.0);

    let table = project.read("t.md");
    let rows: Vec<_> = table.lines().collect();
    assert!(rows[0].starts_with("| Command | Mean [") && rows[0].ends_with("] | Relative |"));
    assert_eq!(rows[1], "|:---|---:|---:|---:|---:|");
    assert!(
        rows[3].starts_with("| `false \\| true (n = 9)` | "),
        "{table}"
    );
    assert_eq!(
        rows.iter().filter(|row| row.ends_with("| 1.00 |")).count(),
        1
    );
}
