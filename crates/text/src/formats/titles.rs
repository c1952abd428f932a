//! Telling a title or a header from the first entry, in a file that names no columns.

use std::path::Path;

use benchclaim_scoring::TaskError;

use crate::keyed::{Keyed, on_line, shown};
use crate::lines::{ID_NAMES, Line, looks_like_id};
use crate::source::Source;

/// How far down a title may reach.
pub(crate) const MAX_TITLE_ROWS: usize = 10;

/// Other words that may head a column of ids.
pub(super) const HEADINGS: [&str; 7] = [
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

/// Says that `lines` were left out.
pub(super) fn taken(path: &Path, lines: &[Line]) -> Vec<String> {
    let warn = |line: &Line| {
        let warning = format!("`{}` is taken for a title", shown(line.text));
        on_line(path, line.number, warning)
    };
    lines.iter().map(warn).collect()
}

impl Keyed {
    /// Refuses a first entry that may be a title or a header: its id is a column's name, or alone a plain word.
    pub(crate) fn refuse_odd_first_row(
        &self,
        source: &Source,
        format: &str,
    ) -> Result<(), TaskError> {
        let [first, rest @ ..] = &self.entries[..] else {
            return Ok(());
        };
        let word = first.id.to_lowercase();
        let is_name = ID_NAMES.iter().chain(&HEADINGS).any(|name| *name == word);
        let is_odd = !looks_like_id(&first.id)
            && !rest.is_empty()
            && (is_name || rest.iter().all(|entry| looks_like_id(&entry.id)));
        if !is_odd || source.is_named {
            return Ok(());
        }
        let problem = format!(
            "`{}` may be an id, or may begin a title or a header; to leave the line out, begin it with `# `{}",
            shown(&first.id),
            source.or_name(format, "it is an id")
        );
        Err(source.error(first.line, problem))
    }
}
