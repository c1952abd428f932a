//! YOLO's text: a file for each picture, a line for each box, in shares of the picture's size.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use benchclaim_corpus::import::files_under;
use benchclaim_scoring::{TaskError, TextPath, real};
use benchclaim_text::name_from;
use benchclaim_types::fs::has_ending;
use benchclaim_types::saved;
use benchclaim_types::saved::number;
use benchclaim_types::text::Encoding;
use serde::Deserialize;

use super::boxes::{Categories, Id, Image, Rect, TrueBox};
use super::dataset::Dataset;
use crate::pictures::{is_picture, without_ending};

/// A share this far outside 0 to 1 is a count of pixels, not a box that overhangs the edge.
const SHARES: std::ops::RangeInclusive<f64> = -1.0..=2.0;
const MOST_CLASSES: f64 = 100_000.0;

#[derive(Debug, thiserror::Error)]
#[error(
    "line {line}: {problem}; write `class x_centre y_centre width height{score}`, in shares of the picture's size"
)]
pub(crate) struct BadYolo {
    line: usize,
    problem: &'static str,
    score: &'static str,
}

/// A class's index, a box in pixels, and a score if one was asked for.
pub(super) type Line = (usize, Rect, f64);

/// Reads boxes, or outlines, which stand for the boxes around them.
pub(super) fn read_lines(text: &str, size: (f64, f64), scored: bool) -> Result<Vec<Line>, BadYolo> {
    let mut filled: Vec<_> = saved::lines(text).collect();
    filled.retain(|(_, text)| !text.trim_start().starts_with('#'));
    // Words are a title or a header only above a box. Alone, they may be a tool's complaint.
    let has_numbers = |(_, text): &(_, &str)| {
        let numbers: Vec<bool> = fields(text).iter().map(|it| number(it).is_some()).collect();
        numbers.first() == Some(&true) || numbers.iter().filter(|&&is| is).count() > 1
    };
    let titles = filled.iter().position(has_numbers).unwrap_or(0);
    let score = if scored { " score" } else { "" };
    let read = |(line, text)| {
        read_line(text, size, scored).map_err(|problem| BadYolo {
            line,
            problem,
            score,
        })
    };
    filled.into_iter().skip(titles).map(read).collect()
}

/// A comma separates fields only where nothing else does.
fn fields(line: &str) -> Vec<&str> {
    let split = |separates: fn(char) -> bool| -> Vec<&str> {
        let line = line.trim().trim_end_matches([',', ';']);
        let fields = line
            .split(separates)
            .map(|field| field.trim().trim_matches('"'));
        fields.collect()
    };
    let spaced: Vec<&str> = line.split_whitespace().collect();
    if line.contains(';') {
        split(|c| c == ';')
    } else if line.contains(',') && (spaced.len() == 1 || line.contains(", ")) {
        split(|c| c == ',')
    } else {
        spaced
    }
}

fn read_line(line: &str, (width, height): (f64, f64), scored: bool) -> Result<Line, &'static str> {
    let numbers: Option<Vec<f64>> = fields(line).into_iter().map(number).collect();
    let mut numbers = numbers.ok_or("a field is not a number")?;
    let score = numbers.pop_if(|_| scored).unwrap_or_default();
    let (&class, shares) = numbers.split_first().ok_or("there are too few fields")?;
    if class.fract() != 0.0 || !(0.0..MOST_CLASSES).contains(&class) {
        return Err("the class is not a whole number from 0 to 99999");
    }
    let [x, y, w, h] = match *shares {
        [x, y, w, h] => [x - w / 2.0, y - h / 2.0, w, h],
        _ if shares.len() >= 6 && shares.len() % 2 == 0 => {
            let along = |axis: usize| shares.iter().skip(axis).step_by(2).copied();
            let [x, y] = [0, 1].map(|axis| along(axis).fold(f64::MAX, f64::min));
            let [right, bottom] = [0, 1].map(|axis| along(axis).fold(f64::MIN, f64::max));
            [x, y, right - x, bottom - y]
        }
        _ => return Err("the number of fields is wrong"),
    };
    if !shares.iter().all(|share| SHARES.contains(share)) {
        return Err("the box seems to be in pixels");
    }
    Ok((
        class as usize,
        Rect([x * width, y * height, w * width, h * height]),
        score,
    ))
}

/// The image that `picture` and the text of its label file describe.
pub(super) fn read_image(
    name: &str,
    picture: &Path,
    labels: &str,
    place: &Path,
) -> Result<Image, TaskError> {
    let size = upright_size(picture)?;
    let lines = read_lines(labels, size, false)
        .map_err(|error| TaskError::input(place.display(), error))?;
    let true_box = |(class, rect, _): Line| TrueBox {
        category: class as i64,
        rect,
        area: rect.area(),
        crowd: false,
    };
    Ok(Image {
        id: Id::Name(without_ending(name).into()),
        file: Some(name.to_owned()),
        size: Some(size),
        boxes: lines.into_iter().map(true_box).collect(),
    })
}

/// Labels describe a photograph as it is shown, after any turn that its EXIF data asks for.
fn upright_size(picture: &Path) -> Result<(f64, f64), TaskError> {
    let size = imagesize::size(picture).map_err(|error| {
        TaskError::input(
            picture.display(),
            format_args!("{error}; save it as JPEG or PNG"),
        )
    })?;
    let mut file = BufReader::new(File::open(picture).map_err(TaskError::reading(picture))?);
    let exif = exif::Reader::new().read_from_container(&mut file).ok();
    let turn = exif.and_then(|it| {
        it.get_field(exif::Tag::Orientation, exif::In::PRIMARY)?
            .value
            .get_uint(0)
    });
    let (width, height) = (size.width as f64, size.height as f64);
    Ok(if matches!(turn, Some(5..=8)) {
        (height, width)
    } else {
        (width, height)
    })
}

