//! Text with no ids: a text on each line, one whole text, and Tesseract's table of words.

use benchclaim_scoring::TaskError;
use benchclaim_types::saved;

use crate::keyed::{Entry, Keyed};
use crate::source::{Fit, Source, Wanted};

pub(super) fn fit_lines(source: &Source) -> Fit {
    Fit::Maybe.when(source.wanted == Wanted::Utterances)
}

/// A blank line is an entry, since a tool may have heard nothing.
pub(super) fn read_lines(source: &Source) -> Result<Keyed, TaskError> {
    let lines = source.text.split_terminator(saved::line_end(source.text));
    let entry = |(line, number): (&str, _)| {
        Entry::new("", line.trim_matches(['\r', '\u{feff}', '\u{1a}']), number)
    };
    Ok(Keyed::in_order(lines.zip(1..).map(entry).collect()))
}

pub(super) fn fit_text(source: &Source) -> Fit {
    Fit::Maybe.when(source.wanted == Wanted::Pages)
}

pub(super) fn read_text(source: &Source) -> Result<Keyed, TaskError> {
    Ok(Keyed::whole(source.text))
}

const TESSERACT_HEADER: &str = "level\tpage_num\tblock_num\t";
const TESSERACT_COLUMNS: usize = 12;
/// The level of a row that is a word. The lower levels are pages, blocks, paragraphs and lines.
const WORD_LEVEL: &str = "5";

pub(super) fn is_tesseract(text: &str) -> bool {
    text.trim_start().starts_with(TESSERACT_HEADER)
}

pub(super) fn fit_tesseract(source: &Source) -> Fit {
    Fit::Marked.when(is_tesseract(source.text))
}

pub(super) fn read_tesseract(source: &Source) -> Result<Keyed, TaskError> {
    let words = source.each(&source.lines, |line| {
        let cells = Vec::from_iter(line.text.splitn(TESSERACT_COLUMNS, '\t'));
        match cells[..] {
            _ if cells.len() + 1 < TESSERACT_COLUMNS => Err(format!(
                "a row of Tesseract's table has {TESSERACT_COLUMNS} columns; write the file again"
            )),
            [WORD_LEVEL, ..] => Ok(cells.get(TESSERACT_COLUMNS - 1).copied()),
            _ => Ok(None),
        }
    })?;
    let words = Vec::from_iter(words.into_iter().flatten());
    Ok(Keyed::whole(words.join(" ")))
}
