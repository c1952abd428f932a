//! Tables in CSV and TSV.

use std::path::Path;

use benchclaim_scoring::TaskError;
use benchclaim_types::fs::has_ending;
use benchclaim_types::{saved, text};

use super::cell::Cell;
use super::reader::{Reader, Visit, meant};
use crate::formats::{MAX_TITLE_ROWS, SEPARATORS, records, unquote};
use crate::keyed::{on_line, shown};

/// How a table's header is found.
#[derive(Clone, Copy)]
pub(super) enum Header<'a> {
    /// It is the first of the top rows to have the most of these names.
    With(&'a [&'a str]),
    /// There is none, and the columns are numbered from 1.
    Absent,
}

pub(super) struct Delimited<'a> {
    path: &'a Path,
    /// The whole file, with every line ended by LF.
    text: String,
    separator: char,
    /// The last line that is not data.
    skip: usize,
    names: Vec<String>,
    titles: Vec<String>,
}

/// What is odd about a table's quotes, if they are taken to mark its cells.
#[derive(Default)]
struct Quotes {
    /// The line of the first quoted cell that never ends, or that goes on after its closing quote.
    bad: Option<usize>,
    /// Whether a cell that is not quoted holds a quote.
    are_within_cells: bool,
}

impl<'a> Delimited<'a> {
    pub(super) fn new(path: &'a Path, mut text: String, header: Header<'_>) -> Self {
        text.truncate(text.trim_end_matches(['\u{1a}', '\r', '\n']).len());
        if saved::line_end(&text) == '\r' {
            text = text.replace('\r', "\n");
        }
        // A cell of several lines is then the same however the file was saved.
        for end in ["\r\r\n", "\r\n"] {
            if text.contains(end) {
                text = text.replace(end, "\n");
            }
        }
        let mut top = Vec::from_iter(saved::lines(&text).take(MAX_TITLE_ROWS + 1));
        let declared = top.first().and_then(|(_, line)| line.strip_prefix("sep="));
        let declared =
            declared.and_then(|it| it.chars().next().filter(|it| SEPARATORS.contains(it)));
        let above = declared.map_or(0, |_| top.remove(0).0);
        let usual = if has_ending(path, &["csv"]) {
            ','
        } else {
            '\t'
        };
        let separators = declared.map_or([&[usual], &SEPARATORS[..]].concat(), |it| vec![it]);
        let (wanted, rows) = match header {
            Header::With(wanted) => (wanted, MAX_TITLE_ROWS),
            Header::Absent => (&[][..], 1),
        };
        let (mut best, mut chosen) = (None, (above, usual, Vec::new()));
        for &(number, line) in top.iter().take(rows) {
            for &separator in &separators {
                let names = cells_of(path, line, separator);
                let found = wanted.iter().filter(|it| !meant(&names, it).is_empty());
                let found = found.count();
                // A later row with the same names is data, even if it has more cells.
                let merit = Some((found, usize::MAX - number, names.len() > 1));
                if merit > best {
                    (best, chosen) = (merit, (number, separator, names));
                }
            }
        }
        let (number, separator, names) = chosen;
        let titles = top
            .iter()
            .filter(|(at, line)| *at < number && !line.trim_matches(separator).is_empty());
        let warn = |&(at, line): &(usize, &str)| {
            on_line(path, at, format!("`{}` is taken for a title", shown(line)))
        };
        let titles = titles.map(warn).collect();
        let (skip, names) = match header {
            Header::With(_) => (number, names),
            Header::Absent => (above, (1..=names.len()).map(|it| it.to_string()).collect()),
        };
        Self {
            path,
            text,
            separator,
            skip,
            names,
            titles,
        }
    }

    /// The text below the header.
    fn body(&self) -> &str {
        let above = self.text.split_inclusive('\n').take(self.skip);
        &self.text[above.map(str::len).sum()..]
    }

    /// The lines below the header that hold something, each after its number.
    fn lines(&self) -> impl Iterator<Item = (usize, &str)> {
        let lines = (self.skip + 1..).zip(self.body().split('\n'));
        lines.filter(|(_, line)| !line.trim().is_empty())
    }

