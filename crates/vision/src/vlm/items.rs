//! Questions, answers and replies in the shapes that the benchmarks publish.

use std::collections::BTreeMap;

use benchclaim_text::{Entry, Keyed, Side, text_names};
use benchclaim_types::saved::canonical;
use serde_json::Value;

use super::choice::MOST_CHOICES;
use super::records::{Record, Records, printed_list};

/// The names of each field, best first.
const ID: &[&str] = &[
    "id",
    "question_id",
    "questionId",
    "questionid",
    "pid",
    "image_id",
    "index",
    "path",
    "image",
    "key",
    "file_name",
    "filename",
    "file",
    "name",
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
    "ref",
    "gt",
];
const CHOICES: &[&str] = &["choices", "options"];
/// What stands before the letter in the name of a field that holds one choice.
const CHOICE_PREFIXES: [&str; 3] = ["", "option_", "choice_"];
/// Fields that only ScienceQA's records have.
const SCIENCE_QA: [&str; 2] = ["lecture", "solution"];
/// VLMEvalKit adds a multiple of this to the index of a question that it asks again with the choices turned.
const CIRCLE: u64 = 1_000_000;
const CLASS: &[&str] = &["class", "category", "answer_type"];
/// Names of a prediction that, beside a picture, belong to the question.
const NOT_REPLY: &[&str] = &["transcription", "transcript", "sentence"];

/// One question about one picture.
#[derive(Clone, Debug, Default)]
pub(super) struct Item {
    pub(super) id: String,
    pub(super) image: Option<String>,
    pub(super) prompt: Option<String>,
    pub(super) answers: Vec<String>,
    pub(super) choices: Vec<String>,
    pub(super) class: Option<String>,
    /// Context that the question needs.
    pub(super) hint: Option<String>,
    /// The part of the data set that it is in, such as `test`.
    pub(super) split: Option<String>,
    /// The id of the question that this one asks again with its choices in another order.
    pub(super) repeats: Option<String>,
    /// Whether the answer was written as a number, so that `2.0` and `2` are the same.
    pub(super) is_number: bool,
    /// Whether the answer was written as the place of a choice, counted from 0.
    pub(super) is_place: bool,
}

impl Item {
    /// The answer that is the same number as `reply`, if answers are numbers.
    pub(super) fn same_number(&self, reply: &str) -> Option<&str> {
        let digits = |text: &str| {
            let text = text.trim().trim_end_matches('.');
            text.parse::<f64>().ok().filter(|_| self.is_number)?;
            Some(match text.contains('.') && !text.contains(['e', 'E']) {
                true => text.trim_end_matches('0').trim_end_matches('.').to_owned(),
                false => text.to_owned(),
            })
        };
        let said = digits(reply)?;
        let same = self
            .answers
            .iter()
            .find(|it| digits(it).as_ref() == Some(&said));
        same.map(String::as_str)
    }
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
        Some(Value::String(one)) => Some(printed_list(one).unwrap_or_else(|| vec![one.clone()])),
        Some(one) => scalar(one).map(|text| vec![text]),
    };
    all.ok_or_else(|| format!("`{}` is not text; write a list of strings", names[0]))
}

/// The choices: a list, a table of letters, or a field for each letter. A gap keeps its letter.
fn choices(record: &Record) -> Result<Vec<String>, String> {
    let lettered = match field(record, CHOICES) {
        Some(Value::Object(lettered)) => lettered,
        Some(Value::String(cell)) if printed_list(cell).is_none() => {
            return Err("`choices` is not a list; write it as [\"cat\", \"dog\"]".into());
        }
        Some(_) => return texts(record, CHOICES),
        None => record,
    };
    let choice = |letter: char| {
        let mut fields = lettered.iter().filter(|(name, _)| {
            let prefix = name.strip_suffix([letter, letter.to_ascii_uppercase()]);
            prefix.is_some_and(|it| CHOICE_PREFIXES.contains(&it))
        });
        fields
            .find_map(|(_, value)| scalar(value))
            .unwrap_or_default()
    };
    let mut choices = Vec::from_iter(('a'..='z').map(choice));
    while choices.pop_if(|last| last.is_empty()).is_some() {}
    match choices.first() {
        Some(first) if !first.is_empty() => Ok(choices),
        _ if field(record, CHOICES).is_none() => Ok(Vec::new()),
        _ => Err("`choices` has no `A`; write a list of strings".into()),
    }
}

fn letter(place: u64) -> Option<String> {
    ('A'..='Z')
        .nth(usize::try_from(place).ok()?)
        .map(String::from)
}

