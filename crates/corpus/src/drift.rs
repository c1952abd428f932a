//! Files that are not what their manifest pins.

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

use benchclaim_types::Digest;
use benchclaim_types::text::printable;
use serde::Serialize;

/// Every file of a corpus that differs from its manifest.
#[derive(Clone, Debug, PartialEq, Serialize, thiserror::Error)]
#[non_exhaustive]
pub struct Drift {
    /// The corpus's name.
    pub corpus: String,
    /// The manifest, if it came from a file.
    #[serde(skip)]
    pub manifest: Option<PathBuf>,
    /// The folder in which the files were looked for.
    #[serde(skip)]
    pub root: PathBuf,
    /// Sorted by path.
    pub files: Vec<Drifted>,
}

/// One file that differs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Drifted {
    /// Relative to the root.
    pub path: String,
    /// How it differs.
    #[serde(flatten)]
    pub change: Change,
}

/// How a file differs.
#[derive(Clone, Debug, PartialEq, Serialize, thiserror::Error)]
#[serde(tag = "change", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Change {
    /// It is not there.
    #[error("missing")]
    Missing,
    /// It has other bytes.
    #[error("changed (pinned {pinned:.12}, found {found:.12})")]
    Edited {
        /// The manifest's hash.
        pinned: Digest,
        /// The hash on disk.
        found: Digest,
    },
    /// Some clips that are packed in it have other bytes.
    #[error("changed in {clips} of its packed clips")]
    Packed {
        /// How many.
        clips: usize,
    },
    /// It would match, with its line ends converted.
    #[error("only its line ends have changed (CRLF and LF)")]
    LineEnds,
    /// Git LFS has left a pointer in its place.
    #[error("a Git LFS pointer, not the file")]
    LfsPointer,
    /// A symbolic link takes it outside the root.
    #[error("leaves the corpus by a symbolic link")]
    Escapes,
    /// It cannot be read.
    #[error("cannot be read: {}", printable(reason))]
    Unreadable {
        /// What the system said.
        reason: String,
    },
}

impl Change {
    /// This change to the file at `path`.
    pub(crate) fn of(self, path: &str) -> Drifted {
        let path = path.to_owned();
        Drifted { path, change: self }
    }
}

impl From<io::Error> for Change {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Self::Missing,
            _ => Self::Unreadable {
                reason: error.to_string(),
            },
        }
    }
}

const MIXED_ENDS: &str = "If nobody edited them, git may have converted mixed line ends; `* -text` in a .gitattributes file stops that.";

impl Drift {
    /// False if the only faults are links out of the root, which are mistakes and not drift.
    pub(crate) fn is_integrity(&self) -> bool {
        self.files.iter().any(|file| file.change != Change::Escapes)
    }

    pub(crate) fn remedy(&self, file: &Drifted) -> String {
        let manifest = self.manifest.as_deref().map_or("MANIFEST".into(), shown);
        match file.change {
            Change::Missing if file.path.contains(char::is_control) => {
                "In \"double quotes\" a backslash starts an escape such as \\t: write paths with /.".to_owned()
            }
            Change::Missing => format!(
                "Get missing files with `bench corpus fetch {manifest}` (add `--mirror DIR` if you have a copy), or correct the manifest's `root`."
            ),
            Change::Packed { .. } => format!("Restore changed packs, or import the corpus again. {MIXED_ENDS}"),
            Change::Edited { .. } => format!(
                "Restore changed files. If the change is meant, `bench corpus pin --update {manifest}` makes a new version of the corpus. {MIXED_ENDS}"
            ),
            Change::LineEnds => benchclaim_types::saved::line_ends_remedy("the corpus's root"),
            Change::LfsPointer => "Run `git lfs pull` to replace pointers with their files.".to_owned(),
            Change::Escapes => "Put a copy in place of each link (`cp -L`), or set `root` to a folder that holds both ends.".to_owned(),
            Change::Unreadable { .. } => "Make each path a regular file that you may read.".to_owned(),
        }
    }
}

impl fmt::Display for Drift {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = self.files.len();
        let differ = if count == 1 {
            "file differs"
        } else {
            "files differ"
        };
        let (corpus, root) = (printable(&self.corpus), shown(&self.root));
        write!(
            f,
            "corpus {corpus} has drifted: {count} {differ} from the manifest, in {root}"
        )?;
        let mut remedies = std::collections::BTreeSet::new();
        for file in &self.files {
            write!(f, "\n  {}: {}", printable(&file.path), file.change)?;
            remedies.insert(self.remedy(file));
        }
        remedies
            .iter()
            .try_for_each(|remedy| write!(f, "\n{remedy}"))
    }
}

/// A path, safe for a terminal.
pub(crate) fn shown(path: &Path) -> String {
    printable(&path.to_string_lossy()).into_owned()
}
