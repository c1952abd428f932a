//! `bench init`. It adds to files and overwrites none, so it can be run again.
//!
//! A recipe is a folder under `recipes/`. Its `tool.toml` is added to `bench.toml`, and its other
//! files go to `adapters/`, with any file of `recipes/` itself that they mention, such as `serve.py`.

#[cfg(feature = "repair")]
mod example;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

#[cfg(feature = "codegen")]
use benchclaim_codegen::Language;
use benchclaim_runner::Config;
use benchclaim_types::fs::{folder_of, read_text, write_atomic};
use include_dir::{Dir, include_dir};

use crate::context::Context;
use crate::exit::{Exit, Failure, Result};
use crate::print;

static RECIPES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/recipes");
const STARTER: &str = include_str!("../../recipes/starter.toml");
const ENTRY: &str = "tool.toml";

#[derive(clap::Args)]
pub struct Args {
    /// Add a ready entry and adapter for a known tool; repeat for more
    #[arg(long = "recipe", value_name = "NAME", value_parser = recipe_names())]
    recipes: Vec<String>,
    /// Write the built-in corpus and its tools, for a claim that needs nothing else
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

/// The files that were written.
#[derive(Default)]
struct Written(Vec<PathBuf>);

impl Written {
    fn write(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        write_atomic(path, bytes).map_err(Failure::io(path))?;
        if !self.0.iter().any(|written| written == path) {
            self.0.push(path.to_owned());
        }
        Ok(())
    }

    /// Writes a file unless there is one.
    fn create(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        match fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => self.write(path, bytes)?,
            Ok(old) if old == bytes => {}
            _ => print::note(format_args!(
                "{} is there already, and was left as it is.",
                path.display()
            )),
        }
        Ok(())
    }

    /// Adds those of `lines` that the file lacks.
    fn add_lines(&mut self, path: &Path, lines: &[&str]) -> Result<()> {
        let old = text_or_empty(path)?;
        let new: String = lines
            .iter()
            .filter(|line| !old.lines().any(|had| had.trim() == **line))
            .map(|line| format!("{line}\n"))
            .collect();
        if new.is_empty() {
            Ok(())
        } else {
            self.write(path, joined(&old, &new).as_bytes())
        }
    }

    /// Adds the tables of `what` to `config`, unless it has them.
    fn add_entry(&mut self, what: &str, entry: &str, config: &Path) -> Result<()> {
        let old = text_or_empty(config)?;
        if !old.replace('\r', "").contains(entry) {
            let new = joined(&old, entry);
            Config::parse(&new, config)
                .map_err(|error| Failure::new(format_args!("{what} cannot be added: {error}")))?;
            self.write(config, new.as_bytes())?;
        }
        Ok(())
    }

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

    /// Keeps git from changing hashed bytes, and lets it merge the ledger as a set.
    fn add_git_settings(&mut self, ledger: &Path, config: &Path) -> Result<()> {
        let name = ledger
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .replace(' ', "[[:space:]]");
        let merge = format!("/{name} text eol=lf merge=union");
        self.add_lines(
            &folder_of(ledger).join(".gitattributes"),
            &[&merge, "/evidence/** -text"],
        )?;
        self.add_lines(
            &folder_of(config).join(".gitattributes"),
            &["/corpora/*/** -text", "/corpora/*.pack -text"],
        )?;
        self.add_lines(&folder_of(ledger).join(".gitignore"), &["/.bench"])
    }
}

fn text_or_empty(path: &Path) -> Result<String> {
    match read_text(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
        read => read.map_err(Failure::io(path)),
    }
}

fn joined(old: &str, new: &str) -> String {
    if old.trim().is_empty() {
        new.to_owned()
    } else {
        format!("{}\n\n{new}", old.trim_end_matches(['\r', '\n']))
    }
}

fn shown(path: &Path) -> std::path::Display<'_> {
    path.strip_prefix(".").unwrap_or(path).display()
}

/// Writes the tools that `args` ask for, and gives the commands to run next.
fn add_tools(args: &Args, context: &Context, written: &mut Written) -> Result<Vec<String>> {
    let config = context.config_path.as_path();
    let flag = |name: &str, path: &Path, default: &str| match path == Path::new(default) {
        true => String::new(),
        false => format!(" --{name} {}", path.display()),
    };
    let flags = flag("config", config, "bench.toml")
        + &flag("ledger", &context.ledger_path, "ledger.jsonl");
    let claim = |manifest: &Path| format!("bench claim --corpus {}{flags}", shown(manifest));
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
        format!("# declare your tool and its rivals in {}", shown(config)),
        format!("bench corpus import FOLDER --task {task} --name NAME"),
        claim(Path::new("corpora/NAME.toml")),
    ])
}

pub fn run(args: Args, context: &Context) -> Result {
    let mut written = Written::default();
    let next = add_tools(&args, context, &mut written)?;
    written.add_git_settings(&context.ledger_path, &context.config_path)?;
    written
        .0
        .extend(super::ledger::git::set_up_driver(&context.ledger_path)?);
    written.0.dedup();
    if context.json {
        let written = Vec::from_iter(written.0.iter().map(|path| path.to_string_lossy()));
        return print::json(&serde_json::json!({ "written": written })).map(|()| Exit::Yes);
    }
    for path in &written.0 {
        print::text(format_args!("Wrote {}", shown(path)))?;
    }
    print::text(format_args!("\nNext:\n  {}", next.join("\n  ")))?;
    Ok(Exit::Yes)
}
