//! Text as JSON: an object on each line, as NeMo writes them, an array of objects, or one object.

use benchclaim_scoring::{TaskError, is_json, json_cause, json_fault};
use serde_json::{Map, Value};

use crate::fields::{Fields, has_both_sides, may_be_meant};
use crate::keyed::{Entry, Keyed, Side};
use crate::lines::{ID_NAMES, Line};
use crate::matching::without_media_ending;
use crate::source::{Fit, Source};

type Object = Map<String, Value>;

pub(super) fn fit(source: &Source) -> Fit {
    Fit::Marked.when(is_json(source.text))
}

pub(super) fn read(source: &Source) -> Result<Keyed, TaskError> {
    let mut reader = Reader {
        fields: Fields::new(source.side),
        has_ids: None,
        unread: None,
    };
    let text = source.text;
    let entries = if text.trim_start().starts_with('[') {
        let objects: Vec<Object> = serde_json::from_str(text).map_err(|error| {
            let fault = json_fault(text, &error);
            source.error(
                1,
                format_args!("not an array of JSON objects ({fault}); mend it"),
            )
        })?;
        let numbered = |(object, number)| {
            let entry = reader.entry(object, number, false);
            entry.map_err(|problem| source.error(1, format_args!("object {number}: {problem}")))
        };
        objects
            .iter()
            .zip(1..)
            .map(numbered)
            .collect::<Result<_, _>>()?
    } else if let Ok(object) = serde_json::from_str(text) {
        let entry = reader.entry(&object, 1, true);
        vec![entry.map_err(|problem| source.error(1, problem))?]
    } else {
        source.each(&source.lines, |line| {
            reader.entry(&object_on(line)?, line.number, false)
        })?
    };
    if let Some([own, copy]) = reader.fields.mixed() {
        let problem = format!(
            "some objects have `{own}`, and others only `{copy}`, which may be the truth; give each a `{own}`, as null if there was none"
        );
        return Err(TaskError::input(source.path.display(), problem));
    }
    let mut keyed = match (reader.has_ids, &entries[..]) {
        (Some(false), [only]) => Keyed::whole(&only.text),
        (Some(false), _) => Keyed::in_order(entries),
        _ => Keyed::from(entries),
    };
    keyed.warnings.extend(reader.fields.warning(source.path));
    keyed.unread = reader.unread;
    Ok(keyed)
}

fn object_on(line: &Line) -> Result<Object, String> {
    serde_json::from_str(line.text).map_err(|error| {
        let column = error.column();
        let cause = json_cause(line.text, &error).map_or(String::new(), |cause| format!(": {cause}"));
        format!("not a JSON object (column {column}{cause}); write one {{\"id\": ..., \"text\": ...}} on each line")
    })
}

struct Reader {
    fields: Fields,
    /// Whether the first object had an id. The others must be like it.
    has_ids: Option<bool>,
    unread: Option<String>,
}

impl Reader {
    /// An object needs no id if it `is_alone`, or holds both the truth and the prediction.
    fn entry(&mut self, object: &Object, place: usize, is_alone: bool) -> Result<Entry, String> {
        let id = id_of(object);
        let is_complete = id.is_some() || is_alone || has_both_sides(object.keys());
        if !is_complete || *self.has_ids.get_or_insert(id.is_some()) != id.is_some() {
            return Err("no id; give each object an \"id\" that is a string".into());
        }
        let name = self.fields.choose(object.keys());
        let name = name.ok_or("no text; give the object a \"text\" that is a string")?;
        let is_prediction = self.fields.side == Side::Predictions;
        if is_prediction && self.unread.is_none() {
            let is_text = |(key, value): &(&String, &Value)| {
                may_be_meant(name, key, value.as_str().unwrap_or_default())
            };
            self.unread = object.iter().find(is_text).map(|it| it.0.clone());
        }
        let id = id.unwrap_or_default();
        match object.get(name) {
            Some(Value::String(text)) => Ok(Entry::new(&id, text, place)),
            Some(Value::Null) if is_prediction => Ok(Entry::new(&id, "", place)),
            _ => Err(format!(
                "no text in `{name}`; make it a string, or rename it"
            )),
        }
    }
}

/// Stretches of one recording differ by their `offset`, which follows an `@` in the id.
fn id_of(object: &Object) -> Option<String> {
    let offset = object.get("offset");
    let offset = offset.and_then(|it| it.as_f64().or_else(|| it.as_str()?.parse().ok()));
    match ID_NAMES.iter().find_map(|&name| object.get(name))? {
        Value::String(id) if id.trim().is_empty() => None,
        Value::String(id) => Some(match offset {
            Some(start) if start != 0.0 && without_media_ending(id) != id => {
                format!("{id}@{start}")
            }
            _ => id.clone(),
        }),
        Value::Number(id) => Some(id.to_string()),
        _ => None,
    }
}
