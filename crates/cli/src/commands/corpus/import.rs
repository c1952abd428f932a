//! `bench corpus import`.

use std::path::{Path, PathBuf};

use benchclaim_corpus::import::{Changes, Destination, whole_folder};
use benchclaim_corpus::{Content, Draft, DraftClip, Manifest, PinExtras, PinOptions, Tree};
use benchclaim_tasks::Columns;
use regex_lite::Regex;
use serde_json::json;

use super::meter::metered;

use super::{answer, summary};
use crate::context::Context;
use crate::exit::{Failure, Result};
use crate::options::{TaskName, TaskOptions, corpus_name};
use crate::print;

#[derive(clap::Args)]
pub struct Args {
    /// A table, or a folder or file in any layout that the task knows
    path: PathBuf,
    /// The task that scores the corpus
    #[arg(long, value_parser = TaskName)]
    task: String,
    /// The corpus's name
    #[arg(long, value_parser = corpus_name)]
    name: String,
    /// The share of groups to hold out; 1 holds out all [default: 0.8]
    #[arg(long, value_name = "SHARE")]
    holdout: Option<f64>,
    /// The clips' licence, such as CC-BY-4.0 [default: NOASSERTION]
    #[arg(long, value_name = "SPDX")]
    license: Option<String>,
    /// Take groups from a table's column, or from paths: `folder`, or a regular expression whose first capture is the group
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true)]
    group: Option<String>,
    /// Take classes from a column or from paths, as --group does
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true)]
    class: Option<String>,
    /// Write this folder as the root, for `corpus fetch --mirror PATH` to fill
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// Where to write the manifest [default: corpora/NAME.toml]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Take nothing from a manifest that is there already, not even its splits
    #[arg(long)]
    fresh: bool,
    /// Take the whole folder as one input, with its links, modes and empty folders
    #[arg(long)]
    whole: bool,
    /// With --whole: take what .git holds too
    #[arg(long, requires = "whole")]
    with_git: bool,
    #[command(flatten)]
    table: TableFlags,
    #[command(flatten)]
    options: TaskOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "A table in CSV, TSV, JSON Lines or Parquet")]
struct TableFlags {
    /// Make a clip of each row, with this column as its input; repeat it to give a JSON object of several
    #[arg(long, value_name = "COLUMN", conflicts_with = "whole")]
    input: Vec<String>,
    /// The column of right answers; repeat it to give a JSON list of several
    #[arg(long, value_name = "COLUMN", requires = "input")]
    truth: Vec<String>,
    /// The column of ids [default: row-1, row-2 and so on]
    #[arg(long, value_name = "COLUMN", requires = "input")]
    id: Option<String>,
    /// The inputs are names of files in this folder [default: the table's, if they are there]
    #[arg(long, value_name = "DIR", requires = "input")]
    files: Option<PathBuf>,
    /// Take every cell as it is, even one that names a file
    #[arg(long, requires = "input", conflicts_with = "files")]
    no_files: bool,
    /// The first row is data, and the columns are called 1, 2 and so on
    #[arg(long, requires = "input")]
    no_header: bool,
}

fn pattern(flag: &str, text: &str) -> Result<Regex> {
    Regex::new(if text == "folder" { "^(.*)/" } else { text }).map_err(|error| {
        Failure::new(format!(
            "{flag} {text:?}: {error}; give `folder`, or a regular expression"
        ))
    })
}

/// The columns that the flags name, if the path is to be read as a table.
fn columns(args: &Args) -> Option<Columns> {
    let flags = &args.table;
    (!flags.input.is_empty()).then(|| Columns {
        input: flags.input.clone(),
        truth: flags.truth.clone(),
        id: flags.id.clone(),
        group: args.group.clone(),
        class: args.class.clone(),
        files: flags.files.clone(),
        no_files: flags.no_files,
        no_header: flags.no_header,
    })
}

