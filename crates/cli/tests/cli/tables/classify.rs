//! The task `classify`.

use serde_json::{Value, json};

use super::{bench, engine, import};
use crate::support::Project;

/// What a tool is to say, and the truth. The F1 of `cat` is 2/3, of `dog` 1/2, and of the others 0.
const ROWS: [(&str, &str); 6] = [
    ("cat", "cat"),
    ("cat", "cat"),
    ("dog", "cat"),
    ("dog", "dog"),
    ("cat", "emu"),
    ("fox", "dog"),
];

fn assert_figures(metrics: &Value, [cat, dog, emu]: [&str; 3]) {
    for (name, wanted) in [
        ("accuracy", 0.5),
        ("macro_f1", (2.0 / 3.0 + 0.5) / 4.0),
        ("weighted_f1", 0.5),
        ("unknown_answers", 1.0),
        (cat, 2.0 / 3.0),
        (dog, 0.5),
        (emu, 0.0),
    ] {
        assert!(
            (metrics[name].as_f64().unwrap() - wanted).abs() < 1e-12,
            "{name} in {metrics}"
        );
    }
}

fn project(flags: &str) -> Project {
    let project = Project::new();
    let rows = ROWS
        .iter()
        .zip(0..)
        .map(|((said, truth), n)| format!("{said} {n},{truth}\n"));
    project.write("t.csv", format!("text,label\n{}", String::from_iter(rows)));
    import(
        &project,
        &format!("t.csv --task classify --holdout 1 --input text --truth label {flags}"),
    )
    .exits(0);
    project.write("bench.toml", engine("classify", r#"cut -d' ' -f1 "$1""#));
    project
}

#[test]
fn files_give_the_same_figures_in_any_layout() {
    let project = Project::new();
    let each = |line: fn(usize, &str, &str) -> String| {
        String::from_iter(ROWS.iter().enumerate().map(|(n, it)| line(n, it.0, it.1)))
    };
    project.write(
        "both.csv",
        "text,label,prediction\n".to_owned()
            + &each(|n, said, truth| format!("t{n},{truth},{said}\n")),
    );
    project.write("truth.txt", each(|_, _, truth| format!("{truth}\r\n")));
    project.write("said.txt", each(|_, said, _| format!("{said}\n")));
    project.write(
        "truth.jsonl",
        each(|n, _, truth| format!("{}\n", json!({"id": format!("u{n}"), "gist": truth}))),
    );
    let keyed = each(|n, said, _| format!("u{n}\t{said}\n"));
    project.write("said.tsv", Vec::from_iter(keyed.lines().rev()).join("\n"));
    let score = |files: &str| bench(&project, &format!("score classify --truth {files}"));
    for files in [
        "both.csv --predictions both.csv",
        "both.csv --predictions said.txt",
        "truth.txt --predictions said.txt",
        "truth.jsonl --truth-column gist --predictions said.tsv",
        "truth.jsonl --truth-column gist --predictions said.txt",
    ] {
        let scores = score(&format!("{files} --json"))
            .exits(0)
            .says("no label of the truth, and count as wrong: fox")
            .json();
        assert_figures(&scores["metrics"], ["f1.cat", "f1.dog", "f1.emu"]);
        assert_eq!(
            scores["confusion"][1],
            json!({"truth": "cat", "prediction": "dog", "count": 1})
        );
    }
    score("truth.txt --predictions said.txt --worst 1")
        .says("truth \\ answer  cat  dog  emu  (other)  precision  recall     F1")
        .says("dog               0    1    0        1      0.500   0.500  0.500")
        .says("3: `cat` taken for `dog`");
    score("truth.jsonl --predictions said.txt")
        .exits(2)
        .says("give --truth-column one of: gist, id");
    project.write("odd.csv", "label,mine\ncat,dog\n");
    project.write("copy.csv", "label,mine\ncat,dog\n");
    score("odd.csv --predictions odd.csv")
        .exits(2)
        .says("give --predictions-column");
    score("odd.csv --predictions copy.csv")
        .exits(2)
        .says("a copy of the truth");
}

#[test]
fn numbers_booleans_and_places_in_a_list_are_the_labels_that_they_spell() {
    let project = Project::new();
    for (truth, said, flags) in [
        ("1.0\n0.0\nTrue\n", "1\n 0 \ntrue\n", ""),
        (
            "12\n0\n",
            "1.200000000000000000e+01\n0.000000000000000000e+00\n",
            "",
        ),
        ("1\n0\n", "pos\nneg\n", r#"--option labels=["neg","pos"]"#),
        ("caf\u{e9}\n", "cafe\u{301}\n", ""),
    ] {
        project.write("t.txt", truth);
        project.write("p.txt", said);
        let ran = bench(
            &project,
            &format!("score classify --json --truth t.txt --predictions p.txt {flags}"),
        );
        assert_eq!(ran.exits(0).json()["metrics"]["macro_f1"], 1.0, "{truth}");
    }
}

#[test]
fn a_claim_has_an_interval_and_publishes_no_private_label() {
    let project = project("--option metric=macro_f1");
    let tool = project.claim(&["--rounds", "1"]).exits(0).tool(0);
    assert_figures(&tool["metrics"], ["f1.0", "f1.1", "f1.2"]);
    assert!(
        tool["interval"]["low"].as_f64() < tool["interval"]["high"].as_f64(),
        "{tool}"
    );
    bench(&project, "verify --deep").exits(0);
    let mut grep = project.command("grep", &["-rw", "emu", "ledger.jsonl", "evidence"]);
    assert_eq!(grep.status().unwrap().code(), Some(1));
    project.commit("Publish the corpus");
    let line = project.claim(&["--rounds", "1"]).exits(0).json();
    bench(
        &project,
        &format!("show {} --worst", line["id"].as_str().unwrap()),
    )
    .exits(0)
    .says("truth \\ answer  cat  dog  emu");
}

#[test]
fn shards_give_the_figures_of_the_whole() {
    let project = project(r#"--option labels=["emu","dog","cat"]"#);
    let merged = super::in_shards(&project);
    assert_figures(&merged.tool(0)["metrics"], ["f1.cat", "f1.dog", "f1.emu"]);
}

#[test]
fn a_tool_that_never_gives_a_label_fails_correctness() {
    let project = project("");
    project.write("bench.toml", engine("classify", "echo LABEL_1"));
    assert_eq!(
        project.claim(&["--rounds", "1"]).exits(1).gates()[0],
        "fail"
    );
}

#[test]
fn a_folder_s_name_is_the_label_of_its_files() {
    let project = Project::new();
    project.write("data/cat/1.txt", "cat");
    project.write("data/dog/2.txt", "emu");
    project.import("classify");
    project.write("bench.toml", engine("classify", r#"cat "$1""#));
    assert_eq!(
        project.claim(&["--rounds", "1"]).exits(0).tool(0)["metrics"]["accuracy"],
        0.5
    );
}

#[test]
fn the_f1_under_a_number_is_that_of_the_label_which_spells_it() {
    let project = Project::new();
    project.write("t.csv", "text,label\n-1,-1\n0,0\n1,1\n1+,1+\n");
    import(
        &project,
        "t.csv --task classify --holdout 1 --input text --truth label",
    )
    .exits(0);
    let bound = "quality.metrics.'f1.1'.floor = 0.9\n";
    project.write(
        "bench.toml",
        engine("classify", r#"sed 's/^1$/-1/' "$1""#) + bound,
    );
    let ran = project.claim(&["--rounds", "1"]).exits(1);
    assert_eq!(ran.gates()[..2], ["pass", "fail"]);
    for (name, wanted) in [
        ("f1.-1", 2.0 / 3.0),
        ("f1.0", 1.0),
        ("f1.1", 0.0),
        ("f1.100000", 1.0),
    ] {
        let found = ran.tool(0)["metrics"][name].as_f64().unwrap();
        assert!((found - wanted).abs() < 1e-12, "{name} is {found}");
    }
    bench(&project, "verify --deep").exits(0);
}

#[test]
fn tables_whose_first_columns_show_another_order_are_not_paired_by_order() {
    let project = Project::new();
    let score = |key: &str, rows: &str| {
        project.write("t.csv", format!("{key},label\n2,c\n0,a\n1,b\n"));
        project.write("p.csv", format!("{key},prediction\n{rows}"));
        bench(
            &project,
            "score classify --json --truth t.csv --predictions p.csv",
        )
    };
    for key in ["PassengerId", ""] {
        score(key, "0,a\n1,b\n2,c\n")
            .exits(2)
            .says("in another order")
            .says("name it `id`");
    }
    for (key, rows) in [
        ("id", "0,a\n1,b\n2,c\n"),
        ("", "2,c\n0,a\n1,b\n"),
        ("", "7,c\n8,a\n9,b\n"),
    ] {
        assert_eq!(score(key, rows).exits(0).json()["metrics"]["accuracy"], 1.0);
    }
}
