//! Whether what a line recorded is still what is here: the files that its tools used, and its source tree.

use std::collections::HashMap;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use benchclaim_claim::{
    ChangedFile, Pins, Present, Record, Source, Spec, Traced, UsedAs, UsedFile,
};
use benchclaim_ledger::Ledger;
use benchclaim_types::Digest;
use benchclaim_types::sync::lock;

use super::Runner;
use crate::base::RunError;
use crate::base::paths::{confined_join, first_few};
use crate::plan::Config;
use crate::site::Project;
use crate::site::source::Repository;
use crate::site::used::{Hashes, is_system};

/// The digest of a tool's traced files, and the `PATH` of its own on which they are looked for.
type Listing = (Digest, Option<String>);

/// A project as it is now.
pub(super) struct Here<'a> {
    project: &'a Project,
    ledger: &'a Ledger,
    /// The repository, and the digest of its files that count.
    repository: Option<(Repository, Digest)>,
    /// The digest of each file that was looked at, so that many lines cost one look.
    digests: Mutex<HashMap<PathBuf, Option<Digest>>>,
    /// Whether git tracks each file that has changed.
    tracked: Mutex<HashMap<PathBuf, bool>>,
    /// The Markdown that has changed since each commit.
    unseen: Mutex<HashMap<String, Vec<String>>>,
    /// What was found of each list of traced files, since many lines share one.
    compared: Mutex<HashMap<Listing, Vec<ChangedFile>>>,
}

/// What stands for the traced files where they cannot be compared.
const UNLISTED: &str = "files that only the line's evidence names, which is not here";

/// A changed file that is here, and that nothing builds.
fn present(path: String) -> ChangedFile {
    ChangedFile {
        path,
        is_built: false,
        is_missing: false,
    }
}

/// What `find` gives, which is asked only if `known` lacks `key`.
fn once<K, V: Clone>(known: &Mutex<HashMap<K::Owned, V>>, key: &K, find: impl FnOnce() -> V) -> V
where
    K: ToOwned<Owned: Hash + Eq> + Hash + Eq + ?Sized,
{
    let found = lock(known).get(key).cloned();
    found.unwrap_or_else(|| {
        let found = find();
        lock(known).insert(key.to_owned(), found.clone());
        found
    })
}

/// The programs, scripts and declared files in `pins`.
fn named_files<'a>(spec: &'a Spec, pins: &'a Pins) -> impl Iterator<Item = UsedFile> + 'a {
    let is_searched =
        move |name: &str| !name.contains('/') && spec.command.first().is_some_and(|it| it == name);
    pins.programs
        .iter()
        .chain(&pins.files)
        .map(move |pin| UsedFile {
            used_as: if is_searched(&pin.path) {
                UsedAs::Command
            } else {
                UsedAs::File
            },
            path: pin.path.clone(),
            sha256: pin.sha256,
            size: pin.size,
        })
}

impl<'a> Here<'a> {
    pub(super) fn new(
        project: &'a Project,
        ledger: &'a Ledger,
        repository: Option<Repository>,
    ) -> Result<Self, RunError> {
        let code = repository.as_ref().map(Repository::code).transpose()?;
        Ok(Self {
            project,
            ledger,
            repository: repository.zip(code),
            digests: Mutex::default(),
            tracked: Mutex::default(),
            unseen: Mutex::default(),
            compared: Mutex::default(),
        })
    }

    fn digest(&self, path: &Path) -> Option<Digest> {
        let hash = || Hashes::default().of(path).map(|(_, digest, _)| digest);
        once(&self.digests, path, hash)
    }

    /// The files of an engine that are at hand and differ, less the system's programs and what its `setup` builds.
    fn changed_at_hand(&self, record: &Record, spec: &Spec, pins: &Pins) -> Vec<String> {
        let has_changed = |file: &UsedFile| {
            let path = self
                .project
                .place_of(spec, file)
                .and_then(|path| path.canonicalize().ok());
            path.is_some_and(|path| {
                let is_built = |it: &(Repository, Digest)| {
                    file.path == "{bench}"
                        || (!spec.setup.is_empty() && file.is_own() && !it.0.tracks(&path))
                };
                let counts = (file.is_own() || !is_system(&path))
                    && !self.repository.as_ref().is_some_and(is_built);
                counts
                    && self
                        .digest(&path)
                        .is_some_and(|digest| digest != file.sha256)
            })
        };
        let is_image = record.plan.conditions.container.is_some();
        let Some(traced) = self.traced_files(record, spec, pins) else {
            return vec![UNLISTED.into()];
        };
        let all = named_files(spec, pins)
            .chain(traced)
            .filter(|file| !is_image || file.is_own());
        let changed = all.filter(has_changed).map(|file| file.path);
        changed.chain(self.unseen_changes(record, spec)).collect()
    }

    /// All the traced files of `spec`, unless the evidence that lists them is not here.
    fn traced_files(&self, record: &Record, spec: &Spec, pins: &Pins) -> Option<Vec<UsedFile>> {
        let all = |traced: &Traced| {
            traced.all_files(&spec.name, record.files.pins, &self.ledger.evidence())
        };
        pins.traced.as_ref().map_or(Some(Vec::new()), all)
    }

