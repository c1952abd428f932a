//! Hashes a draft's files and packs its texts.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::path::{Path, PathBuf};

use benchclaim_types::{Digest, fs};
use rayon::prelude::*;

use super::pack::{Pack, Packer};
use super::{Content, Draft, DraftClip, PinExtras, PinOptions, splits};
use crate::manifest::rules;
use crate::progress::Counter;
use crate::root::{Opened, Reader, Root};
use crate::{
    Blob, Change, Clip, CorpusError, ImportProblem, Manifest, NO_LICENSE, OnProgress, Problem,
    Split, Stage, Tree, paths,
};

impl Draft {
    /// Hashes every file, in parallel, and splits the clips. The manifest is not written.
    ///
    /// Clips with equal inputs land on the same side, so that import never makes a leak.
    pub fn pin(self, options: &PinOptions) -> Result<Manifest, CorpusError> {
        self.pin_with(options, PinExtras::default())
    }

    /// As [`Draft::pin`], with more choices.
    pub fn pin_with(
        mut self,
        options: &PinOptions,
        extras: PinExtras<'_>,
    ) -> Result<Manifest, CorpusError> {
        self.check(options)?;
        self.clips.iter_mut().for_each(DraftClip::compose_labels);
        self.clips.sort_by(|a, b| a.id.cmp(&b.id));
        let files = hash_files(&self, extras.progress)?;
        let usual_root = if files.is_empty() {
            fs::folder_of(&options.manifest_path)
        } else {
            &self.root
        };
        let root = extras.root.unwrap_or(usual_root).to_owned();
        let fixed: Vec<_> = self.clips.iter().map(|clip| clip.split).collect();
        let mut packer = Packer::in_folder(&root);
        let mut blob = |content: Content| match content {
            Content::File(path) => Ok(files[path.as_os_str()].clone()),
            Content::Text(bytes) => packer.add(&bytes),
        };
        let mut clips = Vec::with_capacity(self.clips.len());
        // The draft gives its memory back as the clips take theirs, since a table may have a million.
        self.clips.reverse();
        while let Some(clip) = self.clips.pop() {
            clips.push(clip.pinned(&mut blob, options)?);
            if self.clips.len() < self.clips.capacity() / 8 * 7 {
                self.clips.shrink_to_fit();
            }
        }
        let pack = packer.finish(&options.name, &mut clips);
        splits::assign(&mut clips, &fixed, options.holdout, extras.previous);
        if fixed.contains(&None) && clips.iter().all(|clip| clip.split == Split::Train) {
            let groups: BTreeSet<_> = clips.iter().map(|clip| &clip.group).collect();
            return self.refuse(ImportProblem::EmptyHoldout(groups.len()));
        }
        let (table, table_sha256) = match &self.table {
            Some(path) => (
                paths::root_entry(path, &options.manifest_path)?,
                Some(Digest::of_file(path).map_err(CorpusError::io(path))?.0),
            ),
            None => (None, None),
        };
        let manifest = Manifest {
            name: options.name.clone(),
            version: 1,
            task: options.task.clone(),
            root: paths::root_entry(&root, &options.manifest_path)?,
            table,
            table_sha256,
            options: self.options,
            gate: None,
            clips,
            sources: self.sources,
        };
        rules::check(&manifest.clips, &[], &self.root)?;
        pack.map(Pack::save).transpose()?;
        Ok(manifest)
    }

    fn refuse<T>(&self, problem: ImportProblem) -> Result<T, CorpusError> {
        Err(CorpusError::import(&self.root, problem))
    }

    fn check(&self, options: &PinOptions) -> Result<(), CorpusError> {
        let missing = |key| CorpusError::manifest(&self.root, None, Problem::Missing(key));
        if !(options.holdout > 0.0 && options.holdout <= 1.0) {
            self.refuse(ImportProblem::Share(options.holdout))
        } else if self.clips.is_empty() {
            self.refuse(ImportProblem::NoInputs)
        } else if options.name.trim().is_empty() {
            Err(missing("name"))
        } else if self.clips.iter().any(|clip| clip.id.is_empty()) {
            Err(missing("id"))
        } else {
            Ok(())
        }
    }

