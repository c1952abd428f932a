//! A `[[source]]` table as written, before its values are checked.

use benchclaim_types::Digest;
use benchclaim_types::schemars;
use serde::Deserialize;

use super::raw_clip::json_map;
use crate::{Origin, Problem, Source, paths};

/// Exactly one of url, archive, git and generator.
#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend(
    "oneOf" = [{ "required": ["url"] }, { "required": ["archive"] }, { "required": ["git"] }, { "required": ["generator"] }],
    "dependencies" = {
        "git": ["commit"], "commit": ["git"], "generator": ["seed"], "seed": ["generator"], "params": ["generator"],
        "sha256": ["archive"], "member": { "anyOf": [{ "required": ["archive"] }, { "required": ["git"] }] },
    },
))]
pub(super) struct RawSource {
    /// One file or, if it ends in /, a base to which each file's path is added.
    #[schemars(pattern("^https?://"))]
    url: Option<String>,
    /// A tar, tar.gz or zip file.
    #[schemars(pattern("^https?://"))]
    archive: Option<String>,
    /// A repository.
    git: Option<String>,
    /// A generator that is built into bench.
    generator: Option<String>,
    /// The file or folder under the root that this supplies.
    path: Option<String>,
    /// The file or folder in the archive or commit that `path` stands for.
    member: Option<String>,
    /// The archive's own hash.
    sha256: Option<Digest>,
    /// The full id of the commit.
    #[schemars(pattern("^([0-9A-Fa-f]{40}|[0-9A-Fa-f]{64})$"))]
    commit: Option<String>,
    /// The generator's seed.
    seed: Option<u64>,
    /// The generator's settings.
    #[schemars(with = "Option<crate::Map>")]
    params: Option<toml::Table>,
}

impl RawSource {
    pub(super) fn check(self) -> Result<Source, Problem> {
        self.refuse_stray_keys()?;
        let urls = [&self.url, &self.archive, &self.git];
        if urls.into_iter().flatten().any(|url| has_password(url)) {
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
                params: json_map(self.params.unwrap_or_default(), "params")?,
            },
            _ => return Err(Problem::SourceKind),
        };
        let source = Source {
            path: bare(self.path)?,
            origin,
        };
        source.inputs()?;
        Ok(source)
    }

    fn refuse_stray_keys(&self) -> Result<(), Problem> {
        let [archive, git, generator] =
            [&self.archive, &self.git, &self.generator].map(Option::is_some);
        let stray_member = self.member.is_some() && !archive && !git;
        let keys = [
            (stray_member, "member", "archive` or `git"),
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
        .map(|(user, _)| user.replace("{secret:", "{"))
        .is_some_and(|user| {
            user.split_once(':')
                .is_some_and(|(_, it)| !it.starts_with('{'))
        })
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
