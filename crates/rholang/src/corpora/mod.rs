//! The task's importers: a recipe, a folder of programs, or a git history.

mod clip;
pub(super) mod folder;
mod generator;
mod history;
mod kin;
mod recipe;
mod synthetic;

use std::path::Path;

use benchclaim_corpus::Draft;
use benchclaim_scoring::{Options, TaskError, TextPath, parse_options};
use benchclaim_types::fs;
use serde::Deserialize;

use self::clip::pair;

pub use generator::{Generator, RecipeError};
pub use recipe::{Recipe, Sample};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ImportOptions {
    /// Mine the history of the repository, not its present files.
    #[serde(default)]
    history: bool,
    /// The largest edit that counts as a fix.
    max_tokens: Option<usize>,
}

pub(super) fn import(path: TextPath<'_>, options: &Options) -> Result<Draft, TaskError> {
    let ImportOptions {
        history,
        max_tokens,
    } = parse_options(options)?;
    if history {
        history::import(path, max_tokens.unwrap_or(5))
    } else if max_tokens.is_some() {
        let problem = "`max_tokens` does nothing without `history`; remove it";
        Err(path.refuse(problem))
    } else if fs::has_ending(&path, &["toml"]) {
        from_recipe(&path)
    } else {
        folder::import(path)
    }
}

fn from_recipe(path: &Path) -> Result<Draft, TaskError> {
    let text = fs::read_text(path).map_err(TaskError::reading(path))?;
    let recipe: Recipe = toml::from_str(&benchclaim_types::saved::toml_with_lf(&text))
        .map_err(|e| TaskError::input(path.display(), e))?;
    let refused = |error: RecipeError| TaskError::input(path.display(), error);
    let folder = fs::folder_of(path);
    let samples = recipe.samples(folder).map_err(refused)?;
    let clip = |sample: Sample| {
        let mut clip = pair(sample.id, sample.broken, sample.original, sample.group);
        clip.class = Some(sample.class.into());
        clip.meta.insert("errors".into(), sample.kinds.len().into());
        clip
    };
    Ok(Draft {
        clips: samples.into_iter().map(clip).collect(),
        sources: recipe.sources(folder).map_err(refused)?,
        ..Draft::default()
    })
}
