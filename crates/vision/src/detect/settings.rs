//! The options of the task.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Settings {
    max_detections: Option<NonZeroUsize>,
    /// The names of YOLO's classes, in order.
    #[serde(default)]
    pub(super) categories: Vec<String>,
    /// How many key points follow the box in YOLO's text. With 0, a long line is an outline.
    pub(super) keypoints: Option<usize>,
    /// The folder of pictures, for import.
    pub(super) images: Option<PathBuf>,
}

impl Settings {
    /// How many detections count in each image and category.
    pub(super) fn cap(&self) -> usize {
        self.max_detections.map_or(100, NonZeroUsize::get)
    }
}
