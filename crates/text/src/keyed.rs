//! Text keyed by id.

use std::path::Path;

use benchclaim_scoring::TaskError;
use benchclaim_types::saved::canonical;
use foldhash::{HashMap, HashMapExt};

/// Which side of a comparison is read. One JSONL file or folder may hold both.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// The right answers.
    Truth,
    /// What a tool gave.
    Predictions,
}

/// One id and its text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    /// The id, in NFC and with `/` between folders.
    pub id: String,
    /// The text, as written.
    pub text: String,
    /// The line that it came from, counted from 1.
    pub line: usize,
}

impl Entry {
    /// An entry whose id is made canonical.
    pub fn new(id: &str, text: impl Into<String>, line: usize) -> Self {
        let id = canonical(id).into_owned();
        Self {
            id,
            text: text.into(),
            line,
        }
    }
}

/// Entries with distinct ids, in the order of their source.
#[derive(Debug, Clone, Default)]
pub struct Keyed {
    /// The entries.
    pub entries: Vec<Entry>,
    /// What was left out or assumed in reading them.
    pub warnings: Vec<String>,
}

impl From<Vec<Entry>> for Keyed {
    fn from(entries: Vec<Entry>) -> Self {
        let warnings = Vec::new();
        Self { entries, warnings }
    }
}

impl Keyed {
    pub(super) fn distinct(self, path: &Path) -> Result<Self, TaskError> {
        match self.repeat() {
            None => Ok(self),
            Some((first, second)) => {
                Err(self.repeated(path, second, &format!("line {}", self.entries[first].line)))
            }
        }
    }

    /// The places of the first two entries that share an id.
    pub(super) fn repeat(&self) -> Option<(usize, usize)> {
        if self.entries.is_sorted_by(|a, b| a.id < b.id) {
            return None;
        }
        let mut seen = HashMap::with_capacity(self.entries.len());
        let mut entries = self.entries.iter().enumerate();
        entries.find_map(|(index, entry)| Some((seen.insert(entry.id.as_str(), index)?, index)))
    }

    /// The error for the entry at `index`, which is in `path`, and whose id also stands at `first`.
    pub(super) fn repeated(&self, path: &Path, index: usize, first: &str) -> TaskError {
        let Entry { id, line, .. } = &self.entries[index];
        let problem = format!(
            "the id `{}` is repeated from {first}; keep one, or rename one",
            shown(id)
        );
        TaskError::line(path, *line, problem)
    }
}

/// A warning about one line of the file at `path`.
pub(super) fn on_line(path: &Path, line: usize, warning: impl std::fmt::Display) -> String {
    TaskError::line(path, line, warning).to_string()
}

/// A user's text, made short and safe for a message.
pub(super) fn shown(text: &str) -> String {
    benchclaim_types::text::shown(text, 80)
}
