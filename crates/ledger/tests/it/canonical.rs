use std::fs;
use std::path::PathBuf;

use benchclaim_ledger::canonical::{MAX_DEPTH, parse, to_string};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

fn canonical(text: &str) -> String {
    to_string(&parse(text).unwrap()).unwrap()
}

#[test]
#[ignore = "needs BENCH_TEST_DATA"]
fn matches_the_vectors_of_rfc_8785() {
    let vectors = PathBuf::from(std::env::var("BENCH_TEST_DATA").unwrap()).join("oracles/jcs");
    for name in [
        "arrays",
        "french",
        "structures",
        "unicode",
        "values",
        "weird",
    ] {
        let read = |side| fs::read_to_string(vectors.join(format!("{side}/{name}.json"))).unwrap();
        assert_eq!(canonical(&read("input")), read("output"), "{name}");
    }
}

#[test]
fn numbers_are_written_as_javascript_writes_them() {
    assert_eq!(
        canonical("[1.0, -0.0, -0, 1E21, 0.000001, 1e-7, 5e-324, 4.50, -9007199254740992, 1e2]"),
        "[1,0,0,1e+21,0.000001,1e-7,5e-324,4.5,-9007199254740992,100]"
    );
}

#[test]
fn keys_sort_by_utf16_and_before_they_are_escaped() {
    assert_eq!(
        canonical(r#"{"\ufb33":1,"\ud83d\ude00":2,"A":{"b":[],"a":{}},"\n":3,"\u001f":4}"#),
        "{\"\\n\":3,\"\\u001f\":4,\"A\":{\"a\":{},\"b\":[]},\"\u{1f600}\":2,\"\u{fb33}\":1}"
    );
}

#[test]
fn what_two_readers_could_read_differently_is_refused() {
    for (text, reason) in [
        (r#"{"a":1,"a":1}"#, "repeated"),
        (r#"[{"a":1,"b":2,"\u0061":3}]"#, "repeated"),
        ("9007199254740993", "2^53"),
        ("-9007199254740993", "2^53"),
        ("1e17", "2^53"),
        ("18446744073709551616", "2^53"),
        (r#"["\\",1000000000000000000000000000]"#, "2^53"),
        ("1e999", "out of range"),
        ("NaN", "expected value"),
        (r#""\ud800""#, "escape"),
        ("1 2", "trailing"),
    ] {
        let error = parse(text).unwrap_err().to_string();
        assert!(error.contains(reason), "{text}: {error}");
    }
    assert!(parse(r#"[1e30,"\"1000000000000000000000000000"]"#).is_ok());
    assert!(to_string(&json!(u64::MAX)).is_err());
}

#[test]
fn nesting_has_a_limit() {
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    assert!(parse(&nested(MAX_DEPTH)).is_ok());
    assert!(parse(&nested(MAX_DEPTH + 1)).is_err());
    assert!(parse(&nested(1_000_000)).is_err());
}

#[test]
fn no_key_has_a_private_meaning() {
    let text = r#"{"$serde_json::private::RawValue":"1"}"#;
    assert_eq!(canonical(text), text);
}

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(8785),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

pub fn any_json() -> impl Strategy<Value = Value> {
    let text = || prop::collection::vec(any::<char>(), 0..5).prop_map(String::from_iter);
    let fraction = |number: &f64| number.is_finite() && number.fract() != 0.0;
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        (-(1_i64 << 53)..=1 << 53).prop_map(Value::from),
        any::<f64>()
            .prop_filter("whole", fraction)
            .prop_map(Value::from),
        text().prop_map(Value::from),
    ];
    leaf.prop_recursive(4, 32, 5, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..5).prop_map(Value::from),
            prop::collection::vec((text(), inner), 0..5).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn the_canonical_form_keeps_the_value_however_it_was_spaced(value in any_json()) {
        let text = to_string(&value).unwrap();
        prop_assert_eq!(&serde_json::from_str::<Value>(&text).unwrap(), &value);
        prop_assert_eq!(canonical(&format!("{value:#}")), text);
    }
}