pub(super) fn run(args: &Args, context: &Context) -> Result {
    let path = args
        .output
        .clone()
        .unwrap_or_else(|| Path::new("corpora").join(format!("{}.toml", args.name)));
    let (manifest, changes) = import(args, &path)?;
    let mut lines = vec![format!("Wrote {}", path.display())];
    match &changes {
        Some(changes) if changes.unchanged => {
            lines[0] = format!("{} is up to date.", path.display())
        }
        Some(it) => {
            let (added, removed, changed, moved) = (it.added, it.removed, it.changed, it.moved);
            lines.push(format!("Clips: {added} added, {removed} removed, {changed} changed, {moved} moved across the split."));
            lines.extend(
                (it.backup.iter()).map(|to| format!("The earlier manifest is kept as {to}")),
            );
        }
        None => {}
    }
    lines.push(summary::headline(&manifest));
    lines.push(if args.root.is_some() {
        let mirror = if args.path.is_dir() {
            &args.path
        } else {
            benchclaim_types::fs::folder_of(&args.path)
        };
        format!(
            "Next: bench corpus fetch {} --mirror {}",
            path.display(),
            mirror.display()
        )
    } else {
        format!("Next: bench claim --corpus {}", path.display())
    });
    let mut json = summary::identity(&manifest);
    json["manifest"] = json!(path.to_string_lossy());
    json["changes"] = json!(changes);
    answer(context, &lines, &json)
}

fn import(args: &Args, path: &Path) -> Result<(Manifest, Option<Changes>)> {
    let destination = Destination::at(path, &args.task, args.fresh)?;
    let task = benchclaim_tasks::find(&args.task)?;
    let mut options = destination
        .earlier()
        .map(|manifest| manifest.options.clone())
        .unwrap_or_default();
    options.extend(args.options.to_map());
    std::fs::metadata(&args.path).map_err(Failure::io(&args.path))?;
    let columns = columns(args);
    let mut draft = match &columns {
        Some(columns) => task.import_rows(&args.path, columns, &options)?,
        None if args.whole => Draft {
            options,
            tree: Some(if args.with_git {
                Tree::WithGit
            } else {
                Tree::AsIs
            }),
            ..whole_folder(&args.path)?
        },
        None => task.import(&args.path, &options)?,
    };
    draft.refuse_lfs_pointers()?;
    task.definition.build(&draft.options)?;
    draft.warnings.iter().for_each(print::warning);
    if let Some(columns) = &columns {
        let about_groups = destination.hand_down_to_rows(&mut draft, columns.id.is_none());
        about_groups.iter().for_each(print::warning);
    } else {
        let about_groups = destination.hand_down(&mut draft, task.definition.lasting_meta);
        if args.group.is_none() {
            about_groups.iter().for_each(print::warning);
        }
        label(&mut draft, args.group.as_deref(), "--group", |clip| {
            &mut clip.group
        })?;
        label(&mut draft, args.class.as_deref(), "--class", |clip| {
            &mut clip.class
        })?;
    }
    let chosen = PinOptions {
        name: args.name.clone(),
        task: args.task.clone(),
        holdout: args.holdout.unwrap_or(destination.usual_holdout()),
        license: args.license.clone(),
        manifest_path: path.to_owned(),
    };
    Ok(metered(|progress| {
        let (previous, root) = (None, args.root.as_deref());
        destination.write(
            draft,
            &chosen,
            PinExtras {
                previous,
                root,
                progress,
            },
        )
    })?)
}

/// Sets one label of every clip from its path, or from its id where it has no file of its own.
fn label(
    draft: &mut Draft,
    text: Option<&str>,
    flag: &str,
    slot: fn(&mut DraftClip) -> &mut Option<String>,
) -> Result<()> {
    let Some(text) = text else {
        return Ok(());
    };
    let pattern = pattern(flag, text)?;
    for clip in &mut draft.clips {
        let subject = match (&clip.input, &clip.part) {
            (Content::File(file), None) => file
                .strip_prefix(&draft.root)
                .unwrap_or(file)
                .to_string_lossy()
                .replace('\\', "/"),
            _ => clip.id.clone(),
        };
        let found = pattern
            .captures(&subject)
            .and_then(|captures| captures.get(1).or_else(|| captures.get(0)));
        let unmatched = || {
            Failure::new(format!(
                "{flag} finds nothing in {subject:?}; give a pattern that matches every clip"
            ))
        };
        *slot(clip) = Some(
            found
                .filter(|found| !found.is_empty())
                .ok_or_else(unmatched)?
                .as_str()
                .to_owned(),
        );
    }
    Ok(())
}
