//! Finding a table's separator, its header and its first row.

use std::slice;

use benchclaim_scoring::TaskError;
use benchclaim_types::fs::has_ending;

use crate::fields::{has_both_sides, text_names};
use crate::formats::titles::{HEADINGS, MAX_TITLE_ROWS};
use crate::keyed::shown;
use crate::lines::{ID_NAMES, Line, looks_like_id};
use crate::source::Source;

pub(crate) static SEPARATORS: [char; 4] = ['\t', ',', ';', '|'];
/// Names of the id's column that no item is likely to have as its id.
const SURE_ID_NAMES: [&str; 3] = ["id", "uttid", "index"];

/// Where a table's entries are.
pub(super) struct Layout {
    pub(super) separator: char,
    /// The last line that is not data.
    pub(super) skip: usize,
    /// Whether that line is a header.
    pub(super) named: bool,
    /// The column of ids, if there is one.
    pub(super) id: Option<usize>,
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
            id: Some(0),
            text: 1,
            columns: 2,
        }
    }
}

/// A layout, and the names of its columns.
type Header = (Layout, Vec<String>);

/// Whether the rows are stretches of one recording, as in Whisper's table.
pub(super) fn are_timed(names: &[String]) -> bool {
    matches!(names, [start, end, _] if start == "start" && end == "end")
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
    pub(super) fn header(&self, text_names: &[&str]) -> Option<Header> {
        let layout = |line: &Line, separator: char| {
            let names = column_names(line, separator);
            let column = |name: &str| names.iter().position(|cell| cell == name);
            let layout = Layout {
                separator,
                skip: line.number,
                named: true,
                id: Some(ID_NAMES.iter().chain(&HEADINGS).copied().find_map(column)?),
                text: text_names.iter().copied().find_map(column)?,
                columns: names.len(),
            };
            Some((layout, names))
        };
        let mut top = self.lines.iter().take(MAX_TITLE_ROWS);
        top.find_map(|line| self.separators.iter().find_map(|&it| layout(line, it)))
    }

    /// The layout and the names that any header gives, even one that lacks the id or a known text.
    pub(super) fn any_header(&self, source: &Source) -> Result<Option<Header>, TaskError> {
        let known = text_names(source.side);
        if let Some(header) = self.header(known) {
            return Ok(Some(header));
        }
        let is_id = |name: &str| {
            SURE_ID_NAMES.contains(&name) || (name.ends_with("_id") && ID_NAMES.contains(&name))
        };
        let has_its_ending = source.is_named || has_ending(source.path, &["tsv", "csv"]);
        for &separator in self.separators {
            let top = self.lines.iter().take(MAX_TITLE_ROWS);
            let mut rows = top.map(|line| (line, column_names(line, separator)));
            let Some((line, names)) = rows.find(|(_, names)| names.len() > 1) else {
                continue;
            };
            let text = known
                .iter()
                .find_map(|it| names.iter().position(|name| name == it));
            let refuse = |problem| {
                let problem = format!("the header `{}` {problem}", shown(line.text));
                Err(source.error(line.number, problem))
            };
            let layout = match text {
                Some(text) if has_both_sides(names.iter()) || are_timed(&names) => Layout {
                    id: None,
                    text,
                    columns: names.len(),
                    ..Layout::pair(separator, line.number, true)
                },
                Some(_) if has_its_ending && !names[0].contains(char::is_numeric) => {
                    return refuse("does not say which column holds the ids; name it `id`");
                }
                _ if !is_id(&names[0]) => continue,
                _ if names.len() == 2 => Layout::pair(separator, line.number, true),
                _ => return refuse("does not say which column to read; name it `text`"),
            };
            return Ok(Some((layout, names)));
        }
        let alone = self
            .lines
            .first()
            .filter(|_| has_its_ending)
            .and_then(|line| {
                let separator = if has_ending(source.path, &["csv"]) {
                    ','
                } else {
                    '\t'
                };
                let names = column_names(line, separator);
                let layout = Layout {
                    id: None,
                    text: 0,
                    columns: 1,
                    ..Layout::pair(separator, line.number, true)
                };
                matches!(&names[..], [name] if known.contains(&&**name)).then_some((layout, names))
            });
        Ok(alone)
    }

    /// The layout of two columns with no header. Lines above the first row may be a title.
    pub(super) fn bare(&self, source: &Source) -> Option<Layout> {
        let lines = self.lines;
        let is_csv = self.skip > 0 || has_ending(source.path, &["csv"]);
        let is_table = is_csv || source.is_named || has_ending(source.path, &["tsv"]);
        let sample = &lines[..lines.len().min(1000)];
        let separates = |&separator: &char| {
            // Elsewhere than in a CSV file, commas and the like count only straight after an id.
            // In a file of any name, a tab may indent a line of prose, and a comma may part thousands.
            let splits = |line: &&Line| {
                line.text.split_once(separator).is_some_and(|(id, text)| {
                    let is_tight = !(id.contains(' ') || text.starts_with(' '));
                    let is_number = id.parse::<u16>().is_ok() && text.starts_with(char::is_numeric);
                    match separator {
                        '\t' => is_table || !id.trim().is_empty(),
                        '|' => is_csv || (is_tight && !id.is_empty()),
                        _ if is_table => is_csv || is_tight,
                        _ => is_tight && looks_like_id(id.trim_matches('"')) && !is_number,
                    }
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
