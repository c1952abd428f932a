//! Text in columns: `id<TAB>text`, a table with a header, and what spreadsheets make of them.

mod layout;
mod rows;

use std::path::Path;

use benchclaim_scoring::TaskError;
use benchclaim_types::fs::has_ending;

pub(crate) use self::layout::SEPARATORS;
use self::layout::{Layout, Sheet};
pub(crate) use self::rows::{records, unquote};
use super::{plain, titles};
use crate::fields::{Fields, may_be_meant};
use crate::keyed::{Entry, Keyed, Side, shown};
use crate::lines::{Line, lines_of, looks_like_id};
use crate::source::{Fit, Source, Wanted};

pub(super) fn fit(source: &Source) -> Fit {
    let sheet = Sheet::new(&source.lines);
    let has_its_ending = has_ending(source.path, &["tsv", "csv"]);
    if plain::is_tesseract(source.text) {
        Fit::No
    } else if !matches!(sheet.any_header(source), Ok(None)) {
        Fit::Marked
    } else if sheet.bare(source).is_none() {
        Fit::No
    } else if has_its_ending {
        Fit::Marked
    } else if source.wanted == Wanted::Pages && source.lines.iter().all(is_word_and_figure) {
        Fit::Maybe
    } else {
        Fit::Likely
    }
}

/// Whether `line` is like a row of a printed table, and not like an id and its page.
fn is_word_and_figure(line: &Line) -> bool {
    let cells = line.text.split_once('\t');
    cells.is_none_or(|(first, rest)| !looks_like_id(first) && rest.contains(char::is_numeric))
}

pub(super) fn read(source: &Source) -> Result<Keyed, TaskError> {
    let (path, sheet) = (source.path, Sheet::new(&source.lines));
    let Some((layout, names)) = sheet.any_header(source)? else {
        let problem = "it has no columns; write `id<TAB>text` on each line";
        let layout = sheet.bare(source).ok_or_else(|| source.error(1, problem))?;
        refuse_third_column(source, sheet.lines, layout.separator)?;
        let keyed = entries(path, source.text, sheet.lines, &layout)?;
        refuse_sentences_as_ids(source, &keyed)?;
        keyed.refuse_odd_first_row(source, "table")?;
        return Ok(keyed);
    };
    let mut keyed = entries(path, source.text, sheet.lines, &layout)?;
    let mut fields = Fields::new(source.side);
    let Some(read) = fields.choose(names.iter()) else {
        let header = sheet.lines.iter().filter(|line| line.number == layout.skip);
        let header = Vec::from_iter(header.copied());
        keyed.warnings.extend(titles::taken(path, &header));
        return Ok(keyed);
    };
    keyed.warnings.extend(fields.warning(path));
    if source.side == Side::Predictions {
        let rows = sheet.lines.iter().filter(|line| line.number > layout.skip);
        let mut cells = rows
            .take(100)
            .flat_map(|row| names.iter().zip(row.text.split(layout.separator)));
        let unread = cells.find(|(name, cell)| may_be_meant(read, name, cell));
        keyed.unread = unread.map(|(name, _)| name.clone());
    }
    if layout.id.is_none() && layout::are_timed(&names) {
        return Ok(Keyed::whole(keyed.joined()));
    }
    Ok(keyed)
}

/// A first column of sentences is a truth beside its prediction, or prose that holds the separator.
fn refuse_sentences_as_ids(source: &Source, keyed: &Keyed) -> Result<(), TaskError> {
    let is_sentence =
        |id: &str| id.contains(' ') && !id.rsplit(' ').next().is_some_and(looks_like_id);
    // Prose has a capital at its start, and a space after its comma.
    let opens_prose = |entry: &Entry| {
        let at = source.lines.partition_point(|it| it.number < entry.line);
        let rest = source
            .lines
            .get(at)
            .and_then(|it| it.text.strip_prefix(&entry.id));
        entry.id.starts_with(char::is_uppercase)
            && !looks_like_id(&entry.id)
            && rest.is_some_and(|it| it.starts_with(", "))
    };
    let entries = keyed.entries.iter();
    let sentences = Vec::from_iter(entries.filter(|it| is_sentence(&it.id) || opens_prose(it)));
    if source.is_named || sentences.len() * 2 < keyed.entries.len().max(1) {
        return Ok(());
    }
    let problem = format!(
        "`{}` is not like an id; add a header that names the columns, as `id` and `text` or as `reference` and `hypothesis`{}",
        shown(&sentences[0].id),
        source.or_name("NAME", "it is in the format table, lines or text")
    );
    Err(source.error(sentences[0].line, problem))
}

