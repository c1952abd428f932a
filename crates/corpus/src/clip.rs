//! Clips and the bytes that they pin.

use std::fmt;
use std::str::FromStr;

use benchclaim_types::{Digest, schemars, text};
use serde::{Deserialize, Serialize};

use crate::Map;

/// The side of a corpus that a clip is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Split {
    /// Clips that claims are judged on.
    Holdout,
    /// Clips for tuning.
    Train,
}

/// Licences that ask no more of somebody who passes files on than to keep their notices.
const FREE: [&str; 12] = [
    "0BSD",
    "Apache-2.0",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "CC-BY-2.0",
    "CC-BY-3.0",
    "CC-BY-4.0",
    "CC0-1.0",
    "ISC",
    "MIT",
    "PDDL-1.0",
    "Unlicense",
];

/// Text that names no split.
#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not a split; write \"holdout\" or \"train\"")]
pub struct BadSplit(String);

impl Split {
    /// The side that a group falls on when the share `holdout` of all groups is held out.
    ///
    /// It depends on nothing else, so adding clips moves none.
    pub(crate) fn of_group(group: &str, holdout: f64) -> Self {
        let [a, b, c, d, ..] = Digest::of(group).0;
        let place = f64::from(u32::from_be_bytes([a, b, c, d])) / (f64::from(u32::MAX) + 1.0);
        if place < holdout {
            Self::Holdout
        } else {
            Self::Train
        }
    }

    /// The name used in manifests.
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Holdout => "holdout",
            Self::Train => "train",
        }
    }
}

impl fmt::Display for Split {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl FromStr for Split {
    type Err = BadSplit;

    fn from_str(name: &str) -> Result<Self, BadSplit> {
        [Self::Holdout, Self::Train]
            .into_iter()
            .find(|split| split.as_str().eq_ignore_ascii_case(name.trim()))
            .ok_or_else(|| BadSplit(text::head(name, 40)))
    }
}

/// How much of a folder is pinned and staged, where that is more than its files.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Tree {
    /// Links, modes and empty folders count. Each `.git` is an empty folder, by which tools know to read `.gitignore`.
    AsIs,
    /// What the folders called `.git` hold counts too.
    WithGit,
}

impl Tree {
    /// The name used in manifests.
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::AsIs => "as-is",
            Self::WithGit => "with-git",
        }
    }
}

/// Pinned bytes: a file, a stretch of a file, or a folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Blob {
    /// Relative to the corpus's root, with `/` between folders, and after a folder's name.
    pub path: String,
    /// The hash of the bytes. A folder's is over its sorted relative paths and file hashes.
    pub sha256: Digest,
    /// The offset and length of a clip that is packed in a larger file.
    pub range: Option<(u64, u64)>,
    /// Set for a folder that is pinned as it is. Its hash is then that of its listing.
    pub tree: Option<Tree>,
}

impl Blob {
    /// Stands for the hash of a truth whose manifest gives none.
    pub(crate) const UNPINNED: Digest = Digest([0; 32]);

    /// The input of a clip that has none.
    pub fn nothing() -> Self {
        Self {
            path: String::new(),
            sha256: Digest::of("bench no input 1"),
            range: None,
            tree: None,
        }
    }

    /// Whether this stands for no input at all.
    pub fn is_nothing(&self) -> bool {
        self.path.is_empty()
    }

    /// Whether the hash is known. Only a truth's may not be.
    pub fn is_pinned(&self) -> bool {
        self.sha256 != Self::UNPINNED
    }

    /// Whether this is a whole folder.
    pub fn is_folder(&self) -> bool {
        self.path.ends_with('/')
    }
}

/// One input, and what a tool should make of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    /// Unique in the corpus.
    pub id: String,
    /// What the tool is given.
    pub input: Blob,
    /// What the scorer is given.
    pub truth: Option<Blob>,
    /// The key by which the task finds this clip in a file that many clips share.
    pub part: Option<String>,
    /// Its side of the corpus.
    pub split: Split,
    /// Clips that are not independent share a group. By default it is the id.
    pub group: String,
    /// Results are also given per class.
    pub class: Option<String>,
    /// The terms under which the clip may be used, ideally an SPDX expression.
    pub license: Option<String>,
    /// Whatever else the task needs to know.
    pub meta: Map,
}

impl Clip {
    /// Whether its licence plainly lets anybody pass it on.
    pub fn may_be_passed_on(&self) -> bool {
        let mut choices = self.license.iter().flat_map(|it| it.split(" OR "));
        choices.any(|choice| FREE.contains(&choice))
    }

    /// The input and then the truth, of which either may be lacking.
    pub fn blobs(&self) -> impl Iterator<Item = &Blob> {
        let input = Some(&self.input).filter(|input| !input.is_nothing());
        input.into_iter().chain(&self.truth)
    }

    /// Two clips with the same content are the same question.
    pub(crate) fn content(&self) -> (&Digest, Option<&str>) {
        (&self.input.sha256, self.part.as_deref())
    }
}
