//! Opening a table in whichever format it has, and finding its columns.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use benchclaim_scoring::{TaskError, TextPath, is_json};
use benchclaim_types::fs::has_ending;

use super::delimited::{Delimited, Header};
use super::json::Records;
use super::reader::{Reader, Visit, meant};
use crate::keyed::shown;
use crate::lines::looks_like_id;

/// A message names at most so many columns.
const MOST_LISTED: usize = 30;

pub(super) struct Table<'a> {
    path: &'a Path,
    reader: Box<dyn Reader + 'a>,
}

impl<'a> Table<'a> {
    pub(super) fn open(file: TextPath<'a>, header: Header<'_>) -> Result<Self, TaskError> {
        let path = file.path;
        if path.is_dir() {
            return Err(file.refuse("it is a folder, and a table is one file; name that file"));
        }
        let reader: Box<dyn Reader> = match first_bytes(path).as_ref() {
            Some(b"PAR1") => parquet(path)?,
            Some(b"PK\x03\x04" | b"ARRO" | [0x1f, 0x8b, ..] | [0xff, 0xff, 0xff, 0xff]) => {
                return Err(file.refuse("it is compressed, a workbook or in Arrow's format; save it as plain CSV, TSV, JSON Lines or Parquet"));
            }
            _ => {
                let text = file.text()?;
                let is_delimited = has_ending(path, &["csv", "tsv"]);
                if has_ending(path, &["json", "jsonl", "ndjson"])
                    || (!is_delimited && is_json(&text))
                {
                    Box::new(Records::new(path, text)?)
                } else {
                    Box::new(Delimited::new(path, text, header))
                }
            }
        };
        Ok(Self { path, reader })
    }

    pub(super) fn has(&self, name: &str) -> bool {
        !meant(self.reader.names(), name).is_empty()
    }

    /// The index of the column `name`, which `flag` asks for.
    pub(super) fn column(&self, name: &str, flag: &str) -> Result<usize, TaskError> {
        let problem = match meant(self.reader.names(), name)[..] {
            [only] => return Ok(only),
            [] => format!(
                "it has no column `{}`; give {flag} one of: {}",
                shown(name),
                self.listed()
            ),
            _ => format!("two columns are called `{}`; rename one", shown(name)),
        };
        Err(TaskError::input(self.path.display(), problem))
    }

    /// The names of the columns, for a message.
    pub(super) fn listed(&self) -> String {
        let names = self.reader.names();
        let first = names.iter().take(MOST_LISTED).map(|name| shown(name));
        let more = if names.len() > MOST_LISTED {
            ", …"
        } else {
            ""
        };
        match names {
            [] => "(it is empty)".into(),
            _ => Vec::from_iter(first).join(", ") + more,
        }
    }

    pub(super) fn names(&self) -> &[String] {
        self.reader.names()
    }

    /// Whether the first row is like an id and its answer, with no header above it.
    pub(super) fn is_bare_pairs(&self) -> bool {
        has_ending(self.path, &["csv", "tsv", "txt"])
            && matches!(self.names(), [id, _] if looks_like_id(id))
    }

    pub(super) fn name(&self, column: usize) -> &str {
        &self.reader.names()[column]
    }

    pub(super) fn warnings(&self) -> Vec<String> {
        self.reader.warnings()
    }

    pub(super) fn read(&self, columns: &[usize], visit: Visit<'_>) -> Result<(), TaskError> {
        self.reader.read(columns, visit)
    }

    /// A row's `place`, as `line 7` or `row 7`.
    pub(super) fn place(&self, place: usize) -> String {
        format!("{} {place}", self.reader.unit())
    }

    /// The error for a cell. `problem` goes on from the name of its column.
    pub(super) fn refuse(&self, place: usize, column: usize, problem: impl Display) -> TaskError {
        TaskError::input(
            format_args!("{}, {}", self.path.display(), self.place(place)),
            format_args!("`{}` {problem}", shown(self.name(column))),
        )
    }
}

/// A pipe is not looked into, since that would take its first bytes away.
fn first_bytes(path: &Path) -> Option<[u8; 4]> {
    let mut start = [0; 4];
    let mut file = File::open(path.is_file().then_some(path)?).ok()?;
    file.read_exact(&mut start).ok().map(|()| start)
}

#[cfg(feature = "parquet")]
fn parquet(path: &Path) -> Result<Box<dyn Reader + '_>, TaskError> {
    Ok(Box::new(super::parquet::Parquet::open(path)?))
}

#[cfg(not(feature = "parquet"))]
fn parquet(path: &Path) -> Result<Box<dyn Reader + '_>, TaskError> {
    let problem = "this bench was built without Parquet; build it with the feature `parquet`, use the one in the Python package, or save the table as CSV";
    Err(TaskError::input(path.display(), problem))
}
