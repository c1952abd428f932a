//! `bench corpus import`.

use std::path::{Path, PathBuf};

use benchclaim_corpus::{Content, Draft, DraftClip, Manifest, PinExtras, PinOptions, Split};
use benchclaim_types::fs::write_atomic;
use regex_lite::Regex;
use serde_json::json;

use super::meter::metered;
use super::reimport::{Earlier, inherit_labels};
use super::{answer, counted, summary};
use crate::context::Context;
use crate::exit::{Failure, Result};
use crate::options::{TaskName, TaskOptions};
use crate::print;

const DEFAULT_HOLDOUT: f64 = 0.8;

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
    /// Take the whole folder as one input
    #[arg(long)]
    whole: bool,
    #[command(flatten)]
    options: TaskOptions,
}

fn corpus_name(name: &str) -> std::result::Result<String, &'static str> {
    if name.trim().is_empty()
        || name.starts_with('.')
        || name.contains(['/', '\\'])
        || name.contains(char::is_control)
    {
        return Err("a name is also a file's name: use no slash, and no dot at the start");
    }
    Ok(name.to_owned())
}

fn pattern(text: &str) -> std::result::Result<Regex, regex_lite::Error> {
    Regex::new(if text == "folder" { "^(.*)/" } else { text })
}

pub(super) fn run(args: &Args, context: &Context) -> Result {
    let path = args
        .output
        .clone()
        .unwrap_or_else(|| Path::new("corpora").join(format!("{}.toml", args.name)));
    let earlier = Earlier::at(&path, &args.task, args.fresh)?;
    let mut manifest = pin(args, &path, earlier.as_ref().and_then(Earlier::manifest))?;
    let changes = earlier
        .map(|earlier| earlier.succeed(&mut manifest, args.license.is_none()))
        .transpose()?;
    let mut lines = Vec::new();
    if changes.as_ref().is_some_and(|changes| changes.unchanged) {
        lines.push(format!("{} is up to date.", path.display()));
    } else {
        write_atomic(&path, manifest.to_toml().as_bytes()).map_err(Failure::io(&path))?;
        lines.push(format!("Wrote {}", path.display()));
        lines.extend(changes.iter().flat_map(|changes| changes.lines()));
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

fn pin(args: &Args, path: &Path, earlier: Option<&Manifest>) -> Result<Manifest> {
    let task = benchclaim_tasks::find(&args.task)?;
    let mut options = earlier
        .map(|manifest| manifest.options.clone())
        .unwrap_or_default();
    options.extend(args.options.to_map());
    std::fs::metadata(&args.path).map_err(Failure::io(&args.path))?;
    let mut draft = match args.whole {
        true => whole_folder(&args.path, &options)?,
        false => task.import(&args.path, &options)?,
    };
    task.definition.build(&draft.options)?;
    draft.warnings.iter().for_each(print::warning);
    leave_out_own_files(&mut draft, path);
    if let Some(earlier) = earlier {
        let (ungrouped, is_regrouped) =
            inherit_labels(&mut draft, earlier, task.definition.lasting_meta);
        if is_regrouped && args.group.is_none() {
            print::warning(
                "the earlier groups are kept, and differ from the data's own; to take those, give --fresh",
            );
        }
        if ungrouped > 0 && args.group.is_none() {
            print::warning(format!(
                "the earlier clips have groups, but not {}; give --group",
                counted(ungrouped, "new clip")
            ));
        }
    }
    label(&mut draft, args.group.as_ref(), "--group", |clip| {
        &mut clip.group
    })?;
    label(&mut draft, args.class.as_ref(), "--class", |clip| {
        &mut clip.class
    })?;
    let all_held =
        earlier.is_some_and(|old| old.clips.iter().all(|clip| clip.split == Split::Holdout));
    let chosen = PinOptions {
        name: args.name.clone(),
        task: args.task.clone(),
        holdout: args
            .holdout
            .unwrap_or(if all_held { 1.0 } else { DEFAULT_HOLDOUT }),
        license: args.license.clone(),
        manifest_path: path.to_owned(),
    };
    let extras = PinExtras {
        previous: earlier.filter(|_| args.holdout.is_none_or(|share| share < 1.0)),
        root: args.root.as_deref(),
        progress: None,
    };
    Ok(metered(|progress| {
        draft.pin_with(&chosen, PinExtras { progress, ..extras })
    })?)
}

/// A draft whose one clip is the folder `path`.
fn whole_folder(path: &Path, options: &benchclaim_tasks::Options) -> Result<Draft> {
    let real = path.canonicalize().map_err(Failure::io(path))?;
    let Some((root, name)) = real
        .parent()
        .zip(real.file_name())
        .filter(|_| real.is_dir())
    else {
        return Err(Failure::new(format_args!(
            "{}: --whole takes a folder; name one",
            path.display()
        )));
    };
    Ok(Draft {
        root: root.to_owned(),
        options: options.clone(),
        clips: vec![DraftClip::new(
            name.to_string_lossy(),
            Content::File(real.clone()),
        )],
        ..Draft::default()
    })
}

/// A manifest inside the imported folder would otherwise pin itself, and drift on being written.
fn leave_out_own_files(draft: &mut Draft, manifest: &Path) {
    let (Ok(real), Some(name)) = (manifest.canonicalize(), manifest.file_name()) else {
        return;
    };
    let is_own = |file: &Path| {
        let named_alike = file
            .file_name()
            .is_some_and(|own| own.as_encoded_bytes().starts_with(name.as_encoded_bytes()));
        named_alike
            && file
                .canonicalize()
                .is_ok_and(|file| file.parent() == real.parent())
    };
    draft
        .clips
        .retain(|clip| !matches!(&clip.input, Content::File(file) if is_own(file)));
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
