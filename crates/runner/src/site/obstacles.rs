//! What would keep a stranger from replaying a claim, as far as that is known before it runs.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::SystemTime;

use benchclaim_claim::{FileSource, Plan, Spec};
use benchclaim_corpus::{Corpus, Origin, Source};

use super::Project;
use super::installations::is_searched;
use super::pins::pinned;
use super::publish::disclosure;
use super::remote::public_url;
use super::source::Repository;
use super::supply::is_like_a_build;
use super::used::{is_newer, is_system};
use crate::base::paths::{first_few, relative};

/// How a reason ends if the claim may be replayable all the same, so that a rehearsal can settle it.
pub(crate) const DOUBT: &str = "claim with --rehearse to find out";

/// What a reason says of a tool whose `cwd` a checkout lacks.
pub(crate) const NO_FOLDER: &str = "runs in a folder that is in no commit";

/// The first few of `names`, for a sentence.
pub(crate) fn listed(names: impl IntoIterator<Item = String>) -> Option<String> {
    Some(first_few(names).join(", ")).filter(|list| !list.is_empty())
}

/// Whether `plan` has a setup command that names the file `path`, or a folder above it.
pub(crate) fn setup_names(plan: &Plan, path: &str) -> bool {
    let parts = Path::new(path).ancestors().filter_map(Path::to_str);
    let parts: Vec<_> = parts
        .filter(|part| part.trim_matches(['.', '/']).len() > 1)
        .collect();
    let words = pinned(plan).flat_map(|(spec, _)| spec.setup.iter().flatten());
    let mut words = words.flat_map(|word| word.split([' ', '=', '>', '"', '\'', ';']));
    words.any(|word| parts.contains(&word.trim_start_matches("./").trim_end_matches('/')))
}

/// Whether any tool of `plan` has a setup, which may make the files of another too.
pub(crate) fn has_setup(plan: &Plan) -> bool {
    pinned(plan).any(|(spec, _)| !spec.setup.is_empty())
}

/// Whether somebody else can fetch from `url`, with no secret and no folder of the author's.
fn is_reachable(url: &str) -> bool {
    public_url(url).is_some() && !url.contains("{secret:")
}

fn is_fetchable(source: &Source) -> bool {
    match &source.origin {
        Origin::Url { url } | Origin::Archive { url, .. } | Origin::Git { url, .. } => {
            is_reachable(url)
        }
        _ => true,
    }
}

/// A pinned claim that is about to run.
pub(crate) struct Claimed<'a> {
    pub(crate) project: &'a Project,
    pub(crate) repository: Option<&'a Repository>,
    pub(crate) plan: &'a Plan,
    pub(crate) corpus: &'a Corpus,
    /// Whether the content of the clips may be published.
    pub(crate) public: bool,
    /// When the setup commands began.
    pub(crate) began: SystemTime,
    /// The first files in which the tree differs from its commit.
    pub(crate) dirt: Vec<String>,
}

