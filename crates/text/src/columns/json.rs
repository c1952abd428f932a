//! Tables in JSON: an object on each line, or an array of objects.

use std::collections::BTreeSet;
use std::path::Path;

use benchclaim_scoring::{TaskError, json_cause, json_fault};
use benchclaim_types::saved;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::cell::Cell;
use super::reader::{Reader, Visit};
use crate::keyed::shown;

type Object = Map<String, Value>;

/// The columns are the keys of so many of the first objects.
const SAMPLE: usize = 1000;

/// The parts of a column with a longer name are no columns, since each of their names would repeat it.
const LONGEST_OUTER_NAME: usize = 256;

pub(super) struct Records<'a> {
    path: &'a Path,
    text: String,
    names: Vec<String>,
}

impl<'a> Records<'a> {
    pub(super) fn new(path: &'a Path, text: String) -> Result<Self, TaskError> {
        let names = Vec::new();
        let records = Self { path, text, names };
        let mut names = BTreeSet::new();
        for (place, text) in records.texts()?.take(SAMPLE) {
            add_names(&records.object(place, text)?, "", &mut names);
        }
        let names = names.into_iter().collect();
        Ok(Self { names, ..records })
    }

    fn is_array(&self) -> bool {
        self.text.trim_start().starts_with('[')
    }

    /// The JSON of each record, after its place.
    fn texts(&self) -> Result<Box<dyn Iterator<Item = (usize, &str)> + '_>, TaskError> {
        if !self.is_array() {
            return Ok(Box::new(saved::lines(&self.text)));
        }
        let items: Vec<&RawValue> = serde_json::from_str(&self.text).map_err(|error| {
            let fault = json_fault(&self.text, &error);
            let problem = format!("not an array of JSON objects ({fault}); mend it");
            TaskError::input(self.path.display(), problem)
        })?;
        Ok(Box::new((1..).zip(items.into_iter().map(RawValue::get))))
    }

    fn refuse(&self, place: usize, problem: String) -> TaskError {
        let (path, unit) = (self.path.display(), self.unit());
        TaskError::input(format_args!("{path}, {unit} {place}"), problem)
    }

    fn object(&self, place: usize, text: &str) -> Result<Object, TaskError> {
        serde_json::from_str(text).map_err(|error| {
            let cause = json_cause(text, &error).map_or_else(|| error.to_string(), String::from);
            let cause = shown(cause.split(" at line ").next().unwrap_or_default());
            self.refuse(
                place,
                format!("not a JSON object ({cause}); write each row as one object on one line"),
            )
        })
    }
}

fn add_names(object: &Object, outer: &str, names: &mut BTreeSet<String>) {
    for (key, value) in object {
        let name = format!("{outer}{key}");
        if let Some(inner) = value
            .as_object()
            .filter(|_| name.len() <= LONGEST_OUTER_NAME)
        {
            add_names(inner, &format!("{name}."), names);
        }
        names.insert(name);
    }
}

/// The value of the key `name`, or else of the path that its dots spell.
fn at<'a>(object: &'a Object, name: &str) -> Option<&'a Value> {
    object.get(name).or_else(|| {
        name.match_indices('.')
            .find_map(|(dot, _)| at(object.get(&name[..dot])?.as_object()?, &name[dot + 1..]))
    })
}

impl Reader for Records<'_> {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn unit(&self) -> &'static str {
        if self.is_array() { "row" } else { "line" }
    }

    fn read(&self, columns: &[usize], visit: Visit<'_>) -> Result<(), TaskError> {
        self.texts()?.try_for_each(|(place, text)| {
            let object = self.object(place, text)?;
            let cell = |&column: &usize| {
                let name = &self.names[column];
                Cell::of_json(at(&object, name).cloned().unwrap_or_default())
                    .map_err(|problem| self.refuse(place, format!("`{}` {problem}", shown(name))))
            };
            visit(place, columns.iter().map(cell).collect::<Result<_, _>>()?)
        })
    }
}
