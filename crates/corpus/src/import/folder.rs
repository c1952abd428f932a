//! A plain folder as a corpus.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::iter::once;
use std::path::{Path, PathBuf};

use benchclaim_types::fs::{folder_of, has_ending, stem};
use benchclaim_types::saved::is_lfs_pointer;
use rayon::prelude::*;

use super::{Content, Draft, DraftClip};
use crate::{CorpusError, ImportProblem, Tree, paths};

const TRUTH_ENDINGS: [&str; 2] = [".gt.txt", ".expected"];

/// The endings of files that hold a table.
pub const TABLE_ENDINGS: [&str; 5] = ["csv", "tsv", "jsonl", "ndjson", "parquet"];

/// What systems leave in folders, beside hidden files.
const LITTER: [&str; 10] = [
    "Thumbs.db",
    "ehthumbs.db",
    "ehthumbs_vista.db",
    "desktop.ini",
    "$RECYCLE.BIN",
    "System Volume Information",
    "__MACOSX",
    "Icon\r",
    "lost+found",
    "@eaDir",
];
/// The endings of the streams that WSL shows as files, and of editors' backups.
const LITTER_ENDINGS: [&str; 4] = [
    ":Zone.Identifier",
    "\u{f03a}Zone.Identifier",
    ":encryptable",
    "~",
];

/// Every file under `path`, sorted, or `path` itself if it is a file.
///
/// Hidden files, and the litter of operating systems, are left out.
pub fn files_under(path: &Path) -> Result<Vec<PathBuf>, CorpusError> {
    let wanted = |file: &Path| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        file == path
            || !(name.starts_with('.')
                || name.starts_with("~$")
                || (name.starts_with('#') && name.ends_with('#'))
                || stem(&name, &LITTER_ENDINGS).is_some()
                || LITTER
                    .iter()
                    .any(|litter| name.eq_ignore_ascii_case(litter)))
    };
    let mut files = Vec::new();
    let walk = walkdir::WalkDir::new(path).follow_links(true);
    for entry in walk.into_iter().filter_entry(|it| wanted(it.path())) {
        let entry = match entry {
            Ok(entry) => entry,
            // Emacs marks an open file with a hidden link to nowhere, and `lost+found` is closed to users.
            Err(error) if error.path().is_some_and(|it| !wanted(it)) => continue,
            Err(error) => return Err(unwalkable(path, error)),
        };
        if entry.file_type().is_file() {
            files.push(entry.into_path());
        }
    }
    files.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    Ok(files)
}

impl Draft {
    /// Refuses a file that is a Git LFS pointer, or a folder that holds one.
    pub fn refuse_lfs_pointers(&self) -> Result<(), CorpusError> {
        let contents = self
            .clips
            .iter()
            .flat_map(|it| once(&it.input).chain(&it.truth));
        let named = contents.filter_map(|content| match content {
            Content::File(path) if path.starts_with(&self.root) => Some(path.clone()),
            Content::File(path) => Some(self.root.join(path)),
            Content::Text(_) => None,
        });
        let pointer = |path: PathBuf| match path.is_dir() {
            true => files_under(&path)
                .ok()?
                .into_iter()
                .find(|it| is_lfs_pointer(it)),
            false => is_lfs_pointer(&path).then_some(path),
        };
        match BTreeSet::from_iter(named)
            .into_par_iter()
            .find_map_first(pointer)
        {
            Some(file) => Err(CorpusError::import(&file, ImportProblem::LfsPointer)),
            None => Ok(()),
        }
    }
}

fn unwalkable(root: &Path, error: walkdir::Error) -> CorpusError {
    let path = error.path().unwrap_or(root).to_owned();
    match (error.into_io_error(), path.read_link()) {
        (Some(error), Ok(target)) if error.kind() == io::ErrorKind::NotFound => {
            CorpusError::import(&path, ImportProblem::BrokenLink(target))
        }
        (error, _) => {
            let error = error.unwrap_or_else(|| io::Error::other("symbolic links form a loop"));
            CorpusError::Io { path, error }
        }
    }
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
    let mut draft = Draft::of(root, clips.collect());
    if let [(name, file)] = &inputs[..]
        && has_ending(file, &TABLE_ENDINGS)
    {
        draft.warnings.push(format!(
            "the whole table {name} is one clip; to make a clip of each row, name its columns with --input and --truth"
        ));
    }
    Ok(draft)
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
