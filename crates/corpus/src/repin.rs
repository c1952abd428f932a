//! Writes today's hashes into a manifest, keeping its comments and layout.

use std::collections::HashMap;
use std::path::Path;

use benchclaim_types::{Digest, text};
use rayon::prelude::*;

use crate::corpus::hash_now;
use crate::manifest::read_bounded;
use crate::root::Root;
use crate::{Blob, Corpus, CorpusError, Drifted, Manifest, verify};

/// A manifest with new hashes, not yet written.
#[derive(Debug)]
pub struct Repinned {
    /// The new manifest.
    pub manifest: Manifest,
    /// Its text.
    pub text: String,
    /// The paths that had no hash.
    pub added: Vec<String>,
    /// The paths whose hash has changed. If there are any, the version is raised.
    pub updated: Vec<String>,
}

impl Repinned {
    /// Pins the truths that have no hash and, with `update`, accepts files that have changed.
    pub fn of(path: &Path, update: bool) -> Result<Self, CorpusError> {
        let (old, lines) = Manifest::load_placed(path)?;
        let hashes = current_hashes(&old, path, update)?;
        let mut manifest = old.clone();
        for blob in manifest
            .clips
            .iter_mut()
            .flat_map(|clip| std::iter::once(&mut clip.input).chain(&mut clip.truth))
        {
            blob.sha256 = hashes.get(&*blob).copied().unwrap_or(blob.sha256);
        }
        let paths = |pinned: bool| {
            let changed = hashes
                .iter()
                .filter(|(blob, hash)| blob.is_pinned() == pinned && blob.sha256 != **hash);
            let paths: std::collections::BTreeSet<_> =
                changed.map(|(blob, _)| blob.path.clone()).collect();
            Vec::from_iter(paths)
        };
        let (added, updated) = (paths(false), paths(true));
        manifest.version = old.version.saturating_add(u32::from(!updated.is_empty()));
        manifest.check(path)?;
        let edited = text::decode(&read_bounded(path)?)
            .ok()
            .map(|text| edit(&text, &old, &manifest, &lines));
        // Editing by line cannot follow every way of writing TOML, so its result is checked.
        let faithful =
            |text: &String| Manifest::parse(text, path).is_ok_and(|parsed| parsed == manifest);
        let text = edited
            .filter(faithful)
            .unwrap_or_else(|| manifest.to_toml());
        Ok(Self {
            manifest,
            text,
            added,
            updated,
        })
    }
}

fn current_hashes<'a>(
    manifest: &'a Manifest,
    path: &Path,
    all: bool,
) -> Result<HashMap<&'a Blob, Digest>, CorpusError> {
    let root = Root {
        path: manifest.root_from(path),
    };
    let mut blobs = verify::distinct(&manifest.clips);
    blobs.retain(|blob| all || !blob.is_pinned());
    let hashed: Vec<_> = blobs
        .into_par_iter()
        .map_init(
            || root.reader(),
            |reader, blob| match hash_now(reader, blob) {
                Ok(hash) if hash != blob.sha256 && verify::is_lfs_pointer(reader, &blob.path) => {
                    (blob, Err(crate::Change::LfsPointer))
                }
                hashed => (blob, hashed),
            },
        )
        .collect();
    let (mut hashes, mut files) = (HashMap::new(), Vec::new());
    for (blob, result) in hashed {
        match result {
            // A packed clip that has changed has moved the others too, so no offset can be trusted.
            Ok(hash) if blob.range.is_some() && blob.is_pinned() && hash != blob.sha256 => {
                return Err(CorpusError::import(
                    &root.locate(&blob.path),
                    crate::ImportProblem::PackEdited,
                ));
            }
            Ok(hash) => drop(hashes.insert(blob, hash)),
            Err(change) => files.push(Drifted {
                path: blob.path.clone(),
                change,
            }),
        }
    }
    files.dedup();
    if files.is_empty() {
        Ok(hashes)
    } else {
        Err(Corpus::load(path)?.drift(files).into())
    }
}

fn edit(text: &str, old: &Manifest, new: &Manifest, starts: &[usize]) -> String {
    let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
    let end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    if new.version != old.version {
        set(&mut lines, "version", &new.version.to_string(), "name", end);
    }
    for ((was, clip), &start) in old.clips.iter().zip(&new.clips).zip(starts) {
        let keys = [("sha256", "path"), ("ground_truth_sha256", "ground_truth")];
        for ((was, blob), (key, after)) in was.blobs().zip(clip.blobs()).zip(keys) {
            if let Some(table) = lines.get_mut(start..).filter(|_| was.sha256 != blob.sha256) {
                set(table, key, &format!("\"{}\"", blob.sha256), after, end);
            }
        }
    }
    lines.join(end) + end
}

/// Sets `key` in the table that `lines` begins with, adding it below the key `after` if need be.
fn set(lines: &mut [String], key: &str, value: &str, after: &str, end: &str) {
    let find = |key: &str| {
        let mut table = lines
            .iter()
            .take_while(|line| !line.trim_start().starts_with('['));
        table.position(|line| {
            line.split_once('=')
                .is_some_and(|(name, _)| name.trim() == key)
        })
    };
    match (find(key), find(after)) {
        (Some(index), _) => {
            let comment = lines[index]
                .split_once('#')
                .map(|(_, comment)| format!(" #{comment}"));
            lines[index] = format!("{key} = {value}{}", comment.unwrap_or_default());
        }
        (None, Some(index)) => lines[index] += &format!("{end}{key} = {value}"),
        (None, None) => {}
    }
}
