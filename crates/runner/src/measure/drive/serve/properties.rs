//! What holds of any line that a served tool prints. A seeded test and a fuzz target both check it.

use serde_json::Value;

use super::{is_first_audio, read_reply};
use crate::measure::pass::Pass;

const ID: &str = "a/1";

/// Panics if `line` is read wrongly as the reply to a request.
#[allow(unreachable_pub, reason = "it is exported only for fuzzing")]
pub fn check_reply(line: &[u8]) {
    let json = serde_json::from_slice::<Value>(line).unwrap_or_default();
    let answers = json.get("id").and_then(Value::as_str) == Some(ID);
    assert_eq!(read_reply(line, ID).ok().as_ref(), answers.then_some(&json));
    assert_eq!(
        is_first_audio(line, ID),
        answers && json["event"] == "first_audio"
    );

    // A tool's own times go into the ledger line, which must stay small and writable.
    let mut pass = Pass::default();
    pass.note_own_times(&json);
    assert!(pass.self_reported.len() <= 8);
    for (name, seconds) in pass.self_reported {
        assert!(name.len() <= 40 && (0.0..1e8).contains(&seconds));
    }
}

#[test]
fn a_damaged_reply_is_taken_only_if_it_still_answers_its_request() {
    let good: [&[u8]; 3] = [
        br#"{"id":"a/1","text":"caf\u00e9","load_secs":1e7}"#,
        br#"{"id":"a/1","event":"first_audio"}"#,
        br#"{"id":"a\/1","event":"first\u005faudio"}"#,
    ];
    let mut rng = benchclaim_types::Rng::new(1);
    for good in good {
        assert!(read_reply(good, ID).is_ok());
        for _ in 0..5_000 {
            let mut line = good.to_vec();
            line[rng.below(good.len())] = rng.next_u64() as u8;
            line.truncate(good.len() - rng.below(2) * rng.below(good.len()));
            check_reply(&line);
        }
    }
    check_reply(&b"[".repeat(100_000));
}
