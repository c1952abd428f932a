//! Gathers all that a replay needs offline.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use benchclaim_claim::Record;
use benchclaim_corpus::{Clip, Corpus, Manifest, NO_LICENSE};
use benchclaim_ledger::{Ledger, Line};
use benchclaim_types::Bytes;
use benchclaim_types::fs::has_ending;
use serde::Serialize;

use super::archive::{
    BASELINE, CORPUS, EVIDENCE, MANIFEST, OUTSIDE, SOURCE, TREES, outside_name, pack,
};
use super::checkout::Checkout;
use crate::base::paths::{confined_join, copy_tree, relative};
use crate::base::{RunError, scratch};
use crate::plan::corpus::require_corpus;
use crate::site::Project;
use crate::site::pins::{Pinner, pinned};
use crate::site::publish::redaction::declared_secrets;
use crate::site::publish::secrets::Secrets;
use crate::site::publish::{Private, credentials};

/// Licences that ask no more of somebody who passes files on than to keep their notices.
const FREE: [&str; 12] = [
    "0BSD",
    "Apache-2.0",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "CC-BY-2.0",
    "CC-BY-3.0",
    "CC-BY-4.0",
    "CC0-1.0",
    "ISC",
    "MIT",
    "PDDL-1.0",
    "Unlicense",
];

/// A larger file is a program or a model, and no file of settings.
const LARGEST_SEARCHED: Bytes = Bytes::mib(1);

const SOURCE_CODE: [&str; 10] = ["c", "cc", "cpp", "go", "h", "java", "js", "py", "rs", "ts"];

/// What went into a bundle.
#[derive(Debug, Serialize)]
pub struct Bundled {
    /// Its size.
    pub size: Bytes,
    /// The commit whose tracked files it holds, if any.
    pub commit: Option<String>,
    /// How many clips have each licence that may forbid passing them on, or set terms for it.
    pub restricted: BTreeMap<String, usize>,
    /// The tools' declared files, of whose licences nothing is known.
    pub tool_files: Vec<String>,
    /// The files that were left out, since they may hold credentials.
    pub left_out: Vec<String>,
}

/// Writes `line`, its evidence, its corpus, its commit's files and its tools' files to `output`.
pub fn write_bundle(
    line: &Line,
    record: &Record,
    project: &Project,
    ledger: &Ledger,
    corpus: &Corpus,
    output: &Path,
) -> Result<Bundled, RunError> {
    let plan = &record.plan;
    require_corpus(&plan.corpus, corpus)?;
    corpus.verify()?;
    let checkout = match plan.source {
        Some(_) => Checkout::obtain(plan, None, &project.folder)?,
        None => Checkout::empty()?,
    };
    let work = checkout.work.path();
    for name in [
        checkout.top.join(".git"),
        work.join(BASELINE).join(".git"),
        checkout.project.join(EVIDENCE),
        checkout.project.join("ledger.jsonl"),
        checkout.project.join(".bench"),
    ] {
        scratch::remove(&name)?;
    }
    let evidence = record
        .files
        .each()
        .map(|(_, blob)| (ledger.evidence(), blob));
    // A bundle holds the clips themselves, so it holds the answers to them too.
    let answers = record
        .files
        .private_answers
        .map(|blob| (Private(ledger).store(), blob));
    let secrets = Secrets::with(&declared_secrets(plan));
    let mut left_out = Vec::new();
    for (store, blob) in evidence.chain(answers) {
        let bytes = store.get(&blob)?;
        if Some(blob) == record.files.private_answers && holds_one(&bytes, &secrets) {
            left_out.push("the models' answers".to_owned());
            continue;
        }
        copy_tree(
            &store.path(&blob.sha256),
            &benchclaim_ledger::Store::at(work.join(EVIDENCE)).path(&blob.sha256),
            &[],
        )?;
    }
    let clips = &corpus.manifest().clips;
    for blob in clips.iter().flat_map(Clip::blobs) {
        let to = work.join(CORPUS).join(&blob.path);
        if blob.tree.is_some() {
            corpus.pack_tree(blob, &work.join(TREES))?;
        } else if !to.exists() {
            copy_tree(&corpus.locate(blob), &to, &[])?;
        }
    }
    let manifest = Manifest {
        root: None,
        sources: Vec::new(),
        ..corpus.manifest().clone()
    };
    let to = work.join(MANIFEST);
    fs::write(&to, manifest.to_toml()).map_err(RunError::io(&to))?;
    let tool_files = add_tool_files(record, project, &checkout)?;
    for folder in [SOURCE, BASELINE, OUTSIDE] {
        leave_out(work, &work.join(folder), &secrets, &mut left_out)?;
    }
    pack(line, work, output).map_err(RunError::io(output))?;

    let mut restricted = BTreeMap::new();
    for clip in clips {
        let license = clip.license.as_deref().unwrap_or(NO_LICENSE);
        if !license.split(" OR ").any(|choice| FREE.contains(&choice)) {
            *restricted.entry(license.to_owned()).or_default() += 1;
        }
    }
    let size = Bytes(fs::metadata(output).map_err(RunError::io(output))?.len());
    Ok(Bundled {
        size,
        commit: plan.source.as_ref().map(|source| source.commit.clone()),
        restricted,
        tool_files,
        left_out,
    })
}

