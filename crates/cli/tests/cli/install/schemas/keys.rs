//! A schema has the keys that the code reads, and no others. Each of its tables names, in
//! `$comment`, the type that reads it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use serde_json::Value;

use super::declared::{CLOSED, Crate, Shape};
use super::{keys_of, parts, schema};
use crate::support::repository;

/// The parts of a line that are read member by member, and have no type.
const UNTYPED: [&str; 4] = ["Body", "Retract", "Attest", "Import"];

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn shape(table: &Value, root: &Value) -> Shape {
    if let Some(target) = table["$ref"].as_str() {
        return shape(root.pointer(&target[1..]).unwrap(), root);
    }
    let mut found = Shape::new();
    for name in items(&table["enum"]) {
        found.insert(name.as_str().unwrap().into(), false);
    }
    let properties = &table["properties"];
    let tag = keys_of(properties).find_map(|key| Some((key, properties[key]["const"].as_str()?)));
    for key in keys_of(properties) {
        let name = match tag {
            Some((tag, variant)) if tag == key => variant.into(),
            Some((_, variant)) => format!("{variant}.{key}"),
            None => key.into(),
        };
        found.insert(name, items(&table["required"]).contains(&key.into()));
    }
    if table["additionalProperties"] == false {
        found.insert(CLOSED.into(), false);
    }
    for part in items(&table["allOf"]) {
        found.extend(shape(part, root));
    }
    for choice in items(&table["oneOf"]) {
        // An untagged choice's key names a variant, which is never required.
        let each = shape(choice, root).into_iter();
        found.extend(each.map(|(key, required)| (key.clone(), required && key.contains('.'))));
    }
    found
}

#[test]
fn each_table_has_the_keys_of_the_type_that_reads_it() {
    let mut crates = BTreeMap::new();
    for name in ["manifest", "config", "line"] {
        let root = schema(name);
        let definitions = &root["definitions"];
        for key in keys_of(definitions).filter(|key| !UNTYPED.contains(key)) {
            let table = &definitions[key];
            let is_table = table["properties"].is_object() || table["enum"].is_array();
            assert!(
                !is_table || table["$comment"].is_string(),
                "{name}: {key} names no type"
            );
        }
        for table in parts(&root) {
            let Some(ty) = table["$comment"].as_str() else {
                continue;
            };
            let (owner, own) = ty.split_once("::").unwrap();
            let code = crates.entry(owner.to_owned());
            let code = code.or_insert_with(|| Crate::read(owner)).shape(own);
            let schema = shape(table, &root);
            // The readers of TOML ask for some keys only after serde has done.
            if name == "line" {
                assert_eq!(schema, code, "line.json, left, against {ty}");
            } else {
                let [schema, code] = [schema, code].map(|shape| Vec::from_iter(shape.into_keys()));
                assert_eq!(schema, code, "{name}.json, left, against {ty}");
            }
        }
    }
    assert_eq!(crates.len(), 7, "{:?}", crates.keys());
}

#[test]
fn the_untyped_parts_of_a_line_have_the_members_of_real_lines() {
    let root = schema("line");
    let known = |table: &str| keys_of(&root["definitions"][table]["properties"]);
    let fixture = repository("crates/cli/tests/fixtures/format-1/ledger.jsonl");
    let text = fs::read_to_string(fixture).unwrap();
    let lines: Vec<Value> = text.lines().map(|line| line.parse().unwrap()).collect();
    assert!(keys_of(&lines[0]).eq(keys_of(&root["properties"])));
    for table in &UNTYPED[1..] {
        let bodies = lines.iter().map(|line| &line["body"]);
        let of_kind = bodies.filter(|body| body["kind"] == table.to_lowercase());
        let written: BTreeSet<_> = of_kind.flat_map(keys_of).collect();
        assert_eq!(written, known("Body").chain(known(table)).collect());
    }
}

#[test]
fn the_manifest_and_the_config_agree_on_what_they_share() {
    let [manifest, config] = ["manifest", "config"].map(|name| schema(name)["definitions"].clone());
    for key in keys_of(&manifest).filter(|key| !["Clip", "Source"].contains(key)) {
        assert_eq!(manifest[key], config[key]);
    }
}

#[test]
#[cfg(all(
    feature = "codegen",
    feature = "repair",
    feature = "speech",
    feature = "vision"
))]
fn the_schemas_list_every_task() {
    let mut tasks: Vec<_> = benchclaim_tasks::TASKS
        .iter()
        .map(|task| task.name)
        .collect();
    assert_eq!(
        items(&schema("manifest")["properties"]["task"]["enum"]),
        tasks
    );
    tasks.push("tts-judge");
    let config = schema("config");
    let tool = &config["definitions"]["Tool"];
    assert_eq!(items(&tool["properties"]["task"]["enum"]), tasks);
}
