//! A commit's files in a temporary folder.

use std::fs;
use std::path::Path;

use benchclaim_types::git::{self, git};
use tempfile::TempDir;

use super::remote::public_url;
use crate::base::paths::confined_join;
use crate::base::{RunError, scratch};

/// A new folder, whose path has no links in it.
pub(crate) fn work_folder() -> Result<TempDir, RunError> {
    let root = benchclaim_exec::own_scratch_root().and_then(|root| root.canonicalize());
    let root = root.map_err(RunError::io(&std::env::temp_dir()))?;
    let work = tempfile::Builder::new().prefix("replay-").tempdir_in(&root);
    work.map_err(RunError::io(&root))
}

/// How deeply submodules may nest.
const MOST_NESTED: usize = 8;

/// Checks out `commit` of `remote` in `top`, with its submodules and its files in Git LFS. No hook is
/// run, and no line end is changed.
pub(crate) fn check_out(remote: &str, commit: &str, top: &Path) -> Result<(), RunError> {
    check_out_nested(remote, commit, top, 0)
}

fn check_out_nested(remote: &str, commit: &str, top: &Path, depth: usize) -> Result<(), RunError> {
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
    complete(remote.as_ref(), commit);
    git::fetch(&|| git::command(top), remote, commit)?;
    if git::commit(top, commit).is_none() {
        return Err(RunError::unreplayable(format!(
            "{remote} does not have commit {commit}; give a copy that has it with --from"
        )));
    }
    git::fetch_large_files(&|| git::command(top), remote, commit, None)?;
    git(top, ["checkout", "--quiet", "--detach", commit])?;
    let tree = git(top, ["ls-tree", "-r", "-z", commit])?;
    let submodules = tree
        .split('\0')
        .filter_map(|it| it.strip_prefix("160000 commit ")?.split_once('\t'));
    for (commit, path) in submodules.filter(|_| depth < MOST_NESTED) {
        let folder = confined_join(top, top, path.as_ref());
        if let Some((folder, from)) = folder.zip(submodule_source(remote, top, path, commit)) {
            check_out_nested(&from, commit, &folder, depth + 1)?;
            scratch::remove(&folder.join(".git"))?;
        }
    }
    Ok(())
}

/// Has a partial clone at `remote` get the files of `commit`, since it serves only those that it has.
fn complete(remote: &Path, commit: &str) {
    let is_partial = [
        "config",
        "--get-regexp",
        r"^remote\..*\.promisor$|^extensions\.partialclone$",
    ];
    if remote.is_dir()
        && git(remote, is_partial).is_ok()
        && let Ok(nothing) = git(remote, ["hash-object", "-t", "tree", "--stdin"])
    {
        // If this fails, the fetch says what is lacking.
        let _ = git(remote, ["diff", "--shortstat", &nothing, commit]);
    }
}

/// Where the submodule at `path` of a checkout of `remote` can be had: in that work tree if it has
/// `commit`, and else where `.gitmodules` says. Only a local repository may name another.
fn submodule_source(remote: &str, top: &Path, path: &str, commit: &str) -> Option<String> {
    let here = Path::new(remote).join(path);
    if here.join(".git").exists() && git::commit(&here, commit).is_some() {
        return Some(here.to_string_lossy().into_owned());
    }
    let listed = ["config", "-z", "--file", ".gitmodules", "--list"];
    let settings = git(top, listed).ok()?;
    let settings: Vec<_> = settings
        .split('\0')
        .filter_map(|it| it.split_once('\n'))
        .collect();
    let name = (settings.iter())
        .find_map(|(key, value)| key.strip_suffix(".path").filter(|_| *value == path))?;
    let (_, mut url) = *settings
        .iter()
        .find(|(key, _)| key.strip_suffix(".url") == Some(name))?;
    let is_local = Path::new(remote).exists() || remote.starts_with("file://");
    if !url.starts_with("../") {
        return (is_local || public_url(url).is_some()).then(|| url.to_owned());
    }
    // A relative address starts from that of the repository's own origin.
    let origin = git(remote.as_ref(), ["config", "remote.origin.url"])
        .ok()
        .filter(|_| is_local);
    let mut base = origin.as_deref().unwrap_or(remote).trim_end_matches('/');
    while let Some(rest) = url.strip_prefix("../") {
        (base, url) = (base.rsplit_once('/')?.0, rest);
    }
    Some(format!("{base}/{url}"))
}
