//! The task `repair`.
#![allow(clippy::unwrap_used)]

mod corpora;
mod language;
mod scoring;

use std::path::Path;

fn write(folder: &Path, name: &str, text: &str) {
    std::fs::create_dir_all(folder).unwrap();
    std::fs::write(folder.join(name), text).unwrap();
}

fn options(json: serde_json::Value) -> benchclaim_scoring::Options {
    serde_json::from_value(json).unwrap()
}
