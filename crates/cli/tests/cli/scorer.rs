//! Claims whose quality is an outside scorer's.

use serde_json::{Value, json};

use crate::support::{Project, Ran, shell_tool};

/// Scores each item 1 if its prediction holds `clip`, and 0 if not.
const MARKER: &str = r#"awk -F'"id":"' '
    { split($2, id, "\""); hit = /"prediction":"clip/; sum += hit; items = items comma "\"" id[1] "\":" hit; comma = "," }
    END { print "{\"metrics\":{\"hits\":" sum / NR "},\"items\":{" items "}}" }'"#;

fn project(engine: &str, scorer: &str, more: &str) -> Project {
    project_of(4, engine, scorer, more)
}

fn project_of(clips: usize, engine: &str, scorer: &str, more: &str) -> Project {
    let table =
        format!("[[scorer]]\nname = 'mine'\ncommand = ['sh', 'score.sh', '{{metric}}']\n{more}\n");
    let project = Project::with_corpus(
        clips,
        &(table + &shell_tool("reference", "all", "cat $1") + engine),
    );
    project.write("score.sh", scorer);
    project
}

fn claim(project: &Project, rounds: &str) -> Ran {
    let options =
        ["scorer=mine", "metric=hits", "direction=higher"].map(|option| ["--option", option]);
    project.claim(&[options.as_flattened(), &["--rounds", rounds]].concat())
}

#[test]
fn the_scorer_is_pinned_and_decides_quality_and_is_not_run_to_verify() {
    let engine = shell_tool(
        "engine",
        "half",
        "tr -d '\\n' <$1 | sed 's/clip [0-4]/other/'",
    );
    let project = project_of(10, &engine, &format!("echo run >>runs; {MARKER}"), "");
    let ran = claim(&project, "1").exits(1);
    assert_eq!(ran.gates()[..2], ["pass", "fail"]);
    assert_eq!(
        [0, 1].map(|tool| ran.tool(tool)["metrics"]["hits"].as_f64()),
        [Some(0.5), Some(1.0)]
    );
    assert!(ran.tool(0)["interval"]["low"].as_f64().unwrap() < 0.5);
    let helper = &ran.json()["body"]["plan"]["helpers"][0];
    assert_eq!(
        (&helper["kind"], &helper["pins"]["programs"][1]["path"]),
        (&json!("scorer"), &json!("score.sh"))
    );
    project
        .bench(&["verify", "--deep"])
        .exits(0)
        .says("re-aggregated");
    assert_eq!(project.read("runs"), "run\nrun\n");
}

#[test]
fn the_scorer_gets_the_metrics_name_and_each_clips_texts_and_files() {
    let scorer = r#"echo $1 >metric; head -n 1 >request; test -e first || cp request first
        test -e files || cat $(grep -o '_file":"[^"]*' request | cut -c9-) >files; echo '{"score": 1}'"#;
    let project = project(&shell_tool("engine", "same", "cat $1"), scorer, "");
    let ran = claim(&project, "1");
    assert_eq!(
        (ran.gates()[1].as_str(), &ran.tool(0)["interval"]),
        ("inconclusive", &Value::Null)
    );
    let request: Value = serde_json::from_str(&project.read("first")).unwrap();
    assert_eq!(
        [&request["id"], &request["prediction"], &request["truth"]],
        ["0", "clip 0\n", "clip 0\n"]
    );
    assert_eq!(
        [project.read("metric"), project.read("files")],
        ["hits\n".to_owned(), "clip 0\n".repeat(4)]
    );
}

#[test]
fn a_figure_that_is_no_mean_is_tested_by_leaving_parts_out() {
    let pooled =
        r#"awk '{ sum += /"prediction":"clip/ } END { print "{\"score\":" sqrt(sum / NR) "}" }'"#;
    let quality = |script: &str, bound: &str| {
        let engine = shell_tool("engine", "ours", script) + bound;
        let project = project_of(24, &engine, pooled, "");
        let ran = claim(&project, "1");
        assert_eq!(ran.tool(1)["spread"]["parts"], 20);
        project.bench(&["verify", "--deep"]).exits(0);
        ran.gates()[1].clone()
    };
    assert_eq!(quality("sed 's/clip 1/other/' $1", ""), "fail");
    assert_eq!(quality("sed 's/clip 23/other/' $1", ""), "inconclusive");
    assert_eq!(
        quality("sed 's/clip 23/other/' $1", "[gate]\nquality.margin = 0.2"),
        "pass"
    );
}

#[test]
fn a_scorer_that_crashes_hangs_or_skips_items_gives_no_score() {
    for (scorer, more, cause) in [
        (
            r#"echo '{"score": 1}'; echo no java >&2; exit 1"#,
            "",
            "no java",
        ),
        ("sleep 60", "timeout = '200ms'", "timeout"),
        (
            r#"echo '{"score": 1, "items": {"0": 1}}'"#,
            "",
            "scored 1 items, and was given 4",
        ),
    ] {
        let project = project(&shell_tool("engine", "same", "cat $1"), scorer, more);
        let ran = claim(&project, "1").says(cause);
        assert_ne!(ran.code, Some(0));
        assert_eq!(
            (ran.gates()[1].as_str(), &ran.tool(0)["metrics"]["hits"]),
            ("skipped", &Value::Null)
        );
        project.bench(&["verify", "--deep"]).exits(0);
    }
}

#[test]
fn a_tool_that_is_not_deterministic_is_scored_over_all_rounds() {
    // The warm-up and the first three rounds take 16 calls, and the last round is wrong.
    let script = "echo >>calls; if [ $(wc -l <calls) -le 16 ]; then cat $1; else echo other; fi";
    let project = project(
        &(shell_tool("engine", "fickle", script) + "deterministic = false\n"),
        MARKER,
        "",
    );
    assert_eq!(claim(&project, "4").tool(0)["metrics"]["hits"], 0.75);
    project.bench(&["verify", "--deep"]).exits(0);
}

#[test]
fn a_scorer_that_is_not_declared_stops_the_claim() {
    let project = Project::with_corpus(1, &shell_tool("engine", "same", "cat $1"));
    claim(&project, "1").exits(2).says("[[scorer]]");
    assert!(project.ledger().is_empty());
}

#[test]
fn the_scorer_is_given_the_references_output_as_text_and_as_a_file() {
    let scorer = r#"tee -a asked.log | sed 's/.*"reference_file":"\([^"]*\)".*/\1/' | xargs cat >> files.log
        echo '{"score":1}'"#;
    let project = project_of(1, &shell_tool("engine", "e", "echo own"), scorer, "");
    assert_eq!(claim(&project, "1").gates()[0], "pass");
    let asked: Value = project
        .read("asked.log")
        .lines()
        .next()
        .unwrap()
        .parse()
        .unwrap();
    assert_eq!(
        (&asked["prediction"], &asked["reference"]),
        (&json!("own\n"), &json!("clip 0\n"))
    );
    assert_eq!(project.read("files.log"), "clip 0\n".repeat(2));
}
