//! A file as the readers of all formats get it.

use std::fmt::Display;
use std::path::Path;

use benchclaim_scoring::TaskError;

use crate::keyed::Side;
use crate::lines::{Line, lines_of};

/// What a task scores. It settles how a file with no ids is read, if at all.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    /// Utterances. A file with no ids has one on each line.
    Utterances,
    /// Pages. A file with no ids is one page.
    Pages,
    /// Answers and replies, which need ids. Tabs part several answers.
    Answers,
    /// The list of a corpus's clips, whose format no flag names.
    Clips,
}

/// How well a file fits a format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    No,
    /// It could be in the format, and it could be prose.
    Maybe,
    /// Its lines have the format's shape, which prose has not.
    Likely,
    /// Its ending, its header or its first marks name the format.
    Marked,
}

impl Fit {
    /// This fit if `holds`, and otherwise none.
    pub(crate) fn when(self, holds: bool) -> Self {
        if holds { self } else { Self::No }
    }
}

pub(crate) struct Source<'a> {
    pub(crate) path: &'a Path,
    pub(crate) text: &'a str,
    /// The lines that hold something, less comments.
    pub(crate) lines: Vec<Line<'a>>,
    pub(crate) side: Side,
    pub(crate) wanted: Wanted,
    /// Whether the user named the format, which settles a reader's doubts.
    pub(crate) is_named: bool,
}

impl<'a> Source<'a> {
    pub(crate) fn new(path: &'a Path, text: &'a str, side: Side, wanted: Wanted) -> Self {
        Self {
            path,
            text,
            lines: lines_of(text),
            side,
            wanted,
            is_named: false,
        }
    }

    pub(crate) fn error(&self, line: usize, problem: impl Display) -> TaskError {
        TaskError::line(self.path, line, problem)
    }

    /// What `read` makes of each of `lines`.
    pub(crate) fn each<T>(
        &self,
        lines: &[Line<'a>],
        mut read: impl FnMut(&Line<'a>) -> Result<T, String>,
    ) -> Result<Vec<T>, TaskError> {
        let placed = |line| read(line).map_err(|problem| self.error(line.number, problem));
        lines.iter().map(placed).collect()
    }

    /// The end of a message, which says how to name `format` if `condition` holds.
    pub(crate) fn or_name(&self, format: &str, condition: &str) -> String {
        match self.wanted {
            Wanted::Clips => String::new(),
            _ => format!("; if {condition}, give {}", flag(self.side, format)),
        }
    }
}

/// How the user says that the file of `side` is in `format`.
pub(crate) fn flag(side: Side, format: &str) -> String {
    match side {
        Side::Truth => format!("--format {format}"),
        Side::Predictions => {
            format!("--format {format}, or --predictions-format {format} for this file alone")
        }
    }
}