/// Gives letters to answers that are numbers, if they count the choices and are not their texts.
fn letter_places(items: &mut [Item], count_from_zero: bool) -> Result<(), String> {
    let number = |item: &Item| match &item.answers[..] {
        [answer] if item.is_number && !item.choices.is_empty() => answer.parse::<u64>().ok(),
        _ => None,
    };
    let numbered = || items.iter().filter_map(|item| Some((item, number(item)?)));
    let at = |item: &Item, place: u64| item.choices.get(usize::try_from(place).ok()?).cloned();
    let not_text =
        numbered().find(|(item, _)| !item.choices.iter().any(|it| it.trim() == item.answers[0]));
    let not_place = numbered().find(|&(item, place)| at(item, place).is_none());
    let differs =
        numbered().find(|&(item, place)| at(item, place).as_ref() != item.answers.first());
    let remedy = "write the answers as letters, or as the choices' own texts in quotes";
    match (not_text, not_place, differs) {
        (None, Some(_), _) | (None, None, None) => return Ok(()),
        (Some(_), Some((item, place)), _) => {
            return Err(format!(
                "item {:?}: the answer {place} is no index of its choices from 0, and the answers are not all choices' texts; {remedy}",
                item.id
            ));
        }
        (None, None, Some((item, place))) if !count_from_zero => {
            return Err(format!(
                "item {:?}: the answer {place} may be a choice's text, or its index from 0; {remedy}",
                item.id
            ));
        }
        _ => {}
    }
    for item in items {
        if let Some(letter) = number(item).and_then(letter) {
            (item.answers, item.is_place, item.is_number) = (vec![letter], true, false);
        }
    }
    Ok(())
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
    let (mut answers, choices) = (texts(record, ANSWERS)?, choices(record)?);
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
    let turned = text(record, &["index"]).and_then(|it| it.parse::<u64>().ok());
    let turned = turned
        .filter(|&index| index >= CIRCLE)
        .map(|index| (index % CIRCLE).to_string());
    let is_number = |value: &Value| match value {
        Value::Array(list) => list.iter().any(Value::is_number),
        value => value.is_number(),
    };
    Ok(Item {
        hint: text(record, &["hint"]).filter(|hint| !hint.trim().is_empty()),
        split: text(record, &["split"]),
        repeats: text(record, &["g_index"])
            .or(turned)
            .filter(|first| *first != id),
        is_number: field(record, ANSWERS).is_some_and(is_number),
        is_place: false,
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

pub(super) fn read_items(records: &Records) -> Result<Vec<Item>, String> {
    if records.outer.contains_key("images") {
        return captioned(&records.all, &records.outer);
    }
    let mut items = each(&records.all, item)?;
    let is_science_qa = |record: &Record| SCIENCE_QA.iter().all(|it| record.contains_key(*it));
    let count_from_zero = records.count_from_zero || records.all.iter().any(is_science_qa);
    letter_places(&mut items, count_from_zero)?;
    Ok(items)
}

/// The field that holds the reply. One that is null still does: the tool gave nothing.
fn reply_field(record: &Record) -> Option<(&'static str, &Value)> {
    text_names(Side::Predictions)
        .iter()
        .filter(|name| !NOT_REPLY.contains(name))
        .find_map(|&name| Some((name, record.get(name)?)))
}

/// Refuses a reply that is read from a field which may be a copy of the truth, where others have their own.
fn refuse_mixed_fields(records: &[Record]) -> Result<(), String> {
    let used = || {
        records
            .iter()
            .map(|record| reply_field(record).map_or("", |it| it.0))
    };
    let own = used().find(|name| !ANSWERS.contains(name));
    match own.zip(used().zip(1_u64..).find(|it| ANSWERS.contains(&it.0))) {
        None => Ok(()),
        Some((own, (name, number))) => Err(format!(
            "record {number}: it has only `{name}`, which may be the truth; other records have `{own}`, so add that, as null if there was no reply"
        )),
    }
}

/// An unknown field, beside a reply that may be a copy of the truth.
fn unread_field(record: &Record) -> Option<String> {
    let is_known = |name: &str| {
        let lists = [
            ID,
            IMAGE,
            PROMPT,
            ANSWERS,
            CHOICES,
            CLASS,
            &["hint", "split"],
        ];
        name.len() == 1 || name.ends_with("_id") || lists.iter().any(|names| names.contains(&name))
    };
    reply_field(record).filter(|(name, _)| ANSWERS.contains(name))?;
    let mut fields = record.iter();
    let unknown =
        fields.find(|(key, value)| !(value.is_array() || value.is_object() || is_known(key)));
    unknown.map(|(key, _)| key.clone())
}

/// Reads the replies to `items`, and marks those as numbers if the replies are written as numbers.
pub(super) fn read_replies(records: &Records, items: &mut [Item]) -> Result<Keyed, String> {
    let replies = || {
        records
            .all
            .iter()
            .filter_map(|record| Some(reply_field(record)?.1))
    };
    let are_whole = replies().all(|it| it.is_i64() || it.is_null());
    let has_no_numbers = |item: &Item| {
        !item.choices.is_empty() && item.choices.iter().all(|it| it.parse::<f64>().is_err())
    };
    let must_be_places = are_whole && !items.is_empty() && items.iter().all(has_no_numbers);
    let are_places = records.count_from_zero
        || (are_whole && items.iter().any(|it| it.is_place))
        || (must_be_places && replies().any(|it| it == 0));
    if must_be_places && !are_places && replies().any(Value::is_number) {
        return Err(
            "its replies are numbers, which may count the choices from 0 or from 1; write letters"
                .into(),
        );
    }
    if !are_places && replies().any(Value::is_number) {
        items.iter_mut().for_each(|item| item.is_number = true);
    }
    let entries = each(&records.all, |id, record| {
        let (name, reply) = reply_field(record).ok_or("it has no reply; add \"text\"")?;
        let place = reply.as_u64().filter(|_| are_places).and_then(letter);
        let text = place
            .or(scalar(reply))
            .or(reply.is_null().then(String::new));
        let text = text.ok_or_else(|| format!("`{name}` is not text; write a string"))?;
        Ok(Entry::new(&id, text, 1))
    })?;
    refuse_mixed_fields(&records.all)?;
    let mut keyed = Keyed::from(entries);
    keyed.unread = records.all.iter().find_map(unread_field);
    Ok(keyed)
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
