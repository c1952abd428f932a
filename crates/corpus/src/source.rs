//! Where a corpus's files come from.

use std::fmt;
use std::path::Path;

use benchclaim_types::Digest;
use serde::{Deserialize, Serialize};

use crate::{Blob, Map, Problem, paths};

/// A place to get missing files. The clips' own hashes decide whether what comes is kept.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Source {
    /// The file or folder under the root that this supplies. Empty for the whole root.
    pub path: String,
    /// Where the bytes are.
    #[serde(flatten)]
    pub origin: Origin,
}

/// The kinds of source.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Origin {
    /// One file or, if it ends in `/`, a base to which each file's path is added.
    Url {
        /// An HTTP or HTTPS address.
        url: String,
    },
    /// A tar, tar.gz or zip file.
    Archive {
        /// An HTTP or HTTPS address.
        url: String,
        /// The archive's own hash. With it, the download is checked and cached.
        sha256: Option<Digest>,
        /// The file or folder in the archive that the source's path stands for.
        member: String,
    },
    /// A commit.
    Git {
        /// The repository.
        url: String,
        /// The full commit id.
        commit: String,
        /// The file or folder in the commit that the source's path stands for.
        member: String,
    },
    /// A [`Generator`] built into the program.
    Generator {
        /// Its name.
        name: String,
        /// The seed of all its choices.
        seed: u64,
        /// Its settings.
        params: Map,
    },
}

/// A file from which a generator makes others.
#[derive(Deserialize)]
struct Input {
    path: String,
    sha256: Digest,
}

impl Source {
    /// The files that a generator reads, which its `params.inputs` lists by `path` and `sha256`.
    /// The manifest's other sources supply them. They are no clips, and are not put under the root.
    pub fn inputs(&self) -> Result<Vec<Blob>, Problem> {
        let Origin::Generator { params, .. } = &self.origin else {
            return Ok(Vec::new());
        };
        let listed = params.get("inputs").map(Vec::<Input>::deserialize);
        let listed = listed.transpose().map_err(|_| Problem::Inputs)?;
        let blob = |Input { path, sha256 }| {
            let blob = Blob {
                path: paths::clean(&path)?,
                sha256,
                range: None,
                tree: None,
            };
            let is_file = blob.is_pinned() && !blob.is_nothing() && !blob.is_folder();
            is_file.then_some(blob).ok_or(Problem::Inputs)
        };
        listed.into_iter().flatten().map(blob).collect()
    }
}

/// Makes a corpus's files from a seed. Implemented by the crates that know how.
pub trait Generator: Sync {
    /// Writes the files of the generator `name` into `folder`, which holds only its [inputs](Source::inputs).
    ///
    /// Files are then matched by hash, so their names do not matter, and clips that the manifest
    /// packs may be written one to a file. A `name` that is not known is an error.
    fn generate(
        &self,
        name: &str,
        seed: u64,
        params: &Map,
        folder: &Path,
    ) -> Result<(), Box<dyn std::error::Error + Send + Sync>>;
}

/// One line, with a stranger's text quoted and escaped.
impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let member = match self {
            Self::Url { url } => return write!(f, "download {url:?}"),
            Self::Generator { name, seed, .. } => {
                return write!(f, "generator {name:?} with seed {seed}");
            }
            Self::Archive { url, member, .. } => write!(f, "archive {url:?}").map(|()| member),
            Self::Git {
                url,
                commit,
                member,
            } => write!(f, "git {url:?} at {commit}").map(|()| member),
        }?;
        if member.is_empty() {
            Ok(())
        } else {
            write!(f, ", {member:?}")
        }
    }
}
