//! A plain folder as a corpus.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use benchclaim_types::fs::{folder_of, stem};

use super::{Content, Draft, DraftClip};
use crate::{CorpusError, ImportProblem, Tree, paths};

const TRUTH_ENDINGS: [&str; 2] = [".gt.txt", ".expected"];

/// Every file under `path`, sorted, or `path` itself if it is a file.
///
/// Hidden files, and the litter of Windows and macOS, are left out.
pub fn files_under(path: &Path) -> Result<Vec<PathBuf>, CorpusError> {
    let wanted = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0
            || !(name.starts_with('.')
                || name.starts_with("~$")
                || matches!(&*name, "Thumbs.db" | "desktop.ini" | "__MACOSX"))
    };
    let mut files = Vec::new();
    let walk = walkdir::WalkDir::new(path).follow_links(true);
    for entry in walk.into_iter().filter_entry(wanted) {
        let entry = entry.map_err(|error| {
            let path = error.path().unwrap_or(path).to_owned();
            let error = error
                .into_io_error()
                .unwrap_or_else(|| io::Error::other("symbolic links form a loop"));
            CorpusError::Io { path, error }
        })?;
        if entry.file_type().is_file() {
            files.push(entry.into_path());
        }
    }
    files.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    Ok(files)
}

/// A clip for each file under `path` that `keep` takes.
///
/// `NAME.gt.txt` or `NAME.expected` is the truth for `NAME` and `NAME.*`. A clip's id is its relative
/// path, less the extension where that leaves it unique, and its class is its top subfolder.
pub fn plain_folder(path: &Path, keep: impl Fn(&Path) -> bool) -> Result<Draft, CorpusError> {
    let root = if path.is_file() {
        folder_of(path)
    } else {
        path
    };
    let mut inputs = Vec::new();
    let mut truths = HashMap::new();
    for file in candidates(path)? {
        let is_truth = stem(&file.to_string_lossy(), &TRUTH_ENDINGS).is_some();
        if !is_truth && !keep(&file) {
            continue;
        }
        let relative = file.strip_prefix(root).unwrap_or(&file);
        let name = paths::composed(&paths::spell(relative, &file)?);
        match stem(&name, &TRUTH_ENDINGS) {
            None => inputs.push((name, file)),
            Some(stem) => {
                if let Some(other) = truths.insert(stem.to_owned(), file) {
                    return Err(CorpusError::import(&other, ImportProblem::TwoTruths(name)));
                }
            }
        }
    }
    if inputs.is_empty() {
        return Err(CorpusError::import(path, ImportProblem::NoInputs));
    }
    let mut uses = HashMap::<&str, usize>::new();
    for name in inputs
        .iter()
        .flat_map(|(name, _)| shortenings(name).take(2))
    {
        *uses.entry(name).or_default() += 1;
    }
    let clips = inputs.iter().map(|(name, file)| {
        let id = shortenings(name)
            .nth(1)
            .filter(|stem| uses.get(stem) == Some(&1))
            .unwrap_or(name);
        DraftClip {
            truth: shortenings(name)
                .find_map(|stem| truths.get(stem))
                .cloned()
                .map(Content::File),
            class: name.split_once('/').map(|(folder, _)| folder.to_owned()),
            ..DraftClip::new(id, Content::File(file.clone()))
        }
    });
    Ok(Draft::of(root, clips.collect()))
}

/// One clip, whose input is the whole folder `path`, as it is.
pub fn whole_folder(path: &Path) -> Result<Draft, CorpusError> {
    let real = path.canonicalize().map_err(CorpusError::io(path))?;
    let (Some(root), Some(name), true) = (real.parent(), real.file_name(), real.is_dir()) else {
        return Err(CorpusError::import(path, ImportProblem::NotAFolder));
    };
    let clip = DraftClip::new(name.to_string_lossy(), Content::File(real.clone()));
    Ok(Draft {
        tree: Some(Tree::AsIs),
        ..Draft::of(root, vec![clip])
    })
}

/// The files of a folder, or one file and the truths that could be its own.
fn candidates(path: &Path) -> Result<Vec<PathBuf>, CorpusError> {
    let Some(name) = path.file_name().filter(|_| path.is_file()) else {
        return files_under(path);
    };
    let (folder, text) = (folder_of(path), name.to_string_lossy());
    let truths = shortenings(&text)
        .flat_map(|stem| TRUTH_ENDINGS.map(|ending| folder.join(format!("{stem}{ending}"))));
    let input = folder.join(name);
    Ok(truths
        .filter(|truth| truth.is_file() && *truth != input)
        .chain([input.clone()])
        .collect())
}

/// `a/b.tar.gz`, then `a/b.tar`, then `a/b`.
fn shortenings(name: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(name), |name| {
        let (stem, extension) = name.rsplit_once('.')?;
        (!extension.contains('/') && !stem.is_empty()).then_some(stem)
    })
}
