//! Questions, answers and replies in the JSON shapes that the benchmarks publish.

use std::collections::BTreeMap;

use benchclaim_scoring::json_fault;
use benchclaim_text::{Entry, Keyed, Side, text_names};
use benchclaim_types::saved::canonical;
use benchclaim_types::text::shown;
use serde_json::{Map, Value};

use super::choice::MOST_CHOICES;

/// The names of each field, best first.
const ID: &[&str] = &[
    "id",
    "question_id",
    "questionId",
    "image_id",
    "index",
    "path",
    "image",
];
const IMAGE: &[&str] = &["image", "image_path", "file_name", "path"];
const PROMPT: &[&str] = &["prompt", "question"];
const ANSWERS: &[&str] = &[
    "answers",
    "answer",
    "references",
    "captions",
    "caption",
    "reference",
    "truth",
    "ground_truth",
    "label",
    "text",
];
const CHOICES: &[&str] = &["choices", "options"];
const CLASS: &[&str] = &["class", "category", "answer_type"];
/// Names of a prediction that, beside a picture, belong to the question.
const NOT_REPLY: &[&str] = &["transcription", "transcript", "sentence"];

type Record = Map<String, Value>;

/// One question about one picture.
#[derive(Clone, Debug, Default)]
pub(super) struct Item {
    pub(super) id: String,
    pub(super) image: Option<String>,
    pub(super) prompt: Option<String>,
    pub(super) answers: Vec<String>,
    pub(super) choices: Vec<String>,
    pub(super) class: Option<String>,
}

/// The records of a list, of JSON Lines, or of an object's `data`, `annotations` or `questions`.
/// That object comes back too.
fn records(text: &str) -> Result<(Vec<Record>, Record), String> {
    let values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    let values = values.collect::<Result<Vec<_>, _>>();
    let mut values = values.map_err(|error| {
        json_fault(text, &error) + "; write a JSON list, or one object on each line"
    })?;
    let mut outer = Record::new();
    match &mut values[..] {
        [Value::Array(list)] => values = std::mem::take(list),
        [Value::Object(object)] => {
            let key = ["annotations", "data", "questions"]
                .into_iter()
                .find(|&key| object.get(key).is_some_and(Value::is_array));
            if let Some(Value::Array(list)) = key.and_then(|key| object.remove(key)) {
                outer = std::mem::take(object);
                values = list;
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
    Ok((
        values
            .into_iter()
            .zip(1..)
            .map(record)
            .collect::<Result<_, _>>()?,
        outer,
    ))
}

fn field<'a>(record: &'a Record, names: &[&str]) -> Option<&'a Value> {
    names
        .iter()
        .find_map(|&name| record.get(name).filter(|value| !value.is_null()))
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        Value::Bool(flag) => Some(if *flag { "yes" } else { "no" }.to_owned()),
        _ => None,
    }
}

fn text(record: &Record, names: &[&str]) -> Option<String> {
    field(record, names).and_then(scalar)
}

/// One text, or a list of texts, or a list of `{"answer": text}`.
fn texts(record: &Record, names: &[&str]) -> Result<Vec<String>, String> {
    let all = match field(record, names) {
        None => Some(Vec::new()),
        Some(Value::Array(list)) => list
            .iter()
            .map(|it| scalar(it.get("answer").unwrap_or(it)))
            .collect(),
        Some(one) => scalar(one).map(|text| vec![text]),
    };
    all.ok_or_else(|| format!("`{}` is not text; write a list of strings", names[0]))
}

fn id_of(record: &Record) -> Result<String, String> {
    // In COCO's captions and caption results, `id` numbers the caption and not the picture.
    let is_caption = record.contains_key("caption") && record.contains_key("image_id");
    let id = text(record, if is_caption { &["image_id"] } else { ID })
        .filter(|id| !id.trim().is_empty());
    Ok(canonical(&id.ok_or("it has no id; add \"id\"")?).into_owned())
}

/// Reads each record, and refuses a repeated id.
fn each<T>(
    records: &[Record],
    read: impl Fn(String, &Record) -> Result<T, String>,
) -> Result<Vec<T>, String> {
    let mut seen = BTreeMap::new();
    let mut one = |record, number| {
        let id = id_of(record)?;
        match seen.insert(id.clone(), number) {
            Some(first) => Err(format!(
                "the id {id:?} is repeated from record {first}; give each its own \"id\""
            )),
            None => read(id, record),
        }
    };
    let numbered = records.iter().zip(1_usize..);
    numbered
        .map(|(record, number)| one(record, number).map_err(|it| format!("record {number}: {it}")))
        .collect()
}