fn holds_one(bytes: &[u8], secrets: &Secrets) -> bool {
    !secrets.wholes(&String::from_utf8_lossy(bytes)).is_empty()
}

/// Removes each file at `path` that is named like a store of credentials, or holds a key or one of `secrets`,
/// and adds its name within `work` to `names`.
fn leave_out(
    work: &Path,
    path: &Path,
    secrets: &Secrets,
    names: &mut Vec<String>,
) -> Result<(), RunError> {
    let Ok(found) = path.symlink_metadata() else {
        return Ok(());
    };
    let is_small = found.is_file() && found.len() <= LARGEST_SEARCHED.0;
    // Source code may quote the keys of its tests, and a build needs it.
    let has_a_key = |bytes: &[u8]| {
        !has_ending(path, &SOURCE_CODE) && credentials::has_a_key(&String::from_utf8_lossy(bytes))
    };
    let holds_one =
        || fs::read(path).is_ok_and(|bytes| holds_one(&bytes, secrets) || has_a_key(&bytes));
    if credentials::is_kept_in(path) || (is_small && holds_one()) {
        names.push(relative(work, path));
        scratch::remove(path)?;
    } else if found.is_dir() {
        for entry in benchclaim_types::fs::entries(path).map_err(RunError::io(path))? {
            leave_out(work, &entry, secrets, names)?;
        }
    }
    Ok(())
}

/// Adds each declared file, and each program or script that is the project's own, as it was pinned.
fn add_tool_files(
    record: &Record,
    project: &Project,
    checkout: &Checkout,
) -> Result<Vec<String>, RunError> {
    let (mut pinner, mut declared) = (Pinner::default(), Vec::new());
    for (spec, pins) in pinned(&record.plan).filter(|(spec, _)| spec.at.is_none()) {
        for (pin, is_declared) in pins
            .files
            .iter()
            .map(|pin| (pin, true))
            .chain(pins.programs.iter().map(|pin| (pin, false)))
        {
            let here = project.locate(spec, &pin.path);
            let inside = here
                .strip_prefix(&project.folder)
                .ok()
                .and_then(|path| confined_join(&checkout.top, &checkout.project, path));
            let is_own = is_declared || (inside.is_some() && here.is_file());
            let to = inside.unwrap_or_else(|| checkout.work.path().join(outside_name(pin)));
            let committed =
                to.exists() && Pinner::default().file(&pin.path, &to)?.sha256 == pin.sha256;
            if is_own && !committed {
                match pinner.file(&pin.path, &here)?.sha256 {
                    found if found == pin.sha256 => copy_tree(&here, &to, &[])?,
                    found if is_declared => {
                        return Err(RunError::FileChanged {
                            tool: spec.name.clone(),
                            path: pin.path.clone(),
                            pinned: pin.sha256,
                            found,
                        });
                    }
                    _ => {}
                }
            }
            declared
                .extend((is_declared && !declared.contains(&pin.path)).then(|| pin.path.clone()));
        }
    }
    Ok(declared)
}
