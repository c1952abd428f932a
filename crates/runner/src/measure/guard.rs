//! The determinism guard: the part of an output that must be the same in every run.

use benchclaim_claim::Guard;
use benchclaim_gate::Fault;
use benchclaim_ledger::{BlobRef, Store};
use benchclaim_scoring::Flaw;
use benchclaim_scoring::difference::{Difference, pointer_step, with_long_integers_quoted};
use benchclaim_types::{Digest, text};
use serde_json::Value;

use super::observed::Variant;
use crate::base::RunError;

/// How much of each side of a difference is shown.
const SHOWN: usize = 120;

/// The JSON that a guard other than [`Guard::Output`] looks at, or why there is none.
fn guarded_value(guard: &Guard, output: &[u8]) -> Result<Value, String> {
    let text = text::decode(output).map_err(|_| "the output is not text")?;
    let mut value: Value = serde_json::from_str(&with_long_integers_quoted(&text))
        .map_err(|error| format!("the output is not JSON ({error})"))?;
    match guard {
        Guard::Output => {}
        Guard::Pointer(pointer) => {
            let found = value.pointer_mut(pointer).filter(|found| !found.is_null());
            value = found
                .ok_or_else(|| format!("the output has nothing at {pointer}"))?
                .take();
        }
        Guard::Without(fields) => leave_out(&mut value, &mut String::new(), fields),
    }
    value.sort_all_objects();
    Ok(value)
}

/// Removes `fields` from `value`, which is at `pointer` in the output.
fn leave_out(value: &mut Value, pointer: &mut String, fields: &[String]) {
    let mut keeps = |key: &str, is_member: bool, below: &mut Value| {
        let length = pointer.len();
        pointer.push_str(&pointer_step(key));
        let named = |field: &String| field == pointer || (is_member && field == key);
        let kept = !fields.iter().any(named);
        leave_out(below, pointer, fields);
        pointer.truncate(length);
        kept
    };
    match value {
        Value::Object(members) => members.retain(|key, below| keeps(key, true, below)),
        Value::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                if !keeps(&index.to_string(), false, item) {
                    item.take();
                }
            }
        }
        _ => {}
    }
}

/// The digest of the guarded part of `output`, or why it has none.
pub(crate) fn digest(guard: &Guard, output: &[u8]) -> Result<Digest, String> {
    Ok(match guard {
        Guard::Output => Digest::of(output),
        _ => Digest::of(guarded_value(guard, output)?.to_string()),
    })
}

fn line_difference(was: &[u8], now: &[u8]) -> (String, [String; 2]) {
    let offset = was.iter().zip(now).take_while(|(a, b)| a == b).count();
    let before = &was[..offset];
    let line_start = before
        .iter()
        .rposition(|&byte| byte == b'\n')
        .map_or(0, |end| end + 1);
    let from = line_start.max(offset.saturating_sub(SHOWN / 2));
    let side = |bytes: &[u8]| {
        let line = bytes[from..].split(|&byte| byte == b'\n').next();
        String::from_utf8_lossy(line.unwrap_or_default()).into_owned()
    };
    (
        format!("line {}, byte {offset}", text::line_at(was, offset)),
        [side(was), side(now)],
    )
}

fn difference(guard: &Guard, was: &[u8], now: &[u8]) -> String {
    let values = guarded_value(guard, was)
        .ok()
        .zip(guarded_value(guard, now).ok());
    let root = match guard {
        Guard::Pointer(pointer) => pointer,
        _ => "",
    };
    let (place, sides) = (values.as_ref())
        .and_then(|(was, now)| Difference::first(was, now, |_| true))
        .map(|found| (format!("{root}{}", found.pointer()), found.texts()))
        .filter(|(place, _)| !place.is_empty())
        .unwrap_or_else(|| line_difference(was, now));
    let [was, now] = sides.map(|side| text::head(&side, SHOWN));
    format!(" at {}\nwas: {was}\nnow: {now}", text::head(&place, SHOWN))
}

/// The digest of an output, if it has one and that is the digest of the clip's `first` output.
pub(crate) fn check(
    guard: &Guard,
    store: &Store,
    blob: BlobRef,
    first: Option<&Variant>,
) -> Result<Result<Digest, Flaw>, RunError> {
    let known = first.and_then(|first| Some((first.blob, *first.digest.as_deref()?)));
    let found = match known {
        Some((first, digest)) if first == blob => Ok(digest),
        _ if *guard == Guard::Output => Ok(blob.sha256),
        _ => digest(guard, &store.get(&blob)?),
    };
    Ok(match (found, known) {
        (Err(why), _) => Err(Flaw::malformed(format!("its digest is missing: {why}"))),
        (Ok(now), Some((first, was))) if now != was => {
            let (old, new) = (store.get(&first)?, store.get(&blob)?);
            Err(Flaw {
                fault: Fault::Unstable,
                detail: format!(
                    "its digest changed from {} to {}{}",
                    was.short(),
                    now.short(),
                    difference(guard, &old, &new)
                ),
            })
        }
        (Ok(now), _) => Ok(now),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_left_out_at_any_depth_and_a_pointer_in_one_place() {
        let guard = Guard::Without(vec!["at".into(), "/a~1b/id".into()]);
        let output = br#"{"id":1,"at":2,"a/b":{"id":3,"runs":[{"at":4,"id":5}]}}"#;
        assert_eq!(
            guarded_value(&guard, output).unwrap().to_string(),
            r#"{"a/b":{"runs":[{"id":5}]},"id":1}"#
        );
    }

    #[test]
    fn a_json_digest_ignores_key_order_and_spacing_and_needs_its_value() {
        let guard = Guard::Pointer("/d".into());
        let of = |output: &str| digest(&guard, output.as_bytes());
        assert_eq!(
            of(r#"{"d":{"a":1,"b":2}}"#),
            of("{\"d\": {\"b\":2,\r\n\"a\":1}}")
        );
        assert_ne!(of(r#"{"d":1}"#), of(r#"{"d":2}"#));
        for lacking in [r#"{"d":null}"#, "{}", "", "plain"] {
            assert!(of(lacking).is_err(), "{lacking}");
        }
    }

    #[test]
    fn the_last_digit_of_a_long_integer_counts_and_strings_are_left_alone() {
        let of = |output: &str| digest(&Guard::Without(Vec::new()), output.as_bytes()).unwrap();
        assert_ne!(of("[18446744073709551617]"), of("[18446744073709551618]"));
        let plain = r#"{"a\" 18446744073709551617\\":0.18446744073709551617e+3,"é":true}"#;
        assert_eq!(with_long_integers_quoted(plain), plain);
    }

    #[test]
    fn a_difference_names_its_place_and_both_sides() {
        let of = |was: &str, now: &str| difference(&Guard::Output, was.as_bytes(), now.as_bytes());
        assert_eq!(
            of(r#"{"a":[1]}"#, r#"{"a":[1,2]}"#),
            " at /a/1\nwas: (nothing)\nnow: 2"
        );
        assert_eq!(
            of("x\nab\n", "x\nac\n"),
            " at line 2, byte 3\nwas: ab\nnow: ac"
        );
        assert_eq!(of("x\n", "x\ny"), " at line 2, byte 2\nwas: \nnow: y");
    }
}
