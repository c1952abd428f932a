//! What an import keeps of the manifest that it replaces, and what it says has changed.

use std::path::{Path, PathBuf};

use benchclaim_corpus::{Clip, Draft, Manifest};
use benchclaim_types::Digest;
use benchclaim_types::fs::write_atomic;
use serde::Serialize;

use crate::exit::{Failure, Result};

/// A file that is in the way of an import.
pub(super) struct Earlier {
    path: PathBuf,
    bytes: Vec<u8>,
    /// `None` when the user wants nothing taken from it.
    manifest: Option<Manifest>,
}

#[derive(Default, Serialize)]
pub(super) struct Changes {
    pub unchanged: bool,
    added: usize,
    removed: usize,
    changed: usize,
    /// Clips that are now on the other side of the split.
    moved: usize,
    /// Where the earlier file is kept, if the new one lacks anything that it had.
    backup: Option<String>,
}

impl Earlier {
    pub(super) fn at(path: &Path, task: &str, fresh: bool) -> Result<Option<Self>> {
        if !path.exists() {
            return Ok(None);
        }
        let refuse = |why: String| {
            Failure::new(format!(
                "{why}\nChoose another --name, or give --fresh to replace that manifest."
            ))
        };
        let manifest = (!fresh)
            .then(|| Manifest::load(path))
            .transpose()
            .map_err(|error| refuse(error.to_string()))?;
        if let Some(other) = manifest.as_ref().filter(|manifest| manifest.task != task) {
            return Err(refuse(format!(
                "{} is a corpus of the task {:?}.",
                path.display(),
                other.task
            )));
        }
        let bytes = benchclaim_types::Limit::FILE
            .read(path)
            .map_err(Failure::io(path))?;
        Ok(Some(Self {
            path: path.to_owned(),
            bytes,
            manifest,
        }))
    }

    pub(super) fn manifest(&self) -> Option<&Manifest> {
        self.manifest.as_ref()
    }

    /// Makes `new` the next version of this manifest, and keeps a copy of anything that would be lost.
    pub(super) fn succeed(self, new: &mut Manifest, keep_licenses: bool) -> Result<Changes> {
        let Some(old) = &self.manifest else {
            let unchanged = self.bytes == new.to_toml().as_bytes();
            let backup = (!unchanged).then(|| self.back_up()).transpose()?;
            return Ok(Changes {
                unchanged,
                added: new.clips.len(),
                backup,
                ..Changes::default()
            });
        };
        new.version = old
            .version
            .saturating_add(u32::from(old.digest() != new.digest()));
        new.gate.clone_from(&old.gate);
        if new.sources.is_empty() {
            new.sources.clone_from(&old.sources);
        }
        let mut changes = Changes {
            removed: old.clips.len(),
            ..Changes::default()
        };
        for clip in &mut new.clips {
            let Some(was) = find(old, &clip.id) else {
                changes.added += 1;
                continue;
            };
            if keep_licenses {
                clip.license.clone_from(&was.license);
            }
            changes.removed -= 1;
            changes.changed += usize::from(was != clip);
            changes.moved += usize::from(was.split != clip.split);
        }
        changes.unchanged = new == old;
        let only_grew = changes.removed + changes.changed == 0
            && (&old.options, &old.root, &old.sources) == (&new.options, &new.root, &new.sources);
        if !(changes.unchanged || only_grew && self.bytes == old.to_toml().as_bytes()) {
            changes.backup = Some(self.back_up()?);
        }
        Ok(changes)
    }

    fn back_up(&self) -> Result<String> {
        let copy = self
            .path
            .with_extension(format!("toml.{:.8}.bak", Digest::of(&self.bytes)));
        write_atomic(&copy, &self.bytes).map_err(Failure::io(&copy))?;
        Ok(copy.display().to_string())
    }
}

impl Changes {
    pub(super) fn lines(&self) -> Vec<String> {
        let Self {
            added,
            removed,
            changed,
            moved,
            ..
        } = self;
        let counts = format!(
            "Clips: {added} added, {removed} removed, {changed} changed, {moved} moved across the split."
        );
        let backup = self
            .backup
            .iter()
            .map(|backup| format!("The earlier manifest is kept as {backup}"));
        std::iter::once(counts).chain(backup).collect()
    }
}

fn find<'a>(manifest: &'a Manifest, id: &str) -> Option<&'a Clip> {
    manifest.clips.get(
        manifest
            .clips
            .binary_search_by(|clip| clip.id.as_str().cmp(id))
            .ok()?,
    )
}

/// Gives clips the groups, classes and `lasting` keys of `meta` that they had,
/// and counts new clips that seem to lack a group.
/// Also says whether a group that was kept differs from the importer's own.
pub(super) fn inherit_labels(draft: &mut Draft, old: &Manifest, lasting: &[&str]) -> (usize, bool) {
    // A group named after a clip is one that import made, for clips with equal inputs.
    let is_chosen = |clip: &Clip| find(old, &clip.group).is_none();
    let grouped = old.clips.iter().any(is_chosen);
    let is_regrouped = draft.clips.iter().any(|clip| {
        let both = find(old, &clip.id).zip(clip.group.as_ref());
        both.is_some_and(|(was, own)| is_chosen(was) && was.group != *own)
    });
    let mut ungrouped = 0;
    for clip in &mut draft.clips {
        match find(old, &clip.id) {
            Some(was) => {
                let own = clip.group.take().filter(|_| !is_chosen(was));
                clip.group = own.or_else(|| Some(was.group.clone()));
                for (key, value) in was.meta.iter().filter(|it| lasting.contains(&&**it.0)) {
                    clip.meta.entry(key).or_insert_with(|| value.clone());
                }
                clip.class = was.class.clone().or(clip.class.take());
            }
            None => ungrouped += usize::from(is_regrouped || (grouped && clip.group.is_none())),
        }
    }
    (ungrouped, is_regrouped)
}
