//! The records of a file of questions or replies, whether it is JSON or a table.

use std::path::Path;

use benchclaim_scoring::{TaskError, is_json, json_fault};
use benchclaim_text::table_rows;
use benchclaim_types::fs::has_ending;
use serde_json::{Map, Value};

pub(super) type Record = Map<String, Value>;

/// Columns that only a table of questions has. Other tables are plain ids and texts.
const QUESTION_COLUMNS: &[&str] = &[
    "question", "choices", "options", "a", "option_a", "choice_a",
];

#[derive(Default)]
pub(super) struct Records {
    pub(super) all: Vec<Record>,
    /// What else the object that held them holds.
    pub(super) outer: Record,
    /// Whether they are in one of ScienceQA's two files, whose numbers count the choices from 0.
    pub(super) count_from_zero: bool,
}

impl Records {
    /// The records of `text`, unless it is neither JSON nor a table of questions.
    pub(super) fn read(path: &Path, text: &str) -> Result<Option<Self>, TaskError> {
        if is_json(text) || has_ending(path, &["json", "jsonl"]) {
            let records = of_json(text).map_err(|why| TaskError::input(path.display(), why));
            return records.map(Some);
        }
        let record = |row: Vec<(String, String)>| {
            let has_list = row
                .iter()
                .any(|(name, _)| name == "choices" || name == "options");
            let value = |(name, cell): (String, String)| {
                // A table does not tell numbers from texts, and a number beside a list may count its choices.
                let value = match cell.parse::<u64>() {
                    Ok(number) if has_list && name == "answer" => number.into(),
                    _ if cell.is_empty() => Value::Null,
                    _ => cell.into(),
                };
                (name, value)
            };
            row.into_iter().map(value).collect()
        };
        let rows = table_rows(path, text, QUESTION_COLUMNS)?;
        Ok(rows.map(|rows| Self {
            all: rows.into_iter().map(record).collect(),
            ..Self::default()
        }))
    }
}

/// A list, JSON Lines, an object's `data`, `annotations` or `questions`, or ScienceQA's objects by id.
fn of_json(text: &str) -> Result<Records, String> {
    let values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    let values = values.collect::<Result<Vec<_>, _>>();
    let mut values = values.map_err(|error| {
        json_fault(text, &error) + "; write a JSON list, or one object on each line"
    })?;
    let mut records = Records::default();
    match &mut values[..] {
        [Value::Array(list)] => values = std::mem::take(list),
        [Value::Object(object)] => {
            let key = ["annotations", "data", "questions"]
                .into_iter()
                .find(|&key| object.get(key).is_some_and(Value::is_array));
            if let Some(Value::Array(list)) = key.and_then(|key| object.remove(key)) {
                records.outer = std::mem::take(object);
                values = list;
            } else if let Some(Value::Object(results)) = object.get("results") {
                let reply = |(id, reply)| serde_json::json!({"id": id, "prediction": reply});
                values = results.iter().map(reply).collect();
                records.count_from_zero = true;
            } else if !object.is_empty() && object.values().all(Value::is_object) {
                let with_id = |(id, mut record): (String, Value)| {
                    record["id"] = id.into();
                    record
                };
                values = std::mem::take(object).into_iter().map(with_id).collect();
                records.count_from_zero = true;
            }
        }
        _ => {}
    }
    let record = |(value, number): (Value, u64)| match value {
        Value::Object(record) => Ok(record),
        _ => Err(format!(
            "record {number} is not an object; write {{\"id\": ..., ...}}"
        )),
    };
    records.all = values
        .into_iter()
        .zip(1..)
        .map(record)
        .collect::<Result<_, _>>()?;
    Ok(records)
}

/// The texts of a list that Python or NumPy printed into a cell, such as `['a', "it's"]`.
pub(super) fn printed_list(cell: &str) -> Option<Vec<String>> {
    let mut rest = cell.trim().strip_prefix('[')?.strip_suffix(']')?.chars();
    let mut texts = Vec::new();
    while let Some(quote) = rest.find(|&c| c != ',' && !c.is_whitespace()) {
        if !matches!(quote, '\'' | '"') {
            return None;
        }
        let mut text = String::new();
        loop {
            text.push(match rest.next()? {
                '\\' => match rest.next()? {
                    'n' => '\n',
                    't' => '\t',
                    'u' => {
                        let digits = String::from_iter(rest.by_ref().take(4));
                        char::from_u32(u32::from_str_radix(&digits, 16).ok()?)?
                    }
                    escaped => escaped,
                },
                c if c == quote => break,
                c => c,
            });
        }
        texts.push(text);
    }
    Some(texts)
}
