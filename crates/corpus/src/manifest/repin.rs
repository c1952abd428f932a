//! Writes today's hashes into a manifest, keeping its comments and layout.

use std::collections::HashMap;
use std::path::Path;

use benchclaim_types::Digest;
use rayon::prelude::*;
use toml_edit::{DocumentMut, Table, Value};

use super::parse::with_text;
use super::raw_clip::{INPUT, TRUTH};
use super::{rules, scan};
use crate::corpus::hash_now;

use crate::root::{Reader, Root};
use crate::{Blob, Corpus, CorpusError, Manifest, verify};

/// A manifest with new hashes, not yet written.
#[derive(Debug)]
#[non_exhaustive]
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
        for clip in &mut manifest.clips {
            for blob in std::iter::once(&mut clip.input).chain(&mut clip.truth) {
                blob.sha256 = hashes.get(&*blob).copied().unwrap_or(blob.sha256);
            }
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
        rules::check(&manifest.clips, &[], path)?;
        let edited = with_text(path, |text| edit(text, &old, &manifest, &lines))?;
        // Cuts between tables are made by line, and cannot follow every way of writing TOML.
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
    let root = Root::at(manifest.root_from(path));
    let mut blobs = verify::distinct(&manifest.clips);
    blobs.retain(|blob| all || !blob.is_pinned());
    let hash = |reader: &mut Reader<'_>, blob: &&Blob| match hash_now(reader, blob) {
        Ok(hash) if hash != blob.sha256 && verify::is_lfs_pointer(reader, &blob.path) => {
            Err(crate::Change::LfsPointer)
        }
        hashed => hashed,
    };
    let hashed: Vec<_> = blobs.par_iter().map_init(|| root.reader(), hash).collect();
    let (mut hashes, mut files) = (HashMap::new(), Vec::new());
    for (blob, result) in blobs.into_iter().zip(hashed) {
        match result {
            // A packed clip that has changed has moved the others too, so no offset can be trusted.
            Ok(hash) if blob.range.is_some() && blob.is_pinned() && hash != blob.sha256 => {
                return Err(CorpusError::import(
                    &root.locate(&blob.path),
                    crate::ImportProblem::PackEdited,
                ));
            }
            Ok(hash) => drop(hashes.insert(blob, hash)),
            Err(change) => files.push(change.of(&blob.path)),
        }
    }
    files.dedup();
    if files.is_empty() {
        Ok(hashes)
    } else {
        Err(Corpus::load(path)?.drift(files).into())
    }
}

/// Edits each table that changes by itself, since a whole document takes tens of times its size in memory.
fn edit(text: &str, old: &Manifest, new: &Manifest, starts: &[usize]) -> Option<String> {
    let clips: HashMap<_, _> = starts
        .iter()
        .zip(old.clips.iter().zip(&new.clips))
        .collect();
    let with_lf = text.replace("\r\n", "\n");
    let cut = scan::cut(&with_lf, usize::MAX)?;
    let (mut pieces, mut edited) = ([cut.rest, cut.clips].concat(), String::new());
    pieces.sort_by_key(|piece| piece.line);
    for piece in pieces {
        let changed = clips.get(&piece.line).filter(|(was, now)| was != now);
        if changed.is_none() && (piece.line > 1 || new.version == old.version) {
            edited += piece.text;
            continue;
        }
        let mut document: DocumentMut = piece.text.parse().ok()?;
        if let Some((was, now)) = changed {
            let table = document.get_mut("clips")?.get_mut(0)?.as_table_mut()?;
            let keys = &[INPUT, TRUTH][usize::from(was.input.is_nothing())..];
            let blobs = was.blobs().zip(now.blobs()).zip(keys.iter().copied());
            for ((_, blob), [path, hash, ..]) in blobs.filter(|((was, now), _)| was != now) {
                set(table, hash, blob.sha256.to_string().into(), path);
            }
        } else {
            let version = i64::from(new.version);
            set(&mut document, "version", version.into(), "name");
        }
        edited += &document.to_string();
    }
    Some(edited.replace('\n', if text.contains("\r\n") { "\r\n" } else { "\n" }))
}

/// Sets `key` and keeps its comment, or else adds it below the key `after`.
fn set(table: &mut Table, key: &str, mut value: Value, after: &str) {
    if let Some(old) = table.get_mut(key).and_then(|item| item.as_value_mut()) {
        *value.decor_mut() = old.decor().clone();
        *old = value;
        return;
    }
    let keys: Vec<String> = table.iter().map(|(key, _)| key.to_owned()).collect();
    let place = |name: &str| {
        keys.iter()
            .position(|own| own == if name == key { after } else { name })
    };
    table.insert(key, value.into());
    table.sort_values_by(|a, _, b, _| place(a).cmp(&place(b)));
}
