//! `bench claim`, from a folder to a verdict.

mod source;

use serde_json::{Value, json};

use crate::support::{BUDGETS, Project, shared, shell_tool, with_rounds};

#[test]
fn three_commands_lead_from_a_folder_to_a_line_that_verifies() {
    let project = Project::new();
    for clip in 0..6 {
        project.write(
            &format!("texts/{clip}.txt"),
            format!("line {clip}\n").repeat(500),
        );
    }
    project.bench(&["init"]).exits(0);
    project
        .bench(&[
            "corpus", "import", "texts", "--task", "codec", "--name", "c",
        ])
        .exits(0);
    let ran = project.claim(&["--rounds", "2"]).exits(3);
    assert_eq!(
        ran.gates(),
        ["pass", "inconclusive", "inconclusive", "pass"]
    );
    assert_eq!(ran.stdout, project.read("ledger.jsonl"));
    project
        .bench(&["verify", "--deep"])
        .exits(0)
        .says("re-aggregated");
}

/// Five rounds can decide, and two shells have the same footprint.
const QUICK: &str = "[gate]\nspeed.confidence = 0.9\nfootprint.slack = '64MiB'\n";

fn race(engine: &str, reference: &str) -> Project {
    Project::with_corpus(
        1,
        &(shell_tool("engine", "ours", engine)
            + &shell_tool("reference", "theirs", reference)
            + QUICK),
    )
}

