//! The task `detect`: COCO's twelve box figures, equal to those of pycocotools.

mod answer;
mod boxes;
mod coco;
mod dataset;
mod figures;
mod files;
mod matching;
mod numbering;
mod settings;
mod task;
mod yolo;
mod yolo_folder;

pub use task::DETECT;
