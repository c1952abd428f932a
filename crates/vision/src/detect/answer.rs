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
    shapes: &mut yolo::Shapes,
) -> Result<Vec<ResultRow>, String> {
    if is_meant_as_json(text) {
        return coco::read_results(text).map_err(|error| error.to_string());
    }
    let size =
        size.ok_or("YOLO text needs the image's `width` and `height`; add them to the truth")?;
    let lines =
        yolo::read_lines(text, size, true, dataset.keypoints).map_err(|error| error.to_string())?;
    lines.iter().for_each(|line| shapes.count(line));
    let row = |line: yolo::Line| {
        ResultRow::new(Id::Number(line.class as i64), true, line.rect, line.score)
    };
    Ok(lines.into_iter().map(row).collect())
}