#[test]
fn a_win_and_a_loss_are_both_appended_and_counted() {
    let project = race(r#"cat "$1""#, r#"sleep 0.15; cat "$1""#);
    let win = project.claim(&[]).exits(0);
    assert_eq!(win.gates(), ["pass"; 4]);
    let loss = project
        .claim(&["--engine", "theirs", "--reference", "ours"])
        .exits(1);
    assert_eq!(loss.gates(), ["pass", "pass", "fail", "pass"]);
    let again = project.claim(&["--rounds", "1"]).exits(3).json();
    assert_eq!(
        again["body"]["attempt"],
        json!({"number": 2, "of": 2, "held": 1})
    );

    assert_eq!(project.ledger().len(), 3);
    project
        .bench(&["verify", "--deep"])
        .exits(0)
        .says("Verdicts upheld: 3");
    let first = win.json()["id"].as_str().unwrap()[7..15].to_owned();
    project
        .bench(&["show", &first])
        .exits(0)
        .says("The claim holds")
        .says("attempt 1 of 2, 1 held");
    project
        .bench(&["log"])
        .exits(0)
        .says("theirs against ours on c");
}

#[test]
fn every_figure_of_a_tool_is_recorded() {
    let project = race(r#"cat "$1""#, r#"cat "$1""#);
    let ran = project.claim(&["--rounds", "3"]).exits(3);
    let (tool, body) = (ran.tool(0), ran.json()["body"].clone());
    assert_eq!(
        (&tool["name"], &tool["role"], &ran.tool(1)["role"]),
        (&json!("ours"), &json!("engine"), &json!("reference"))
    );
    assert_eq!(tool["rounds_ns"].as_array().unwrap().len(), 3);
    let rounds = ["best", "median", "mean", "max"].map(|name| format!("/timing/rounds/{name}_ns"));
    let others = [
        "/timing/latency/p99_ns",
        "/timing/warm_ns",
        "/timing/clips_per_second",
        "/timing/cpu_use",
        "/peak_bytes",
        "/program_bytes",
    ];
    for pointer in rounds.iter().map(String::as_str).chain(others) {
        assert!(
            tool.pointer(pointer)
                .and_then(Value::as_f64)
                .is_some_and(|figure| figure > 0.0),
            "{pointer} in {tool}"
        );
    }
    assert_eq!(
        body["plan"]["tools"][0]["pins"]["programs"][0]["path"],
        "sh"
    );
    assert_eq!(body["machine"]["os"], std::env::consts::OS);
}

#[test]
fn the_train_split_never_holds() {
    let project = Project::with_corpus(1, &(shell_tool("engine", "ours", r#"cat "$1""#) + BUDGETS));
    project.claim(&["--rounds", "1"]).exits(0);
    project.write(
        "corpora/c.toml",
        project
            .read("corpora/c.toml")
            .replace("\"holdout\"", "\"train\""),
    );
    assert_eq!(
        project
            .claim(&["--rounds", "1", "--split", "train"])
            .exits(3)
            .gates(),
        ["pass"; 4]
    );
    project.claim(&[]).exits(2).says("holdout");
}

#[test]
fn references_alone_are_a_baseline() {
    let project = Project::with_corpus(2, &shell_tool("reference", "theirs", r#"cat "$1""#));
    let ran = project.claim(&[]).exits(3);
    assert_eq!(ran.gates(), ["skipped"; 4]);
    assert_eq!(ran.tool(0)["rounds_ns"].as_array().unwrap().len(), 5);
}

#[test]
fn a_missing_broken_or_unlike_reference_is_never_a_win() {
    let engine = shell_tool("engine", "ours", r#"cat "$1""#);
    for reference in [
        "[[reference]]\nname = 'gone'\ntask = 'output'\ncommand = ['no-such-program']\n".to_owned(),
        shell_tool("reference", "broken", "exit 1"),
        shell_tool("reference", "wrong", "echo no"),
        shell_tool("reference", "unlike", r#"cat "$1""#) + "config = 'other'\n",
    ] {
        let ran = Project::with_corpus(1, &format!("{engine}{reference}"))
            .claim(&[])
            .exits(3);
        assert_eq!(
            ran.gates(),
            ["pass", "skipped", "skipped", "skipped"],
            "{reference}"
        );
    }
}

#[test]
fn an_optional_reference_may_be_missing_and_the_line_says_so() {
    let gone = "[[reference]]\nname = 'gone'\ntask = 'output'\ncommand = ['no-such-program']\noptional = true\n";
    let project = Project::with_corpus(
        1,
        &(shell_tool("engine", "ours", r#"cat "$1""#) + gone + BUDGETS),
    );
    assert_eq!(
        project.claim(&["--rounds", "1"]).exits(0).tool(1)["missing"],
        true
    );
}

#[test]
fn with_no_truth_the_reference_s_output_is_the_truth() {
    let project = Project::new();
    project.write("data/a.txt", "b\na\n");
    project.import("output");
    let against_sort = |script| {
        project.write(
            "bench.toml",
            shell_tool("engine", "ours", script) + &shell_tool("reference", "sort", r#"sort "$1""#),
        );
        project.claim(&["--rounds", "1"]).gates()[0].clone()
    };
    assert_eq!(
        [against_sort("echo a; echo b"), against_sort(r#"cat "$1""#)],
        ["pass", "fail"]
    );
    project.write("bench.toml", shell_tool("engine", "ours", "true"));
    project.claim(&[]).exits(2).says("has no truth");
}

#[test]
fn results_are_given_for_each_class() {
    let project = Project::new();
    for (path, input) in [("easy/a", "x"), ("hard/b", "y")] {
        project.write(&format!("data/{path}.txt"), input);
        project.write(&format!("data/{path}.gt.txt"), "x");
    }
    project.import("output");
    project.write("bench.toml", shell_tool("engine", "ours", r#"cat "$1""#));
    let tool = project.claim(&[]).exits(1).tool(0);
    let rates = [
        &tool["metrics"],
        &tool["classes"]["easy"],
        &tool["classes"]["hard"],
    ]
    .map(|m| m["mismatch_rate"].as_f64().unwrap());
    assert_eq!(rates, [0.5, 0.0, 1.0]);
    project
        .bench(&["show", "ledger.jsonl", "--worst", "1"])
        .exits(0)
        .says("hard/b")
        .says("expected: x");
}

#[test]
fn a_codec_must_give_back_every_bit_without_the_original() {
    let project = Project::new();
    project.write("data/a.txt", "text ".repeat(200));
    project.import("codec");
    let claim = |encode: &str, decode: &str| {
        project.write("bench.toml", format!("[[engine]]\nname = 'ours'\ntask = 'codec'\ncommand = {encode}\ndecode_command = {decode}\n"));
        project.claim(&["--rounds", "1"])
    };
    let honest = claim("['gzip', '-n']", "['gzip', '-d']").tool(0);
    assert_eq!(honest["metrics"]["bytes_in"], 1000);
    assert!(
        honest["metrics"]["ratio"].as_f64().unwrap() < 0.1
            && honest["timing"]["decode_ns"].is_u64()
    );
    claim("['head', '-c', '999']", "['cat']")
        .exits(1)
        .says("the round trip gave 999 bytes");
    claim("['echo', '{input}']", "['xargs', 'cat']")
        .exits(1)
        .says("its decoder");
}

#[test]
fn a_spent_budget_leaves_speed_inconclusive_and_says_what_to_change() {
    let project = race(r#"cat "$1""#, r#"cat "$1""#);
    let ran = project
        .bench(&["claim", "--corpus", "corpora/c.toml", "--budget", "1ns"])
        .exits(3);
    assert!(!ran.stdout.contains('\x1b'), "piped output is plain");
    ran.says("5 rounds are the fewest that decide; raise --budget")
        .says("A round takes about");
}

#[test]
fn plain_best_of_n_is_named_in_every_view() {
    let project = race(r#"cat "$1""#, r#"cat "$1""#);
    let config = project.read("bench.toml").replace("0.9", "0");
    project.write("bench.toml", config + "speed.max_ratio = 1000\n");
    project
        .bench(&["claim", "--corpus", "corpora/c.toml", "--rounds", "2"])
        .exits(0)
        .says("best-of-N");
    project.bench(&["log"]).says("best-of-N");
    project.bench(&["show", "ledger.jsonl"]).says("best-of-N");
}

#[test]
fn a_cached_round_is_flagged_in_the_view() {
    let project = race(r#"cat "$1""#, r#"cat "$1""#);
    let line = project.claim(&["--rounds", "2"]).json();
    project.write("line.json", with_rounds(line, [&[900, 1], &[200, 200]]));
    project
        .bench(&["show", "line.json"])
        .says("round 2: flagged");
}

#[test]
#[ignore = "needs BENCH_TEST_DATA, zstd and xz"]
fn zstd_is_measured_against_gzip_and_xz_on_real_text() {
    let project = Project::new();
    project
        .bench(&[
            "init", "--recipe", "zstd", "--recipe", "gzip", "--recipe", "xz",
        ])
        .exits(0);
    let data = shared("data/asr/earnings21");
    project
        .bench(&[
            "corpus",
            "import",
            data.to_str().unwrap(),
            "--task",
            "codec",
            "--name",
            "c",
        ])
        .exits(0);
    let ran = project
        .claim(&["--engine", "zstd-3", "--rounds", "9"])
        .exits(1);
    assert_eq!(
        ran.gates()[..2],
        ["pass", "fail"],
        "xz is more than 5% smaller"
    );
    assert!(!ran.gates().contains(&"skipped".to_owned()));
    project.bench(&["verify", "--deep"]).exits(0);
}

#[test]
fn the_sentence_says_when_a_few_slow_rounds_undo_the_win() {
    let cat = |role, name| crate::support::shell_tool(role, name, "cat $1");
    let project = Project::with_corpus(2, &(cat("engine", "ours") + &cat("reference", "theirs")));
    let mut line = project.claim(&["--rounds", "16"]).json();
    // The real rounds' waits for a processor are not those of the scripted ones.
    for tool in line["body"]["evidence"]["tools"].as_array_mut().unwrap() {
        tool["waits_ns"] = serde_json::json!([]);
    }
    for (slowest, is_told) in [(12, false), (1450, true)] {
        let ours = [&[10; 15][..], &[slowest]].concat();
        project.write(
            "line.json",
            crate::support::with_rounds(line.clone(), [&ours, &[50; 16]]),
        );
        let shown = project.bench(&["show", "line.json"]).says("5.0× as fast");
        let text = benchclaim_types::text::single_spaced(&shown.stdout);
        assert_eq!(text.contains("2.0× as long on average"), is_told, "{text}");
        assert_eq!(text.contains("on average"), is_told, "{text}");
    }
}
