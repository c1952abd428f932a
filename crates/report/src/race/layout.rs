//! Fits text and tables into the width of a race's view.

use anstyle::Style;
use benchclaim_types::text::printable;
use textwrap::core::display_width;
use textwrap::{Options, WordSplitter};

use crate::figures::NONE;
use crate::style::{paint, table};

pub(super) const WIDTH: usize = 80;

/// The fewest columns that a name is cut to.
const NARROWEST: usize = 8;

/// `text` in lines that fit, of which the first begins with `lead` and the others with as many spaces.
pub(super) fn wrapped(lead: &str, style: Style, text: &str) -> String {
    let indent = " ".repeat(display_width(lead));
    let options = Options::new(WIDTH - indent.len()).word_splitter(WordSplitter::NoHyphenation);
    let text = printable(text);
    let lines = textwrap::wrap(&text, options).into_iter().enumerate();
    let line = |(at, line)| {
        format!(
            "{}{}\n",
            if at == 0 { lead } else { &indent },
            paint(style, line)
        )
    };
    lines.map(line).collect()
}

/// `text`, made harmless, in at most `width` columns.
pub(super) fn cut(text: &str, width: usize) -> String {
    let text = printable(text);
    if display_width(&text) <= width {
        return text.into_owned();
    }
    let ends = text.char_indices().map(|(at, _)| at);
    let end = ends
        .take_while(|&end| display_width(&text[..end]) < width)
        .last();
    format!("{}…", &text[..end.unwrap_or(0)])
}

/// A table of `rows`, of which the first is the header, with `names` columns of text before its figures.
/// A column with no figure is left out, and the widest text is cut until the table fits.
pub(super) fn fitted(mut rows: Vec<Vec<String>>, names: usize) -> String {
    let count = rows.first().map_or(0, Vec::len);
    for column in (names..count).rev() {
        if rows[1..]
            .iter()
            .all(|row| row[column] == NONE || row[column].is_empty())
        {
            rows.iter_mut().for_each(|row| drop(row.remove(column)));
        }
    }
    let width = |rows: &[Vec<String>], column: usize| {
        rows.iter()
            .map(|row| display_width(&printable(&row[column])))
            .max()
            .unwrap_or(0)
    };
    let mut widths: Vec<_> = (0..rows[0].len())
        .map(|column| width(&rows, column))
        .collect();
    let least: Vec<_> = (0..widths.len())
        .map(|it| {
            if it < names {
                NARROWEST
            } else {
                width(&rows[1..], it).max(NARROWEST)
            }
        })
        .collect();
    while widths.iter().map(|width| width + 2).sum::<usize>() > WIDTH
        && let Some(widest) = (0..widths.len())
            .filter(|&it| widths[it] > least[it])
            .max_by_key(|&it| widths[it])
    {
        widths[widest] -= 1;
    }
    let narrowed = |row: &Vec<String>| {
        Vec::from_iter(
            row.iter()
                .zip(&widths)
                .map(|(cell, &width)| cut(cell, width)),
        )
    };
    let header = narrowed(&rows[0]);
    table(
        &Vec::from_iter(header.iter().map(String::as_str)),
        names,
        rows[1..].iter().map(narrowed),
    )
}
