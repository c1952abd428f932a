//! COCO's JSON: the instances file, and a list of results. Also the results that Ultralytics and
//! Roboflow give for one picture.

use benchclaim_scoring::json_fault;
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};

use super::boxes::{Id, Image, Number, Rect, TrueBox};
use super::dataset::{Dataset, Strays};

#[derive(Debug, thiserror::Error)]
pub(crate) enum BadCoco {
    #[error(
        "{0}; the truth must be a COCO instances file, with `images`, `annotations` and `categories`"
    )]
    Truth(String),
    #[error(
        "{0}; results must be a JSON list of {{\"image_id\", \"category_id\", \
         \"bbox\": [x, y, width, height], \"score\"}}, and `[]` if there are none"
    )]
    Results(String),
    #[error(
        "every box lies within one pixel, so they seem to be shares of the picture's size; write them in pixels"
    )]
    Shares,
    #[error("the image id `{0}` stands for two different files; give each image its own id")]
    RepeatedImage(Id),
    #[error("the category id `{0}` is not a whole number; number the categories")]
    NamedCategory(Id),
}

#[derive(Deserialize)]
struct Instances {
    images: Vec<ImageRecord>,
    annotations: Vec<Annotation>,
    categories: Vec<CategoryRecord>,
}

#[derive(Deserialize)]
struct ImageRecord {
    id: Id,
    file_name: Option<String>,
    width: Option<Number>,
    height: Option<Number>,
}

#[derive(Deserialize)]
struct CategoryRecord {
    id: Id,
    name: Option<String>,
    supercategory: Option<serde_json::Value>,
    keypoints: Option<Vec<IgnoredAny>>,
}

#[derive(Deserialize)]
struct Annotation {
    image_id: Id,
    category_id: Id,
    bbox: Rect,
    area: Option<Number>,
    #[serde(default, deserialize_with = "flag")]
    iscrowd: bool,
}

fn flag<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    match serde_json::Value::deserialize(deserializer)? {
        serde_json::Value::Null => Ok(false),
        serde_json::Value::Bool(flag) => Ok(flag),
        serde_json::Value::Number(number) => Ok(number.as_f64() != Some(0.0)),
        serde_json::Value::String(text) if text == "0" || text == "1" => Ok(text == "1"),
        _ => Err(serde::de::Error::custom("`iscrowd` is not 0 or 1")),
    }
}

/// One detection as a results file gives it. A tool's answer for one image needs no `image_id`.
#[derive(Deserialize)]
pub(super) struct ResultRow {
    pub(super) image_id: Option<Id>,
    /// A category's number or its name.
    #[serde(alias = "category")]
    pub(super) category_id: Id,
    pub(super) bbox: Rect,
    pub(super) score: Number,
    /// Ultralytics gives this beside an `image_id` that it makes from the file's stem.
    pub(super) file_name: Option<Box<str>>,
    /// Whether `category_id` is a class's place in the list, counted from 0, as in YOLO's text.
    #[serde(skip)]
    pub(super) is_place: bool,
}

impl ResultRow {
    /// A detection in an answer for one image.
    pub(super) fn new(category_id: Id, is_place: bool, bbox: Rect, score: f64) -> Self {
        Self {
            image_id: None,
            category_id,
            bbox,
            score: Number(score),
            file_name: None,
            is_place,
        }
    }
}

