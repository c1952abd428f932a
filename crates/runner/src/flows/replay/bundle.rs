//! Gathers all that a replay needs offline.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use benchclaim_claim::{Needs, Pins, Record, Spec, Traced, UsedFile};
use benchclaim_corpus::{Clip, Corpus, Manifest, NO_LICENSE};
use benchclaim_ledger::{Ledger, Line};
use benchclaim_types::fs::has_ending;
use benchclaim_types::{Bytes, Digest};
use serde::Serialize;

use super::archive::{
    BASELINE, CORPUS, EVIDENCE, MANIFEST, OUTSIDE, SOURCE, TREES, outside_name, pack, traced_name,
};
use super::checkout::Checkout;
use super::lacks::{is_in_environment, needs_in, programs_of};
use super::python;
use super::redirect::named_part;
use crate::base::paths::{confined_join, copy_tree, first_few, relative};
use crate::base::{RunError, scratch};
use crate::plan::corpus::require_corpus;
use crate::record::replayable::{
    CLEAN_CHECKOUT, LOCAL_PACKAGES, MOST_LACKING, OTHER_SERVER, OWN_FOLDER, WRITES,
};
use crate::record::stored_corpus;
use crate::site::Project;
use crate::site::installations::is_searched;
use crate::site::obstacles::{NO_FOLDER, has_setup};
use crate::site::pins::{Pinner, pinned};
use crate::site::publish::redaction::declared_secrets;
use crate::site::publish::secrets::Secrets;
use crate::site::publish::{Private, credentials};
use crate::site::used::is_system;

/// A larger file is a program or a model, and no file of settings, so only known secrets are looked for in it.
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
    /// What a replay needs and the bundle does not hold, in words. If this is empty, it holds every file.
    pub lacks: Vec<String>,
    /// The programs that a machine must have to replay it.
    pub programs: BTreeSet<String>,
    /// The Python packages that a replay installs, for which it needs an index.
    pub packages: BTreeSet<String>,
}

/// What a bundle may hold beyond the usual.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct BundleOptions {
    /// The `meta` of private clips, where the commit does not have it.
    pub private_meta: bool,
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
    let options = BundleOptions::default();
    write_bundle_with(line, record, project, ledger, corpus, output, options)
}

