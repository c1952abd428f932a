//! `bench sweep`.

use serde_json::{Value, json};

use crate::support::{Project, Ran, shell_tool};

fn sweep(project: &Project, more: &str) -> Ran {
    let arguments = format!("sweep --corpus corpora/c.toml --rounds 1 {more}");
    project.bench(&arguments.split(' ').collect::<Vec<_>>())
}

fn column(sweep: &Value, key: &str) -> Value {
    sweep["rows"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row[key].clone())
        .collect()
}

#[test]
fn each_value_of_a_parameter_is_a_line_under_its_own_name() {
    let project = Project::with_corpus(2, &shell_tool("engine", "=cut<", "head -c {width} \"$1\""));
    let ran = sweep(
        &project,
        "--parameter width --values 2,50 --csv s.csv --plot s.svg --json",
    )
    .exits(0);
    let figures: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!(column(&figures, "quality"), json!([1.0, 0.0]));
    assert!(figures["fits"]["=cut<"]["exponent"].is_number());
    assert!(project.read("ledger.jsonl").contains("=cut< (width=50)"));
    assert_eq!(project.read("s.csv").matches(",\"'=cut<\",").count(), 2);
    assert!(
        project
            .read("s.svg")
            .contains("=cut&lt;: time grows as width^")
    );
    project.bench(&["verify"]).exits(0);
}

#[test]
fn with_no_placeholder_the_engine_gets_a_flag() {
    let project = Project::with_corpus(
        1,
        &shell_tool(
            "engine",
            "e",
            "[ \"$2 $3\" = '--beam 7' ] && cat \"$1\"; true",
        ),
    );
    let ran = sweep(&project, "--parameter beam --values 1,7 --no-append --json").exits(0);
    assert_eq!(
        column(&serde_json::from_str(&ran.stdout).unwrap(), "quality"),
        json!([1.0, 0.0])
    );
    assert!(!project.path("ledger.jsonl").exists());
}

#[test]
fn a_property_divides_the_clips_and_no_part_holds_as_a_claim() {
    let project = Project::with_corpus(12, &shell_tool("engine", "e", "cat \"$1\""));
    let ran = sweep(&project, "--property bytes --sample 5 --json").exits(0);
    let figures: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!(column(&figures, "x"), json!([7.0, 8.0]));
    assert_eq!(column(&figures, "clips"), json!([5, 2]));
    assert_eq!(
        column(&figures, "outcome"),
        json!(["undecided", "undecided"])
    );
    assert!(
        sweep(&project, "--property size")
            .exits(2)
            .stderr
            .contains("choose one of: bytes")
    );
    assert!(
        sweep(&project, "--property bytes --values big")
            .exits(2)
            .stderr
            .contains("not a number")
    );
}

#[test]
fn no_figure_is_written_over_a_file_that_the_sweep_needs() {
    let project = Project::with_corpus(1, &shell_tool("engine", "e", "cat"));
    for flag in ["--csv ledger.jsonl", "--plot corpora/c.toml"] {
        sweep(&project, &format!("--property bytes {flag}"))
            .exits(2)
            .says("cannot replace");
    }
    assert!(!project.path("ledger.jsonl").exists());
}

#[test]
fn each_scenario_has_its_own_rows() {
    let scenarios = "[[scenario]]\nname = 'one'\n[[scenario]]\nname = 'two'\n";
    let project = Project::with_corpus(1, &(shell_tool("engine", "e", "cat \"$1\"") + scenarios));
    let ran = sweep(&project, "--parameter beam --values 1 --no-append --json").exits(0);
    let figures = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!(column(&figures, "tool"), json!(["e in one", "e in two"]));
}
