//! Real lines with odd values put into them, and sealed again. A fuzz target shares this file.

use std::path::Path;

use benchclaim_claim::{Judgement, Record, Refutation, rejudge};
use benchclaim_ledger::Line;
use serde_json::{Value, json};

/// How many bytes of choices are used.
pub const ENOUGH: usize = 1 + 4 * EDIT;
/// Two bytes choose a place, one a value, and one whether its namesakes change too.
const EDIT: usize = 4;

/// A run of each shape in the repository's ledgers.
pub fn samples(repository: &Path) -> Vec<Line> {
    let ledgers = [
        "crates/cli/tests/fixtures/format-1/ledger.jsonl",
        "ledger.jsonl",
    ];
    let text = ledgers.map(|path| std::fs::read_to_string(repository.join(path)).unwrap());
    let mut shapes = std::collections::BTreeSet::new();
    let is_new = |line: &Line| {
        Record::of(line).is_ok_and(|record| {
            let parts = record.plan.scenarios.len();
            shapes.insert((record.kind(), record.plan.corpus.task, parts))
        })
    };
    let lines = text.iter().flat_map(|text| text.lines());
    let lines = lines.map(|line| Line::parse(line).unwrap());
    lines.filter(is_new).collect()
}

/// The line that `choices` make, if it is still a record. Panics if it is judged or shown wrongly.
pub fn checked_line(samples: &[Line], choices: &[u8]) -> Option<Line> {
    let (&first, edits) = choices.split_first()?;
    let sample = &samples[usize::from(first) % samples.len()];
    let mut body = sample.body().clone();
    for edit in edits.chunks_exact(EDIT).take(4) {
        let mut all = Vec::new();
        places(&body, "", &mut all);
        let place = &all[usize::from(u16::from_le_bytes([edit[0], edit[1]])) % all.len()];
        let is_namesake = |other: &str| other.rsplit('/').next() == place.rsplit('/').next();
        let chosen = |other: &&String| *other == place || edit[3] % 2 == 0 && is_namesake(other);
        for place in all.iter().filter(chosen) {
            if let Some(value) = body.pointer_mut(place) {
                *value = odd(value, edit[2].into());
            }
        }
    }
    let seal = |fields| Line::seal(sample.kind()?, &[], fields).ok();
    let forged = seal(body.as_object()?.clone())?;
    rejudge(&forged);

    // With the verdict that its evidence gives, it gets past the first checks.
    let mut record = Record::of(&forged).ok()?;
    record.verdict = benchclaim_gate::judge(&record.plan.policy, &record.evidence);
    let line = seal(record.fields().ok()?)?;
    let judgement = rejudge(&line);
    let contradicts = matches!(
        judgement,
        Judgement::Refuted(Refutation::Outcome { .. } | Refutation::Gate { .. })
    );
    assert!(!contradicts, "{judgement:?}");

    let views = [
        benchclaim_report::summary(&record, Some(line.id()), record.attempt),
        benchclaim_report::details(&record),
        benchclaim_report::replayed(&record),
    ];
    assert!(!views.concat().contains('\u{7}'), "unescaped: {views:?}");
    Some(line)
}

/// A JSON pointer to everything below `value`. Of a long list, only the first items are taken.
fn places(value: &Value, at: &str, all: &mut Vec<String>) {
    let members = value.as_object().into_iter().flatten();
    let items = value.as_array().into_iter().flatten().take(3).enumerate();
    let below = (members.map(|(key, value)| (key.clone(), value)))
        .chain(items.map(|(index, value)| (index.to_string(), value)));
    for (step, value) in below {
        let place = format!("{at}/{step}");
        places(value, &place, all);
        all.push(place);
    }
}

/// An extreme value of the same type as `value`.
fn odd(value: &Value, choice: usize) -> Value {
    let is_name = |text: &str| !text.starts_with("sha256:") && text.len() != 64;
    let choices = match value {
        Value::Null => json!([0, 1, 1_u64 << 53]),
        Value::Bool(flag) => json!([!flag]),
        Value::Number(number) if number.is_f64() => {
            json!([0, 1, -1, 5e-324, 0.999_999_999_999_999_9, 1.7e308, -1.7e308])
        }
        Value::Number(_) => json!([0, 1, 2, 1000, u32::MAX, 1_u64 << 53]),
        Value::String(text) if text.ends_with('Z') => {
            json!(["+262142-12-31T23:59:59Z", "-262143-01-01T00:00:00Z"])
        }
        Value::String(text) if is_name(text) => json!([text, "", "€€€€€€€€€€€€€€€\u{7}\n"]),
        Value::Array(items) => {
            let reversed: Vec<_> = items.iter().rev().collect();
            let twice = [&items[..]; 2].concat();
            json!([[], items.get(..1), reversed, twice])
        }
        other => json!([other]),
    };
    choices[choice % choices.as_array().map_or(1, Vec::len)].clone()
}
