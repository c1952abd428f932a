//! Reading what a tool says of one image.

use benchclaim_scoring::is_meant_as_json;

use super::boxes::Id;
use super::coco::ResultRow;
use super::dataset::Dataset;
use super::{coco, yolo};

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
