//! Gets a commit's files through the `git` program, exactly as they were committed.

use std::fs;
use std::path::{Path, PathBuf};

use benchclaim_types::{git, text};

use super::Reason;

/// Outranks the repository's own attributes, which could convert or leave out files.
const AS_COMMITTED: &str =
    "* -text -eol -filter -ident -working-tree-encoding -export-ignore -export-subst\n";

pub(super) struct Commit<'a> {
    pub url: &'a str,
    pub id: &'a str,
    /// The folder from which a relative `url` starts.
    pub base: &'a Path,
    pub offline: bool,
}

impl Commit<'_> {
    /// Writes `member` of the commit as a tar file under `work`, and gives its path.
    pub(super) fn export(&self, member: &str, work: &Path) -> Result<PathBuf, Reason> {
        let work = std::path::absolute(work)?;
        let local = std::path::absolute(self.base.join(self.url))
            .ok()
            .filter(|path| path.exists());
        if self.offline && local.is_none() && !self.url.starts_with("file://") {
            return Err(Reason::Offline);
        }
        let url = local.map_or_else(
            || self.url.to_owned(),
            |path| path.to_string_lossy().into_owned(),
        );
        let git = |arguments: &[&str]| self.run(&work, arguments);
        let format = git::object_format(self.id);
        git(&["init", "--quiet", "--bare", "--template=", format])?;
        fs::create_dir_all(work.join("repository/info"))?;
        fs::write(work.join("repository/info/attributes"), AS_COMMITTED)?;
        // Not every server gives out a commit by its id.
        git(&[
            "fetch",
            "--quiet",
            "--no-tags",
            "--depth=1",
            "--",
            &url,
            self.id,
        ])
        .or_else(|_| git(&["fetch", "--quiet", "--", &url, "+refs/*:refs/all/*"]))?;
        git(&["cat-file", "-e", self.id])
            .map_err(|_| Reason::Git(format!("the repository has no commit {}", self.id)))?;
        let mut arguments = vec![
            "archive",
            "--format=tar",
            "--output=commit.tar",
            self.id,
            "--",
        ];
        arguments.extend((!member.is_empty()).then_some(member));
        git(&arguments)?;
        Ok(work.join("commit.tar"))
    }

    fn run(&self, work: &Path, arguments: &[&str]) -> Result<(), Reason> {
        let output = git::command(work)
            .env("GIT_DIR", work.join("repository"))
            // Other transports, such as `ext`, run a command that the URL names.
            .env(
                "GIT_ALLOW_PROTOCOL",
                if self.offline {
                    "file"
                } else {
                    "file:git:http:https:ssh"
                },
            )
            .env("GIT_TERMINAL_PROMPT", "0")
            .args([
                "--literal-pathspecs",
                "-c",
                "maintenance.auto=false",
                "-c",
                "gc.auto=0",
            ])
            .args(arguments)
            .output()
            .map_err(|error| Reason::Git(format!("{error}; install git, or use --mirror")))?;
        if output.status.success() {
            return Ok(());
        }
        let said = String::from_utf8_lossy(&output.stderr);
        Err(Reason::Git(text::head(
            &said.split_whitespace().collect::<Vec<_>>().join(" "),
            300,
        )))
    }
}
