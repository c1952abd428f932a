//! YOLO's text: a file for each picture, a line for each box, in shares of the picture's size.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use benchclaim_scoring::TaskError;
use benchclaim_types::saved;
use benchclaim_types::saved::number;

use super::boxes::{Categories, Id, Image, Rect, TrueBox};
use super::dataset::Dataset;
use crate::pictures::without_ending;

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

#[derive(Debug)]
pub(super) struct Line {
    pub(super) class: usize,
    /// In pixels.
    pub(super) rect: Rect,
    /// It is 0 unless one was asked for.
    pub(super) score: f64,
    /// For an outline, whether it looks more like a box and its key points.
    is_like_pose: Option<bool>,
}

/// How many lines were read as outlines for want of the option `keypoints`, and how many look like poses.
#[derive(Default)]
pub(super) struct Shapes {
    outlines: usize,
    poses: usize,
}

impl Shapes {
    pub(super) fn count(&mut self, line: &Line) {
        self.outlines += usize::from(line.is_like_pose.is_some());
        self.poses += usize::from(line.is_like_pose == Some(true));
    }

    /// Refuses the text at `place` if most of its outlines look like poses.
    pub(super) fn check(&self, place: &Path) -> Result<(), TaskError> {
        let problem = "its long lines may be outlines, or boxes and key points; give their number as the option `keypoints`, or as `kpt_shape` in data.yaml, or give keypoints=0 for outlines";
        match self.poses * 2 > self.outlines {
            true => Err(TaskError::input(place.display(), problem)),
            false => Ok(()),
        }
    }
}

/// Reads boxes, each perhaps with `keypoints`, or outlines, which stand for the boxes around them.
pub(super) fn read_lines(
    text: &str,
    size: (f64, f64),
    scored: bool,
    keypoints: Option<usize>,
) -> Result<Vec<Line>, BadYolo> {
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
        read_line(text, size, scored, keypoints).map_err(|problem| BadYolo {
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

/// Whether the numbers after a box are key points that each end in COCO's flag: 0, 1, or 2 for visible.
fn are_flagged(points: &[f64]) -> bool {
    let flags = || points.iter().skip(2).step_by(3);
    points.len().is_multiple_of(3)
        && flags().all(|flag| [0.0, 1.0, 2.0].contains(flag))
        && (flags().any(|&flag| flag == 2.0) || points.iter().all(|&it| it == 0.0))
}

/// Whether `shares`, read as a box, holds all its further points, of two or three numbers each.
/// The second corner of an outline would lie there too, where a box has its width and height.
fn is_like_pose(shares: &[f64]) -> bool {
    let [x, y, w, h, ref rest @ ..] = *shares else {
        return false;
    };
    let is_inside =
        |point: &[f64]| (point[0] - x).abs() <= w * 0.6 && (point[1] - y).abs() <= h * 0.6;
    let holds = |step| {
        let mut points = rest.chunks_exact(step).filter(|it| it[..2] != [0.0, 0.0]);
        rest.len() > step && rest.len().is_multiple_of(step) && points.all(is_inside)
    };
    !is_inside(&[w, h]) && (holds(2) || holds(3))
}

fn read_line(
    line: &str,
    (width, height): (f64, f64),
    scored: bool,
    keypoints: Option<usize>,
) -> Result<Line, &'static str> {
    let numbers: Option<Vec<f64>> = fields(line).into_iter().map(number).collect();
    let mut numbers = numbers.ok_or("a field is not a number")?;
    let score = numbers.pop_if(|_| scored).unwrap_or_default();
    let (&class, shares) = numbers.split_first().ok_or("there are too few fields")?;
    if class.fract() != 0.0 || !(0.0..MOST_CLASSES).contains(&class) {
        return Err("the class is not a whole number from 0 to 99999");
    }
    let (start, points) = shares.split_at(shares.len().min(4));
    let shares = match keypoints {
        Some(0) => shares,
        Some(count)
            if [0, 2, 3]
                .iter()
                .any(|it| count.checked_mul(*it) == Some(points.len())) =>
        {
            start
        }
        Some(_) => return Err("the number of fields is not that of a box and its key points"),
        None if are_flagged(points) => start,
        None => shares,
    };
    let [x, y, w, h] = match *shares {
        [x, y, w, h] => [x - w / 2.0, y - h / 2.0, w, h],
        _ if shares.len() >= 6 && shares.len() % 2 == 0 => {
            let along = |axis: usize| shares.iter().skip(axis).step_by(2).copied();
            let [x, y] = [0, 1].map(|axis| along(axis).fold(f64::MAX, f64::min));
            let [right, bottom] = [0, 1].map(|axis| along(axis).fold(f64::MIN, f64::max));
            [x, y, right - x, bottom - y]
        }
        _ if shares.len() > 6 => {
            return Err("the number of fields is wrong, unless the option `keypoints` is missing");
        }
        [_, _, _] if scored => {
            return Err("the score is missing, as without Ultralytics' save_conf");
        }
        _ => return Err("the number of fields is wrong"),
    };
    if !shares.iter().all(|share| SHARES.contains(share)) {
        return Err("the box seems to be in pixels");
    }
    Ok(Line {
        class: class as usize,
        rect: Rect([x * width, y * height, w * width, h * height]),
        score,
        is_like_pose: (keypoints.is_none() && shares.len() > 4).then(|| is_like_pose(shares)),
    })
}

/// The image that `picture` and the text of its label file describe.
pub(super) fn read_image(
    name: &str,
    picture: &Path,
    labels: &str,
    place: &Path,
    keypoints: Option<usize>,
    shapes: &mut Shapes,
) -> Result<Image, TaskError> {
    let size = upright_size(picture)?;
    let lines = read_lines(labels, size, false, keypoints)
        .map_err(|error| TaskError::input(place.display(), error))?;
    lines.iter().for_each(|line| shapes.count(line));
    let true_box = |Line { class, rect, .. }| TrueBox {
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
        let problem = match saved::is_lfs_pointer(picture) {
            true => saved::LFS_PROBLEM.to_owned(),
            false => format!("{error}; save it as JPEG or PNG"),
        };
        TaskError::input(picture.display(), problem)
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
pub(super) fn dataset(
    images: Vec<Image>,
    names: &[String],
    keypoints: Option<usize>,
) -> Result<Dataset, TaskError> {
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
    let mut dataset = Dataset::new(images, categories);
    dataset.keypoints = keypoints;
    Ok(dataset)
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
            None,
        );
        let rects: Vec<_> = lines
            .unwrap()
            .into_iter()
            .map(|line| (line.class, line.rect.0))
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
            ("0 0.5 0.5 0.1 0.1", true, "score is missing"),
            ("0 0.5 0.5 0.1 0.1 0.9", false, "number of fields"),
            ("0,0,5,0,5,0,1,0,1", false, "in pixels"),
            ("no model was found", true, "not a number"),
            ("0 0.5 0.5 0.1 0.1 NaN", true, "not a number"),
            ("0.5 0.5 0.5 0.1 0.1", false, "class"),
        ] {
            let message = read_lines(&format!("\n{line}"), (9.0, 9.0), scored, None)
                .unwrap_err()
                .to_string();
            assert!(
                message.starts_with("line 2") && message.contains(cause),
                "{message}"
            );
        }
    }
}
