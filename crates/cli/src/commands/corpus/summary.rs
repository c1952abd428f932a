//! `bench corpus show`, and the short summary that other commands print.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use benchclaim_corpus::{Blob, Clip, Corpus, Manifest, NO_LICENSE, Split};
use benchclaim_types::Bytes;
use serde::Serialize;
use serde_json::{Value, json};

use super::counted;
use crate::context::Context;
use crate::exit::{Exit, Result};
use crate::print;

#[derive(clap::Args)]
pub struct Args {
    /// The corpus's manifest
    manifest: PathBuf,
    /// List every clip too
    #[arg(long)]
    clips: bool,
}

#[derive(Clone, Copy, Default, Serialize)]
struct Counts {
    holdout: usize,
    train: usize,
}

impl Counts {
    fn add(&mut self, split: Split) {
        *if split == Split::Holdout {
            &mut self.holdout
        } else {
            &mut self.train
        } += 1;
    }

    fn of(splits: impl IntoIterator<Item = Split>) -> Self {
        let mut counts = Self::default();
        splits.into_iter().for_each(|split| counts.add(split));
        counts
    }
}

pub(super) fn headline(manifest: &Manifest) -> String {
    let Counts { holdout, train } = Counts::of(manifest.clips.iter().map(|clip| clip.split));
    let (name, task, clips) = (
        &manifest.name,
        &manifest.task,
        counted(manifest.clips.len(), "clip"),
    );
    format!(
        "{name} v{} ({task}): {clips}, {holdout} holdout and {train} train",
        manifest.version
    )
}

/// The JSON that every command's answer starts from.
pub(super) fn identity(manifest: &Manifest) -> Value {
    let Counts { holdout, train } = Counts::of(manifest.clips.iter().map(|clip| clip.split));
    json!({
        "name": manifest.name, "version": manifest.version, "task": manifest.task, "digest": manifest.digest(),
        "clips": manifest.clips.len(), "holdout": holdout, "train": train,
    })
}

#[derive(Serialize)]
struct Contents<'a> {
    groups: Counts,
    truths: usize,
    files: usize,
    missing: usize,
    /// Of the files that are there, folders left out.
    bytes: u64,
    classes: BTreeMap<&'a str, Counts>,
    licenses: BTreeMap<&'a str, usize>,
}

impl<'a> Contents<'a> {
    fn of(corpus: &'a Corpus) -> Self {
        let clips = &corpus.manifest().clips;
        let groups: BTreeSet<_> = clips.iter().map(|clip| (&clip.group, clip.split)).collect();
        let files: BTreeMap<&str, &Blob> = clips
            .iter()
            .flat_map(Clip::blobs)
            .map(|blob| (&*blob.path, blob))
            .collect();
        let found: Vec<_> = files
            .values()
            .filter_map(|blob| corpus.locate(blob).metadata().ok())
            .collect();
        let (mut classes, mut licenses) = (BTreeMap::<_, Counts>::new(), BTreeMap::new());
        for clip in clips {
            if let Some(class) = &clip.class {
                classes.entry(class.as_str()).or_default().add(clip.split);
            }
            *licenses
                .entry(clip.license.as_deref().unwrap_or(NO_LICENSE))
                .or_default() += 1;
        }
        Self {
            groups: Counts::of(groups.into_iter().map(|(_, split)| split)),
            truths: clips.iter().filter(|clip| clip.truth.is_some()).count(),
            files: files.len(),
            missing: files.len() - found.len(),
            bytes: found
                .iter()
                .filter(|facts| facts.is_file())
                .fold(0, |sum: u64, facts| sum.saturating_add(facts.len())),
            classes,
            licenses,
        }
    }
}

pub(super) fn run(args: &Args, context: &Context) -> Result {
    let corpus = warned(Corpus::open(&args.manifest)?);
    let (manifest, contents) = (corpus.manifest(), Contents::of(&corpus));
    let mut lines = vec![headline(manifest)];
    for (label, value) in rows(&corpus, &contents) {
        lines.push(format!("  {label:8} {value}"));
    }
    let mut json = identity(manifest);
    json["root"] = json!(corpus.root().to_string_lossy());
    json["options"] = json!(manifest.options);
    json["sources"] = json!(manifest.sources);
    json["contents"] = json!(contents);
    if args.clips {
        lines.extend(
            manifest
                .clips
                .iter()
                .map(|clip| format!("{:7}  {:.12}  {}", clip.split, clip.input.sha256, clip.id)),
        );
        json["list"] = manifest.clips.iter().map(clip_json).collect();
    }
    answer(context, &lines, &json)
}

fn rows(corpus: &Corpus, contents: &Contents<'_>) -> Vec<(&'static str, String)> {
    let manifest = corpus.manifest();
    let sides = |Counts { holdout, train }| format!("{holdout} holdout, {train} train");
    let mut rows = vec![
        ("digest", corpus.digest().to_string()),
        ("root", corpus.root().display().to_string()),
        (
            "files",
            format!(
                "{} ({}), {} missing",
                contents.files,
                Bytes(contents.bytes),
                contents.missing
            ),
        ),
        ("truths", contents.truths.to_string()),
        ("groups", sides(contents.groups)),
    ];
    for (class, counts) in &contents.classes {
        rows.push(("class", format!("{class}: {}", sides(*counts))));
    }
    for (license, &clips) in &contents.licenses {
        rows.push(("licence", format!("{license}: {}", counted(clips, "clip"))));
    }
    for (key, value) in &manifest.options {
        rows.push(("option", format!("{key} = {value}")));
    }
    for source in &manifest.sources {
        rows.push(("source", source.origin.to_string()));
    }
    rows
}

fn clip_json(clip: &Clip) -> Value {
    json!({
        "id": clip.id, "path": clip.input.path, "sha256": clip.input.sha256,
        "ground_truth": clip.truth.as_ref().map(|truth| &truth.path), "part": clip.part,
        "split": clip.split, "group": clip.group, "class": clip.class, "license": clip.license,
    })
}

/// Prints a result in the form that was asked for.
pub(super) fn answer(context: &Context, lines: &[String], json: &serde_json::Value) -> Result {
    if context.json {
        print::json(json)?;
    } else if !lines.is_empty() {
        // Escaped one by one, so that a line end in a name cannot pass for a new line of ours.
        let lines: Vec<_> = lines
            .iter()
            .map(|line| benchclaim_types::text::printable(line))
            .collect();
        print::text(lines.join("\n"))?;
    }
    Ok(Exit::Yes)
}

pub(super) fn warned(corpus: Corpus) -> Corpus {
    corpus.warnings().iter().for_each(print::warning);
    corpus
}
