//! `bench init --example`: the corpus `rholang-small`, and the tools of a claim on it.
//!
//! The corpus is made from its recipe, which pins every byte by one digest.

use std::fs;
use std::path::{Path, PathBuf};

use benchclaim_corpus::PinOptions;
use benchclaim_tasks::Options;
use benchclaim_types::fs::folder_of;

use super::written::{Written, text_or_empty};
use crate::exit::{Failure, Result};

const NAME: &str = "rholang-small";
const TASK: &str = "repair";
const RECIPE: &str = include_str!("../../../example/recipe.toml");
const CONFIG: &str = include_str!("../../../example/bench.toml");

/// Adds the example to the project of `config`, and gives the path of its manifest.
pub(super) fn add(written: &mut Written, config: &Path) -> Result<PathBuf> {
    // Pinning writes packs with no regard for what is there, so it has a folder of its own.
    let scratch = tempfile::tempdir().map_err(Failure::io(&std::env::temp_dir()))?;
    let recipe = scratch.path().join("recipe.toml");
    fs::write(&recipe, RECIPE).map_err(Failure::io(&recipe))?;
    let file_name = format!("{NAME}.toml");
    let manifest = benchclaim_tasks::find(TASK)?
        .import(&recipe, &Options::new())?
        .pin(&PinOptions {
            name: NAME.into(),
            task: TASK.into(),
            holdout: 0.8,
            license: Some(env!("CARGO_PKG_LICENSE").into()),
            manifest_path: scratch.path().join(&file_name),
        })?;

    // Once the tables are there, they are the user's to edit.
    if !text_or_empty(config)?.contains(&format!("[corpus.{NAME}]")) {
        written.add_entry("the example", CONFIG, config)?;
    }
    let corpora = folder_of(config).join("corpora");
    let path = corpora.join(file_name);
    written.create(&path, manifest.to_toml().as_bytes())?;
    if let Some(clip) = manifest.clips.first() {
        let pack = scratch.path().join(&clip.input.path);
        let bytes = fs::read(&pack).map_err(Failure::io(&pack))?;
        written.create(&corpora.join(&clip.input.path), &bytes)?;
    }
    Ok(path)
}
