//! Text keyed by id, from a file in any of the usual forms or from a folder.

use std::io;
use std::path::{Path, PathBuf};

use benchclaim_types::fs::read_text;
use benchclaim_types::text::{head, printable};
use foldhash::{HashMap, HashMapExt};
use unicode_normalization::UnicodeNormalization;

use super::{folder, forms};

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
    pub(super) fn new(id: &str, text: impl Into<String>, line: usize) -> Self {
        let id = id.trim();
        let id = if id.is_ascii() && !id.contains('\\') {
            id.to_owned()
        } else {
            id.nfc().map(|c| if c == '\\' { '/' } else { c }).collect()
        };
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

/// Why keyed text could not be read.
#[derive(Debug, thiserror::Error)]
pub enum KeyedError {
    /// The file or folder could not be read as text.
    #[error("cannot read {}: {cause}", path.display())]
    Read {
        /// The file or folder.
        path: PathBuf,
        /// What went wrong.
        cause: io::Error,
    },
    /// A line is not in the form of its file.
    #[error("{}, line {line}: {problem}", path.display())]
    Line {
        /// The file.
        path: PathBuf,
        /// The line, counted from 1.
        line: usize,
        /// What is wrong, and how to mend it.
        problem: String,
    },
    /// An id stands twice.
    #[error("{}: the id `{id}` is repeated ({first} and {second}); keep one, or rename one", path.display())]
    Repeated {
        /// The file or folder.
        path: PathBuf,
        /// The id.
        id: String,
        /// Where it stands first.
        first: String,
        /// Where it stands again.
        second: String,
    },
}

impl KeyedError {
    pub(super) fn read(path: &Path) -> impl FnOnce(io::Error) -> Self {
        |cause| Self::Read {
            path: path.to_owned(),
            cause,
        }
    }

    pub(super) fn line(path: &Path, line: usize, problem: impl Into<String>) -> Self {
        Self::Line {
            path: path.to_owned(),
            line,
            problem: problem.into(),
        }
    }
}

impl Keyed {
    /// Reads `id<TAB>text`, a table with a header, Kaldi text, sclite `.trn`, JSONL or a folder.
    pub fn read(path: &Path, side: Side) -> Result<Self, KeyedError> {
        if path.is_dir() {
            return folder::read(path, side);
        }
        Self::parse(
            path,
            &read_text(path).map_err(KeyedError::read(path))?,
            side,
        )
    }

    /// Reads the text of the file at `path`, whose name is a hint to its form.
    pub fn parse(path: &Path, text: &str, side: Side) -> Result<Self, KeyedError> {
        let keyed = forms::parse(path, text, side)?;
        keyed.check_distinct(path, |index| format!("line {}", keyed.entries[index].line))?;
        Ok(keyed)
    }

    pub(super) fn check_distinct(
        &self,
        path: &Path,
        place: impl Fn(usize) -> String,
    ) -> Result<(), KeyedError> {
        if self.entries.is_sorted_by(|a, b| a.id < b.id) {
            return Ok(());
        }
        let mut seen = HashMap::with_capacity(self.entries.len());
        for (index, entry) in self.entries.iter().enumerate() {
            if let Some(first) = seen.insert(entry.id.as_str(), index) {
                return Err(KeyedError::Repeated {
                    path: path.to_owned(),
                    id: shown(&entry.id),
                    first: place(first),
                    second: place(index),
                });
            }
        }
        Ok(())
    }
}

/// A user's text, made short and safe for a message.
pub(super) fn shown(text: &str) -> String {
    printable(&head(text, 80)).into_owned()
}
