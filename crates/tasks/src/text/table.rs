//! Keyed text in columns: `id<TAB>text`, and what spreadsheets make of it.

use std::borrow::Cow;
use std::path::Path;

use benchclaim_types::saved;

use super::fields::{Fields, text_names};
use super::forms::{ID_NAMES, Line, looks_like_id};
use super::keyed::{Entry, Keyed, KeyedError, Side, shown};
use super::titles::{self, MAX_TITLE_ROWS};

const SEPARATORS: [char; 4] = ['\t', ',', ';', '|'];
/// Names of the id's column that no item is likely to have as its id.
const SURE_ID_NAMES: [&str; 3] = ["id", "uttid", "index"];
/// Columns that are known not to hold a tool's reply.
const QUESTION_NAMES: [&str; 6] = [
    "question", "prompt", "choices", "options", "class", "category",
];

/// Where a table's entries are.
struct Layout {
    separator: char,
    /// The last line that is not data.
    skip: usize,
    /// Whether that line is a header.
    named: bool,
    id: usize,
    text: usize,
    columns: usize,
}

/// Reads `lines` as a table, or gives `None` if they are not one.
pub(super) fn parse(
    path: &Path,
    source: &str,
    lines: &[Line],
    side: Side,
) -> Result<Option<Keyed>, KeyedError> {
    let (layout, warning) = if let Some((layout, names)) = header(lines, text_names(side)) {
        let warning =
            doubt(path, &names, side).or_else(|| added_column(path, &names, side, lines, &layout));
        (layout, warning)
    } else if let Some((layout, warning)) = strange_header(path, lines)? {
        (layout, Some(warning))
    } else if let Some(layout) = bare(path, lines) {
        let warning = third_column(path, lines, layout.separator)?;
        (layout, warning)
    } else {
        return Ok(None);
    };
    let mut keyed = read(path, source, lines, &layout)?;
    keyed.warnings.extend(warning);
    if !layout.named {
        keyed.warnings.extend(titles::doubt(path, &keyed.entries));
    }
    Ok(Some(keyed))
}

/// Says which of the columns `names` is read, if another might be meant.
fn doubt(path: &Path, names: &[String], side: Side) -> Option<String> {
    let mut fields = Fields::new(side);
    let chosen = fields.choose(names.iter())?;
    let may_be_truth = side == Side::Predictions && matches!(chosen, "answer" | "caption");
    let is_known =
        |name: &str| name == chosen || ID_NAMES.contains(&name) || QUESTION_NAMES.contains(&name);
    fields.warning(path).or_else(|| {
        let other = names.iter().find(|name| may_be_truth && !is_known(name))?;
        Some(other_column(path, chosen, other))
    })
}

/// Warns of a last column of words beside predictions whose name a truth might have.
fn added_column(
    path: &Path,
    names: &[String],
    side: Side,
    lines: &[Line],
    layout: &Layout,
) -> Option<String> {
    let (chosen, last) = (names.get(layout.text)?, names.last()?);
    let row = lines.iter().find(|line| line.number > layout.skip)?;
    let cell = row.text.rsplit(layout.separator).next()?;
    let is_doubtful = side == Side::Predictions
        && text_names(Side::Truth).contains(&chosen.as_str())
        && last != chosen
        && !ID_NAMES
            .iter()
            .chain(&QUESTION_NAMES)
            .any(|name| name == last)
        && cell.contains(char::is_alphabetic);
    is_doubtful.then(|| other_column(path, chosen, last))
}

fn other_column(path: &Path, chosen: &str, other: &str) -> String {
    format!(
        "{}: the prediction is read from `{chosen}`; if `{}` holds it, rename that `prediction`",
        path.display(),
        shown(other)
    )
}

/// Reads the first of the columns `names` that the table's header has.
#[cfg(feature = "speech")]
pub(super) fn column(
    path: &Path,
    source: &str,
    lines: &[Line],
    names: &[&str],
) -> Result<Option<Keyed>, KeyedError> {
    header(lines, names)
        .map(|(layout, _)| read(path, source, lines, &layout))
        .transpose()
}

