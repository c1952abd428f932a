//! Telling a title or a header from the first entry, in a file that names no columns.

use std::path::Path;

use super::keyed::{Entry, on_line, shown};
use super::lines::{ID_NAMES, Line, looks_like_id};

/// How far down a title may reach.
pub(super) const MAX_TITLE_ROWS: usize = 10;

/// Other words that may head a column of ids.
const HEADINGS: [&str; 7] = [
    "document",
    "item",
    "line",
    "page",
    "recording",
    "sample",
    "segment",
];

/// The lines down to a blank one, if `is_entry` takes none of them, and then the rest.
pub(super) fn split<'a, 'b>(
    lines: &'a [Line<'b>],
    is_entry: impl Fn(&Line) -> bool,
) -> (&'a [Line<'b>], &'a [Line<'b>]) {
    let top = lines.windows(2).take(MAX_TITLE_ROWS);
    let last = top
        .take_while(|pair| !is_entry(&pair[0]))
        .position(|pair| pair[0].number + 1 < pair[1].number);
    lines.split_at(last.map_or(0, |last| last + 1))
}

/// Says that `line` was left out.
pub(super) fn taken(path: &Path, line: &Line) -> String {
    let warning = format!("`{}` is taken for a title", shown(line.text));
    on_line(path, line.number, warning)
}

/// Warns of a first entry that may be a title or a header, since its id is a column's name, or alone a plain word.
pub(super) fn doubt(path: &Path, entries: &[Entry]) -> Option<String> {
    let (first, rest) = entries.split_first()?;
    let word = first.id.to_lowercase();
    let is_name = ID_NAMES.iter().chain(&HEADINGS).any(|name| *name == word);
    let is_odd = !looks_like_id(&first.id)
        && !rest.is_empty()
        && (is_name || rest.iter().all(|entry| looks_like_id(&entry.id)));
    let remedy = "if the line is a title or a header, begin it with `# `";
    let warning = format!("`{}` is taken for an id; {remedy}", shown(&first.id));
    is_odd.then(|| on_line(path, first.line, warning))
}
