//! Gets a commit's files through the `git` program, exactly as they were committed.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use benchclaim_types::{git, text};

use super::Reason;

/// Outranks the repository's own attributes, which could convert or leave out files.
const AS_COMMITTED: &str =
    "* -text -eol -ident -working-tree-encoding -export-ignore -export-subst";
/// How a file begins that only points to one in Git LFS.
const POINTER: &str = "^version https://git-lfs.github.com/spec/";

pub(super) struct Commit<'a> {
    pub url: &'a str,
    pub id: &'a str,
    /// The folder from which a relative `url` starts.
    pub base: &'a Path,
    pub offline: bool,
}

impl Commit<'_> {
    /// Writes `member` of the commit as a tar file under `work`, and gives its path, and whether it
    /// has pointers in place of files that are in Git LFS.
    pub(super) fn export(&self, member: &str, work: &Path) -> Result<(PathBuf, bool), Reason> {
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
        let command = || self.command(&work);
        let git = |arguments: &[&str]| git::run(&mut command(), arguments).map_err(failed);
        let format = git::object_format(self.id);
        git(&["init", "--quiet", "--bare", "--template=", format])?;
        git::fetch(&command, &url, self.id).map_err(failed)?;
        git(&["cat-file", "-e", self.id])
            .map_err(|_| Reason::Git(format!("the repository has no commit {}", self.id)))?;
        let archive = ["archive", "--format=tar", "--output=commit.tar", self.id];
        let only = (!member.is_empty()).then_some(member);
        let is_filtered = git::fetch_large_files(&command, &url, self.id, only).map_err(failed)?;
        let attributes = [AS_COMMITTED, if is_filtered { "\n" } else { " -filter\n" }];
        fs::create_dir_all(work.join("repository/info"))?;
        fs::write(work.join("repository/info/attributes"), attributes.concat())?;
        git(&[&archive[..], &["--"], only.as_slice()].concat())?;
        let search = [&["grep", "-Iq", POINTER, self.id, "--"], only.as_slice()].concat();
        Ok((
            work.join("commit.tar"),
            !is_filtered && git(&search).is_ok(),
        ))
    }

    fn command(&self, work: &Path) -> Command {
        // Other transports, such as `ext`, run a command that the URL names.
        let transports = match self.offline {
            true => "file",
            false => "file:git:http:https:ssh",
        };
        let mut git = git::command(work);
        git.env("GIT_DIR", work.join("repository"))
            .env("GIT_ALLOW_PROTOCOL", transports)
            .env("GIT_TERMINAL_PROMPT", "0")
            .args(["-c", "maintenance.auto=false", "-c", "gc.auto=0"]);
        git
    }
}

fn failed(error: git::GitError) -> Reason {
    Reason::Git(text::head(&text::single_spaced(&error.message), 300))
}
