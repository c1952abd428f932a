//! Keyed text as JSON: an object on each line, or an array of them.

use benchclaim_scoring::{json_cause, json_fault};
use serde_json::{Map, Value};

use super::fields::Fields;
use super::keyed::{Entry, Side};
use super::lines::{ID_NAMES, Line};

type Object = Map<String, Value>;

/// The entries of a file that is one array. Each is placed by its number in the array.
pub(super) fn document(text: &str, fields: &mut Fields) -> Option<Result<Vec<Entry>, String>> {
    let objects = text
        .trim_start()
        .starts_with('[')
        .then(|| serde_json::from_str::<Vec<Object>>(text))?;
    let numbered = |(object, number)| {
        entry(object, number, fields).map_err(|problem| format!("object {number}: {problem}"))
    };
    Some(match &objects {
        Ok(objects) => objects.iter().zip(1..).map(numbered).collect(),
        Err(error) => Err(format!(
            "not an array of JSON objects ({}); mend it",
            json_fault(text, error)
        )),
    })
}

pub(super) fn line_entry(line: &Line, fields: &mut Fields) -> Result<Entry, String> {
    let object = serde_json::from_str(line.text).map_err(|error| {
        let column = error.column();
        let cause = json_cause(line.text, &error).map_or(String::new(), |cause| format!(": {cause}"));
        format!("not a JSON object (column {column}{cause}); write one {{\"id\": ..., \"text\": ...}} on each line")
    })?;
    entry(&object, line.number, fields)
}

fn entry(object: &Object, place: usize, fields: &mut Fields) -> Result<Entry, String> {
    let id = match ID_NAMES.iter().find_map(|&name| object.get(name)) {
        Some(Value::String(id)) if !id.trim().is_empty() => id.clone(),
        Some(Value::Number(id)) => id.to_string(),
        _ => return Err("no id; give the object an \"id\" that is a string".into()),
    };
    let name = fields.choose(object.keys());
    let name = name.ok_or("no text; give the object a \"text\" that is a string")?;
    match object.get(name) {
        Some(Value::String(text)) => Ok(Entry::new(&id, text, place)),
        Some(Value::Null) if fields.side == Side::Predictions => Ok(Entry::new(&id, "", place)),
        _ => Err(format!(
            "no text in `{name}`; make it a string, or rename it"
        )),
    }
}
