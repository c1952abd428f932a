//! Clips before they are pinned, and the choices that pin them.

use std::path::{Path, PathBuf};

use crate::{Manifest, Map, OnProgress, Source, Split, Tree};

/// Clips that have been found, but not yet hashed or split.
#[derive(Clone, Debug, Default)]
pub struct Draft {
    /// The folder that holds every file.
    pub root: PathBuf,
    /// The task's settings.
    pub options: Map,
    /// In any order.
    pub clips: Vec<DraftClip>,
    /// Where the files can be had.
    pub sources: Vec<Source>,
    /// If this is set, every folder that is an input is pinned as it is.
    pub tree: Option<Tree>,
    /// The table that the truths come from.
    pub table: Option<PathBuf>,
    /// What the importer had to guess, in words for people.
    pub warnings: Vec<String>,
}

impl Draft {
    /// A draft of `clips`, whose files are under `root`.
    pub fn of(root: &Path, clips: Vec<DraftClip>) -> Self {
        Self {
            root: root.to_owned(),
            clips,
            ..Self::default()
        }
    }
}

/// A [`Clip`](crate::Clip) to be.
#[derive(Clone, Debug)]
pub struct DraftClip {
    /// Unique in the corpus.
    pub id: String,
    /// What the tool is given.
    pub input: Content,
    /// What the scorer is given.
    pub truth: Option<Content>,
    /// The clip's key in a file that many clips share.
    pub part: Option<String>,
    /// By default the id, or the group of another clip with the same input.
    pub group: Option<String>,
    /// Results are also given per class.
    pub class: Option<String>,
    /// Only where the data set fixes it.
    pub split: Option<Split>,
    /// Whatever else the task needs to know. TOML cannot hold a null in an array.
    pub meta: Map,
}

impl DraftClip {
    /// A clip with an input and nothing else.
    pub fn new(id: impl Into<String>, input: Content) -> Self {
        Self {
            id: id.into(),
            input,
            truth: None,
            part: None,
            group: None,
            class: None,
            split: None,
            meta: Map::new(),
        }
    }
}

/// The bytes of an input or a truth.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    /// A file or a folder: a path that begins with the draft's root, or one relative to it.
    File(PathBuf),
    /// Bytes that the importer made. They are packed into one file under the root, which is the
    /// manifest's own folder if the draft names no file at all.
    Text(Vec<u8>),
}

/// What the user chooses at import.
#[derive(Clone, Debug)]
pub struct PinOptions {
    /// The corpus's name.
    pub name: String,
    /// The task's name.
    pub task: String,
    /// The share of groups to hold out, above 0 and at most 1.
    pub holdout: f64,
    /// Every clip's licence. By default [`NO_LICENSE`](crate::NO_LICENSE).
    pub license: Option<String>,
    /// Where the caller will write the manifest.
    pub manifest_path: PathBuf,
}

/// The less usual choices of [`Draft::pin_with`].
#[derive(Clone, Copy, Default)]
pub struct PinExtras<'a> {
    /// An earlier version. Its groups and inputs stay on their sides of the split.
    pub previous: Option<&'a Manifest>,
    /// The root to write in place of the draft's. Files are not copied there.
    pub root: Option<&'a Path>,
    /// Told of each file that is hashed.
    pub progress: Option<OnProgress<'a>>,
}
