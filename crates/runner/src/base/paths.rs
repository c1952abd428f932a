//! Paths that stay within a folder, and copying folders.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use super::RunError;

/// `path` with forward slashes.
pub(crate) fn slashed(path: &Path) -> String {
    Vec::from_iter(path.iter().map(|part| part.to_string_lossy())).join("/")
}

/// The first few of `names` in order, and then how many more there are.
pub(crate) fn first_few(names: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut names = Vec::from_iter(BTreeSet::from_iter(names));
    if names.len() > 4 {
        let more = names.split_off(3).len();
        names.push(format!("{more} more"));
    }
    names
}

/// The way from the folder `from` to `to`, both absolute.
pub(crate) fn relative(from: &Path, to: &Path) -> String {
    slashed(&pathdiff::diff_paths(to, from).unwrap_or_else(|| to.to_owned()))
}

/// `relative` below `base`, unless it climbs out of `top` by `..` or by a link.
pub(crate) fn confined_join(top: &Path, base: &Path, relative: &Path) -> Option<PathBuf> {
    let mut path = base.to_owned();
    for part in relative.components() {
        match part {
            Component::Normal(name) => path.push(name),
            Component::ParentDir => drop(path.pop()),
            Component::CurDir => {}
            Component::RootDir | Component::Prefix(_) => return None,
        }
    }
    let real = path
        .ancestors()
        .find(|part| part.symlink_metadata().is_ok())?
        .canonicalize()
        .ok()?;
    (path.starts_with(top) && real.starts_with(top)).then_some(path)
}

/// Copies a file, or a folder less the names in `skip`. Links to files become files.
pub(crate) fn copy_tree(from: &Path, to: &Path, skip: &[&str]) -> Result<(), RunError> {
    if !from.is_dir() {
        let folder = benchclaim_types::fs::folder_of(to);
        return fs::create_dir_all(folder)
            .and_then(|()| fs::copy(from, to))
            .map(drop)
            .map_err(RunError::io(from));
    }
    fs::create_dir_all(to).map_err(RunError::io(to))?;
    for entry in fs::read_dir(from).map_err(RunError::io(from))? {
        let entry = entry.map_err(RunError::io(from))?;
        let wanted = entry.path().is_file() || entry.file_type().is_ok_and(|kind| kind.is_dir());
        if wanted && !skip.iter().any(|name| entry.file_name() == *name) {
            copy_tree(&entry.path(), &to.join(entry.file_name()), skip)?;
        }
    }
    Ok(())
}
