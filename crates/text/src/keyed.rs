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

/// What tells the entries of a file apart.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Keys {
    /// Each entry has an id.
    #[default]
    Ids,
    /// Only their order does. An entry's id is its number, counted from 1.
    Order,
    /// The file is one text.
    Whole,
}

/// A segment or a word, with its place in a recording.
#[derive(Debug, Clone)]
pub(crate) struct Span {
    pub(crate) recording: String,
    pub(crate) channel: String,
    /// Seconds from the start of the recording.
    pub(crate) start: f64,
    pub(crate) end: f64,
    /// The words, or `None` for a stretch that is not scored.
    pub(crate) text: Option<String>,
    pub(crate) line: usize,
}

/// The times that a file gives.
#[derive(Debug, Clone, Default)]
pub(crate) enum Times {
    #[default]
    None,
    Segments(Vec<Span>),
    Words(Vec<Span>),
}

/// Entries with distinct ids, in the order of their source.
#[derive(Debug, Clone, Default)]
pub struct Keyed {
    /// The entries.
    pub entries: Vec<Entry>,
    /// What was left out or assumed in reading them.
    pub warnings: Vec<String>,
    /// Whether the texts are in sclite's notation, in which `{ a / b }` offers a choice.
    pub has_alternatives: bool,
    pub(crate) keys: Keys,
    pub(crate) times: Times,
    /// A field of text that was not read, where the one that was read may be a copy of the truth.
    pub unread: Option<String>,
}

impl From<Vec<Entry>> for Keyed {
    fn from(entries: Vec<Entry>) -> Self {
        Self {
            entries,
            ..Self::default()
        }
    }
}

impl Keyed {
    /// A file that is one text.
    pub fn whole(text: impl Into<String>) -> Self {
        Self {
            keys: Keys::Whole,
            ..vec![Entry::new("text", text, 1)].into()
        }
    }

    /// Entries that are known by their order alone.
    pub(crate) fn in_order(mut entries: Vec<Entry>) -> Self {
        for (entry, number) in entries.iter_mut().zip(1_usize..) {
            entry.id = number.to_string();
        }
        Self {
            keys: Keys::Order,
            ..entries.into()
        }
    }

    /// All the texts, one to a line.
    pub(crate) fn joined(&self) -> String {
        Vec::from_iter(self.entries.iter().map(|entry| &*entry.text)).join("\n")
    }

    pub(crate) fn ids(&self) -> Vec<&str> {
        self.entries.iter().map(|entry| &*entry.id).collect()
    }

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
