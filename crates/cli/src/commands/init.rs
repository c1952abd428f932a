//! `bench init`. It adds to files and overwrites none, so it can be run again.
//!
//! A recipe is a folder under `recipes/`. Its `tool.toml` is added to `bench.toml`, and its other
//! files go to `adapters/`, with any file of `recipes/` itself that they mention, such as `serve.py`.

#[cfg(feature = "repair")]
mod example;
mod git_settings;
mod written;

use std::path::Path;

#[cfg(feature = "codegen")]
use benchclaim_tasks::codegen::Language;
use benchclaim_types::fs::folder_of;
use include_dir::{Dir, include_dir};

use self::written::Written;
use crate::context::Context;
use crate::exit::{Exit, Result};

static RECIPES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/recipes");
const STARTER: &str = include_str!("../../recipes/starter.toml");
const ENTRY: &str = "tool.toml";

#[derive(clap::Args)]
pub struct Args {
    /// Add a ready-made entry for a known tool to bench.toml; repeat for more
    #[arg(long = "recipe", value_name = "NAME", value_parser = recipe_names())]
    recipes: Vec<String>,
    /// Write a complete example, with data and tools, that is ready for `bench claim`
    #[cfg(feature = "repair")]
    #[arg(long, conflicts_with = "recipes")]
    example: bool,
}

fn recipe_names() -> Vec<&'static str> {
    let recipes = RECIPES
        .dirs()
        .filter(|folder| folder.contains(folder.path().join(ENTRY)));
    let names = recipes.filter_map(|recipe| recipe.path().to_str());
    #[cfg(feature = "codegen")]
    let names = names.chain(Language::built_in());
    names.collect()
}

impl Written {
    fn add_recipe(&mut self, name: &str, config: &Path) -> Result<()> {
        let what = format!("the recipe {name}");
        #[cfg(feature = "codegen")]
        if let Some(entry) = Language::recipe(name) {
            return self.add_entry(&what, entry, config);
        }
        let Some(recipe) = RECIPES.get_dir(name) else {
            return Ok(());
        };
        let (entries, adapters): (Vec<_>, Vec<_>) = recipe
            .files()
            .partition(|file| file.path().ends_with(ENTRY));
        let entry: String = entries
            .iter()
            .filter_map(|file| file.contents_utf8())
            .collect();
        self.add_entry(&what, &entry, config)?;
        let shared = RECIPES.files().filter(|file| {
            file.path()
                .to_str()
                .is_some_and(|name| entry.contains(name))
        });
        for file in adapters.into_iter().chain(shared) {
            self.create(
                &folder_of(config)
                    .join("adapters")
                    .join(file.path().file_name().unwrap_or_default()),
                file.contents(),
            )?;
        }
        Ok(())
    }
}

fn shown(path: &Path) -> &Path {
    path.strip_prefix(".").unwrap_or(path)
}

/// Writes the tools that `args` ask for, and gives the commands to run next.
fn add_tools(args: &Args, context: &Context, written: &mut Written) -> Result<Vec<String>> {
    let config = context.config_path.as_path();
    let claim = |manifest: &Path| context.claim_command(shown(manifest), None);
    #[cfg(feature = "repair")]
    if args.example {
        let manifest = example::add(written, config)?;
        return Ok(vec![claim(&manifest)]);
    }
    let task = if args.recipes.is_empty() {
        written.create(config, STARTER.as_bytes())?;
        "codec"
    } else {
        "TASK"
    };
    for name in &args.recipes {
        written.add_recipe(name, config)?;
    }
    Ok(vec![
        format!(
            "# declare your tool and its rivals in {}",
            shown(config).display()
        ),
        format!("bench corpus import FOLDER --task {task} --name NAME"),
        claim(Path::new("corpora/NAME.toml")),
    ])
}

pub fn run(args: Args, context: &Context) -> Result {
    let mut written = Written::default();
    let next = add_tools(&args, context, &mut written)?;
    git_settings::add(&mut written, &context.ledger_path, &context.config_path)?;
    let wrote = |path: &std::path::PathBuf| format!("Wrote {}\n", shown(path).display());
    let wrote: String = written.0.iter().map(wrote).collect();
    let written = Vec::from_iter(written.0.iter().map(|path| path.to_string_lossy()));
    let text = format!("{wrote}\nNext:\n  {}", next.join("\n  "));
    context.answer(&serde_json::json!({ "written": written }), text)?;
    Ok(Exit::Yes)
}
