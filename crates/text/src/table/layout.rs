//! Finding a table's separator, its header and its first row.

use std::path::Path;
use std::slice;

use benchclaim_scoring::TaskError;
use benchclaim_types::fs::has_ending;

use crate::keyed::{on_line, shown};
use crate::lines::{ID_NAMES, Line, looks_like_id};
use crate::titles::MAX_TITLE_ROWS;

static SEPARATORS: [char; 4] = ['\t', ',', ';', '|'];
/// Names of the id's column that no item is likely to have as its id.
const SURE_ID_NAMES: [&str; 3] = ["id", "uttid", "index"];

/// Where a table's entries are.
pub(super) struct Layout {
    pub(super) separator: char,
    /// The last line that is not data.
    pub(super) skip: usize,
    /// Whether that line is a header.
    pub(super) named: bool,
    pub(super) id: usize,
    pub(super) text: usize,
    pub(super) columns: usize,
}

impl Layout {
    /// An id and then its text.
    fn pair(separator: char, skip: usize, named: bool) -> Self {
        Self {
            separator,
            skip,
            named,
            id: 0,
            text: 1,
            columns: 2,
        }
    }
}

/// Lines that may be a table.
pub(super) struct Sheet<'a> {
    pub(super) lines: &'a [Line<'a>],
    separators: &'static [char],
    /// The number of a first line such as `sep=;`, which tells Excel the separator, or 0.
    skip: usize,
}

impl<'a> Sheet<'a> {
    pub(super) fn new(lines: &'a [Line<'a>]) -> Self {
        let declared = lines.split_first().and_then(|(first, lines)| {
            let named = first.text.strip_prefix("sep=")?;
            let is_named = |it: char| named.strip_prefix(it).map(str::trim) == Some("");
            let separator = SEPARATORS.iter().find(|&&it| is_named(it))?;
            Some(Self {
                lines,
                separators: slice::from_ref(separator),
                skip: first.number,
            })
        });
        declared.unwrap_or(Self {
            lines,
            separators: &SEPARATORS,
            skip: 0,
        })
    }

    /// The layout that a header row gives, and its names.
    pub(super) fn header(&self, text_names: &[&str]) -> Option<(Layout, Vec<String>)> {
        let layout = |line: &Line, separator: char| {
            let names = column_names(line, separator);
            let column = |name: &str| names.iter().position(|cell| cell == name);
            let layout = Layout {
                separator,
                skip: line.number,
                named: true,
                id: ID_NAMES.iter().copied().find_map(column)?,
                text: text_names.iter().copied().find_map(column)?,
                columns: names.len(),
            };
            Some((layout, names))
        };
        let mut top = self.lines.iter().take(MAX_TITLE_ROWS);
        top.find_map(|line| self.separators.iter().find_map(|&it| layout(line, it)))
    }

    /// A first row that starts with `id` and names no known text. Of two columns, the second must be it.
    pub(super) fn strange_header(
        &self,
        path: &Path,
    ) -> Result<Option<(Layout, String)>, TaskError> {
        let is_id = |name: &str| {
            SURE_ID_NAMES.contains(&name) || (name.ends_with("_id") && ID_NAMES.contains(&name))
        };
        let found = self.separators.iter().find_map(|&separator| {
            let top = self.lines.iter().take(MAX_TITLE_ROWS);
            let mut rows = top.map(|line| (line, column_names(line, separator)));
            let (line, names) = rows.find(|(_, names)| names.len() > 1)?;
            is_id(&names[0]).then_some((line, separator, names.len()))
        });
        let Some((line, separator, columns)) = found else {
            return Ok(None);
        };
        let row = shown(line.text);
        if columns > 2 {
            let problem =
                format!("the header `{row}` does not say which column to read; name it `text`");
            return Err(TaskError::line(path, line.number, problem));
        }
        let warning = on_line(path, line.number, format!("`{row}` is taken for a header"));
        Ok(Some((Layout::pair(separator, line.number, true), warning)))
    }

    /// The layout of two columns with no header. Lines above the first row may be a title.
    pub(super) fn bare(&self, path: &Path) -> Option<Layout> {
        let lines = self.lines;
        let is_csv = self.skip > 0 || has_ending(path, &["csv"]);
        let sample = &lines[..lines.len().min(1000)];
        let separates = |&separator: &char| {
            // Elsewhere than in a CSV file, commas and the like count only straight after an id.
            let splits = |line: &&Line| {
                line.text.split_once(separator).is_some_and(|(id, text)| {
                    separator == '\t' || is_csv || !(id.contains(' ') || text.starts_with(' '))
                })
            };
            let with_text = sample
                .iter()
                .filter(|line| line.text.contains([' ', separator]))
                .count();
            with_text > 0 && sample.iter().filter(splits).count() * 2 > with_text
        };
        let first_place = |&separator: &char| {
            let places = sample
                .iter()
                .map(|line| line.text.find(separator).unwrap_or(line.text.len()));
            (separator != '\t', places.sum::<usize>())
        };
        let separators = self.separators.iter().copied().filter(separates);
        let separator = separators.min_by_key(first_place)?;
        // A spreadsheet pads a title, and the empty rows below it, with separators.
        let filled = |line: &Line<'a>| line.text.trim_end_matches([separator, ' ']);
        let top = &lines[..lines.len().min(MAX_TITLE_ROWS + 1)];
        let first_row = top.iter().position(|line| filled(line).contains(separator));
        let (above, rows) = top.split_at(first_row.unwrap_or(0));
        let has_id = |line: &Line| line.text.split([separator, ' ']).take(1).any(looks_like_id);
        let title = above.iter().rev().find(|line| !filled(line).is_empty());
        let title = title.filter(|title| {
            let stands_apart = title.number + 1 < rows[0].number;
            let is_unlike = !above.iter().any(has_id) && rows.iter().all(has_id);
            let is_prose = filled(title).contains(' ');
            (stands_apart && is_prose) || (is_unlike && (stands_apart || is_prose))
        });
        let skip = title.map_or(self.skip, |title| title.number);
        Some(Layout::pair(separator, skip, false))
    }
}

/// The cells of `line`, spelt as names of columns are.
fn column_names(line: &Line, separator: char) -> Vec<String> {
    let cells = line.text.trim_end_matches(separator).split(separator);
    let names = cells.map(|cell| cell.trim().trim_matches('"').to_lowercase());
    names.map(|name| name.replace(' ', "_")).collect()
}