    /// Whether quotes mark cells. Between tabs they are text, as in GLUE, unless a cell goes on over
    /// lines or they are surely what pandas, R or a spreadsheet writes.
    fn has_quoted_cells(&self) -> Result<bool, TaskError> {
        if self.separator != '\t' || !self.body().contains('"') {
            return Ok(self.separator != '\t');
        }
        let quotes = self.quotes();
        let is_whole = |(_, line): (usize, &str)| line.split('\t').count() == self.names.len();
        if !self.lines().all(is_whole) {
            return Ok(quotes.bad.is_none());
        }
        let is_quoted = |cell: &&str| unquote(cell).len() < cell.len();
        let is_odd = |cell: &str| cell.contains('"') && !is_quoted(&cell);
        if let Some((line, _)) = self.lines().find(|(_, line)| line.split('\t').any(is_odd)) {
            let problem = "the quote here may be text, or may open a cell of several lines; save the table as CSV or JSON Lines";
            return match quotes.bad.is_some() || quotes.are_within_cells {
                true => Ok(false),
                false => Err(TaskError::line(self.path, line, problem)),
            };
        }
        let cells = || self.lines().flat_map(|(_, line)| line.split('\t'));
        let header = self.text.split('\n').take(self.skip).last();
        Ok(header.is_some_and(|line| line.contains('"'))
            || cells().any(|cell| cell.contains("\"\""))
            || (cells().filter(is_quoted).count() > 1
                && cells().all(|cell| cell.contains(',') == is_quoted(&cell))))
    }

    /// The `csv` crate takes any quotes without a word, and one that is left open swallows the rows below it.
    fn quotes(&self) -> Quotes {
        let (body, mut found) = (self.body(), Quotes::default());
        let is_edge = |byte: Option<&u8>| {
            byte.is_none_or(|&it| it == b'\n' || char::from(it) == self.separator)
        };
        let mut quotes = body.match_indices('"').map(|(at, _)| at);
        let bytes = body.as_bytes();
        while let Some(open) = quotes.next() {
            if !is_edge(bytes[..open].last()) {
                found.are_within_cells = true;
                continue;
            }
            let mut close = quotes.next();
            while close.is_some_and(|at| bytes.get(at + 1) == Some(&b'"')) {
                close = quotes.nth(1);
            }
            if !close.is_some_and(|at| is_edge(bytes.get(at + 1))) {
                found.bad = Some(self.skip + text::line_at(bytes, open));
                break;
            }
        }
        found
    }

    fn picked(
        &self,
        line: usize,
        cells: &[&str],
        columns: &[usize],
    ) -> Result<Vec<Cell>, TaskError> {
        let refuse = |problem| Err(TaskError::line(self.path, line, problem));
        let width = self.names.len();
        if cells.iter().skip(width).any(|it| !it.trim().is_empty()) {
            return refuse(
                "the row has more cells than the table has columns; put quotes around a cell that holds the separator",
            );
        }
        let is_name = |(cell, name): (&&str, &String)| cell.trim_start_matches('\u{feff}') == name;
        if width > 1
            && self.skip > 0
            && cells.len() >= width
            && cells.iter().zip(&self.names).all(is_name)
        {
            return refuse("the row repeats the header, as when files are joined; delete it");
        }
        let cell = |&column: &usize| Some(Cell::Text(cells.get(column)?.to_string()));
        match columns.iter().map(cell).collect() {
            Some(cells) => Ok(cells),
            None => refuse(
                "the row has fewer cells than the table has columns; put quotes around a cell of several lines",
            ),
        }
    }
}

impl Reader for Delimited<'_> {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn warnings(&self) -> Vec<String> {
        self.titles.clone()
    }

    fn read(&self, columns: &[usize], visit: Visit<'_>) -> Result<(), TaskError> {
        let mut row = |line, cells: Vec<&str>| visit(line, self.picked(line, &cells, columns)?);
        if !self.has_quoted_cells()? {
            return (self.lines())
                .try_for_each(|(line, text)| row(line, text.split('\t').collect()));
        }
        if let Some(line) = self.quotes().bad {
            let problem = "a cell begins with a quote and does not end with one; close it, and write a quote within it as two";
            return Err(TaskError::line(self.path, line, problem));
        }
        records(self.path, &self.text, (self.separator, self.skip)).try_for_each(|record| {
            let (line, record) = record?;
            row(line, record.iter().collect())
        })
    }
}

/// The cells of one line.
fn cells_of(path: &Path, line: &str, separator: char) -> Vec<String> {
    if separator == '\t' {
        return (line.split('\t').map(|it| unquote(it.trim()).into())).collect();
    }
    let record = records(path, line, (separator, 0)).flatten().next();
    let cells = record.iter().flat_map(|(_, record)| record);
    cells.map(|cell| cell.trim().to_owned()).collect()
}
