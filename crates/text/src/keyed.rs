//! Text keyed by id, from a file in any of the usual forms or from a folder.

use std::io;
use std::path::{Path, PathBuf};

use benchclaim_types::fs::read_text;
use benchclaim_types::saved::canonical;
use benchclaim_types::text::{head, printable};
use foldhash::{HashMap, HashMapExt};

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
}

impl From<KeyedError> for benchclaim_scoring::TaskError {
    fn from(error: KeyedError) -> Self {
        match error {
            KeyedError::Read { path, cause } => Self::Read {
                path,
                source: cause,
            },
            KeyedError::Line {
                path,
                line,
                problem,
            } => Self::input(format_args!("{}, line {line}", path.display()), problem),
        }
    }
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
        if let Some(at) = text.find('\0') {
            let line = benchclaim_types::text::line_at(text.as_bytes(), at);
            let problem = "it holds a zero byte, as UTF-32 does, or UTF-16 that was appended to UTF-8; save the file as UTF-8";
            return Err(KeyedError::line(path, line, problem));
        }
        forms::parse(path, text, side)?.distinct(path)
    }

    /// Reads text that is known to be in Kaldi's form.
    pub fn parse_kaldi(path: &Path, text: &str) -> Result<Self, KeyedError> {
        let entries = forms::lines_of(text)
            .iter()
            .map(forms::kaldi_entry)
            .collect();
        Self {
            entries,
            warnings: Vec::new(),
        }
        .distinct(path)
    }

    /// Reads another column of a table, if its header has one of `names`.
    pub fn parse_column(
        path: &Path,
        text: &str,
        names: &[&str],
    ) -> Result<Option<Self>, KeyedError> {
        super::table::column(path, text, &forms::lines_of(text), names)
    }

    fn distinct(self, path: &Path) -> Result<Self, KeyedError> {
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
    pub(super) fn repeated(&self, path: &Path, index: usize, first: &str) -> KeyedError {
        let Entry { id, line, .. } = &self.entries[index];
        let problem = format!(
            "the id `{}` is repeated from {first}; keep one, or rename one",
            shown(id)
        );
        KeyedError::line(path, *line, problem)
    }
}

/// A user's text, made short and safe for a message.
pub(super) fn shown(text: &str) -> String {
    printable(&head(text, 80)).into_owned()
}