    /// The Markdown that has changed, and that `spec` may have read since it could not be traced.
    fn unseen_changes(&self, record: &Record, spec: &Spec) -> Vec<String> {
        let mut tools = record.evidence.tools.iter();
        let is_unseen = tools.any(|tool| tool.name == spec.name && tool.conduct.untraced.is_some());
        let both = self
            .repository
            .as_ref()
            .zip(record.plan.source.as_ref())
            .filter(|_| is_unseen);
        both.map_or(Vec::new(), |((repository, _), source)| {
            let ask = || repository.unseen_changes_since(&source.commit);
            once(&self.unseen, &source.commit, || ask().unwrap_or_default())
        })
    }

    /// How `file` differs from what is in its place now, if it does.
    fn changed(&self, spec: &Spec, file: UsedFile) -> Option<ChangedFile> {
        let place = self.project.place_of(spec, &file);
        let now = place.as_ref().and_then(|path| self.digest(path));
        let tracks = |path: &PathBuf| {
            let real = path.canonicalize().ok();
            (self.repository.as_ref().zip(real)).is_some_and(|((it, _), path)| it.tracks(&path))
        };
        let is_tracked = || place.is_some_and(|path| once(&self.tracked, &path, || tracks(&path)));
        (now != Some(file.sha256)).then(|| ChangedFile {
            is_built: file.is_own() && !is_tracked(),
            is_missing: now.is_none(),
            path: file.path,
        })
    }

    fn changed_traced(&self, record: &Record, spec: &Spec, pins: &Pins) -> Vec<ChangedFile> {
        let Some(traced) = &pins.traced else {
            return Vec::new();
        };
        let key = (traced.sha256, spec.env.get("PATH").cloned());
        if let Some(known) = lock(&self.compared).get(&key) {
            return known.clone();
        }
        let Some(files) = self.traced_files(record, spec, pins) else {
            return vec![present(UNLISTED.into())];
        };
        let changed: Vec<_> = files
            .into_iter()
            .filter_map(|it| self.changed(spec, it))
            .collect();
        lock(&self.compared).insert(key, changed.clone());
        changed
    }
}

impl Present for Here<'_> {
    fn changed_files(&self, record: &Record, spec: &Spec, pins: &Pins) -> Vec<ChangedFile> {
        // A named file that git tracks counts even where the source tree leaves it out.
        let named = named_files(spec, pins).filter(UsedFile::is_own);
        let named = named.filter_map(|file| self.changed(spec, file));
        (named.filter(|file| !file.is_built && !file.is_missing))
            .chain(self.changed_traced(record, spec, pins))
            .chain(self.unseen_changes(record, spec).into_iter().map(present))
            .collect()
    }

    fn changed_source(&self, source: &Source) -> Option<Vec<String>> {
        let (repository, _) = self
            .repository
            .as_ref()
            .filter(|(_, code)| source.code != Some(*code))?;
        // The digests also differ if only the list of what is ignored has changed.
        match repository.changes_since(&source.commit) {
            Some(files) if files.is_empty() && !source.dirty => None,
            files => Some(files.unwrap_or_default()),
        }
    }
}

impl Runner<'_> {
    /// What has changed of the engine of `record` since it was measured. `config` is the project's `bench.toml`.
    ///
    /// A document is often checked where the engine is not built, so only what is at hand counts.
    #[doc(hidden)]
    pub fn engine_changes(&self, config: &Path, record: &Record) -> Result<Vec<String>, RunError> {
        let (context, source) = (self.context(), record.plan.source.as_ref());
        let Some((spec, pins)) = record
            .plan
            .engine()
            .and_then(|it| Some((&it.spec, it.pins.as_ref()?)))
        else {
            return Ok(Vec::new());
        };
        // One ledger may hold the claims of several projects in a repository.
        let top = context.project.top();
        let folder = source.and_then(|source| confined_join(top, top, source.folder.as_ref()));
        let folder = folder.filter(|folder| folder.is_dir() && top.join(".git").exists());
        let project = &Project::at(
            folder.as_ref().unwrap_or(&context.project.folder),
            &context.project.bench,
        )?;
        let path = if project.folder == context.project.folder {
            config.to_owned()
        } else {
            project.folder.join("bench.toml")
        };
        let config = path.exists().then(|| Config::load(&path)).transpose()?;
        let repository = match &config {
            Some(config) => config.repository(project, context.ledger),
            None => Repository::around(project, context.ledger),
        };
        let here = Here::new(project, context.ledger, repository)?;

        let mut changes = here.changed_at_hand(record, spec, pins);
        match source.and_then(|source| here.changed_source(source)) {
            Some(files) if files.is_empty() => changes.push("the source tree".into()),
            files => changes.extend(files.unwrap_or_default()),
        }
        let mut tools = config
            .iter()
            .flat_map(|it| it.engines.iter().chain(&it.references));
        if let Some(today) = tools
            .find(|it| it.spec.name == spec.name)
            .filter(|_| record.sweep.is_none() && !spec.drive.is_paid())
        {
            let mut today = today.spec.clone();
            project.publish(&mut today);
            changes.extend(
                (!today.has_work_of(spec) || today.setup != spec.setup)
                    .then(|| "its command".to_owned()),
            );
        }
        Ok(first_few(changes))
    }
}