    fn contents(&self) -> impl Iterator<Item = &Content> {
        self.clips
            .iter()
            .flat_map(|clip| std::iter::once(&clip.input).chain(&clip.truth))
    }
}

impl DraftClip {
    /// Spells accents as reading the manifest will.
    fn compose_labels(&mut self) {
        self.id = paths::composed(&self.id);
        for label in self.group.iter_mut().chain(&mut self.class) {
            *label = paths::composed(label);
        }
    }

    /// The clip, but for its split and perhaps its group.
    fn pinned(
        self,
        mut blob: impl FnMut(Content) -> Result<Blob, CorpusError>,
        options: &PinOptions,
    ) -> Result<Clip, CorpusError> {
        Ok(Clip {
            id: self.id,
            input: blob(self.input)?,
            truth: self.truth.map(blob).transpose()?,
            part: self.part,
            split: Split::Holdout,
            group: self.group.unwrap_or_default(),
            class: self.class.filter(|class| !class.is_empty()),
            license: Some(options.license.as_deref().unwrap_or(NO_LICENSE).to_owned()),
            meta: self.meta,
        })
    }
}

/// A blob for each file that the draft names.
fn hash_files(
    draft: &Draft,
    progress: Option<OnProgress<'_>>,
) -> Result<HashMap<std::ffi::OsString, Blob>, CorpusError> {
    let files = draft.contents().filter_map(|content| match content {
        Content::File(path) => Some(path.as_os_str()),
        Content::Text(_) => None,
    });
    let files: BTreeSet<_> = files.collect();
    let root = Root::at(Path::new(".").join(&draft.root));
    let counter = Counter::new(Stage::Hashing, "", Some(files.len() as u64), progress);
    let hash = |reader: &mut Reader<'_>, file: &std::ffi::OsStr| {
        let is_truth =
            |clip: &DraftClip| matches!(&clip.truth, Some(Content::File(own)) if own == file);
        let tree = draft.tree.filter(|_| !draft.clips.iter().any(is_truth));
        let blob = hash_file(reader, &draft.root, Path::new(file), tree)?;
        counter.add(1);
        Ok((file.to_owned(), blob))
    };
    files
        .into_par_iter()
        .map_init(|| root.reader(), hash)
        .collect()
}

fn hash_file(
    reader: &mut Reader<'_>,
    root: &Path,
    file: &Path,
    tree: Option<Tree>,
) -> Result<Blob, CorpusError> {
    let outside = || CorpusError::import(file, ImportProblem::Outside);
    let relative = match file.strip_prefix(root) {
        Ok(relative) => relative.to_owned(),
        Err(_) if file.is_relative() && root.join(file).exists() => file.to_owned(),
        Err(_) => paths::real(file)?
            .strip_prefix(paths::real(&reader.root.path)?)
            .map(PathBuf::from)
            .map_err(|_| outside())?,
    };
    let mut path = paths::clean(&paths::spell(&relative, file)?).map_err(|_| outside())?;
    let failed = |change: Change| match change {
        Change::Escapes => outside(),
        other => CorpusError::io(file)(io::Error::other(other)),
    };
    if path.is_empty() {
        return Err(outside());
    }
    let sha256 = match reader.open(&path).map_err(failed)? {
        Opened::File(opened) => reader
            .pump(opened, io::sink())
            .map_err(CorpusError::io(file))?,
        Opened::Folder(folder) => {
            path.push('/');
            reader.hash_folder(&folder, tree).map_err(failed)?
        }
    };
    Ok(Blob {
        tree: tree.filter(|_| path.ends_with('/')),
        path,
        sha256,
        range: None,
    })
}
