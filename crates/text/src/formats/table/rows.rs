//! Cutting a table's rows into entries.

use std::borrow::Cow;
use std::path::Path;

use benchclaim_scoring::TaskError;
use benchclaim_types::saved;

use super::layout::Layout;
use crate::keyed::{Entry, shown};
use crate::lines::Line;

/// Rows in which quotes are text, unless they are surely a spreadsheet's.
pub(super) fn plain(
    path: &Path,
    mut rows: &[Line],
    layout: &Layout,
) -> Result<Vec<Entry>, TaskError> {
    let mut entries = Vec::with_capacity(rows.len());
    let commas_quoted = quotes_commas(rows, layout);
    while let [first, ..] = rows {
        let (lines, rest) = rows.split_at(lines_in_row(rows, layout.separator));
        let mut text = Cow::Borrowed(first.text);
        for pair in lines.windows(2) {
            let ends = "\n".repeat(pair[1].number - pair[0].number);
            text.to_mut().extend([&*ends, pair[1].text]);
        }
        let row = Line {
            text: &text,
            ..*first
        };
        let entry = layout.plain_row(&row, commas_quoted || lines.len() > 1);
        entries.push(entry.map_err(|problem| TaskError::line(path, first.number, problem))?);
        rows = rest;
    }
    Ok(entries)
}

/// Whether several texts have a comma, and just those are quoted, as Excel saves them between tabs.
fn quotes_commas(rows: &[Line], layout: &Layout) -> bool {
    let mut quoted = 0;
    let fits = rows.iter().all(|line| {
        let mut cells = line.text.split(layout.separator);
        let text = cells.nth(layout.text).unwrap_or_default();
        let is_quoted = unquote(text).len() < text.len();
        quoted += usize::from(is_quoted);
        match is_quoted {
            true => text[1..text.len() - 1].contains([',', '"']),
            false => !text.contains([',', '"']),
        }
    });
    fits && quoted > 1
}

/// How many of `lines` the first row takes. A quoted cell may go on over lines that begin no row.
fn lines_in_row(lines: &[Line], separator: char) -> usize {
    let is_odd = |text: &str| text.matches('"').count() % 2 == 1;
    let opens = |cell: &str| cell.starts_with('"') && is_odd(cell);
    if !lines[0].text.rsplit(separator).next().is_some_and(opens) {
        return 1;
    }
    for (line, count) in lines[1..].iter().zip(2..) {
        let (cell, more) = line.text.split_once(separator).unzip();
        let cell = cell.unwrap_or(line.text);
        if is_odd(cell) && cell.ends_with('"') {
            return count;
        } else if more.is_some() {
            break;
        }
    }
    1
}

impl Layout {
    /// The last column takes the rest of the line.
    fn plain_row(&self, line: &Line, quoted: bool) -> Result<Entry, String> {
        let (mut id, mut text, mut cells) = ("", "", 0);
        for (column, cell) in line.text.splitn(self.columns, self.separator).enumerate() {
            if Some(column) == self.id {
                id = cell.trim();
            }
            if column == self.text {
                text = cell.trim_end_matches('\t');
            }
            cells += 1;
        }
        if self.id.is_some() && (id.is_empty() || (cells == 1 && id.contains(' '))) {
            return Err(self.bad_row(line.text));
        }
        // Text may begin and end with quotes of its own, so only sure signs of quoting count.
        let quoted = quoted || id.starts_with('"') || text.contains("\"\"");
        let text = if quoted { unquote(text) } else { text.into() };
        Ok(Entry::new(&unquote(id), text, line.number))
    }

    fn bad_row(&self, row: &str) -> String {
        if self.columns != 2 || self.id.is_none() {
            let row = shown(row);
            return format!("`{row}` does not have the header's columns; mend or delete it");
        }
        let separator = self.separator.to_string().replace('\t', "<TAB>");
        format!(
            "`{}` is not `id{separator}text` like the other lines; mend or delete it",
            shown(row)
        )
    }
}

pub(crate) fn unquote(cell: &str) -> Cow<'_, str> {
    match cell.strip_prefix('"').and_then(|it| it.strip_suffix('"')) {
        Some(inner) if !inner.replace("\"\"", "").contains('"') => {
            inner.replace("\"\"", "\"").into()
        }
        _ => cell.into(),
    }
}

/// Whether a row of a wide table breaks off inside quotes, as when pandas writes a cell of several lines.
pub(super) fn has_broken_row(rows: &[Line], layout: &Layout) -> bool {
    let breaks_off = |line: &Line| {
        let last = line
            .text
            .rsplit(layout.separator)
            .next()
            .unwrap_or_default();
        last.starts_with('"')
            && last.matches('"').count() % 2 == 1
            && line.text.split(layout.separator).count() < layout.columns
    };
    layout.named && rows.iter().any(breaks_off)
}

/// The records of CSV that hold something, each after the number of its first line. The first `skip` lines are left out.
pub(crate) fn records<'a>(
    path: &'a Path,
    source: &'a str,
    (separator, skip): (char, usize),
) -> impl Iterator<Item = Result<(usize, csv::StringRecord), TaskError>> + use<'a> {
    let end = saved::line_end(source);
    let start: usize = source.split_inclusive(end).take(skip).map(str::len).sum();
    let body = &source.as_bytes()[start..];
    let mut reader = csv::ReaderBuilder::new();
    reader
        .has_headers(false)
        .flexible(true)
        .delimiter(separator as u8);
    let records = reader.from_reader(body).into_records().map(move |record| {
        let record = record.map_err(|error| TaskError::input(path.display(), error))?;
        let (lines, offset) = record
            .position()
            .map_or((1, 0), |at| (at.line() as usize, at.byte() as usize));
        let ends = body
            .iter()
            .skip(offset)
            .take_while(|byte| matches!(byte, b'\r' | b'\n'));
        let line = skip + lines + ends.filter(|&&byte| byte == b'\n').count();
        Ok((line, record))
    });
    let is_blank = |record: &csv::StringRecord| record.iter().all(|cell| cell.trim().is_empty());
    records.filter(move |record| !matches!(record, Ok((_, record)) if is_blank(record)))
}

/// Rows of CSV, whose cells may be quoted and may span lines.
pub(super) fn quoted(path: &Path, source: &str, layout: &Layout) -> Result<Vec<Entry>, TaskError> {
    let mut entries = Vec::new();
    for record in records(path, source, (layout.separator, layout.skip)) {
        let (line, record) = record?;
        let mut cells: Vec<&str> = record.iter().collect();
        while cells.last().is_some_and(|cell| cell.trim().is_empty()) {
            cells.pop();
        }
        let joined = |cells: &[&str]| cells.join(layout.separator.encode_utf8(&mut [0; 4]));
        let id = layout
            .id
            .map(|id| cells.get(id).copied().unwrap_or_default());
        let last = layout.text + 1 == layout.columns;
        // With no id, nothing tells to which of two texts a stray separator belongs.
        let takes_the_rest = last && (id.is_some() || layout.columns == 1);
        if id.is_some_and(|id| id.trim().is_empty() || (record.len() == 1 && id.contains(' ')))
            || (cells.len() > layout.columns && !takes_the_rest)
        {
            return Err(TaskError::line(path, line, layout.bad_row(&joined(&cells))));
        }
        let text = cells.get(layout.text..if last { cells.len() } else { layout.text + 1 });
        let text = joined(text.unwrap_or_default());
        entries.push(Entry::new(id.unwrap_or_default(), text, line));
    }
    Ok(entries)
}