fn read(path: &Path, source: &str, lines: &[Line], layout: &Layout) -> Result<Keyed, KeyedError> {
    let (above, rows) = lines.split_at(lines.partition_point(|line| line.number <= layout.skip));
    let entries = if matches!(layout.separator, ',' | ';') {
        quoted_rows(path, source, layout)?
    } else {
        plain_rows(path, rows, layout)?
    };
    let is_title = |line: &&Line| line.number < layout.skip || !layout.named;
    let title = above.iter().filter(is_title);
    let warnings = title.map(|line| titles::taken(path, line)).collect();
    Ok(Keyed { entries, warnings })
}

/// Rows in which quotes are text, unless they are surely a spreadsheet's.
fn plain_rows(path: &Path, mut rows: &[Line], layout: &Layout) -> Result<Vec<Entry>, KeyedError> {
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
        entries.push(entry.map_err(|problem| KeyedError::line(path, first.number, problem))?);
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

/// The cells of `line`, spelt as names of columns are.
fn column_names(line: &Line, separator: char) -> Vec<String> {
    let cells = line.text.trim_end_matches(separator).split(separator);
    let name = |cell: &str| {
        cell.trim()
            .trim_matches('"')
            .to_lowercase()
            .replace(' ', "_")
    };
    cells.map(name).collect()
}

/// The layout that a header row gives, and its names.
fn header(lines: &[Line], text_names: &[&str]) -> Option<(Layout, Vec<String>)> {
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
    let mut top = lines.iter().take(MAX_TITLE_ROWS);
    top.find_map(|line| {
        SEPARATORS
            .iter()
            .find_map(|&separator| layout(line, separator))
    })
}

/// A first row that starts with `id` and names no known text. Of two columns, the second must be it.
fn strange_header(path: &Path, lines: &[Line]) -> Result<Option<(Layout, String)>, KeyedError> {
    let is_id = |name: &str| {
        SURE_ID_NAMES.contains(&name) || (name.ends_with("_id") && ID_NAMES.contains(&name))
    };
    let found = SEPARATORS.into_iter().find_map(|separator| {
        let top = lines.iter().take(MAX_TITLE_ROWS);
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
        return Err(KeyedError::line(path, line.number, problem));
    }
    let layout = Layout {
        separator,
        skip: line.number,
        named: true,
        id: 0,
        text: 1,
        columns,
    };
    let warning = format!(
        "{}, line {}: `{row}` is taken for a header",
        path.display(),
        line.number
    );
    Ok(Some((layout, warning)))
}

/// The layout of two columns with no header. Lines above the first row may be a title.
fn bare<'a>(path: &Path, lines: &[Line<'a>]) -> Option<Layout> {
    let is_csv = path
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("csv"));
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
    let separator = SEPARATORS
        .into_iter()
        .filter(separates)
        .min_by_key(first_place)?;
    // A spreadsheet pads a title, and the empty rows below it, with separators.
    let filled = |line: &Line<'a>| line.text.trim_end_matches([separator, ' ']);
    let top = &lines[..lines.len().min(MAX_TITLE_ROWS + 1)];
    let first_row = top.iter().position(|line| filled(line).contains(separator));
    let (above, rows) = top.split_at(first_row.unwrap_or(0));
    let has_id = |line: &Line| {
        line.text
            .split([separator, ' '])
            .next()
            .is_some_and(looks_like_id)
    };
    let title = above.iter().rev().find(|line| !filled(line).is_empty());
    let title = title.filter(|title| {
        let stands_apart = title.number + 1 < rows[0].number;
        let is_unlike = !above.iter().any(has_id) && rows.iter().all(has_id);
        let is_prose = filled(title).contains(' ');
        (stands_apart && is_prose) || (is_unlike && (stands_apart || is_prose))
    });
    let for_excel = top
        .first()
        .filter(|line| line.text.trim() == format!("sep={separator}"));
    let skip = title.or(for_excel).map_or(0, |title| title.number);
    Some(Layout {
        separator,
        skip,
        named: false,
        id: 0,
        text: 1,
        columns: 2,
    })
}

