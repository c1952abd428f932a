//! The task's options, and reading what a tool says of one image.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use benchclaim_scoring::is_meant_as_json;
use serde::Deserialize;

use super::boxes::Id;
use super::coco::ResultRow;
use super::dataset::Dataset;
use super::{coco, yolo};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Settings {
    max_detections: Option<NonZeroUsize>,
    /// The names of YOLO's classes, in order.
    #[serde(default)]
    pub(super) categories: Vec<String>,
    /// The folder of pictures, for import.
    pub(super) images: Option<PathBuf>,
}

impl Settings {
    /// How many detections count in each image and category.
    pub(super) fn cap(&self) -> usize {
        self.max_detections.map_or(100, NonZeroUsize::get)
    }
}

/// Reads a tool's answer for one image of `size`: COCO results, or YOLO's lines with scores.
pub(super) fn read_answer(
    text: &str,
    size: Option<(f64, f64)>,
    dataset: &Dataset,
) -> Result<Vec<ResultRow>, String> {
    if is_meant_as_json(text) {
        return coco::read_results(text).map_err(|error| error.to_string());
    }
    let size =
        size.ok_or("YOLO text needs the image's `width` and `height`; add them to the truth")?;
    let lines = yolo::read_lines(text, size, true).map_err(|error| error.to_string())?;
    let row = |(class, bbox, score): yolo::Line| {
        let category = dataset.categories.keys().nth(class);
        let category_id = category.map_or_else(
            || Id::Name(format!("class {class}").into()),
            |&id| Id::Number(id),
        );
        ResultRow {
            image_id: None,
            category_id,
            bbox,
            score,
        }
    };
    Ok(lines.into_iter().map(row).collect())
}
