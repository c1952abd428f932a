//! Results go to standard output and messages to standard error. Colour is stripped when either is
//! piped, or `NO_COLOR` is set. Either may be the log of a CI job, so no text for people can command one.

use std::fmt::Display;
use std::io::{self, Write};

use benchclaim_report::Piece;
use benchclaim_types::text::{inert_in_logs, printable};
use clap::builder::styling::{AnsiColor, Style};
use serde::Serialize;

use crate::exit::{Failure, Result};

/// A closed pipe does not change a command's answer.
fn unless_closed(written: io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::new(format_args!("standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Prints bytes exactly, and says whether anybody still reads them.
pub fn bytes(bytes: &[u8]) -> Result<bool> {
    let mut out = io::stdout().lock();
    let written = out.write_all(bytes).and_then(|()| out.flush());
    let is_read = written.is_ok();
    unless_closed(written).map(|()| is_read)
}

/// Prints a view, which may hold colours and has escaped its own text.
pub fn view(text: impl Display) -> Result<()> {
    let mut out = anstream::stdout().lock();
    unless_closed(
        out.write_all(inert_in_logs(&text.to_string()).as_bytes())
            .and_then(|()| out.flush()),
    )
}

/// Prints text for people, and a line end. Control characters within its lines are spelled out.
pub fn text(text: impl Display) -> Result<()> {
    view(escaped(&text) + "\n")
}

/// Prints data exactly, and a line end.
pub fn exact(data: impl Display) -> Result<()> {
    bytes(format!("{data}\n").as_bytes()).map(drop)
}

/// Prints a long [`view`] as it is made.
pub fn rows(rows: impl Iterator<Item = String>) -> Result<()> {
    stream(
        anstream::stdout().lock(),
        rows.map(|row| Ok(inert_in_logs(&row).into_owned())),
    )
}

/// Prints long data exactly, as it is made.
pub fn pieces(pieces: impl Iterator<Item = Piece>) -> Result<()> {
    stream(io::stdout().lock(), pieces)
}

fn stream(out: impl Write, pieces: impl Iterator<Item = Piece>) -> Result<()> {
    let mut out = io::BufWriter::with_capacity(1 << 16, out);
    for piece in pieces {
        if let Err(error) = out.write_all(piece?.as_bytes()) {
            return unless_closed(Err(error));
        }
    }
    unless_closed(out.flush())
}

/// Prints one line of JSON.
pub fn json(value: &impl Serialize) -> Result<()> {
    exact(serde_json::to_string(value)?)
}

fn escaped(text: &dyn Display) -> String {
    text.to_string()
        .lines()
        .map(printable)
        .collect::<Vec<_>>()
        .join("\n")
}

fn message(style: Style, label: &str, text: &dyn Display) {
    // If standard error is gone there is nowhere left to say so.
    let _ = writeln!(
        anstream::stderr(),
        "{style}{label}{style:#}{}",
        inert_in_logs(&escaped(text))
    );
}

pub fn note(text: impl Display) {
    message(Style::new(), "", &text);
}

pub fn warning(text: impl Display) {
    message(AnsiColor::Yellow.on_default().bold(), "warning: ", &text);
}

pub fn error(text: impl Display) {
    message(AnsiColor::Red.on_default().bold(), "error: ", &text);
}
