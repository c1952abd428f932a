//! Telling the forms of keyed text apart, and reading those that are not tables.

use std::path::Path;

use benchclaim_scoring::{TaskError, is_json};

use super::fields::{Fields, text_names};
use super::keyed::{Entry, Keyed, Side, shown};
use super::lines::{ID_NAMES, Line, lines_of, looks_like_id};
use super::{json, table, titles};

/// A lone line with more words than this, and no sign of an id, is a whole transcript.
const LONGEST_UTTERANCE: usize = 100;

impl Keyed {
    /// Reads the text of the file at `path`, whose name is a hint to its form.
    pub fn parse(path: &Path, text: &str, side: Side) -> Result<Self, TaskError> {
        parse(path, text, side)?.distinct(path)
    }

    /// Reads text that is known to be in Kaldi's form.
    pub fn parse_kaldi(path: &Path, text: &str) -> Result<Self, TaskError> {
        Self::from(Vec::from_iter(lines_of(text).iter().map(kaldi_entry))).distinct(path)
    }
}

fn parse(path: &Path, text: &str, side: Side) -> Result<Keyed, TaskError> {
    let lines = lines_of(text);
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let mut fields = Fields::new(side);
    if extension == "jsonl" || extension == "json" || is_json(text) {
        let entries = match json::document(text, &mut fields) {
            Some(entries) => entries.map_err(|problem| TaskError::line(path, 1, problem))?,
            None => each(path, &lines, |line| json::line_entry(line, &mut fields))?,
        };
        let warnings = Vec::from_iter(fields.warning(path));
        Ok(Keyed { entries, warnings })
    } else if extension == "trn" {
        trn(path, &lines)
    } else if let Some(keyed) = table::parse(path, text, &lines, side)? {
        Ok(keyed)
    } else {
        let other = trn(path, &lines).ok();
        let other = other.or_else(|| whole_transcript(path, &lines));
        Ok(other.unwrap_or_else(|| kaldi(path, &lines, side)))
    }
}

/// Whether a truth and a prediction, each a path and its text, are running text with no ids.
/// Only the truth's first words are weighed, since a tool may misread its own.
pub fn are_plain_texts(truth: (&Path, &str), prediction: (&Path, &str)) -> bool {
    let has_form = |(path, text): (&Path, &str), side| {
        let lines = lines_of(text);
        benchclaim_types::fs::has_ending(path, &["json", "jsonl", "trn", "tsv", "csv"])
            || is_json(text)
            || !matches!(table::parse(path, text, &lines, side), Ok(None))
            || (!lines.is_empty() && each(path, &lines, trn_entry).is_ok())
    };
    let lines = lines_of(truth.1);
    let first_words = lines.iter().map(Line::first_word);
    let ids =
        first_words.filter(|word| looks_like_id(word) && word.ends_with(char::is_alphanumeric));
    !lines.is_empty()
        && ids.count() * 2 <= lines.len()
        && !has_form(truth, Side::Truth)
        && !has_form(prediction, Side::Predictions)
}

fn each(
    path: &Path,
    lines: &[Line],
    mut entry: impl FnMut(&Line) -> Result<Entry, String>,
) -> Result<Vec<Entry>, TaskError> {
    let placed = |line| entry(line).map_err(|problem| TaskError::line(path, line.number, problem));
    lines.iter().map(placed).collect()
}

fn trn(path: &Path, lines: &[Line]) -> Result<Keyed, TaskError> {
    let (title, lines) = titles::split(lines, |line| trn_entry(line).is_ok());
    Ok(Keyed {
        entries: each(path, lines, trn_entry)?,
        warnings: title.iter().map(|line| titles::taken(path, line)).collect(),
    })
}

/// Text in no other form. Plain sentences would read so too, and lose their first words.
fn kaldi(path: &Path, all: &[Line], side: Side) -> Keyed {
    let has_id = |line: &Line| looks_like_id(line.first_word());
    let (title, lines) = Some(titles::split(all, has_id))
        .filter(|(_, lines)| lines.iter().all(has_id))
        .unwrap_or((&[], all));
    let is_header = |entry: &Entry| {
        ID_NAMES.contains(&&*entry.id.to_lowercase())
            && text_names(side).contains(&&*entry.text.to_lowercase())
    };
    let header = lines.first().filter(|line| is_header(&kaldi_entry(line)));
    let rows = lines.iter().skip(header.iter().count());
    let entries: Vec<Entry> = rows.map(kaldi_entry).collect();
    let doubtful = entries.first().filter(|first| {
        first.id.eq_ignore_ascii_case("id") || !entries.iter().any(|entry| looks_like_id(&entry.id))
    });
    let warn = |first: &Entry| {
        format!(
            "{}: the first word of each line, such as `{}`, is taken for its id",
            path.display(),
            shown(&first.id)
        )
    };
    let doubt = doubtful.map(warn).or_else(|| titles::doubt(path, &entries));
    let taken = title
        .iter()
        .chain(header)
        .map(|line| titles::taken(path, line));
    Keyed {
        warnings: taken.chain(doubt).collect(),
        entries,
    }
}

fn kaldi_entry(line: &Line) -> Entry {
    let whole = line.text.trim();
    let (id, text) = whole.split_once(char::is_whitespace).unwrap_or((whole, ""));
    Entry::new(id, text.trim_start(), line.number)
}

fn trn_entry(line: &Line) -> Result<Entry, String> {
    let unclosed = line.text.trim_end().strip_suffix(')');
    let parts = unclosed.and_then(|rest| rest.rsplit_once('('));
    // Sphinx writes a score after the id.
    let id_of = |inner| match str::rsplit_once(inner, ' ') {
        Some((id, score)) if score.parse::<i64>().is_ok_and(|score| score < 0) => id,
        _ => inner,
    };
    match parts {
        Some((text, id)) if !id.trim().is_empty() => {
            Ok(Entry::new(id_of(id), text.trim(), line.number))
        }
        _ => Err(format!(
            "`{}` has no id; end the line with `(id)`",
            shown(line.text)
        )),
    }
}

/// A file that is one long transcript, whose first word Kaldi's form would take for an id.
fn whole_transcript(path: &Path, lines: &[Line]) -> Option<Keyed> {
    let [line] = lines else { return None };
    let mut words = line.text.split_whitespace();
    if looks_like_id(words.next()?) || words.count() <= LONGEST_UTTERANCE {
        return None;
    }
    Some(Keyed {
        entries: vec![Entry::new("transcript", line.text, line.number)],
        warnings: vec![format!(
            "{} has no ids, and is read as one transcript",
            path.display()
        )],
    })
}
