//! One tar file with all that a replay needs offline.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use benchclaim_claim::{FilePin, Record};
use benchclaim_corpus::Corpus;
use benchclaim_ledger::{Ledger, Line, MAX_LINE_BYTES};
use benchclaim_types::Bytes;
use benchclaim_types::fs::folder_of;
use serde::Serialize;
use tar::{Archive, Builder, EntryType, Header, HeaderMode};

use super::checkout::{Checkout, confined_join, copy_tree};
use crate::pin::Pinner;
use crate::planning::require_corpus;
use crate::source::pinned;
use crate::{Project, RunError, scratch};

const LINE: &str = "line.json";
pub(super) const EVIDENCE: &str = "evidence";
pub(super) const CORPUS: &str = "corpus";
pub(super) const BASELINE: &str = "baseline";
pub(super) const SOURCE: &str = "source";

/// What a bundle may spend on describing one entry.
const MAX_HEADER: Bytes = Bytes::mib(1);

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

/// The place in a bundle of a pinned file from outside the repository.
pub(super) fn outside_name(pin: &FilePin) -> PathBuf {
    let name = Path::new(&pin.path).file_name().unwrap_or("file".as_ref());
    Path::new("files").join(pin.sha256.short()).join(name)
}

/// The text of the line in the bundle at `path`, unless that is no bundle.
pub fn bundled_line(path: &Path) -> Option<String> {
    // A pipe can be read only once, so it is not looked into.
    let file = path.is_file().then(|| File::open(path))?.ok()?;
    let mut archive = Archive::new(file.take(MAX_HEADER.0 + MAX_LINE_BYTES as u64));
    let first = archive
        .entries()
        .ok()?
        .next()?
        .ok()
        .filter(|entry| entry.path().is_ok_and(|name| *name == *Path::new(LINE)))?;
    io::read_to_string(first.take(MAX_LINE_BYTES as u64)).ok()
}

/// A folder that holds the evidence of the bundle at `path`, and its store; `None` if that is no bundle.
pub fn bundled_evidence(
    path: &Path,
) -> Result<Option<(tempfile::TempDir, benchclaim_ledger::Store)>, RunError> {
    if bundled_line(path).is_none() {
        return Ok(None);
    }
    let Checkout { work, .. } = Checkout::empty()?;
    unpack(path, work.path())?;
    let store = benchclaim_ledger::Store::at(work.path().join(EVIDENCE));
    Ok(Some((work, store)))
}

/// Unpacks the plain files of a bundle into `folder`. Links, devices and escaping paths are refused.
pub(super) fn unpack(path: &Path, folder: &Path) -> Result<(), RunError> {
    let each = || {
        check_headers(path)?;
        for entry in Archive::new(BufReader::new(File::open(path)?)).entries()? {
            let mut entry = entry?;
            let plain = matches!(
                entry.header().entry_type(),
                EntryType::Regular | EntryType::Directory
            );
            let is_git = entry
                .path()?
                .components()
                .any(|part| part.as_os_str().eq_ignore_ascii_case(".git"));
            if !plain || is_git || !entry.unpack_in(folder)? {
                return Err(io::Error::other(format!(
                    "{:?} has no place in a bundle; ask for a new one",
                    entry.path()?
                )));
            }
        }
        Ok(())
    };
    each().map_err(RunError::io(path))
}

/// The tar crate holds a long name in memory, however long it claims to be.
fn check_headers(path: &Path) -> io::Result<()> {
    for entry in Archive::new(File::open(path)?)
        .entries_with_seek()?
        .raw(true)
    {
        let entry = entry?;
        if !entry.header().entry_type().is_file() && entry.size() > MAX_HEADER.0 {
            return Err(io::Error::other(format!(
                "an entry's header is over {MAX_HEADER}; ask for a new bundle"
            )));
        }
    }
    Ok(())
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
        scratch::remove(&name).map_err(RunError::io(&name))?;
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
    for blob in clips
        .iter()
        .flat_map(|clip| clip.truth.iter().chain([&clip.input]))
    {
        let to = work.join(CORPUS).join(&blob.path);
        if !to.exists() {
            copy_tree(&corpus.locate(blob), &to, &[])?;
        }
    }
    let tool_files = add_tool_files(record, project, &checkout)?;
    pack(line, work, output).map_err(RunError::io(output))?;

    let mut restricted = BTreeMap::new();
    for license in clips.iter().map(|clip| {
        clip.license
            .as_deref()
            .unwrap_or(benchclaim_corpus::NO_LICENSE)
    }) {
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

fn pack(line: &Line, work: &Path, output: &Path) -> io::Result<()> {
    let partial =
        tempfile::Builder::new().make_in(folder_of(output), |name| File::create_new(name))?;
    let mut tar = Builder::new(BufWriter::new(partial.as_file()));
    tar.mode(HeaderMode::Deterministic);
    tar.sparse(false);
    let (text, mut header) = (format!("{line}\n"), Header::new_gnu());
    header.set_size(text.len() as u64);
    header.set_mode(0o644);
    tar.append_data(&mut header, LINE, text.as_bytes())?;
    append_files(&mut tar, work, work)?;
    tar.into_inner()?.flush()?;
    partial.persist(output)?.sync_all()
}

/// Adds the files below `folder`, in order. A link is added as its file if that is in `work` too.
fn append_files(tar: &mut Builder<impl Write>, work: &Path, folder: &Path) -> io::Result<()> {
    let mut paths = fs::read_dir(folder)?
        .map(|entry| Ok(entry?.path()))
        .collect::<io::Result<Vec<_>>>()?;
    paths.sort_unstable();
    for path in paths {
        if path.symlink_metadata()?.is_dir() {
            append_files(tar, work, &path)?;
        } else if path
            .canonicalize()
            .is_ok_and(|real| real.starts_with(work) && real.is_file())
        {
            tar.append_path_with_name(&path, path.strip_prefix(work).unwrap_or(&path))?;
        }
    }
    Ok(())
}
