use benchclaim_ledger::{Kind, Ledger, Line, LineError, MAX_LINE_BYTES, canonical};
use benchclaim_types::Digest;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::canonical::{any_json, seeded};
use crate::{chain, fields};

fn with_id(body: Value) -> String {
    let id = Digest::of(canonical::to_string(&body).unwrap());
    json!({ "body": body, "id": format!("sha256:{id}"), "sigs": [] }).to_string()
}

#[test]
fn the_id_is_the_hash_of_the_canonical_body() {
    let line = Line::seal(Kind::Claim, &[], fields(json!({ "z": 1.0, "a": "é" }))).unwrap();
    let body = r#"{"a":"é","kind":"claim","parents":[],"v":1,"z":1}"#;
    let id = Digest::of(body);
    assert_eq!(
        line.to_string(),
        format!(r#"{{"body":{body},"id":"sha256:{id}","sigs":[]}}"#)
    );
}

#[test]
fn an_unknown_version_or_kind_is_intact() {
    let line = Line::parse(&with_id(json!({ "v": 2, "kind": "wager", "parents": {} }))).unwrap();
    assert_eq!(
        (line.version(), line.kind(), line.parents()),
        (Some(2), None, &[][..])
    );
}

#[test]
fn a_line_may_be_pasted_as_code() {
    let line = chain(["`"]).remove(0);
    for text in [
        format!("`{line}`"),
        format!("\n```json\r\n{line}\r\n```\r\n"),
        line.to_string(),
    ] {
        assert_eq!(Line::parse_pasted(&text).unwrap(), line);
    }
}

#[test]
fn text_that_is_no_line_is_unreadable() {
    let good = chain([1])[0].to_string();
    for text in [
        String::new(),
        "[]".into(),
        "{}".into(),
        format!("{good}{good}"),
        good.replace(r#""sigs":[]"#, r#""sigs":[],"body":{}"#),
        good.replace(r#""sigs":[]"#, r#""sigs":[1]"#),
        with_id(json!([1, "claim", []])),
        with_id(json!({ "v": 1, "kind": "claim" })),
        " ".repeat(MAX_LINE_BYTES) + &good,
    ] {
        assert!(
            matches!(Line::parse(&text), Err(LineError::Unreadable(_))),
            "{text:.200}"
        );
    }
}

/// The pointer to every value that holds no other.
fn leaves(value: &Value, at: String) -> Vec<String> {
    let below: Vec<(String, &Value)> = match value {
        Value::Object(members) => members
            .iter()
            .map(|(key, v)| (key.replace('~', "~0").replace('/', "~1"), v))
            .collect(),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .map(|(i, v)| (i.to_string(), v))
            .collect(),
        _ => Vec::new(),
    };
    if below.is_empty() {
        return vec![at];
    }
    below
        .into_iter()
        .flat_map(|(step, v)| leaves(v, format!("{at}/{step}")))
        .collect()
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_line_survives_pretty_printing_and_crlf(note in any_json()) {
        let line = chain([note]).remove(0);
        let pretty = format!("\u{feff}{:#}\n", line.to_value()).replace('\n', "\r\n");
        prop_assert_eq!(Line::parse(&pretty).unwrap(), line);
    }

    #[test]
    fn an_edit_of_any_one_value_is_caught(note in any_json()) {
        let line = chain([json!(0), note]).remove(1).to_value();
        for pointer in leaves(&line, String::new()) {
            let mut edited = line.clone();
            *edited.pointer_mut(&pointer).unwrap() = json!("an edited value");
            prop_assert!(Line::parse(&edited.to_string()).is_err(), "{}", pointer);
        }
    }
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn mangled_bytes_give_the_same_body_or_a_problem(
        note in any_json(),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..3_usize, prop_oneof![
            any::<u8>(),
            prop::sample::select(b"{}[]\",:\\\n\r\0 -+.eEu09".as_slice()),
        ]), 1..4),
    ) {
        let line = chain([note]).remove(0);
        let mut bytes = line.to_string().into_bytes();
        for (at, removed, byte) in edits {
            let at = at.index(bytes.len());
            bytes.splice(at..(at + removed).min(bytes.len()), [byte]);
        }
        let contents = Ledger::of_bytes("-", bytes).read().unwrap();
        prop_assert!(contents.lines.len() + contents.problems.len() > 0);
        for (_, read) in contents.lines {
            prop_assert_eq!(read.body(), line.body());
        }
    }
}
