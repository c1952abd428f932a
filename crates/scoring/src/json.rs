//! JSON as people write it, and the habits that make a file something other than JSON.

use serde::de::DeserializeOwned;
use serde_json::{Deserializer, Error, Value};

/// A string's own text, or any other value as JSON.
pub fn json_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

/// Whether `text` starts as records in JSON do, and not as a transcript with `[noise]` or
/// `{a / b}` might.
pub fn is_json(text: &str) -> bool {
    let marks: String = text
        .chars()
        .filter(|c| !c.is_whitespace())
        .take(3)
        .collect();
    marks.starts_with("{\"") || marks.starts_with("[{") || marks == "[]"
}

/// Whether `text` was meant as JSON, perhaps with a comment, where no other format has brackets.
pub fn is_meant_as_json(text: &str) -> bool {
    text.trim_start().starts_with(['[', '{', '/'])
}

/// The items of a JSON array, or the values of JSON Lines.
pub fn json_records<T: DeserializeOwned>(text: &str) -> Result<Vec<T>, String> {
    let read = if text.trim_start().starts_with('[') {
        serde_json::from_str(text)
    } else {
        Deserializer::from_str(text).into_iter().collect()
    };
    read.map_err(|error| json_fault(text, &error))
}

/// `error`, which came from parsing `text`, with its cause where that is a common one.
pub fn json_fault(text: &str, error: &Error) -> String {
    let (line, column) = (error.line(), error.column());
    match json_cause(text, error) {
        Some(cause) => format!("line {line} column {column}: {cause}"),
        None => error.to_string(),
    }
}

/// What stands where `error` points in `text`.
pub fn json_cause(text: &str, error: &Error) -> Option<&'static str> {
    let line = text.split('\n').nth(error.line().checked_sub(1)?)?;
    let rest = line.as_bytes().get(error.column().checked_sub(1)?..)?;
    let message = error.is_syntax().then(|| error.to_string())?;
    Some(match rest {
        _ if message.contains("escape") => "JSON needs each backslash doubled, or a / in its place",
        _ if message.contains("trailing comma") => "JSON allows no trailing comma",
        [b',', after @ ..] if after.trim_ascii().is_empty() => "JSON allows no trailing comma",
        [b'/', b'/' | b'*', ..] | [b'#', ..] => "JSON allows no comments",
        [b'`', b'`', ..] => "JSON allows no code fence",
        [b'\'', ..] | [0xe2, 0x80, 0x9c | 0x9d, ..] => "JSON needs plain double quotes",
        [b'N', b'a', b'N', ..] | [b'I', b'n', b'f', ..] => "JSON has no NaN or Infinity",
        [0xef, 0xbb, 0xbf, ..] => "JSON allows no byte-order mark there, as joined files have",
        _ => return None,
    })
}
