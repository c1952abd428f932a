//! COCO's JSON: the instances file, and a list of results.

use benchclaim_scoring::json_fault;
use serde::{Deserialize, Deserializer};

use super::boxes::{Id, Image, Rect, TrueBox};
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
    width: Option<f64>,
    height: Option<f64>,
}

#[derive(Deserialize)]
struct CategoryRecord {
    id: Id,
    name: Option<String>,
}

#[derive(Deserialize)]
struct Annotation {
    image_id: Id,
    category_id: Id,
    bbox: Rect,
    area: Option<f64>,
    #[serde(default, deserialize_with = "flag")]
    iscrowd: bool,
}

fn flag<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    match serde_json::Value::deserialize(deserializer)? {
        serde_json::Value::Null => Ok(false),
        serde_json::Value::Bool(flag) => Ok(flag),
        serde_json::Value::Number(number) => Ok(number.as_f64() != Some(0.0)),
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
    pub(super) score: f64,
}

pub(super) fn read_truth(text: &str) -> Result<Dataset, BadCoco> {
    let file: Instances =
        serde_json::from_str(text).map_err(|error| BadCoco::Truth(json_fault(text, &error)))?;
    let mut images: Vec<Image> = (file.images.into_iter())
        .map(|record| Image {
            id: record.id,
            file: record.file_name.map(|name| name.replace('\\', "/")),
            size: record.width.zip(record.height),
            boxes: Vec::new(),
        })
        .collect();
    images.sort_by(|a, b| a.id.cmp(&b.id));
    images.dedup_by(|a, b| a.id == b.id && a.file == b.file);
    if let Some(pair) = images.windows(2).find(|pair| pair[0].id == pair[1].id) {
        return Err(BadCoco::RepeatedImage(pair[0].id.clone()));
    }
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
                area: annotation.area.unwrap_or(annotation.bbox.area()),
                crowd: annotation.iscrowd,
            });
        }
    }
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
    let rows = if !text.trim_start().starts_with('{') {
        serde_json::from_str(text)
    } else if text.contains("\"annotations\"") || text.contains("\"detections\"") {
        serde_json::from_str(text).map(|file: Wrapped| file.annotations)
    } else {
        serde_json::Deserializer::from_str(text)
            .into_iter()
            .collect()
    };
    rows.map_err(|error| BadCoco::Results(json_fault(text, &error)))
}
