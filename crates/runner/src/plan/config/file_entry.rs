//! An entry of a tool's `files`.

use std::collections::BTreeMap;

use benchclaim_claim::FileSource;
use benchclaim_types::{Digest, git, schemars};
use serde::Deserialize;

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = r#"a file is "PATH", or { path = "PATH", sha256 = "64 hex digits" }, which may also have source = "URL", { archive = "URL", member = "PATH" } or { git = "URL", commit = "ID", member = "PATH" }"#
)]
pub(super) enum FileEntry {
    Path(String),
    /// A file and the hash that it must have.
    Pinned {
        path: String,
        sha256: Digest,
        /// Where it is fetched from if it is missing.
        source: Option<Box<SourceEntry>>,
    },
}

/// The address of a file, or a table that names an archive or a commit.
#[derive(Deserialize, schemars::JsonSchema)]
#[serde(untagged, deny_unknown_fields)]
pub(super) enum SourceEntry {
    Url(String),
    Archive {
        /// The address of a tar, tar.gz or zip file.
        archive: String,
        /// The archive's own hash.
        sha256: Option<Digest>,
        /// The file or folder in the archive.
        #[serde(default)]
        member: String,
    },
    Git {
        /// A repository.
        git: String,
        /// The full id of the commit.
        commit: String,
        /// The file or folder in the commit.
        #[serde(default)]
        member: String,
    },
}

impl SourceEntry {
    /// The source of the file `path`, or what is wrong with it.
    fn check(self, path: &str) -> Result<FileSource, String> {
        let web = |url: String| match url.starts_with("https://") || url.starts_with("http://") {
            true => Ok(url),
            false => Err(format!(
                "the source of {path:?} is no web address; begin it with https://"
            )),
        };
        let bare = |member: String| member.trim_start_matches("./").trim_matches('/').to_owned();
        Ok(match self {
            // An address that ends in a slash is that of the folder which holds the file.
            Self::Url(url) if url.ends_with('/') => FileSource::Url {
                url: web(url + path.rsplit(['/', '\\']).next().unwrap_or(path))?,
            },
            Self::Url(url) => FileSource::Url { url: web(url)? },
            Self::Archive {
                archive,
                sha256,
                member,
            } => FileSource::Archive {
                url: web(archive)?,
                sha256,
                member: bare(member),
            },
            Self::Git { commit, .. } if !git::is_commit_id(&commit) => {
                return Err(format!(
                    "the source of {path:?} has {commit:?} as its commit; write the commit's full id"
                ));
            }
            Self::Git {
                git,
                commit,
                member,
            } => FileSource::Git {
                url: git,
                commit: commit.to_ascii_lowercase(),
                member: bare(member),
            },
        })
    }
}

type ByPath<T> = BTreeMap<String, T>;

/// The hash that `entries` demand of each file, and the sources that they give.
pub(super) fn settle(
    entries: Vec<FileEntry>,
) -> Result<(ByPath<Option<Digest>>, ByPath<FileSource>), String> {
    let (mut files, mut sources) = (ByPath::<Option<Digest>>::new(), ByPath::new());
    for entry in entries {
        let (path, pin, source) = match entry {
            FileEntry::Path(path) => (path, None, None),
            FileEntry::Pinned {
                path,
                sha256,
                source,
            } => (path, Some(sha256), source),
        };
        let known = files.entry(path.clone()).or_default();
        if known
            .zip(pin)
            .is_some_and(|(first, second)| first != second)
        {
            return Err(format!("the file {path:?} has two hashes; keep one"));
        }
        *known = known.or(pin);
        if let Some(source) = source {
            sources.insert(path.clone(), source.check(&path)?);
        }
    }
    Ok((files, sources))
}