impl Claimed<'_> {
    /// Each obstacle in words, with its remedy.
    pub(crate) fn obstacles(&self) -> Vec<String> {
        let Some(repository) = self.repository else {
            return vec!["the project is in no git commit; commit it".into()];
        };
        let mut found = Vec::from_iter(listed(self.dirt.clone()).map(|names| {
            format!("the commit does not have {names} as the claim used them; commit first")
        }));
        found.extend(self.of_corpus(repository));
        match &self.plan.conditions.container {
            Some(container) if container.registry_digest.is_none() => found.push(format!(
                "the image {} is in no registry; push it, and claim again",
                container.image
            )),
            _ => {}
        }
        for (spec, _) in pinned(self.plan).filter(|(spec, _)| spec.at.is_none()) {
            found.extend(self.of_programs(spec));
            found.extend(self.of_working_folder(repository, spec));
            let declared = spec.files.keys();
            found.extend(declared.filter_map(|name| self.of_file(repository, spec, name)));
        }
        let published = found.iter().map(|text| self.project.publishable(&[], text));
        published.collect()
    }

    fn of_corpus(&self, repository: &Repository) -> Vec<String> {
        let (corpus, manifest) = (self.corpus, self.corpus.manifest());
        let is_committed = |path: &Path| disclosure::is_tracked(repository, path);
        // A folder may also be put together from a source for each of its files.
        let sources = manifest.sources.iter().filter(|it| is_fetchable(it));
        let folders = sources.flat_map(|source| Path::new(&source.path).ancestors());
        let assembled: BTreeSet<&Path> = folders.collect();
        let mut unsourced = disclosure::unsupplied(manifest, is_fetchable).into_iter();
        let lacks_files = unsourced.any(|path| {
            !assembled.contains(Path::new(path)) && !is_committed(&corpus.root().join(path))
        });
        let files = lacks_files.then(|| {
            format!(
                "the corpus {} has files that are in no commit and have no source that others can fetch; commit the data, or add a [[source]] to its manifest",
                manifest.name
            )
        });
        // The evidence holds a copy of the manifest, unless that lacks private texts.
        let is_withheld = !self.public && manifest.clips.iter().any(|it| !it.meta.is_empty());
        let is_lacking = is_withheld && !corpus.manifest_path().is_some_and(is_committed);
        let whole = is_lacking.then(|| {
            format!(
                "the manifest of {} is in no commit; commit it",
                manifest.name
            )
        });
        files.into_iter().chain(whole).collect()
    }

    /// The programs of the repository that `spec` finds only because of its author's own `PATH`.
    fn of_programs(&self, spec: &Spec) -> Vec<String> {
        let (top, is_own_path) = (self.project.top(), spec.env.contains_key("PATH"));
        let is_in_image = self.plan.conditions.container.is_some();
        let words = spec.commands().filter_map(|command| command.first());
        let words = words.filter(|word| is_searched(word) && !is_own_path && !is_in_image);
        let reason = |word: &String| {
            let path = self.project.found(spec, word)?;
            let is_pythons = path.parent()?.with_file_name("pyvenv.cfg").exists();
            let is_bench = path.canonicalize().ok() == self.project.bench.canonicalize().ok();
            let place = match is_bench {
                true => "{bench}".to_owned(),
                false => format!("./{}", relative(&self.project.folder, &path)),
            };
            (path.starts_with(top) && (!is_pythons || !spec.setup.is_empty())).then(|| {
                format!(
                    "{} finds {word} in the repository through your PATH; write {place} in its command",
                    spec.name
                )
            })
        };
        words.filter_map(reason).collect()
    }

    /// The `cwd` of `spec`, if a checkout would not have it. Git keeps no folder that has no tracked file.
    fn of_working_folder(&self, repository: &Repository, spec: &Spec) -> Option<String> {
        let (tool, name) = (&spec.name, spec.cwd.as_ref()?);
        // A folder that depends on the clip is not found here.
        let real = self.project.locate(spec, name).canonicalize().ok()?;
        if !real.starts_with(self.project.top()) {
            let is_everybodys = is_system(&real) || real.parent().is_none();
            return (!is_everybodys && self.plan.conditions.container.is_none()).then(|| {
                format!("{tool} {NO_FOLDER} ({name}); move that into the repository. If every machine has it, {DOUBT}")
            });
        }
        let declared = spec.files.keys().map(|it| self.project.locate(spec, it));
        let mut declared = declared.filter_map(|it| it.canonicalize().ok());
        let is_declared = declared.any(|it| it.starts_with(&real) || real.starts_with(&it));
        let is_built = || setup_names(self.plan, name) || is_newer(&real, self.began);
        let remedy = match has_setup(self.plan) {
            _ if is_declared || repository.tracks_below(&real) => return None,
            true if is_built() => return None,
            true => format!(". If `setup` makes it, {DOUBT}"),
            false => String::new(),
        };
        Some(format!(
            "{tool} {NO_FOLDER} ({name}); commit a file in it, or make it in `setup`{remedy}"
        ))
    }

    fn of_file(&self, repository: &Repository, spec: &Spec, name: &str) -> Option<String> {
        let path = self.project.locate(spec, name);
        let real = path.canonicalize().ok()?;
        let (tool, top) = (&spec.name, self.project.top());
        let is_own = !name.starts_with('/') && path.starts_with(&self.project.folder);
        let is_fetched = spec.sources.get(name).is_some_and(|source| match source {
            FileSource::Url { url }
            | FileSource::Archive { url, .. }
            | FileSource::Git { url, .. } => is_reachable(url),
            _ => false,
        });
        let is_named = spec.texts().iter().any(|text| text.contains(name));
        let is_built = || {
            is_newer(&real, self.began)
                || setup_names(self.plan, name)
                || real.strip_prefix(top).is_ok_and(is_like_a_build)
        };
        let is_given = (is_system(&real) && !is_own) || is_committed(repository, &real);
        if is_given || (is_fetched && (is_own || is_named)) || (has_setup(self.plan) && is_built())
        {
            return None;
        }
        let remedy = match (is_fetched, is_own && has_setup(self.plan)) {
            (true, _) => {
                return Some(format!(
                    "{tool} finds {name} by itself, outside the repository; move it into the project, or name it in the command"
                ));
            }
            (_, true) => format!(". If `setup` makes it, {DOUBT}"),
            _ => String::new(),
        };
        Some(format!(
            "the file {name} of {tool} is in no commit, and has no source that others can fetch; commit it, or give its `files` entry a sha256 and a source{remedy}"
        ))
    }
}

/// Whether the commit has the file at `path`, or every file of the folder there but Python's caches.
fn is_committed(repository: &Repository, path: &Path) -> bool {
    match path.symlink_metadata().is_ok_and(|found| found.is_dir()) {
        true if path.ends_with("__pycache__") || path.ends_with(".git") => true,
        true => benchclaim_types::fs::entries(path)
            .is_ok_and(|entries| entries.iter().all(|it| is_committed(repository, it))),
        false => repository.tracks(path),
    }
}