/// A detection from Ultralytics' `to_json`.
#[derive(Deserialize)]
struct Cornered {
    name: Box<str>,
    confidence: f64,
    #[serde(rename = "box")]
    corners: Corners,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Corners {
    x1: f64,
    y1: f64,
    x2: f64,
    y2: f64,
}

/// A detection from Roboflow's inference, whose `x` and `y` are the box's centre.
#[derive(Deserialize)]
struct Centred {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
    confidence: f64,
    class: Box<str>,
}

pub(super) fn read_truth(text: &str) -> Result<Dataset, BadCoco> {
    let file: Instances =
        serde_json::from_str(text).map_err(|error| BadCoco::Truth(json_fault(text, &error)))?;
    let mut images: Vec<Image> = (file.images.into_iter())
        .map(|record| Image {
            id: record.id,
            file: record.file_name.map(|name| name.replace('\\', "/")),
            size: record.width.zip(record.height).map(|(x, y)| (x.0, y.0)),
            boxes: Vec::new(),
        })
        .collect();
    images.sort_by(|a, b| a.id.cmp(&b.id));
    images.dedup_by(|a, b| a.id == b.id && a.file == b.file);
    if let Some(pair) = images.windows(2).find(|pair| pair[0].id == pair[1].id) {
        return Err(BadCoco::RepeatedImage(pair[0].id.clone()));
    }
    let keypoints = file
        .categories
        .iter()
        .find_map(|it| Some(it.keypoints.as_ref()?.len()));
    // Roboflow lists its project as category 0, above the real ones.
    let project = file.categories.split_first().filter(|(first, rest)| {
        let is_below = |it: &CategoryRecord| {
            it.supercategory.as_ref().and_then(|it| it.as_str()) == first.name.as_deref()
        };
        first.id.number() == Some(0)
            && first.name.is_some()
            && !rest.is_empty()
            && rest.iter().all(is_below)
    });
    let has_project = project.is_some();
    let categories = file.categories.into_iter().map(|record| {
        let number = record
            .id
            .number()
            .ok_or(BadCoco::NamedCategory(record.id))?;
        Ok((number, record.name.unwrap_or_else(|| number.to_string())))
    });
    let mut dataset = Dataset::new(images, categories.collect::<Result<_, BadCoco>>()?);

    let mut strays = Strays::default();
    for annotation in file.annotations {
        let place = dataset.place(&annotation.image_id, &annotation.category_id, &mut strays);
        if let Some((image, category)) = place {
            dataset.images[image].boxes.push(TrueBox {
                category,
                rect: annotation.bbox,
                area: annotation.area.map_or(annotation.bbox.area(), |it| it.0),
                crowd: annotation.iscrowd,
            });
        }
    }
    let mut boxes = dataset.images.iter().flat_map(|image| &image.boxes);
    if has_project && boxes.all(|it| it.category != 0) {
        dataset.classes.retain(|&id| id != 0);
    }
    dataset.keypoints = keypoints;
    dataset.warnings = strays.warnings("true boxes");
    Ok(dataset)
}

/// Reads a list, an object that holds the list, or one detection on each line.
pub(super) fn read_results(text: &str) -> Result<Vec<ResultRow>, BadCoco> {
    #[derive(Deserialize)]
    struct Wrapped {
        #[serde(alias = "detections")]
        annotations: Vec<ResultRow>,
    }
    #[derive(Deserialize)]
    struct Inferred {
        predictions: Vec<Centred>,
    }
    let named = |name, rect, score| ResultRow::new(Id::Name(name), false, Rect(rect), score);
    let is_list = !text.trim_start().starts_with('{');
    let is_coco = text.contains("\"bbox\"");
    let rows = if is_list && !is_coco && text.contains("\"x1\"") {
        let row = |it: Cornered| {
            let Corners { x1, y1, x2, y2 } = it.corners;
            named(it.name, [x1, y1, x2 - x1, y2 - y1], it.confidence)
        };
        serde_json::from_str(text).map(|all: Vec<_>| all.into_iter().map(row).collect())
    } else if !is_list && !is_coco && text.contains("\"predictions\"") {
        let row = |it: Centred| {
            let rect = [
                it.x - it.width / 2.0,
                it.y - it.height / 2.0,
                it.width,
                it.height,
            ];
            named(it.class, rect, it.confidence)
        };
        serde_json::from_str(text).map(|it: Inferred| it.predictions.into_iter().map(row).collect())
    } else if is_list {
        serde_json::from_str(text)
    } else if text.contains("\"annotations\"") || text.contains("\"detections\"") {
        serde_json::from_str(text).map(|file: Wrapped| file.annotations)
    } else {
        serde_json::Deserializer::from_str(text)
            .into_iter()
            .collect()
    };
    let rows: Vec<ResultRow> = rows.map_err(|error| BadCoco::Results(json_fault(text, &error)))?;
    let sides = || rows.iter().flat_map(|row| row.bbox.0);
    match sides().all(|side| side <= 1.0) && sides().any(|side| side.fract() != 0.0) {
        true => Err(BadCoco::Shares),
        false => Ok(rows),
    }
}
