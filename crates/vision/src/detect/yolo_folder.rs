//! A data set in YOLO's layout: its pictures, their label files, and what `data.yaml` says of them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use benchclaim_corpus::import::files_under;
use benchclaim_scoring::{TaskError, TextPath, real};
use benchclaim_text::name_from;
use benchclaim_types::fs::{entries, has_ending};
use benchclaim_types::saved;
use benchclaim_types::text::Encoding;
use serde::Deserialize;

use super::boxes::Id;
use super::dataset::Dataset;
use super::settings::Settings;
use super::yolo::{Shapes, dataset, read_image};
use crate::pictures::is_picture;

/// The folder on the way to `id` that names a split, such as `val2017`, less its digits.
pub(super) fn split_of(id: &str) -> Option<&str> {
    let folders = id.split('/').rev().skip(1);
    let mut names = folders.map(|name| name.trim_end_matches(char::is_numeric));
    names.find(|name| matches!(*name, "train" | "val" | "valid" | "test"))
}

/// A folder of pictures, each with its label file unless it shows nothing.
pub(super) struct Folder {
    pub(super) root: PathBuf,
    pub(super) pictures: Vec<(PathBuf, Option<PathBuf>)>,
    names: Vec<String>,
    keypoints: Option<usize>,
    encoding: Encoding,
    /// Whether the folder names its classes otherwise than they were given.
    pub(super) is_renamed: bool,
}

impl Folder {
    /// `path` is the data set's folder, or one under its `images` or `labels`.
    pub(super) fn find(given: TextPath<'_>, settings: &Settings) -> Result<Self, TaskError> {
        let names = &settings.categories;
        let path = real(&given)?;
        let is_side = |it: &&Path| it.ends_with("images") || it.ends_with("labels");
        let side = path.ancestors().take(2).find(is_side);
        let root = side.and_then(Path::parent).unwrap_or(&path);
        let searched = side
            .and_then(|_| renamed(&path, "labels", "images", root))
            .filter(|it| it.is_dir());
        let pictures = files_under(searched.as_ref().unwrap_or(&path))?
            .into_iter()
            .filter(|it| is_picture(it));
        let pictures: Vec<_> = pictures
            .map(|picture| (picture.clone(), labels_of(&picture, root)))
            .collect();
        if pictures.iter().all(|(_, labels)| labels.is_none()) {
            let problem = "found neither COCO instances nor pictures with YOLO labels; \
                name the JSON file, or a folder with images/NAME.jpg and labels/NAME.txt";
            return Err(TaskError::input(path.display(), problem));
        }
        let (own, keypoints) = match described(root, given.at(&path)) {
            Err(_) if !names.is_empty() => Description::default(),
            description => description?,
        };
        let is_renamed = !names.is_empty() && !own.is_empty() && own != *names;
        Ok(Self {
            root: root.to_owned(),
            pictures,
            names: if names.is_empty() { own } else { names.clone() },
            keypoints: settings.keypoints.or(keypoints),
            encoding: given.encoding,
            is_renamed,
        })
    }

    /// Its images, in the order of `pictures`.
    pub(super) fn read(&self) -> Result<Dataset, TaskError> {
        let (encoding, mut shapes) = (self.encoding, Shapes::default());
        let image = |(picture, labels): &(PathBuf, Option<PathBuf>)| {
            let text = labels
                .as_deref()
                .map(|path| TextPath { path, encoding }.text());
            let name = name_from(&self.root, picture);
            let name = name.strip_prefix("images/").unwrap_or(&name);
            read_image(
                name,
                picture,
                &text.transpose()?.unwrap_or_default(),
                labels.as_ref().unwrap_or(picture),
                self.keypoints,
                &mut shapes,
            )
        };
        let images = self.pictures.iter().map(image).collect::<Result<_, _>>()?;
        shapes.check(&self.root)?;
        dataset(images, &self.names, self.keypoints)
    }
}

/// `path` with its last folder `from` below `root` called `to`.
fn renamed(path: &Path, from: &str, to: &str, root: &Path) -> Option<PathBuf> {
    let folder = path
        .ancestors()
        .take_while(|&it| it != root)
        .find(|it| it.ends_with(from))?;
    Some(
        folder
            .with_file_name(to)
            .join(path.strip_prefix(folder).ok()?),
    )
}

fn labels_of(picture: &Path, root: &Path) -> Option<PathBuf> {
    let apart = renamed(picture, "images", "labels", root);
    let stems = apart.iter().map(PathBuf::as_path).chain([picture]);
    let mut files =
        stems.flat_map(|stem| ["txt", "TXT", "gt.txt"].map(|it| stem.with_extension(it)));
    files.find_map(
        |file| match file.strip_prefix(root).ok().and_then(Path::to_str) {
            Some(name) => saved::locate(root, name),
            None => file.is_file().then_some(file),
        },
    )
}

/// The names of the classes, and the number of key points.
type Description = (Vec<String>, Option<usize>);

/// What Ultralytics' `data.yaml` says, or Darknet's list of names.
fn described(root: &Path, given: TextPath<'_>) -> Result<Description, TaskError> {
    #[derive(Deserialize)]
    struct Yaml {
        names: Names,
        kpt_shape: Option<(usize, usize)>,
    }
    #[derive(Deserialize)]
    #[serde(
        untagged,
        expecting = "`names` is neither a list nor a table of numbers and names"
    )]
    enum Names {
        List(Vec<Id>),
        Numbered(BTreeMap<u16, Id>),
    }
    let files = [
        "data.yaml",
        "dataset.yaml",
        "data.yml",
        "classes.txt",
        "obj.names",
        "labels/classes.txt",
    ];
    // Roboflow keeps one `data.yaml` above the folders of its splits.
    let is_split = split_of(&format!(
        "{}/",
        root.file_name().unwrap_or_default().display()
    ))
    .is_some();
    let folders = [given.path, root]
        .into_iter()
        .chain(root.parent().filter(|_| is_split));
    let mut files = folders.flat_map(|folder| files.map(|name| folder.join(name)));
    // Ultralytics names the file after the data set, as in `coco8-pose.yaml`.
    let has_names = |file: &PathBuf| {
        let lists_names = |text: String| text.lines().any(|line| line.starts_with("names:"));
        has_ending(file, &["yaml", "yml"]) && given.at(file).text().is_ok_and(lists_names)
    };
    let other = || entries(root).ok()?.into_iter().find(has_names);
    let Some(file) = files.find(|file| file.is_file()).or_else(other) else {
        return Ok(Description::default());
    };
    let file = given.at(&file);
    let text = file.text()?;
    if !has_ending(&file, &["yaml", "yml"]) {
        let names = saved::lines(&text).map(|(_, name)| name.trim().to_owned());
        return Ok((names.collect(), None));
    }
    let yaml: Yaml = benchclaim_scoring::yaml::parse(&text)
        .map_err(|error| file.refuse(format_args!("{error}; list the classes under `names`")))?;
    let names = match yaml.names {
        Names::List(names) => names.iter().map(Id::to_string).collect(),
        Names::Numbered(names) => (0..=names.keys().last().copied().unwrap_or_default())
            .map(|class| names.get(&class).map_or(class.to_string(), Id::to_string))
            .collect(),
    };
    Ok((names, yaml.kpt_shape.map(|shape| shape.0)))
}
