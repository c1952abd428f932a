//! Columns that may have been meant otherwise than they are read.

use std::path::Path;

use benchclaim_scoring::TaskError;

use super::layout::Layout;
use crate::fields::{Fields, text_names};
use crate::keyed::{Side, on_line, shown};
use crate::lines::{ID_NAMES, Line};

/// Columns that are known not to hold a tool's reply.
const QUESTION_NAMES: [&str; 6] = [
    "question", "prompt", "choices", "options", "class", "category",
];

/// Says which of the columns `names` is read, if another might be meant.
pub(super) fn other_column(
    path: &Path,
    names: &[String],
    side: Side,
    lines: &[Line],
    layout: &Layout,
) -> Option<String> {
    let mut fields = Fields::new(side);
    let chosen = fields.choose(names.iter())?;
    let choice = fields.warning(path);
    if choice.is_some() || side == Side::Truth {
        return choice;
    }
    let is_unknown =
        |name: &str| name != chosen && !ID_NAMES.contains(&name) && !QUESTION_NAMES.contains(&name);
    // A script copies the truth's row, and adds its own column at the end.
    let added = || {
        let row = lines.iter().find(|line| line.number > layout.skip)?;
        let cell = row.text.rsplit(layout.separator).next()?;
        let may_be_copy = text_names(Side::Truth).contains(&chosen);
        let last = names.last().filter(|name| is_unknown(name))?;
        (may_be_copy && cell.contains(char::is_alphabetic)).then_some(last)
    };
    let other = match chosen {
        "answer" | "caption" => names.iter().find(|name| is_unknown(name)),
        _ => added(),
    }?;
    Some(format!(
        "{}: the prediction is read from `{chosen}`; if `{}` holds it, rename that `prediction`",
        path.display(),
        shown(other)
    ))
}

/// A tab may be part of a text, but one in every text is a third column, and nothing says which to read.
/// Where the lines are too few or too unlike to tell, gives a warning.
pub(super) fn third_column(
    path: &Path,
    lines: &[Line],
    separator: char,
) -> Result<Option<String>, TaskError> {
    let has_tabs = |line: &Line| {
        let cells = line.text.trim_end().split('\t');
        cells.filter(|cell| !cell.is_empty()).nth(2).is_some()
    };
    // In prose, a space follows a mark of punctuation.
    let has_tight_cell = |line: &Line| {
        let mut later = line.text.split(separator).skip(2);
        !line.text.contains('"') && later.any(|cell| cell.starts_with(char::is_alphabetic))
    };
    if let [first, _, _, ..] = lines
        && (lines.iter().all(has_tabs) || (separator != ',' && lines.iter().all(has_tight_cell)))
    {
        let problem =
            "every line has more than two columns; add a header that names `id` and `text`";
        return Err(TaskError::line(path, first.number, problem));
    }
    let ends_in_number = |line: &Line| {
        let last = line.text.split(separator).skip(2).last();
        last.is_some_and(|cell| cell.trim().parse::<f64>().is_ok())
    };
    let sample = &lines[..lines.len().min(1000)];
    let wide: Vec<&Line> = sample
        .iter()
        .filter(|line| has_tabs(line) || has_tight_cell(line) || ends_in_number(line))
        .collect();
    let first = wide.first().filter(|_| wide.len() * 2 >= sample.len());
    let warning = "a third column is read as part of the text; if it is not, add a header that names every column, with `id` and `text`";
    Ok(first.map(|line| on_line(path, line.number, warning)))
}
