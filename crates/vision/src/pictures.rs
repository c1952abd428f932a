//! Finding the pictures that a file of annotations names.

use std::path::{Path, PathBuf};

use benchclaim_scoring::{TaskError, real};
use benchclaim_text::name_from;
use benchclaim_types::fs::{folder_of, has_ending};
use benchclaim_types::saved::locate;

const ENDINGS: [&str; 13] = [
    "bmp", "gif", "jp2", "jpeg", "jpg", "pbm", "pgm", "png", "pnm", "ppm", "tif", "tiff", "webp",
];

pub(crate) fn is_picture(path: &Path) -> bool {
    has_ending(path, &ENDINGS)
}

/// `path` less its extension.
pub(crate) fn without_ending(path: &str) -> &str {
    let parts = path
        .rsplit_once('.')
        .filter(|(_, ending)| !ending.contains('/'));
    parts.map_or(path, |(stem, _)| stem)
}

/// `path` if it is a file, or else the one file of annotations in that folder that `wanted` takes.
pub(crate) fn annotations_in(
    path: &Path,
    wanted: impl Fn(&Path) -> bool,
) -> Result<Option<PathBuf>, TaskError> {
    if !path.is_dir() {
        return Ok(Some(path.to_owned()));
    }
    let mut files = benchclaim_corpus::import::files_under(path)?;
    files.retain(|file| has_ending(file, &["json", "jsonl"]) && wanted(file));
    if let [first, second, ..] = &files[..] {
        let (first, second) = (name_from(path, first), name_from(path, second));
        let problem = format!("both {first} and {second} hold annotations; name the file to use");
        return Err(TaskError::input(path.display(), problem));
    }
    Ok(files.pop())
}

/// Where a file of annotations and its pictures are.
pub(crate) struct Album {
    /// The nearest folder that holds both.
    pub(crate) root: PathBuf,
    pub(crate) annotations: PathBuf,
    folder: PathBuf,
}

impl Album {
    /// Looks for the picture `sample` in `given`, or else where COCO and its exports keep them.
    pub(crate) fn find(
        annotations: &Path,
        given: Option<&Path>,
        sample: &str,
    ) -> Result<Self, TaskError> {
        let beside = real(folder_of(annotations))?;
        let stem = annotations
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy();
        let set = stem.rsplit('_').next().unwrap_or_default();
        let usual = beside.ancestors().take(2).flat_map(|base| {
            let images = base.join("images");
            [
                base.to_owned(),
                base.join(set),
                images.join(set),
                images,
                base.join("data"),
            ]
        });
        let folder = match given {
            Some(folder) => real(folder)?,
            None => (usual
                .into_iter()
                .find(|folder| locate(folder, sample).is_some()))
            .ok_or_else(|| missing(annotations, sample))?,
        };
        let root = beside
            .ancestors()
            .find(|root| folder.starts_with(root))
            .unwrap_or(&beside);
        let annotations = beside.join(annotations.file_name().unwrap_or_default());
        Ok(Self {
            root: root.to_owned(),
            annotations,
            folder,
        })
    }

    pub(crate) fn picture(&self, name: &str) -> Result<PathBuf, TaskError> {
        locate(&self.folder, name).ok_or_else(|| missing(&self.annotations, name))
    }
}

fn missing(annotations: &Path, name: &str) -> TaskError {
    let problem = format!(
        "the picture {name:?} was not found; give its folder as the option `images`, or remove its entry"
    );
    TaskError::input(annotations.display(), problem)
}
