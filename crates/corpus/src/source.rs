//! Where a corpus's files come from.

use std::fmt;
use std::path::Path;

use benchclaim_types::Digest;
use serde::{Deserialize, Serialize};

use crate::{Map, Problem, paths};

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

/// Makes a corpus's files from a seed. Implemented by the crates that know how.
pub trait Generator: Sync {
    /// Writes the files of the generator `name` into the empty `folder`.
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

/// A `[[source]]` table as written.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RawSource {
    url: Option<String>,
    archive: Option<String>,
    git: Option<String>,
    generator: Option<String>,
    path: Option<String>,
    member: Option<String>,
    sha256: Option<Digest>,
    commit: Option<String>,
    seed: Option<u64>,
    params: Option<toml::Table>,
}

impl RawSource {
    pub(crate) fn check(self) -> Result<Source, Problem> {
        self.refuse_stray_keys()?;
        if [&self.url, &self.archive, &self.git]
            .into_iter()
            .flatten()
            .any(|url| has_password(url))
        {
            return Err(Problem::Password);
        }
        let member = bare(self.member)?;
        let origin = match (self.url, self.archive, self.git, self.generator) {
            (Some(url), None, None, None) => Origin::Url { url: web(url)? },
            (None, Some(url), None, None) => Origin::Archive {
                url: web(url)?,
                sha256: self.sha256,
                member,
            },
            (None, None, Some(url), None) => Origin::Git {
                url,
                commit: full_commit(self.commit)?,
                member,
            },
            (None, None, None, Some(name)) => Origin::Generator {
                name,
                seed: self.seed.ok_or(Problem::Missing("seed"))?,
                params: crate::manifest::json_map(self.params.unwrap_or_default(), "params")?,
            },
            _ => return Err(Problem::SourceKind),
        };
        Ok(Source {
            path: bare(self.path)?,
            origin,
        })
    }

    fn refuse_stray_keys(&self) -> Result<(), Problem> {
        let (archive, git, generator) = (
            self.archive.is_some(),
            self.git.is_some(),
            self.generator.is_some(),
        );
        let keys = [
            (
                self.member.is_some() && !archive && !git,
                "member",
                "archive` or `git",
            ),
            (self.sha256.is_some() && !archive, "sha256", "archive"),
            (self.commit.is_some() && !git, "commit", "git"),
            (self.seed.is_some() && !generator, "seed", "generator"),
            (self.params.is_some() && !generator, "params", "generator"),
        ];
        match keys.into_iter().find(|(stray, ..)| *stray) {
            Some((_, key, needs)) => Err(Problem::Needs(key, needs)),
            None => Ok(()),
        }
    }
}

fn bare(path: Option<String>) -> Result<String, Problem> {
    Ok(paths::clean(&path.unwrap_or_default())?
        .trim_end_matches('/')
        .to_owned())
}

fn has_password(url: &str) -> bool {
    let authority = url
        .split_once("://")
        .and_then(|(_, rest)| rest.split('/').next());
    authority
        .and_then(|authority| authority.rsplit_once('@'))
        .is_some_and(|(user, _)| user.contains(':'))
}

fn web(url: String) -> Result<String, Problem> {
    match url.split_once("://") {
        Some((scheme, _)) if matches!(scheme.to_ascii_lowercase().as_str(), "http" | "https") => {
            Ok(url)
        }
        _ => Err(Problem::Url(url)),
    }
}

fn full_commit(commit: Option<String>) -> Result<String, Problem> {
    let commit = commit.ok_or(Problem::Missing("commit"))?;
    if benchclaim_types::git::is_commit_id(&commit) {
        Ok(commit.to_ascii_lowercase())
    } else {
        Err(Problem::Commit(commit))
    }
}
