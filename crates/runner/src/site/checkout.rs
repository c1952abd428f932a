//! A commit's files in a temporary folder.

use std::fs;
use std::path::Path;

use tempfile::TempDir;

use crate::base::RunError;
use crate::base::git::git;

/// A new folder, whose path has no links in it.
pub(crate) fn work_folder() -> Result<TempDir, RunError> {
    let root = benchclaim_exec::own_scratch_root().and_then(|root| root.canonicalize());
    let root = root.map_err(RunError::io(&std::env::temp_dir()))?;
    let work = tempfile::Builder::new().prefix("replay-").tempdir_in(&root);
    work.map_err(RunError::io(&root))
}

pub(crate) fn has_commit(folder: &Path, commit: &str) -> bool {
    git(
        folder,
        [
            "cat-file",
            "-e",
            "--end-of-options",
            &format!("{commit}^{{commit}}"),
        ],
    )
    .is_ok()
}

/// Checks out `commit` of `remote` in `top`, with no hook run and no line end changed.
pub(crate) fn check_out(remote: &str, commit: &str, top: &Path) -> Result<(), RunError> {
    if !matches!(commit.len(), 40 | 64) || !commit.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Err(RunError::unreplayable(format!(
            "{commit:?} is not the id of a commit"
        )));
    }
    fs::create_dir_all(top).map_err(RunError::io(top))?;
    let format = benchclaim_types::git::object_format(commit);
    git(top, ["init", "--quiet", "--template=", format])?;
    for (key, value) in [
        ("core.autocrlf", "false"),
        ("core.hooksPath", ".git/none"),
        ("protocol.ext.allow", "never"),
    ] {
        git(top, ["config", key, value])?;
    }
    // Not every server gives a commit by its id.
    if git(top, ["fetch", "--quiet", "--depth=1", "--", remote, commit]).is_err() {
        git(
            top,
            ["fetch", "--quiet", "--", remote, "+refs/*:refs/fetched/*"],
        )?;
    }
    if !has_commit(top, commit) {
        return Err(RunError::unreplayable(format!(
            "{remote} does not have commit {commit}; give a copy that has it with --from"
        )));
    }
    git(top, ["checkout", "--quiet", "--detach", commit]).map(drop)
}