/// A tab may be part of a text, but one in every text is a third column, and nothing says which to read.
/// Where the lines are too few or too unlike to tell, gives a warning.
fn third_column(
    path: &Path,
    lines: &[Line],
    separator: char,
) -> Result<Option<String>, KeyedError> {
    let has_tabs = |line: &Line| {
        let mut cells = line
            .text
            .trim_end()
            .split('\t')
            .filter(|cell| !cell.is_empty());
        cells.nth(2).is_some()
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
        return Err(KeyedError::line(path, first.number, problem));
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
    Ok(first.map(|line| {
        format!(
            "{}, line {}: a third column is read as part of the text; if it is not, add a header that names every column, with `id` and `text`",
            path.display(),
            line.number
        )
    }))
}

impl Layout {
    /// The last column takes the rest of the line.
    fn plain_row(&self, line: &Line, quoted: bool) -> Result<Entry, String> {
        let (mut id, mut text, mut cells) = ("", "", 0);
        for (column, cell) in line.text.splitn(self.columns, self.separator).enumerate() {
            if column == self.id {
                id = cell.trim();
            }
            if column == self.text {
                text = cell.trim_end_matches('\t');
            }
            cells += 1;
        }
        if id.is_empty() || (cells == 1 && id.contains(' ')) {
            return Err(self.bad_row(line.text));
        }
        // Text may begin and end with quotes of its own, so only sure signs of quoting count.
        let quoted = quoted || id.starts_with('"') || text.contains("\"\"");
        let text = if quoted { unquote(text) } else { text.into() };
        Ok(Entry::new(&unquote(id), text, line.number))
    }

    fn bad_row(&self, row: &str) -> String {
        let separator = if self.separator == '\t' {
            "<TAB>".into()
        } else {
            self.separator.to_string()
        };
        format!(
            "`{}` is not `id{separator}text` like the other lines; mend or delete it",
            shown(row)
        )
    }
}

fn unquote(cell: &str) -> Cow<'_, str> {
    match cell
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
    {
        Some(inner) if !inner.replace("\"\"", "").contains('"') => {
            inner.replace("\"\"", "\"").into()
        }
        _ => cell.into(),
    }
}

/// Rows of CSV, whose cells may be quoted and may span lines.
fn quoted_rows(path: &Path, source: &str, layout: &Layout) -> Result<Vec<Entry>, KeyedError> {
    let end = saved::line_end(source);
    let start: usize = source
        .split_inclusive(end)
        .take(layout.skip)
        .map(str::len)
        .sum();
    let body = &source.as_bytes()[start..];
    let mut reader = csv::ReaderBuilder::new();
    reader
        .has_headers(false)
        .flexible(true)
        .delimiter(layout.separator as u8);
    let mut entries = Vec::new();
    for record in reader.from_reader(body).records() {
        let record = record.map_err(|error| KeyedError::read(path)(error.into()))?;
        let (lines, offset) = record
            .position()
            .map_or((1, 0), |at| (at.line() as usize, at.byte() as usize));
        let ends = body
            .iter()
            .skip(offset)
            .take_while(|byte| matches!(byte, b'\r' | b'\n'));
        let line = layout.skip + lines + ends.filter(|&&byte| byte == b'\n').count();
        let mut cells: Vec<&str> = record.iter().collect();
        while cells.last().is_some_and(|cell| cell.trim().is_empty()) {
            cells.pop();
        }
        if cells.is_empty() {
            continue;
        }
        let joined = |cells: &[&str]| cells.join(layout.separator.encode_utf8(&mut [0; 4]));
        let id = cells.get(layout.id).copied().unwrap_or_default();
        let last = layout.text + 1 == layout.columns;
        if id.trim().is_empty()
            || (record.len() == 1 && id.contains(' '))
            || (cells.len() > layout.columns && !last)
        {
            return Err(KeyedError::line(
                path,
                line,
                layout.bad_row(&joined(&cells)),
            ));
        }
        let text = cells.get(layout.text..if last { cells.len() } else { layout.text + 1 });
        entries.push(Entry::new(id, joined(text.unwrap_or_default()), line));
    }
    Ok(entries)
}
