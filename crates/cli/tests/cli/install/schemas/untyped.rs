//! The parts of the schemas that are not derived.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use super::{keys_of, schema};
use crate::support::repository;

#[test]
fn the_untyped_parts_of_a_line_have_the_members_of_real_lines() {
    let root = schema("line");
    let known = |table: &str| keys_of(&root["definitions"][table]["properties"]);
    let fixture = repository("crates/cli/tests/fixtures/format-1/ledger.jsonl");
    let text = fs::read_to_string(fixture).unwrap();
    let lines: Vec<Value> = text.lines().map(|line| line.parse().unwrap()).collect();
    assert!(keys_of(&lines[0]).eq(keys_of(&root["properties"])));
    for table in ["Retract", "Attest", "Import"] {
        let bodies = lines.iter().map(|line| &line["body"]);
        let of_kind = bodies.filter(|body| body["kind"] == table.to_lowercase());
        let written: BTreeSet<_> = of_kind.flat_map(keys_of).collect();
        assert_eq!(written, known("Body").chain(known(table)).collect());
    }
}
