//! `bench corpus import`.

use std::path::{Path, PathBuf};

use benchclaim_corpus::import::{Changes, Destination, whole_folder};
use benchclaim_corpus::{Content, Draft, DraftClip, Manifest, PinExtras, PinOptions, Tree};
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
    /// A folder or file, in any layout that the task knows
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
    /// Take groups from paths: `folder`, or a regular expression whose first capture is the group
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true, value_parser = pattern)]
    group: Option<Regex>,
    /// Take classes from paths, as --group does
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true, value_parser = pattern)]
    class: Option<Regex>,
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
    options: TaskOptions,
}

fn pattern(text: &str) -> std::result::Result<Regex, regex_lite::Error> {
    Regex::new(if text == "folder" { "^(.*)/" } else { text })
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
    let mut draft = match args.whole {
        true => Draft {
            options,
            tree: Some(if args.with_git {
                Tree::WithGit
            } else {
                Tree::AsIs
            }),
            ..whole_folder(&args.path)?
        },
        false => task.import(&args.path, &options)?,
    };
    draft.refuse_lfs_pointers()?;
    task.definition.build(&draft.options)?;
    draft.warnings.iter().for_each(print::warning);
    let about_groups = destination.hand_down(&mut draft, task.definition.lasting_meta);
    if args.group.is_none() {
        about_groups.iter().for_each(print::warning);
    }
    label(&mut draft, args.group.as_ref(), "--group", |clip| {
        &mut clip.group
    })?;
    label(&mut draft, args.class.as_ref(), "--class", |clip| {
        &mut clip.class
    })?;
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
    pattern: Option<&Regex>,
    flag: &str,
    slot: fn(&mut DraftClip) -> &mut Option<String>,
) -> Result<()> {
    let Some(pattern) = pattern else {
        return Ok(());
    };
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
