//! What a confined tool may see.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use benchclaim_claim::Plan;
use benchclaim_corpus::{Clip, Corpus};
use benchclaim_exec::{Limits, Sandbox};
use benchclaim_ledger::Ledger;

use super::pins::pinned;
use super::venue::limits;
use super::{Program, Project};
use crate::base::RunError;
use crate::base::paths::relative;

/// What is kept from tools even inside the project: the corpus, and every place with a copy of it.
pub(super) fn hidden(
    project: &Project,
    plan: &Plan,
    corpus: &Corpus,
    ledger: &Ledger,
) -> Vec<PathBuf> {
    let root = corpus
        .root()
        .canonicalize()
        .unwrap_or_else(|_| corpus.root().to_owned());
    let own = pinned(plan).flat_map(|(spec, pins)| {
        pins.programs
            .iter()
            .chain(&pins.files)
            .map(|pin| project.locate(spec, &pin.path))
    });
    let holds_a_tool = own
        .chain([project.folder.clone()])
        .any(|path| path.starts_with(&root) && path.exists());
    let mut hidden: BTreeSet<PathBuf> = if holds_a_tool {
        let blobs = corpus.manifest().clips.iter().flat_map(Clip::blobs);
        blobs.map(|blob| root.join(&blob.path)).collect()
    } else {
        [root].into()
    };
    let stores = [ledger.state_dir(), ledger.evidence().folder().to_owned()];
    let gits = project.folder.ancestors().map(|folder| folder.join(".git"));
    hidden.extend(gits.chain(stores).flat_map(|path| path.canonicalize()));
    if let Some(earlier) = &project.earlier {
        let earlier = &earlier.project.folder;
        for path in hidden.clone() {
            let twin = earlier
                .join(relative(&project.folder, &path))
                .canonicalize();
            hidden.extend(
                twin.ok()
                    .filter(|it| it.starts_with(earlier) && it != earlier),
            );
        }
    }
    // A project that is checked out within a store must stay visible itself.
    hidden
        .into_iter()
        .filter(|path| !project.folder.starts_with(path))
        .collect()
}

/// The sandbox of one program: the project and its own installation to read, some scratch to
/// `write`, and whether it may make `links` there.
/// With nothing `hidden` it is only the mounts of a container.
pub(super) fn sandbox(
    program: &Program<'_>,
    inputs: [&Path; 2],
    (write, links): (Vec<PathBuf>, bool),
    hidden: Option<&[PathBuf]>,
) -> Result<Sandbox, RunError> {
    let (project, spec) = (program.project, program.spec);
    let mut read = vec![project.bench.clone()];
    read.extend(inputs.map(Path::to_owned));
    // The host's files must not cover those of an image.
    let is_image = program.hashed.is_some();
    if !is_image && program.within_data.is_none() {
        for path in program
            .named_programs()
            .into_iter()
            .chain([program.path.clone()])
        {
            read.extend(benchclaim_exec::install_roots(&path));
            read.push(path);
        }
    }
    read.extend(program.script().map(|(_, path)| path));
    read.extend(spec.files.keys().map(|name| project.locate(spec, name)));
    if hidden.is_some() {
        // The project's mount shows these, and a link in a stranger's checkout must not lead out of it.
        read.retain(|path| {
            !path.starts_with(&project.folder)
                || path.components().any(|part| part == Component::ParentDir)
        });
    }
    read.push(project.folder.clone());
    read.extend(project.provided.shown.iter().cloned());
    // A home folder within something that is shown is covered up; one that is itself shown cannot be.
    let shown =
        |home: &&PathBuf| hidden.is_some() && read.iter().any(|path| home.starts_with(path));
    let home = project.home.as_ref().filter(shown);
    if let Some(home) = home.filter(|home| read.contains(home)) {
        let problem = format!(
            "confinement would show it all of {}; give the project and the tool's files a folder of their own",
            home.display()
        );
        return Err(RunError::tool(&spec.name, problem));
    }
    Ok(Sandbox {
        read,
        write: write.into_iter().chain(program.cache.clone()).collect(),
        links,
        hide: hidden
            .unwrap_or_default()
            .iter()
            .chain(home)
            .cloned()
            .collect(),
        limits: hidden
            .map(|_| Limits {
                file_size: Some(spec.max_output),
                ..limits()
            })
            .unwrap_or_default(),
        ..Sandbox::default()
    })
}
