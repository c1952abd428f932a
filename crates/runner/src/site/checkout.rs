//! A commit's files in a temporary folder.

use std::fs;
use std::path::Path;

use benchclaim_types::git::{self, git};
use tempfile::TempDir;

use crate::base::RunError;

/// A new folder, whose path has no links in it.
pub(crate) fn work_folder() -> Result<TempDir, RunError> {
    let root = benchclaim_exec::own_scratch_root().and_then(|root| root.canonicalize());
    let root = root.map_err(RunError::io(&std::env::temp_dir()))?;
    let work = tempfile::Builder::new().prefix("replay-").tempdir_in(&root);
    work.map_err(RunError::io(&root))
}

/// Checks out `commit` of `remote` in `top`, with no hook run and no line end changed.
pub(crate) fn check_out(remote: &str, commit: &str, top: &Path) -> Result<(), RunError> {
    if !git::is_commit_id(commit) {
        return Err(RunError::unreplayable(format!(
            "{commit:?} is not the id of a commit"
        )));
    }
    fs::create_dir_all(top).map_err(RunError::io(top))?;
    let format = git::object_format(commit);
    git(top, ["init", "--quiet", "--template=", format])?;
    for (key, value) in [
        ("core.autocrlf", "false"),
        ("core.hooksPath", ".git/none"),
        ("protocol.ext.allow", "never"),
    ] {
        git(top, ["config", key, value])?;
    }
    git::fetch(&|| git::command(top), remote, commit)?;
    if git::commit(top, commit).is_none() {
        return Err(RunError::unreplayable(format!(
            "{remote} does not have commit {commit}; give a copy that has it with --from"
        )));
    }
    git(top, ["checkout", "--quiet", "--detach", commit])?;
    Ok(())
}