fn item(id: String, record: &Record) -> Result<Item, String> {
    let (mut answers, choices) = (texts(record, ANSWERS)?, texts(record, CHOICES)?);
    if answers.iter().all(|answer| answer.trim().is_empty()) {
        answers.clear();
    }
    if choices.len() > MOST_CHOICES {
        return Err(format!(
            "it has more than {MOST_CHOICES} choices; letters must be able to name them"
        ));
    }
    if answers.is_empty() && field(record, PROMPT).is_none() && field(record, IMAGE).is_none() {
        return Err("it has no answer; add \"answers\"".into());
    }
    Ok(Item {
        id,
        image: text(record, IMAGE),
        prompt: text(record, PROMPT),
        answers,
        choices,
        class: text(record, CLASS),
    })
}

/// COCO's captions: an item for each picture, whose answers are its captions.
fn captioned(captions: &[Record], outer: &Record) -> Result<Vec<Item>, String> {
    let images = outer
        .get("images")
        .and_then(Value::as_array)
        .into_iter()
        .flatten();
    let files: BTreeMap<String, String> = images
        .filter_map(|image| Some((scalar(image.get("id")?)?, scalar(image.get("file_name")?)?)))
        .collect();
    let mut items = BTreeMap::<String, Item>::new();
    for (record, number) in captions.iter().zip(1_u64..) {
        let (id, caption) = (text(record, &["image_id"]).zip(text(record, &["caption"])))
            .ok_or_else(|| format!("caption {number} lacks `image_id` or `caption`; add it"))?;
        let image = files.get(&id).cloned();
        let id = canonical(&id).into_owned();
        items
            .entry(id.clone())
            .or_insert(Item {
                id,
                image,
                ..Item::default()
            })
            .answers
            .push(caption);
    }
    Ok(items.into_values().collect())
}

pub(super) fn read_items(text: &str) -> Result<Vec<Item>, String> {
    let (records, outer) = records(text)?;
    if outer.contains_key("images") {
        captioned(&records, &outer)
    } else {
        each(&records, item)
    }
}

/// The field that holds the reply. One that is null still does: the tool gave nothing.
fn reply_field(record: &Record) -> Option<(&'static str, &Value)> {
    text_names(Side::Predictions)
        .iter()
        .filter(|name| !NOT_REPLY.contains(name))
        .find_map(|&name| Some((name, record.get(name)?)))
}

/// Warns of the first reply that is read from a field which may be a copy of the truth.
fn copied_truth(records: &[Record]) -> Option<String> {
    let is_known = |name: &str| {
        [ID, IMAGE, PROMPT, ANSWERS, CHOICES, CLASS]
            .iter()
            .any(|names| names.contains(&name))
    };
    let mut used = records
        .iter()
        .filter_map(|record| Some(reply_field(record)?.0));
    let elsewhere = used.find(|name| !ANSWERS.contains(name));
    records.iter().zip(1_u64..).find_map(|(record, number)| {
        let (name, _) = reply_field(record).filter(|(name, _)| ANSWERS.contains(name))?;
        let unknown = record.iter().find(|(key, value)| {
            name != "text" && (value.is_string() || value.is_null()) && !is_known(key)
        });
        let remedy = match (unknown, elsewhere) {
            (Some((key, _)), _) => {
                format!("if `{}` holds it, rename that `prediction`", shown(key, 80))
            }
            (None, Some(other)) => {
                format!("other records have `{other}`, so add that, as null if there was no reply")
            }
            (None, None) => return None,
        };
        Some(format!(
            "record {number}: the reply is read from `{name}`; {remedy}"
        ))
    })
}

pub(super) fn read_replies(json: &str) -> Result<Keyed, String> {
    let (records, _) = records(json)?;
    let entries = each(&records, |id, record| {
        let (name, reply) = reply_field(record).ok_or("it has no reply; add \"text\"")?;
        let text = scalar(reply).or(reply.is_null().then(String::new));
        let text = text.ok_or_else(|| format!("`{name}` is not text; write a string"))?;
        Ok(Entry::new(&id, text, 1))
    })?;
    Ok(Keyed {
        entries,
        warnings: Vec::from_iter(copied_truth(&records)),
    })
}

/// The item whose truth is a text file: an answer on each line.
pub(super) fn from_lines(id: &str, text: &str) -> Item {
    let answers = text
        .split(['\n', '\r'])
        .map(str::trim)
        .filter(|line| !line.is_empty());
    Item {
        id: id.to_owned(),
        answers: answers.map(String::from).collect(),
        ..Item::default()
    }
}
