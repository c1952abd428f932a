//! Gathers all that a replay needs offline.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use benchclaim_claim::Record;
use benchclaim_corpus::{Clip, Corpus, NO_LICENSE};
use benchclaim_ledger::{Ledger, Line};
use benchclaim_types::Bytes;
use serde::Serialize;

use super::archive::{BASELINE, CORPUS, EVIDENCE, outside_name, pack};
use super::checkout::Checkout;
use crate::base::paths::{confined_join, copy_tree};
use crate::base::{RunError, scratch};
use crate::plan::corpus::require_corpus;
use crate::site::Project;
use crate::site::pins::{Pinner, pinned};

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
    ] {
        scratch::remove(&name)?;
    }
    for (_, blob) in record.files.each() {
        ledger.evidence().get(&blob)?;
        copy_tree(
            &ledger.evidence().path(&blob.sha256),
            &benchclaim_ledger::Store::at(work.join(EVIDENCE)).path(&blob.sha256),
            &[],
        )?;
    }
    let clips = &corpus.manifest().clips;
    for blob in clips.iter().flat_map(Clip::blobs) {
        let to = work.join(CORPUS).join(&blob.path);
        if !to.exists() {
            copy_tree(&corpus.locate(blob), &to, &[])?;
        }
    }
    let tool_files = add_tool_files(record, project, &checkout)?;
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
    })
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
