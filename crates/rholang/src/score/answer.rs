//! Reads a tool's output.

use benchclaim_scoring::Flaw;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::lang;

/// What a tool says of one program.
#[derive(Default)]
pub(super) struct Answer {
    /// Its repairs, best first.
    pub candidates: Vec<String>,
    /// Whether the tool gives diagnostics, even if it has none for this program.
    pub diagnoses: bool,
    /// The line of its first diagnostic.
    pub line: Option<usize>,
    /// The most bytes of heap that the repair held, by the tool's own count.
    pub heap: Option<u64>,
}

impl Answer {
    /// Reads one program, or `{"candidates": [...]}` with the best first.
    ///
    /// A Rholang map can be JSON too, so only an object with that key is taken for a list.
    pub(super) fn read(output: String) -> Result<Self, Flaw> {
        let inside = output.trim_start().strip_prefix('{');
        let begins_as_list =
            inside.is_some_and(|rest| rest.trim_start().starts_with("\"candidates\""));
        match serde_json::from_str::<Map<String, Value>>(&output) {
            Ok(object) if object.contains_key("candidates") => Self::of_object(&object),
            Err(_) if begins_as_list && !lang::parses(&output) => Err(Flaw::malformed(
                "the list of `candidates` is not valid JSON; print it whole",
            )),
            _ if output.trim().is_empty() => Err(Flaw::malformed(
                "the output is empty; print the input if there is no repair",
            )),
            _ => Ok(Self {
                candidates: vec![output],
                ..Self::default()
            }),
        }
    }

    fn of_object(object: &Map<String, Value>) -> Result<Self, Flaw> {
        let field = |key: &str| object.get(key).unwrap_or(&Value::Null);
        let not_a_count =
            |key: &str| Flaw::malformed(format!("`{key}` must be a whole number or null"));
        Ok(Self {
            candidates: Vec::deserialize(field("candidates")).map_err(|_| {
                Flaw::malformed("`candidates` must be a list of programs, each a string")
            })?,
            diagnoses: object.contains_key("line"),
            line: Option::deserialize(field("line")).map_err(|_| not_a_count("line"))?,
            heap: Option::deserialize(field("heap")).map_err(|_| not_a_count("heap"))?,
        })
    }
}
