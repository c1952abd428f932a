//! A real validator and `bench` give the same answer on good files and on bad ones.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use serde_json::{Value, json};

use super::{keys_of, parts, schema};
use crate::support::{Project, Ran, repository};

/// Files that use every key.
const CONFIG: &str = include_str!("../../../fixtures/every-key/bench.toml");
const MANIFEST: &str = include_str!("../../../fixtures/every-key/manifest.toml");

/// The paths of those `files` that the schema `name` refuses, each with a fault.
fn refused(name: &str, files: &[(String, String)]) -> BTreeMap<String, Value> {
    let project = Project::new();
    project.write("schema.json", schema(name).to_string());
    let mut arguments = vec!["--output-format", "json", "--schemafile", "schema.json"];
    for (path, text) in files {
        project.write(path, text);
        arguments.push(path);
    }
    let ran = project.command("check-jsonschema", &arguments).output();
    let report = Ran::from(ran.unwrap()).json();
    assert!(
        report["parse_errors"].as_array().is_none_or(Vec::is_empty),
        "{report}"
    );
    let errors = report["errors"].as_array().unwrap().iter();
    errors
        .map(|error| (error["filename"].as_str().unwrap().into(), error.clone()))
        .collect()
}

/// Asserts that the schema `name` takes all of `good`, and none of `bad`.
fn assert_sorts(name: &str, good: Vec<(String, String)>, bad: Vec<(String, String)>) {
    let mut refused = refused(name, &[good, bad.clone()].concat());
    for (path, text) in bad {
        assert!(refused.remove(&path).is_some(), "{path} is valid:\n{text}");
    }
    assert!(refused.is_empty(), "{refused:#?}");
}

/// The tracked files that match `pattern` and have one of `lines`, with their texts.
fn tracked(pattern: &str, lines: &str) -> Vec<(String, String)> {
    let top = repository("").display().to_string();
    let paths = Project::new().git(&["-C", &top, "grep", "-lE", lines, "--", pattern]);
    let read = |path: &str| (path.into(), fs::read_to_string(repository(path)).unwrap());
    paths.lines().map(read).collect()
}

/// Copies of `text`, each with one change, which `accepts` must refuse.
fn spoiled(
    text: &str,
    changes: &[(&str, &str)],
    accepts: fn(&str) -> bool,
) -> Vec<(String, String)> {
    assert!(accepts(text));
    let each = changes.iter().enumerate().map(|(number, (was, now))| {
        let changed = text.replacen(was, now, 1);
        assert!(!accepts(&changed), "bench accepts {now:?} for {was:?}");
        (format!("bad/{number}.toml"), changed)
    });
    each.collect()
}

#[test]
fn the_fixtures_use_every_key() {
    for (name, text) in [("config", CONFIG), ("manifest", MANIFEST)] {
        let (root, file) = (schema(name), toml::from_str::<Value>(text).unwrap());
        for table in parts(&root) {
            let wanted: BTreeSet<_> = keys_of(&table["properties"]).collect();
            let fits = |part: &&Value| keys_of(part).all(|key| wanted.contains(key));
            let used = parts(&file).into_iter().filter(fits).flat_map(keys_of);
            assert_eq!(wanted, used.collect(), "{name}");
        }
    }
}

