//! The task `detect`: COCO's twelve box figures, equal to those of pycocotools.

mod answer;
mod boxes;
mod coco;
mod dataset;
mod figures;
mod files;
mod matching;
mod settings;
mod task;
mod yolo;

pub use task::DETECT;
