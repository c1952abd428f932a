//! The file that an import writes: what is kept of a manifest that is there already, and what changes.

use std::path::{Path, PathBuf};

use benchclaim_types::fs::write_atomic;
use benchclaim_types::text::counted;
use benchclaim_types::{Digest, Limit};
use serde::Serialize;

use crate::{Clip, Content, CorpusError, Draft, Manifest, PinExtras, PinOptions, Split};

/// Where an import writes its manifest, and what is there already.
#[derive(Debug)]
pub struct Destination {
    path: PathBuf,
    bytes: Option<Vec<u8>>,
    earlier: Option<Manifest>,
}

/// How a manifest differs from the file that it replaced.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Changes {
    /// Whether it is the same, so that nothing was written.
    pub unchanged: bool,
    /// How many clips are new.
    pub added: usize,
    /// How many are gone.
    pub removed: usize,
    /// How many differ.
    pub changed: usize,
    /// How many are now on the other side of the split.
    pub moved: usize,
    /// Where the earlier file is kept, if the new one lacks anything that it had.
    pub backup: Option<String>,
}

impl Destination {
    /// Reads what is at `path`, which must be a manifest of `task` unless the import is `fresh`.
    pub fn at(path: &Path, task: &str, fresh: bool) -> Result<Self, CorpusError> {
        let earlier = (path.exists() && !fresh)
            .then(|| Manifest::load(path))
            .transpose();
        let earlier = earlier.map_err(|error| CorpusError::InTheWay(error.to_string()))?;
        if let Some(other) = earlier.iter().map(|it| &it.task).find(|it| *it != task) {
            let why = format!("{} is a corpus of the task {other:?}.", path.display());
            return Err(CorpusError::InTheWay(why));
        }
        let bytes = path.exists().then(|| Limit::FILE.read(path)).transpose();
        let (bytes, path) = (bytes.map_err(CorpusError::io(path))?, path.to_owned());
        Ok(Self {
            path,
            bytes,
            earlier,
        })
    }

    /// The manifest that is there, unless nothing is to be taken from it.
    pub fn earlier(&self) -> Option<&Manifest> {
        self.earlier.as_ref()
    }

    /// The share to hold out when the user names none.
    pub fn usual_holdout(&self) -> f64 {
        let all_held = |old: &Manifest| old.clips.iter().all(|clip| clip.split == Split::Holdout);
        if self.earlier().is_some_and(all_held) {
            1.0
        } else {
            0.8
        }
    }

    /// Pins `draft` and writes its manifest, as the next version of any earlier one.
    pub fn write(
        &self,
        draft: Draft,
        options: &PinOptions,
        extras: PinExtras<'_>,
    ) -> Result<(Manifest, Option<Changes>), CorpusError> {
        let previous = self.earlier().filter(|_| options.holdout < 1.0);
        let mut manifest = draft.pin_with(options, PinExtras { previous, ..extras })?;
        let succeed = |bytes| self.succeed(bytes, &mut manifest, options.license.is_none());
        let changes = self.bytes.as_deref().map(succeed).transpose()?;
        if !changes.as_ref().is_some_and(|changes| changes.unchanged) {
            manifest.save(&self.path)?;
        }
        Ok((manifest, changes))
    }

    /// Makes `new` the next version of the file of `bytes`, and keeps a copy of anything that would be lost.
    fn succeed(
        &self,
        bytes: &[u8],
        new: &mut Manifest,
        keep_licenses: bool,
    ) -> Result<Changes, CorpusError> {
        let back_up = || {
            let copy = self
                .path
                .with_extension(format!("toml.{:.8}.bak", Digest::of(bytes)));
            write_atomic(&copy, bytes).map_err(CorpusError::io(&copy))?;
            Ok::<_, CorpusError>(copy.display().to_string())
        };
        let Some(old) = &self.earlier else {
            let unchanged = bytes == new.to_toml().as_bytes();
            return Ok(Changes {
                unchanged,
                added: new.clips.len(),
                backup: (!unchanged).then(back_up).transpose()?,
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
        if !(changes.unchanged || only_grew && bytes == old.to_toml().as_bytes()) {
            changes.backup = Some(back_up()?);
        }
        Ok(changes)
    }

    /// Gives the clips of `draft` the groups, classes and `lasting` keys of `meta` that they had, and
    /// leaves the manifest itself out. It returns warnings about the groups.
    pub fn hand_down(&self, draft: &mut Draft, lasting: &[&str]) -> Vec<String> {
        leave_out_own_files(draft, &self.path);
        let Some(old) = &self.earlier else {
            return Vec::new();
        };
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
        let regrouped = "the earlier groups are kept, and differ from the data's own; to take those, give --fresh";
        let new = counted(ungrouped, "new clip");
        let lacking = format!("the earlier clips have groups, but not {new}; give --group");
        let warnings = [
            is_regrouped.then(|| regrouped.into()),
            (ungrouped > 0).then_some(lacking),
        ];
        warnings.into_iter().flatten().collect()
    }

    /// As [`hand_down`](Self::hand_down), for the rows of a table. The columns' own groups and classes
    /// stand. Where rows `are_numbered`, an id is only a place, so a row must have the input that it had.
    #[doc(hidden)]
    pub fn hand_down_to_rows(&self, draft: &mut Draft, are_numbered: bool) -> Option<String> {
        let old = self.earlier.as_ref()?;
        let mut ungrouped = 0;
        for clip in &mut draft.clips {
            let is_same = |was: &&Clip| match &clip.input {
                _ if !are_numbered => true,
                Content::Text(bytes) => Digest::of(bytes) == was.input.sha256,
                Content::File(path) => path.ends_with(&was.input.path),
            };
            if let Some(was) = find(old, &clip.id).filter(is_same) {
                let is_own = |group: &&String| !are_numbered || find(old, group).is_none();
                let group = Some(&was.group).filter(is_own);
                clip.group = clip.group.take().or_else(|| group.cloned());
                clip.class = clip.class.take().or_else(|| was.class.clone());
            }
            ungrouped += usize::from(clip.group.is_none());
        }
        let grouped = old.clips.iter().any(|it| find(old, &it.group).is_none());
        let rows = counted(ungrouped, "new or moved row");
        (grouped && ungrouped > 0)
            .then(|| format!("the earlier clips have groups, but not {rows}; give --group"))
    }
}

fn find<'a>(manifest: &'a Manifest, id: &str) -> Option<&'a Clip> {
    let place = manifest
        .clips
        .binary_search_by(|clip| clip.id.as_str().cmp(id));
    manifest.clips.get(place.ok()?)
}

/// A manifest inside the imported folder would otherwise pin itself, and drift on being written.
fn leave_out_own_files(draft: &mut Draft, manifest: &Path) {
    let (Ok(real), Some(name)) = (manifest.canonicalize(), manifest.file_name()) else {
        return;
    };
    let is_own = |file: &Path| {
        let own = file.file_name().unwrap_or_default().as_encoded_bytes();
        let is_beside = |file: PathBuf| file.parent() == real.parent();
        own.starts_with(name.as_encoded_bytes()) && file.canonicalize().is_ok_and(is_beside)
    };
    draft
        .clips
        .retain(|clip| !matches!(&clip.input, Content::File(file) if is_own(file)));
}
