//! What a manifest holds.

use std::path::{Path, PathBuf};

use benchclaim_types::{Digest, fs};

use crate::{Clip, Map, Source};

/// A corpus's name, task and pinned clips.
#[derive(Clone, Debug, PartialEq)]
pub struct Manifest {
    /// What claims and releases call the corpus.
    pub name: String,
    /// Raised when the clips change. For people: the digest is what identifies a corpus.
    pub version: u32,
    /// The task that scores it.
    pub task: String,
    /// The folder of the files, relative to the manifest's own.
    pub root: Option<String>,
    /// The table that its truths were imported from, relative to the manifest's folder. A tool that reads it has the answers.
    pub table: Option<String>,
    /// The hash that the table had then, by which a copy of it is known.
    pub table_sha256: Option<Digest>,
    /// The task's settings.
    pub options: Map,
    /// Gate settings of this corpus, which this crate only carries.
    pub gate: Option<toml::Table>,
    /// Sorted by id.
    pub clips: Vec<Clip>,
    /// Where missing files can be had.
    pub sources: Vec<Source>,
}

impl Manifest {
    /// The folder of the files, when the manifest is at `manifest_path`.
    pub(crate) fn root_from(&self, manifest_path: &Path) -> PathBuf {
        let folder = fs::folder_of(manifest_path);
        match &self.root {
            Some(root) => {
                let root = root.replace('\\', "/");
                folder.join(benchclaim_types::saved::spelling(folder, &root).unwrap_or(root))
            }
            None => folder.to_owned(),
        }
    }
}