/// A separator may be part of a text. In half of the rows, it may as well begin a third column.
fn refuse_third_column(source: &Source, lines: &[Line], separator: char) -> Result<(), TaskError> {
    let has_tabs = |line: &Line| {
        let cells = line.text.trim_end().split('\t');
        cells.filter(|cell| !cell.is_empty()).nth(2).is_some()
    };
    // In prose, a space follows a mark of punctuation.
    let has_tight_cell = |line: &Line| {
        let mut later = line.text.split(separator).skip(2);
        let is_cell = |it: &str| it.starts_with(char::is_alphabetic) || it.parse::<f64>().is_ok();
        !line.text.contains('"') && later.any(is_cell)
    };
    let sample = &lines[..lines.len().min(1000)];
    let wide = sample
        .iter()
        .filter(|it| has_tabs(it) || has_tight_cell(it));
    let wide = Vec::from_iter(wide);
    let are_answers =
        (source.wanted, source.side, separator) == (Wanted::Answers, Side::Truth, '\t');
    let is_doubtful = match are_answers {
        true => wide.len() == sample.len() && wide.len() > 2,
        false => wide.len() * 2 >= sample.len(),
    };
    match wide.first().filter(|_| is_doubtful && !source.is_named) {
        None => Ok(()),
        Some(line) => Err(source.error(
            line.number,
            format_args!(
                "the rows have more than two columns; add a header that names every column, with `id` and `text`{}",
                source.or_name("table", "all that follows the id is the text")
            ),
        )),
    }
}

impl Keyed {
    /// Reads the first of the columns `names` that the header of a table has.
    pub fn parse_column(
        path: &Path,
        text: &str,
        names: &[&str],
    ) -> Result<Option<Self>, TaskError> {
        let lines = lines_of(text);
        let sheet = Sheet::new(&lines);
        let read = |(layout, _)| entries(path, text, sheet.lines, &layout);
        sheet.header(names).map(read).transpose()
    }
}

/// A row of a table: each cell after the name of its column, which is in lower case.
pub type Row = Vec<(String, String)>;

/// The rows of a table whose header has an id and one of the columns `names`, quoted as pandas quotes them.
pub fn table_rows(path: &Path, text: &str, names: &[&str]) -> Result<Option<Vec<Row>>, TaskError> {
    let lines = lines_of(text);
    let Some((layout, names)) = Sheet::new(&lines).header(names) else {
        return Ok(None);
    };
    let row = |(line, record): (usize, csv::StringRecord)| {
        if record.iter().skip(names.len()).any(|cell| !cell.is_empty()) {
            let problem = "the row has more cells than the header; put quotes around a cell that holds the separator";
            return Err(TaskError::line(path, line, problem));
        }
        let cells = record
            .iter()
            .map(String::from)
            .chain(std::iter::repeat(String::new()));
        Ok(names.iter().cloned().zip(cells).collect())
    };
    let rows = records(path, text, (layout.separator, layout.skip)).map(|record| row(record?));
    rows.collect::<Result<_, _>>().map(Some)
}

fn entries(path: &Path, text: &str, lines: &[Line], layout: &Layout) -> Result<Keyed, TaskError> {
    let (above, below) = lines.split_at(lines.partition_point(|line| line.number <= layout.skip));
    let entries = if matches!(layout.separator, ',' | ';') || rows::has_broken_row(below, layout) {
        rows::quoted(path, text, layout)?
    } else {
        rows::plain(path, below, layout)?
    };
    let mut keyed = match layout.id {
        Some(_) => Keyed::from(entries),
        None => Keyed::in_order(entries),
    };
    let title = &above[..above.len().saturating_sub(layout.named.into())];
    keyed.warnings = titles::taken(path, title);
    Ok(keyed)
}
