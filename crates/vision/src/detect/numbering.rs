//! The ways in which tools number images and classes, and telling when results follow another way.

use benchclaim_scoring::TaskError;

use super::boxes::{Id, Image, Rect};
use super::coco::ResultRow;
use super::dataset::Dataset;

/// How many of the surest detections are tried under each numbering.
const SAMPLE: usize = 5_000;
/// So many boxes do not fall on true ones by chance.
const BEYOND_CHANCE: u64 = 10;
/// The ids up to 90 that COCO gives to none of its 80 categories.
const COCO_GAPS: [i64; 10] = [12, 26, 29, 30, 45, 66, 68, 69, 71, 83];

/// What a number in `category_id` stands for, or else how a box of the given class is miswritten.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Classes {
    /// The truth's own id, or in YOLO's text the place of a class.
    Given,
    /// The place of a class, counted from this number.
    From(i64),
    /// COCO's id, where the truth has its 80 classes in order.
    Coco,
    /// The truth's own id, less this.
    Shifted(i64),
    /// The box has its right and bottom where its width and height belong.
    Corners,
    /// The box has its centre where its left and top belong.
    Centres,
    /// A line of YOLO's text has the score before the box.
    ScoreFirst,
}

/// What a number in `image_id` stands for.
#[derive(Clone, Copy, PartialEq)]
enum Images {
    /// The truth's own id, less this.
    Shifted(i64),
    /// The stem of the image's file.
    Stems,
    /// The place of the image among the truth's, in the order of their ids, counted from this number.
    From(i64),
}

/// Every way to number classes. Tallies count hits in this order, so more may only be added at the end.
pub(super) const CLASSES: [Classes; 9] = [
    Classes::Given,
    Classes::From(1),
    Classes::From(0),
    Classes::Coco,
    Classes::Shifted(1),
    Classes::Shifted(-1),
    Classes::Corners,
    Classes::Centres,
    Classes::ScoreFirst,
];
const IMAGES: [Images; 6] = [
    Images::Shifted(0),
    Images::Stems,
    Images::Shifted(1),
    Images::Shifted(-1),
    Images::From(0),
    Images::From(1),
];

impl Classes {
    /// The truth's id for the class of `row`.
    pub(super) fn category(self, row: &ResultRow, dataset: &Dataset) -> Option<i64> {
        let at = |place: i64| dataset.classes.get(usize::try_from(place).ok()?).copied();
        let Id::Number(number) = row.category_id else {
            return dataset.category(&row.category_id);
        };
        match self {
            Self::Given if row.is_place => at(number),
            Self::Given => dataset.category(&row.category_id),
            Self::Corners | Self::Centres | Self::ScoreFirst => Self::Given.category(row, dataset),
            Self::From(first) => at(number - first),
            Self::Coco if dataset.classes.len() != 80 || COCO_GAPS.contains(&number) => None,
            Self::Coco => at(number - 1 - COCO_GAPS.partition_point(|&gap| gap < number) as i64),
            Self::Shifted(by) => dataset.category(&Id::Number(number + by)),
        }
    }

    fn rect(self, row: &ResultRow, image: &Image) -> Rect {
        let [x, y, w, h] = row.bbox.0;
        match (self, image.size) {
            (Self::Corners, _) => Rect([x, y, w - x, h - y]),
            (Self::Centres, _) => Rect([x - w / 2.0, y - h / 2.0, w, h]),
            (Self::ScoreFirst, Some((width, height))) if row.is_place => {
                let (x, y) = ((y + h / 2.0) / height * width, w / width * height);
                let (w, h) = (h / height * width, row.score.0 * height);
                Rect([x - w / 2.0, y - h / 2.0, w, h])
            }
            _ => row.bbox,
        }
    }

    /// Whether `row` lies on a true box of its class in `image`.
    pub(super) fn hits(self, row: &ResultRow, image: &Image, dataset: &Dataset) -> bool {
        let (category, rect) = (self.category(row, dataset), self.rect(row, image));
        let mut boxes = image
            .boxes
            .iter()
            .filter(|it| !it.crowd && Some(it.category) == category);
        boxes.any(|truth| truth.overlap(&rect) >= 0.5)
    }

    pub(super) fn describe(self) -> String {
        match self {
            Self::Given => "the classes keep their numbers".into(),
            Self::From(first) => format!("the classes are counted from {first}"),
            Self::Coco => "the classes have COCO's ids, from 1 to 90".into(),
            Self::Shifted(by) => format!("the classes' ids are shifted by one ({by:+})"),
            Self::Corners => "a box is two corners, in place of [x, y, width, height]".into(),
            Self::Centres => "a box has its centre in place of its top left corner".into(),
            Self::ScoreFirst => "the score comes before the box, and not last".into(),
        }
    }
}