/// The same, with `options`.
pub fn write_bundle_with(
    line: &Line,
    record: &Record,
    project: &Project,
    ledger: &Ledger,
    corpus: &Corpus,
    output: &Path,
    options: BundleOptions,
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
    let (mut left_out, mut lacks) = (Vec::new(), unknowns(record));
    for (store, blob) in evidence.chain(answers) {
        let bytes = store.get(&blob)?;
        if Some(blob) == record.files.private_answers && holds_one(&bytes, &secrets) {
            left_out.push("the models' answers".to_owned());
            lacks.push("the models' answers".to_owned());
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
        table: None,
        sources: Vec::new(),
        ..corpus.manifest().clone()
    };
    let to = work.join(MANIFEST);
    let committed = plan
        .corpus
        .manifest
        .as_ref()
        .map(|it| checkout.project.join(it));
    let committed = committed.and_then(|path| Manifest::load(&path).ok());
    if options.private_meta || withheld_nothing(record, ledger) || is_all_input(record, clips) {
        fs::write(&to, manifest.to_toml()).map_err(RunError::io(&to))?;
    } else if committed.is_none_or(|it| it.digest() != plan.corpus.digest) {
        lacks.push("the `meta` of its private clips, which --private-meta adds".into());
    }
    let mut tool_files = add_tool_files(record, project, &checkout)?;
    let mut needed = Vec::new();
    for (spec, pins) in pinned(plan).filter(|(spec, _)| spec.at.is_none()) {
        let all = |it: &Traced| it.all_files(&spec.name, record.files.pins, &ledger.evidence());
        let used = pins.traced.as_ref().and_then(all).unwrap_or_default();
        let places = add_traced_files(project, &checkout, (spec, pins), &used)?;
        tool_files.extend(
            places
                .iter()
                .filter(|it| it.is_added)
                .map(|it| it.name.clone()),
        );
        needed.extend(places);
    }
    tool_files = Vec::from_iter(BTreeSet::from_iter(tool_files));
    for folder in [SOURCE, BASELINE, OUTSIDE] {
        leave_out(work, &work.join(folder), &secrets, &mut left_out)?;
    }
    let absent = needed
        .into_iter()
        .filter(|it| !it.place.as_ref().is_some_and(|it| it.exists()));
    lacks.extend(first_few(absent.map(|it| it.name)));
    pack(line, work, output).map_err(RunError::io(output))?;

    let mut restricted = BTreeMap::new();
    for clip in clips {
        let license = clip.license.as_deref().unwrap_or(NO_LICENSE);
        if !clip.may_be_passed_on() {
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
        lacks,
        programs: (pinned(plan).filter(|_| plan.conditions.container.is_none()))
            .flat_map(|(spec, pins)| programs_of(spec, pins))
            .map(String::from)
            .collect(),
        packages: (pinned(plan).filter_map(|(_, pins)| needs_in(pins)?.python.as_ref()))
            .flat_map(python::requirements)
            .collect(),
    })
}

/// Whether the manifest among the evidence of `record` is the whole one.
fn withheld_nothing(record: &Record, ledger: &Ledger) -> bool {
    let stored = stored_corpus(record, &ledger.evidence(), PathBuf::new());
    record.public || stored.is_ok_and(|it| it.digest() == record.plan.corpus.digest)
}

/// Whether all the `meta` of `clips` is values that the commands of `record` take as `{NAME}`. Those are
/// inputs, which a bundle holds.
fn is_all_input(record: &Record, clips: &[Clip]) -> bool {
    let texts: Vec<_> = pinned(&record.plan)
        .flat_map(|(spec, _)| spec.texts())
        .collect();
    let names: BTreeSet<_> = clips.iter().flat_map(|clip| clip.meta.keys()).collect();
    (names.iter()).all(|name| {
        texts
            .iter()
            .any(|text| text.contains(&format!("{{{name}}}")))
    })
}

/// What no bundle of `record` can hold, or can be known to hold.
fn unknowns(record: &Record) -> Vec<String> {
    let plan = &record.plan;
    let mut tools = record.evidence.tools.iter();
    let is_unseen = tools.any(|tool| tool.conduct.untraced.is_some());
    let is_long = |(_, pins): (&Spec, &Pins)| {
        let outside = |needs: &&Needs| needs.files.iter().any(|file| !file.is_own());
        (needs_in(pins).filter(outside)).is_some_and(|needs| needs.files.len() >= MOST_LACKING)
    };
    let is_whole = record.replayable.is_some() && !is_unseen && !pinned(plan).any(is_long);
    let is_committed = plan.source.as_ref().is_some_and(|source| !source.dirty);
    let image = plan.conditions.container.as_ref();
    let because = |reason: &str, lack: &str| {
        let mut why = record.replayable.iter().flat_map(|own| &own.why);
        why.any(|why| why.contains(reason)).then(|| lack.to_owned())
    };
    let found = [
        (!is_whole).then(|| "any file that its tools read and its line does not name".into()),
        (has_setup(plan) && !is_committed)
            .then(|| "any uncommitted file that its setup reads".into()),
        (image.filter(|it| it.registry_digest.is_none()))
            .map(|it| format!("the image {}", it.image)),
        because(LOCAL_PACKAGES, LOCAL_PACKAGES),
        because(
            NO_FOLDER,
            "the folder in which a tool runs, unless a file of the bundle lies there",
        ),
        because(OTHER_SERVER, "a server that its tools do not start"),
        because(
            OWN_FOLDER,
            "what its tools reach by the path of your own folder",
        ),
        because(
            WRITES,
            "a rehearsal, to show that its tools need not write into the repository",
        ),
        because(CLEAN_CHECKOUT, "whatever its rehearsal lacked"),
    ];
    found.into_iter().flatten().collect()
}

/// A file that a replay needs.
struct Needed {
    name: String,
    /// Where it must be in the bundle. There is no such place if a replay could not point its tool there.
    place: Option<PathBuf>,
    /// Whether it was added, since the commit does not have it.
    is_added: bool,
}

/// Adds the files that a tool `used` and the commit lacks, if they still have the line's hashes, and gives
/// all of its files that the bundle must hold.
fn add_traced_files(
    project: &Project,
    checkout: &Checkout,
    (spec, pins): (&Spec, &Pins),
    used: &[UsedFile],
) -> Result<Vec<Needed>, RunError> {
    let (needs, work) = (
        needs_in(pins).cloned().unwrap_or_default(),
        checkout.work.path(),
    );
    let inside = |name: &str| {
        let here = project.locate(spec, name);
        let relative = here.strip_prefix(&project.folder).ok()?;
        confined_join(&checkout.top, &checkout.project, relative)
    };
    // What setup makes is made again, and so is a Python environment.
    let is_carried = |file: &&UsedFile| {
        let is_committed = || inside(&file.path).is_some_and(|path| path.exists());
        file.is_own()
            && !is_in_environment(&needs, &file.path)
            && (spec.setup.is_empty() || is_committed())
    };
    let mut all = Vec::new();
    for file in used.iter().filter(is_carried).chain(&needs.files) {
        let named = pins.programs.iter().find(|pin| pin.sha256 == file.sha256);
        let place = match named {
            _ if file.is_own() => inside(&file.path),
            Some(pin) if !is_searched(&pin.path) => Some(work.join(outside_name(pin))),
            _ => named_part(spec, &file.path)
                .and(traced_name(&file.path))
                .map(|it| work.join(it)),
        };
        let is_it = |path: &PathBuf| Digest::of_file(path).is_ok_and(|(it, _)| it == file.sha256);
        let is_there = place.as_ref().is_some_and(is_it);
        let here = project
            .place_of(spec, file)
            .filter(|it| !is_there && is_it(it));
        if let Some((here, to)) = here.as_ref().zip(place.as_ref()) {
            scratch::remove(to)?;
            copy_tree(here, to, &[])?;
        }
        all.push(Needed {
            name: file.path.clone(),
            is_added: here.is_some() && place.is_some(),
            place: place.filter(|_| is_there || here.is_some()),
        });
    }
    for pin in &pins.files {
        let is_named = named_part(spec, &pin.path) == Some(&pin.path);
        let is_the_systems = is_system(&project.locate(spec, &pin.path));
        let outside = (is_named || is_the_systems).then(|| work.join(outside_name(pin)));
        all.push(Needed {
            name: pin.path.clone(),
            place: inside(&pin.path).or(outside),
            is_added: false,
        });
    }
    Ok(all)
}

fn holds_one(bytes: &[u8], secrets: &Secrets) -> bool {
    !secrets.wholes(&String::from_utf8_lossy(bytes)).is_empty()
}

/// Searches the file at `path` in pieces, of which each begins with the end of the last.
fn large_file_holds_one(path: &Path, secrets: &Secrets) -> std::io::Result<bool> {
    use std::io::Read;
    const OVERLAP: usize = 64 << 10;
    let (file, mut piece) = (fs::File::open(path)?, Vec::new());
    while (&file).take(LARGEST_SEARCHED.0).read_to_end(&mut piece)? > 0 {
        if holds_one(&piece, secrets) {
            return Ok(true);
        }
        piece.drain(..piece.len().saturating_sub(OVERLAP));
    }
    Ok(false)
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
    let is_small = found.len() <= LARGEST_SEARCHED.0;
    // Source code may quote the keys of its tests, and a build needs it.
    let has_a_key = |bytes: &[u8]| {
        !has_ending(path, &SOURCE_CODE) && credentials::has_a_key(&String::from_utf8_lossy(bytes))
    };
    let holds_one = match found.is_file() {
        true if is_small => {
            fs::read(path).is_ok_and(|it| holds_one(&it, secrets) || has_a_key(&it))
        }
        true => large_file_holds_one(path, secrets).map_err(RunError::io(path))?,
        false => false,
    };
    if credentials::is_kept_in(path) || holds_one {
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
        let is_pythons = |path: &str| needs_in(pins).is_some_and(|it| is_in_environment(it, path));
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
            let is_own =
                is_declared || (inside.is_some() && here.is_file() && !is_pythons(&pin.path));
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
