//! Colours and tables for a terminal. The printer strips the colours where they are not wanted.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};
use benchclaim_gate::{GateOutcome, Outcome};
use benchclaim_types::text::printable;
use comfy_table::{CellAlignment, Table, presets};

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const GOOD: Style = AnsiColor::Green.on_default().bold();
pub(crate) const BAD: Style = AnsiColor::Red.on_default().bold();
pub(crate) const UNSURE: Style = AnsiColor::Yellow.on_default().bold();

/// `text`, made harmless, in `style`.
pub(crate) fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{}{style:#}", printable(&text.to_string()))
}

/// A terminal's text without its styles. Painted text holds no other escape.
pub(crate) fn unpainted(text: &str) -> String {
    let mut pieces = text.split('\x1b');
    let first = pieces.next();
    let rest = pieces.map(|piece| piece.split_once('m').map_or(piece, |(_, rest)| rest));
    first.into_iter().chain(rest).collect()
}

/// A title in bold, on a line of its own after a blank one.
pub(crate) fn heading(title: impl Display) -> String {
    format!("\n  {}\n", paint(BOLD, title))
}

pub(crate) fn of_gate(outcome: GateOutcome) -> (Style, char) {
    match outcome {
        GateOutcome::Pass => (GOOD, '✓'),
        GateOutcome::Fail => (BAD, '✗'),
        GateOutcome::Inconclusive => (UNSURE, '?'),
        GateOutcome::Skipped => (UNSURE, '-'),
    }
}

pub(crate) fn of_outcome(outcome: Outcome) -> Style {
    match outcome {
        Outcome::Pass => GOOD,
        Outcome::Fail => BAD,
        Outcome::Undecided | Outcome::Interrupted => UNSURE,
    }
}

/// A table whose first `text_columns` are aligned left and the rest right. Cells are escaped.
pub fn table(
    header: &[&str],
    text_columns: usize,
    rows: impl IntoIterator<Item = Vec<String>>,
) -> String {
    let mut table = Table::new();
    table
        .load_preset(presets::NOTHING)
        .set_header(header.iter().map(|name| printable(name).into_owned()));
    for row in rows {
        table.add_row(row.iter().map(|cell| printable(cell).into_owned()));
    }
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((2, 0));
        column.set_cell_alignment(if index < text_columns {
            CellAlignment::Left
        } else {
            CellAlignment::Right
        });
    }
    let style = |index| if index == 0 { DIM } else { Style::new() };
    table
        .lines()
        .enumerate()
        .map(|(index, line)| paint(style(index), line.trim_end()) + "\n")
        .collect()
}