/// The set of `images`. With no `names`, the classes are those up to the highest that is used.
pub(super) fn dataset(images: Vec<Image>, names: &[String]) -> Result<Dataset, TaskError> {
    let used = images
        .iter()
        .flat_map(|image| image.boxes.iter().map(move |it| (it.category, image)));
    let categories: Categories = match used.max_by_key(|&(class, _)| class) {
        Some((last, _)) if names.is_empty() => (0..=last).map(|n| (n, n.to_string())).collect(),
        Some((last, image)) if last >= names.len() as i64 => {
            let problem = format!(
                "it has class {last}, but only {} are named; add its name, and give --fresh if you are importing again",
                names.len()
            );
            return Err(TaskError::clip(&image.id.to_string(), problem));
        }
        _ => (0..).zip(names.iter().cloned()).collect(),
    };
    Ok(Dataset::new(images, categories))
}

/// A folder of pictures, each with its label file unless it shows nothing.
pub(super) struct Folder {
    pub(super) root: PathBuf,
    pub(super) pictures: Vec<(PathBuf, Option<PathBuf>)>,
    names: Vec<String>,
    encoding: Encoding,
    /// Whether the folder names its classes otherwise than they were given.
    pub(super) is_renamed: bool,
}

impl Folder {
    /// `path` is the data set's folder, or one under its `images` or `labels`.
    pub(super) fn find(given: TextPath<'_>, names: &[String]) -> Result<Self, TaskError> {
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
        let (names, is_renamed) = match class_names(root, given.at(&path)) {
            own if names.is_empty() => (own?, false),
            own => (
                names.to_vec(),
                own.is_ok_and(|own| !own.is_empty() && own != names),
            ),
        };
        Ok(Self {
            root: root.to_owned(),
            pictures,
            names,
            encoding: given.encoding,
            is_renamed,
        })
    }

    /// Its images, in the order of `pictures`.
    pub(super) fn read(&self) -> Result<Dataset, TaskError> {
        let encoding = self.encoding;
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
            )
        };
        dataset(
            self.pictures.iter().map(image).collect::<Result<_, _>>()?,
            &self.names,
        )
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

/// The names in Ultralytics' `data.yaml`, or in Darknet's list.
fn class_names(root: &Path, given: TextPath<'_>) -> Result<Vec<String>, TaskError> {
    #[derive(Deserialize)]
    struct Yaml {
        names: Names,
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
    let mut files = [given.path, root]
        .into_iter()
        .flat_map(|folder| files.map(|name| folder.join(name)));
    let Some(file) = files.find(|file| file.is_file()) else {
        return Ok(Vec::new());
    };
    let file = given.at(&file);
    let text = file.text()?;
    if !has_ending(&file, &["yaml", "yml"]) {
        let names = saved::lines(&text).map(|(_, name)| name.trim().to_owned());
        return Ok(names.collect());
    }
    let yaml: Yaml = benchclaim_scoring::yaml::parse(&text)
        .map_err(|error| file.refuse(format_args!("{error}; list the classes under `names`")))?;
    Ok(match yaml.names {
        Names::List(names) => names.iter().map(Id::to_string).collect(),
        Names::Numbered(names) => (0..=names.keys().last().copied().unwrap_or_default())
            .map(|class| names.get(&class).map_or(class.to_string(), Id::to_string))
            .collect(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_photograph_that_exif_turns_has_its_sides_swapped() {
        let size_with = |orientation: u8| {
            let tiff = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0";
            let frame = b"\xff\xc0\0\x0b\x08\0\x64\0\xc8\x01\x01\x11\0\xff\xd9";
            let start = b"\xff\xd8\xff\xe1\0\x22Exif\0\0";
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(
                &file,
                [&start[..], tiff, &[orientation], &[0; 6], frame].concat(),
            )
            .unwrap();
            upright_size(file.path()).unwrap()
        };
        assert_eq!([1, 6].map(size_with), [(200.0, 100.0), (100.0, 200.0)]);
    }

    #[test]
    fn boxes_and_outlines_become_pixels_from_the_top_left() {
        let lines = read_lines(
            "1 0.5 0.5 0.5 0.25\r\n\r\n0 0.25 0.5 0.75 0.25 0.5 1",
            (200.0, 80.0),
            false,
        );
        let rects: Vec<_> = lines
            .unwrap()
            .into_iter()
            .map(|(class, rect, _)| (class, rect.0))
            .collect();
        assert_eq!(
            rects,
            [
                (1, [50.0, 30.0, 100.0, 20.0]),
                (0, [50.0, 20.0, 100.0, 60.0])
            ]
        );
    }

    #[test]
    fn a_line_that_could_be_misread_is_refused() {
        for (line, scored, cause) in [
            ("0 320 240 50 50", false, "in pixels"),
            ("0 0.5 0.5 0.1 0.1", true, "number of fields"),
            ("0 0.5 0.5 0.1 0.1 0.9", false, "number of fields"),
            ("0,0,5,0,5,0,1,0,1", false, "in pixels"),
            ("no model was found", true, "not a number"),
            ("0 0.5 0.5 0.1 0.1 NaN", true, "not a number"),
            ("0.5 0.5 0.5 0.1 0.1", false, "class"),
        ] {
            let message = read_lines(&format!("\n{line}"), (9.0, 9.0), scored)
                .unwrap_err()
                .to_string();
            assert!(
                message.starts_with("line 2") && message.contains(cause),
                "{message}"
            );
        }
    }
}