#[test]
#[cfg(all(feature = "codegen", feature = "repair", feature = "speech"))]
#[ignore = "needs check-jsonschema"]
fn every_config_and_recipe_is_valid_and_bad_ones_are_not() {
    let good = tracked(
        "*.toml",
        r"^\[\[(engine|reference|judge|scorer|model|language)\]\]",
    );
    assert!(good.len() > 30);
    let changes = [
        ("timeout = \"60s\"", "timeuot = \"60s\""),
        ("timeout = \"60s\"", "timeout = \"60\""),
        ("max_output = \"1GiB\"", "max_output = \"1 gallon\""),
        ("task = \"codec\"", "task = \"codek\""),
        ("task = \"codec\"", ""),
        ("command = [\"cat\"]", "command = []"),
        ("command = [\"cat\"]", ""),
        (
            "command = [\"cat\"]",
            "command = [\"cat\"]\nserve_command = [\"cat\"]",
        ),
        ("clock = \"cpu\"", "clock = \"sun\""),
        ("confidence = 0.99", "confidence = 1.0"),
        ("max_rounds = 80", "max_rounds = 0"),
        ("api = \"mock\"", ""),
        ("concurrency = 4", "concurrency = 0"),
        ("price = { input = 1, output = 2 }", ""),
        ("extension = \"our\"", ""),
        ("pointer = \"/id\"", "pointer = \"id\""),
        ("[release]", "[releases]"),
    ];
    let accepts = |text: &str| benchclaim_runner::Config::parse(text, "b.toml".as_ref()).is_ok();
    assert_sorts("config", good, spoiled(CONFIG, &changes, accepts));
}

#[test]
#[ignore = "needs check-jsonschema"]
fn every_manifest_is_valid_and_bad_ones_are_not() {
    let good = tracked("*.toml", r"^\[\[clips\]\]");
    assert!(good.len() > 10);
    let changes = [
        ("name = \"every-key\"", ""),
        ("class = ", "clas = "),
        ("split = \"holdout\"", "split = \"test\""),
        ("split = \"holdout\"", ""),
        ("\nsha256 = \"1", "\nsha256 = \""),
        ("\nlength = 5", ""),
        ("\noffset = 0", "\noffset = -1"),
        ("tree = \"as-is\"", "tree = \"oak\""),
        ("seed = 1", ""),
        ("seed = 1", "seed = 1\nmember = \"a\""),
        ("url = \"https", "url = \"ftp"),
        ("commit = \"4", "commit = \""),
    ];
    let accepts = |text: &str| {
        let project = Project::new();
        project.write("c.toml", text);
        benchclaim_corpus::Corpus::open(project.path("c.toml")).is_ok()
    };
    assert_sorts("manifest", good, spoiled(MANIFEST, &changes, accepts));
}

#[test]
#[ignore = "needs check-jsonschema"]
fn every_line_is_valid_with_unknown_members_too_and_bad_ones_are_not() {
    let ledgers = tracked("*ledger.jsonl", "^.\"body\"");
    assert!(ledgers.len() >= 2);
    let lines = ledgers.iter().flat_map(|(_, text)| text.lines());
    let mut lines: Vec<Value> = lines.map(|line| line.parse().unwrap()).collect();
    let of_kind = |kind: &str| lines.iter().find(|line| line["body"]["kind"] == kind);
    let [claim, retract] = ["claim", "retract"].map(|kind| of_kind(kind).unwrap().clone());
    let with = |line: &Value, pointer: &str, value: Value| {
        let mut changed = line.clone();
        *changed.pointer_mut(pointer).unwrap() = value;
        changed
    };
    let bad = vec![
        with(&claim, "/id", json!("abc")),
        with(&claim, "/body/v", json!(2)),
        with(&claim, "/body/kind", json!("replay")),
        with(&claim, "/body/plan/tools/0/command", json!("cat")),
        with(&claim, "/body/evidence/tools/0/rounds_ns", json!([1.5])),
        with(&claim, "/body/verdict/outcome", json!("great")),
        with(&claim, "/body/verdict/gates", json!({})),
        with(
            &claim,
            "/body/verdict/gates/correctness/checks/0/check",
            json!("loss"),
        ),
        with(&retract, "/body/why", json!(null)),
    ];
    let mut later = claim;
    for pointer in ["", "/body", "/body/plan/tools/0", "/body/verdict/gates"] {
        later.pointer_mut(pointer).unwrap()["unknown"] = json!(true);
    }
    lines.push(later);
    let files = |folder: &str, lines: Vec<Value>| {
        let each = lines.into_iter().enumerate();
        each.map(|(number, line)| (format!("{folder}/{number}.json"), line.to_string()))
            .collect()
    };
    assert_sorts("line", files("good", lines), files("bad", bad));
}