/// Whether `other` hits are far more than the `given` ones, and no chance, where `most` were possible.
pub(super) fn is_far_better(other: u64, given: u64, most: u64) -> bool {
    other.saturating_mul(2) > given.saturating_mul(3)
        && (other >= BEYOND_CHANCE || (other * 2 > most && other > given * 2))
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Numbering {
    images: Images,
    pub(super) classes: Classes,
}

/// What `--format` calls each numbering. The first is taken unless the results speak against it.
const FORMATS: [(&str, Numbering); 4] = [
    ("coco", Numbering::new(Images::Shifted(0), Classes::Given)),
    (
        "ultralytics",
        Numbering::new(Images::Stems, Classes::From(1)),
    ),
    (
        "ultralytics-coco",
        Numbering::new(Images::Stems, Classes::Coco),
    ),
    ("yolo", Numbering::new(Images::Stems, Classes::From(0))),
];

impl Numbering {
    pub(super) const GIVEN: Self = FORMATS[0].1;

    const fn new(images: Images, classes: Classes) -> Self {
        Self { images, classes }
    }

    pub(super) fn named(name: &str) -> Result<Self, TaskError> {
        let found = FORMATS.iter().find(|it| it.0.eq_ignore_ascii_case(name));
        found.map(|it| it.1).ok_or_else(|| {
            let known = FORMATS.map(|it| it.0).join(", ");
            let problem = format!("there is no format {name:?}; choose one of: {known}");
            TaskError::input("--format", problem)
        })
    }

    /// The index of the image that `row` is for. A file's name is surer than any number.
    pub(super) fn image(self, row: &ResultRow, dataset: &Dataset) -> Option<usize> {
        let by_file = row
            .file_name
            .clone()
            .and_then(|name| dataset.image(&Id::Name(name)));
        by_file.or_else(|| match (self.images, row.image_id.as_ref()?) {
            (Images::Shifted(by), Id::Number(id)) => dataset.image(&Id::Number(id + by)),
            (Images::Stems, Id::Number(id)) => dataset.image_by_stem(*id),
            (Images::From(first), Id::Number(id)) => usize::try_from(id - first)
                .ok()
                .filter(|&at| at < dataset.images.len()),
            (_, name) => dataset.image(name),
        })
    }

    /// The numbering of `rows`, with a warning if it is not the truth's own.
    ///
    /// Results that fit another far better are refused, unless they are in Ultralytics' own form.
    pub(super) fn of(
        rows: &[ResultRow],
        dataset: &Dataset,
    ) -> Result<(Self, Option<String>), String> {
        let mut sample = Vec::from_iter(rows);
        if sample.len() > SAMPLE {
            sample.select_nth_unstable_by(SAMPLE, |a, b| b.score.0.total_cmp(&a.score.0));
            sample.truncate(SAMPLE);
        }
        let hits = |it: Self| {
            let hits = |row: &&&ResultRow| {
                let image = it.image(row, dataset).map(|at| &dataset.images[at]);
                image.is_some_and(|image| it.classes.hits(row, image, dataset))
            };
            (sample.iter().filter(hits).count() as u64, it)
        };
        let given = hits(Self::GIVEN).0;
        let boxes: usize = dataset.images.iter().map(|image| image.boxes.len()).sum();
        let is_better = |other| is_far_better(other, given, sample.len().min(boxes) as u64);
        if !is_better(sample.len() as u64) {
            return Ok((Self::GIVEN, None));
        }
        let all = IMAGES
            .iter()
            .flat_map(|&images| CLASSES.map(|it| Self::new(images, it)));
        let all = FORMATS.iter().map(|it| it.1).chain(all).map(hits);
        let Some((most, best)) = all
            .min_by_key(|it| u64::MAX - it.0)
            .filter(|it| is_better(it.0))
        else {
            return Ok((Self::GIVEN, None));
        };
        let name = FORMATS.iter().find(|it| it.1 == best).map(|it| it.0);
        let way = best.describe(hits(Self::new(Self::GIVEN.images, best.classes)).0 == most);
        if name.is_some() && rows.iter().all(|row| row.file_name.is_some()) {
            return Ok((
                best,
                Some(format!(
                    "the results are read as Ultralytics writes them: {way}"
                )),
            ));
        }
        let remedy = name.map_or("write them as the truth does".into(), |it| {
            format!("give --format {it}")
        });
        Err(format!(
            "of {} detections, {given} lie on a true box of their class, but {most} do if {way}; {remedy}, or give --format coco to score them as they stand",
            sample.len()
        ))
    }

    fn describe(self, images_agree: bool) -> String {
        let images = match self.images {
            _ if images_agree => return self.classes.describe(),
            Images::Shifted(by) => format!("the images' ids are shifted by one ({by:+})"),
            Images::Stems => "an image's id is its file's stem".into(),
            Images::From(first) => format!("the images are counted from {first}"),
        };
        format!("{images} and {}", self.classes.describe())
    }
}
