//! The manifest: what a corpus is, apart from its bytes.

mod digest;
mod parse;
mod raw;
mod rules;
mod scan;
mod write;

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use benchclaim_types::{Digest, fs, text};

use crate::{Clip, CorpusError, Map, Problem, Source, limits};

pub(crate) use raw::json_map;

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
    /// Reads a manifest and checks its rules. `origin` names it in errors.
    pub fn parse(text: &str, origin: &Path) -> Result<Self, CorpusError> {
        parse::parse(text, origin).map(|(manifest, _)| manifest)
    }

    /// Reads the manifest at `path`, in any encoding that people save. It looks at no other file.
    pub fn load(path: &Path) -> Result<Self, CorpusError> {
        Self::load_placed(path).map(|(manifest, _)| manifest)
    }

    /// The manifest, and the line of each of its clips.
    pub(crate) fn load_placed(path: &Path) -> Result<(Self, Vec<usize>), CorpusError> {
        let bytes = read_bounded(path)?;
        let text = text::decode(&bytes)
            .map_err(|error| CorpusError::manifest(path, None, error.into()))?;
        parse::parse(&text, path)
    }

    /// The manifest as TOML. One that was parsed reads back the same.
    ///
    /// TOML has no null: such a key is left out, and an array must hold none.
    pub fn to_toml(&self) -> String {
        write::Toml(self).to_string()
    }

    /// A hash of all that can change a result, and of nothing else.
    pub fn digest(&self) -> Digest {
        digest::of(self)
    }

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

    /// Checks the rules for clips that were not parsed.
    pub(crate) fn check(&self, origin: &Path) -> Result<(), CorpusError> {
        rules::check(&self.clips, &[], origin)
    }
}

pub(crate) fn read_bounded(path: &Path) -> Result<Vec<u8>, CorpusError> {
    let refuse = |problem| CorpusError::manifest(path, None, problem);
    let file = File::open(path).map_err(|error| match error.kind() {
        ErrorKind::NotFound => refuse(Problem::NotFound),
        _ => CorpusError::io(path)(error),
    })?;
    let facts = file.metadata().map_err(CorpusError::io(path))?;
    if facts.is_dir() {
        return Err(refuse(Problem::Folder));
    }
    let limit = limits::MANIFEST;
    let too_large = || {
        refuse(Problem::TooLarge {
            what: "the manifest",
            limit,
            remedy: "split the corpus",
        })
    };
    if facts.len() > limit.0 {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(facts.len() as usize);
    let size = file
        .take(limit.0 + 1)
        .read_to_end(&mut bytes)
        .map_err(CorpusError::io(path))?;
    if size as u64 > limit.0 {
        Err(too_large())
    } else {
        Ok(bytes)
    }
}
