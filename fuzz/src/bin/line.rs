//! The canonical form, and a ledger line around it.
#![no_main]

use benchclaim_ledger::{Ledger, Line, canonical};
use benchclaim_types::Digest;
use serde_json::Value;

/// JSON with every number as a double, which is all that the canonical form keeps of one.
fn doubles(value: Value) -> Value {
    match value {
        Value::Number(number) => number.as_f64().into(),
        Value::Array(items) => items.into_iter().map(doubles).collect(),
        Value::Object(members) => (members.into_iter())
            .map(|(key, value)| (key, doubles(value)))
            .collect(),
        other => other,
    }
}

fn line_of(body: &str, hashed: &str) -> String {
    let id = Digest::of(hashed);
    format!(r#"{{"body":{body},"id":"sha256:{id}","sigs":[]}}"#)
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = Ledger::of_bytes("-", bytes.to_vec()).read();
    let Ok(text) = str::from_utf8(bytes) else {
        return;
    };
    let body = format!(r#"{{"a":{text}}}"#);
    let form = canonical::parse(&body).map(|value| canonical::to_string(&value).unwrap());

    // An id that is taken over the text as it stands is right only if that text is canonical.
    let is_canonical = form.as_ref().is_ok_and(|form| *form == body);
    let as_written = Line::parse(&line_of(&body, &body));
    assert!(is_canonical || !as_written.is_ok_and(|line| line.body_text() == body));

    let Ok(form) = form else { return };
    let value = canonical::parse(&form).unwrap();
    assert_eq!(canonical::to_string(&value).unwrap(), form);
    let plainly_read = serde_json::from_str(&body).unwrap();
    assert_eq!(doubles(value.clone()), doubles(plainly_read));

    // The text may have closed `a` and gone on to a header that is refused.
    if value.get("v").is_none() {
        let line = Line::parse(&line_of(&body, &form)).unwrap();
        assert_eq!((line.body_text(), line.body()), (&*form, &value));
        assert_eq!(Line::parse(&line.to_string()).unwrap(), line);
    }
});
