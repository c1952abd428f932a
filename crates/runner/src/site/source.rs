//! Which commit a claim is made from, and whether the files that it uses are that commit's.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use benchclaim_claim::{Plan, Source};
use benchclaim_ledger::Ledger;
use benchclaim_types::fs::has_ending;
use benchclaim_types::git::{self, git};
use benchclaim_types::{Digest, Hasher};
use wildmatch::WildMatch;

use super::Project;
use super::pins::pinned;
use super::remote::public_url;
use crate::base::paths::{first_few, relative, slashed};
use crate::base::{RunError, Warning};

/// The git repository around a project.
pub(crate) struct Repository {
    top: PathBuf,
    commit: String,
    /// Paths from the top that are never part of the source: the ledger, its evidence and state.
    exempt: Vec<String>,
    /// The project's folder.
    folder: PathBuf,
    /// Patterns, from that folder, of the paths that do not count for a release.
    ignored: Vec<String>,
    /// Paths, from that folder, that count in another way.
    apart: Vec<String>,
    /// The tracked files, once they have been asked for.
    tracked: OnceLock<HashSet<PathBuf>>,
    /// Those of them that differ from the commit, once they have been asked for.
    changed: OnceLock<Option<HashSet<PathBuf>>>,
}

/// How every badge that `bench report` writes begins, and a part that no other picture has.
const BADGE: [&str; 2] = ["<svg ", r#"<clipPath id="round">"#];

/// The names of files and folders that hold documentation.
const DOCUMENTS: [&str; 8] = [
    "readme",
    "changelog",
    "changes",
    "contributing",
    "license",
    "news",
    "doc",
    "docs",
];
/// The endings of source files that a compiler turns into a program, headers first.
const COMPILED: [&str; 9] = ["h", "hpp", "c", "cc", "cpp", "go", "rs", "swift", "zig"];

fn is_markdown(path: &Path) -> bool {
    has_ending(path, &["md", "markdown"])
}

/// `path` with links followed in its folder only, so that it need not exist.
fn real(path: &Path) -> Option<PathBuf> {
    match path.file_name() {
        Some(name) => Some(
            benchclaim_types::fs::folder_of(path)
                .canonicalize()
                .ok()?
                .join(name),
        ),
        None => path.canonicalize().ok(),
    }
}

impl Repository {
    /// The repository of `project`, if there is one and it has a commit.
    pub(crate) fn around(project: &Project, ledger: &Ledger) -> Option<Self> {
        let top = Path::new(&git(&project.folder, ["rev-parse", "--show-toplevel"]).ok()?)
            .canonicalize()
            .ok()?;
        let commit = git(&top, ["rev-parse", "--verify", "HEAD"]).ok()?;
        let mut repository = Self {
            top,
            commit,
            exempt: Vec::new(),
            folder: project.folder.clone(),
            ignored: Vec::new(),
            apart: Vec::new(),
            tracked: OnceLock::new(),
            changed: OnceLock::new(),
        };
        let usual = Ledger::at(project.folder.join("ledger.jsonl"));
        let own = |ledger: &Ledger| {
            [
                ledger.path().to_owned(),
                ledger.evidence().folder().to_owned(),
                ledger.state_dir(),
            ]
        };
        repository.exempt = [ledger, &usual]
            .into_iter()
            .flat_map(own)
            .filter_map(|path| repository.inside(&path))
            .collect();
        Some(repository)
    }

    /// The same repository, in which `files` and `patterns` do not count for a release.
    pub(crate) fn ignoring(mut self, files: &[PathBuf], patterns: &[String]) -> Self {
        let plain = |pattern: &String| {
            pattern
                .replace('\\', "/")
                .trim_start_matches("./")
                .trim_matches('/')
                .to_owned()
        };
        let files = files
            .iter()
            .filter_map(|path| real(path))
            .map(|path| relative(&self.folder, &path));
        self.apart.extend(files);
        self.ignored.extend(patterns.iter().map(plain));
        self
    }

    /// Whether a tracked `path` may be a part of an engine, whatever `[release] ignore` says.
    /// Markdown that a tool reads is among its pins.
    fn is_source(&self, path: &str) -> bool {
        let whole = self.top.join(path);
        let is_badge = || {
            let text = benchclaim_types::fs::read_text(&whole).unwrap_or_default();
            text.starts_with(BADGE[0]) && text.contains(BADGE[1])
        };
        let is_prose = is_markdown(&whole) || (has_ending(&whole, &["svg"]) && is_badge());
        !(self.is_exempt(path) || is_prose || self.apart.contains(&relative(&self.folder, &whole)))
    }

    fn is_ignored(&self, path: &str) -> bool {
        let own = relative(&self.folder, &self.top.join(path));
        self.ignored.iter().any(|pattern| {
            let pattern = WildMatch::new(pattern);
            Path::new(&own)
                .ancestors()
                .any(|part| pattern.matches(&part.to_string_lossy()))
        })
    }

    /// Whether a tracked `path` counts for a release.
    fn counts(&self, path: &str) -> bool {
        self.is_source(path) && !self.is_ignored(path)
    }

    /// Whether `path` is Markdown that may be a tool's data, since it is not plainly documentation.
    fn may_be_read(&self, path: &str) -> bool {
        let name = |part: &str| part.split('.').next().unwrap_or_default().to_lowercase();
        let whole = self.top.join(path);
        let quotes_a_claim =
            || benchclaim_types::fs::read_text(&whole).is_ok_and(|it| it.contains("bench:claim"));
        is_markdown(&whole)
            && !path
                .split('/')
                .any(|part| DOCUMENTS.contains(&&*name(part)))
            && !quotes_a_claim()
    }

    /// The digest of the tracked files that count, as they are in the working tree.
    pub(crate) fn code(&self) -> Result<Digest, RunError> {
        let index = self.git(&["ls-files", "--stage", "-z"])?;
        let entry = |entry: &'_ str| {
            let (about, path) = entry.split_once('\t')?;
            let mode = if about.starts_with("100755") { "x" } else { "" };
            Some((path.to_owned(), [mode, about.split(' ').nth(1)?].concat()))
        };
        let mut blobs: BTreeMap<_, _> = index.split('\0').filter_map(entry).collect();
        blobs.retain(|path, _| self.counts(path));
        for path in self.changes(&[])?.into_iter().filter(|it| self.counts(it)) {
            let whole = self.top.join(&path);
            match whole.is_dir() {
                true => blobs.insert(
                    path,
                    git(
                        &whole,
                        [
                            "describe",
                            "--always",
                            "--abbrev=64",
                            "--dirty",
                            "--exclude=*",
                        ],
                    )
                    .unwrap_or_default(),
                ),
                false if whole.exists() => {
                    let runs = benchclaim_exec::find_program(
                        &whole.to_string_lossy(),
                        &self.top,
                        "".as_ref(),
                    );
                    let mode = if runs.is_some() { "x" } else { "" };
                    blobs.insert(
                        path.clone(),
                        mode.to_owned() + &self.git(&["hash-object", "--", &path])?,
                    )
                }
                false => blobs.remove(&path),
            };
        }
        let lines = blobs.iter().map(|(path, blob)| format!("{blob} {path}\0"));
        Ok(Digest::of(lines.collect::<String>()))
    }

    /// The files in which the working tree differs from the index or from a `commit`.
    fn changes(&self, commit: &[&str]) -> Result<Vec<String>, RunError> {
        let diff = [
            "-c",
            "diff.autoRefreshIndex=true",
            "diff",
            "--name-only",
            "--no-renames",
            "--no-relative",
            "--ignore-submodules=untracked",
            "-z",
        ];
        let names = self.git(&[&diff, commit, &["--"]].concat())?;
        Ok(names.split_terminator('\0').map(Into::into).collect())
    }

    /// The files that are `wanted` and have changed since `commit`, if this clone has that commit.
    fn since(&self, commit: &str, wanted: impl Fn(&str) -> bool) -> Option<Vec<String>> {
        let all = git::is_commit_id(commit).then(|| self.changes(&[commit]).ok())??;
        Some(all.into_iter().filter(|path| wanted(path)).collect())
    }

    /// Those that count for a release.
    pub(crate) fn changes_since(&self, commit: &str) -> Option<Vec<String>> {
        self.since(commit, |path| self.counts(path))
    }

    /// Those that a release must also mind where no trace shows which Markdown a tool reads.
    pub(crate) fn unseen_changes_since(&self, commit: &str) -> Option<Vec<String>> {
        self.since(commit, |path| {
            self.may_be_read(path) && !self.is_ignored(path)
        })
    }

    /// Those that may be a part of an engine that `is_traced` or not, by their whole paths. A change
    /// cannot exempt its own files, so `[release] ignore` has no say.
    pub(crate) fn source_changes_since(
        &self,
        commit: &str,
        is_traced: bool,
    ) -> Option<Vec<PathBuf>> {
        let changed = self.since(commit, |it| {
            self.is_source(it) || (!is_traced && self.may_be_read(it))
        })?;
        Some(changed.iter().map(|path| self.top.join(path)).collect())
    }

    /// The engine's program and a source file that is newer, if the program seems to be a stale build.
    /// After a `setup`, only a header that the build has overlooked can be newer.
    fn stale_build(&self, project: &Project, plan: &Plan) -> Option<Warning> {
        let (engine, age) = (plan.engine()?, |path: &Path| {
            path.metadata().ok()?.modified().ok()
        });
        let name = &engine.pins.as_ref()?.programs.first()?.path;
        let program = project.locate(&engine.spec, name).canonicalize().ok()?;
        let built =
            age(&program).filter(|_| program.starts_with(&self.top) && !self.tracks(&program))?;
        let endings = &COMPILED[..if engine.spec.setup.is_empty() {
            COMPILED.len()
        } else {
            2
        }];
        let sources = self
            .tracked
            .get()?
            .iter()
            .filter(|it| has_ending(it, endings));
        let newer = sources
            .filter(|it| age(it) > Some(built))
            .filter_map(|it| self.inside(it));
        Some(Warning::Stale(
            name.clone(),
            newer.filter(|it| self.counts(it)).min()?,
        ))
    }

    /// Whether git tracks the file at the whole `path`.
    pub(crate) fn tracks(&self, path: &Path) -> bool {
        path.starts_with(&self.top) && self.tracked_files().contains(path)
    }

    /// Whether git tracks any file below the whole path `folder`.
    pub(crate) fn tracks_below(&self, folder: &Path) -> bool {
        self.tracked_files().iter().any(|it| it.starts_with(folder))
    }

    fn tracked_files(&self) -> &HashSet<PathBuf> {
        let list = || {
            let names = self
                .git(&["ls-files", "--recurse-submodules", "-z"])
                .unwrap_or_default();
            names.split('\0').map(|name| self.top.join(name)).collect()
        };
        self.tracked.get_or_init(list)
    }

    /// Whether the commit has the file at the whole `path`, as it is now.
    pub(crate) fn has_committed(&self, path: &Path) -> bool {
        let list = || {
            let diff = [
                "diff",
                "--name-only",
                "--no-renames",
                "--no-relative",
                "-z",
                "HEAD",
                "--",
            ];
            let names = self.git(&diff).ok()?;
            Some(
                names
                    .split_terminator('\0')
                    .map(|name| self.top.join(name))
                    .collect(),
            )
        };
        let is_same = |changed: &HashSet<_>| !path.ancestors().any(|it| changed.contains(it));
        self.tracks(path) && self.changed.get_or_init(list).as_ref().is_some_and(is_same)
    }

    /// Those of the whole `paths` that lie in the repository, and that git neither tracks nor ignores.
    pub(crate) fn untracked<'p>(
        &self,
        paths: impl IntoIterator<Item = &'p Path>,
    ) -> Result<Vec<String>, RunError> {
        let loose = paths.into_iter().filter(|path| !self.tracks(path));
        let names: Vec<String> = loose.filter_map(|path| self.inside(path)).collect();
        let mut untracked = Vec::new();
        for names in names.chunks(200) {
            let flags = ["ls-files", "--others", "--exclude-standard", "-z", "--"].into_iter();
            let listed = self.git(
                &flags
                    .chain(names.iter().map(String::as_str))
                    .collect::<Vec<_>>(),
            )?;
            untracked.extend(listed.split_terminator('\0').map(String::from));
        }
        Ok(untracked)
    }

    /// `path` from the top, if it is in the repository.
    fn inside(&self, path: &Path) -> Option<String> {
        real(path)?.strip_prefix(&self.top).ok().map(slashed)
    }

    fn is_exempt(&self, path: &str) -> bool {
        self.exempt
            .iter()
            .any(|exempt| Path::new(path).starts_with(exempt))
    }

    fn git(&self, arguments: &[&str]) -> Result<String, RunError> {
        Ok(git(&self.top, arguments)?)
    }

    /// Whether `ls-files` with `flags` lists anything at `path`.
    fn lists(&self, flags: &[&str], path: &str) -> Result<bool, RunError> {
        let path = if path.is_empty() { "." } else { path };
        let listed = self.git(&[&["ls-files"], flags, &["--", path]].concat())?;
        Ok(!listed.is_empty())
    }

    /// The changes that git has been told to overlook, in a nested submodule or by a mark in the index.
    fn hidden_changes(&self) -> Result<Vec<String>, RunError> {
        let mut changed = Vec::new();
        if self.top.join(".gitmodules").exists() {
            let each =
                r#"git diff --quiet --ignore-submodules=untracked HEAD || echo "$displaypath""#;
            let names = self.git(&["submodule", "--quiet", "foreach", "--recursive", each])?;
            changed.extend(names.lines().map(String::from));
        }
        for entry in self.git(&["ls-files", "-vsz"])?.split('\0') {
            if let Some((about, path)) = entry.split_once('\t')
                && let [mark, _, blob, _] = Vec::from_iter(about.split(' '))[..]
                && matches!(mark, "h" | "s" | "S")
                && !self.is_exempt(path)
                && self
                    .top
                    .join(path)
                    .symlink_metadata()
                    .is_ok_and(|it| it.is_file())
                && self.git(&["hash-object", "--", path])? != blob
            {
                changed.push(path.to_owned());
            }
        }
        Ok(changed)
    }

    /// The files that differ from the commit, or that the plan needs and the commit lacks.
    fn dirt(
        &self,
        project: &Project,
        plan: &Plan,
        inputs: &[&Path],
    ) -> Result<Vec<String>, RunError> {
        let status = self.git(&[
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "--untracked-files=no",
            "--ignore-submodules=untracked",
        ])?;
        let changed = status.split('\0').filter_map(|entry| entry.get(3..));
        let mut dirt: Vec<String> = changed
            .filter(|path| !self.is_exempt(path))
            .map(Into::into)
            .collect();
        dirt.extend(self.hidden_changes()?);

        // What git ignores is built or fetched, unless it is declared with no hash to check it by.
        let mut needed: Vec<PathBuf> = inputs.iter().map(|path| path.to_path_buf()).collect();
        for (spec, pins) in pinned(plan).filter(|(spec, _)| spec.at.is_none()) {
            for (path, _) in spec.files.iter().filter(|(_, pin)| pin.is_none()) {
                match self.inside(&project.locate(spec, path)) {
                    Some(inside)
                        if self.lists(&["--cached", "--recurse-submodules"], &inside)? =>
                    {
                        needed.push(self.top.join(inside))
                    }
                    _ => dirt.push(path.clone()),
                }
            }
            let built = !spec.setup.is_empty();
            let programs = pins
                .programs
                .iter()
                .filter(|pin| !built && pin.path != "{bench}");
            needed.extend(programs.map(|pin| project.locate(spec, &pin.path)));
        }
        for path in needed.iter().filter_map(|path| self.inside(path)) {
            if self.lists(&["--others", "--exclude-standard"], &path)? {
                dirt.push(path);
            }
        }
        dirt.sort_unstable();
        dirt.dedup();
        Ok(dirt)
    }

    /// The URL of a remote, and whether one of its branches is known to hold the commit.
    fn remote(&self) -> Result<(Option<String>, bool), RunError> {
        let (commit, format) = (&self.commit, "--format=%(refname)");
        let holders = self.git(&["for-each-ref", "--contains", commit, format, "refs/remotes"])?;
        let remotes = self.git(&["remote"])?;
        let candidates = remotes.lines().filter_map(|name| {
            let url = self.git(&["config", "--get", &format!("remote.{name}.url")]);
            let url = public_url(&url.ok()?)?;
            let holds = holders
                .lines()
                .any(|holder| holder.starts_with(&format!("refs/remotes/{name}/")));
            Some((holds, name == "origin", url))
        });
        Ok(candidates
            .max()
            .map_or((None, false), |(holds, _, url)| (Some(url), holds)))
    }

    /// Writes the source and the manifest's place into a pinned plan, and says what would keep a
    /// stranger from replaying it. `config` and `manifest` are the files that the plan came from.
    pub(crate) fn describe(
        &self,
        project: &Project,
        plan: &mut Plan,
        config: &Path,
        manifest: Option<&Path>,
    ) -> Result<Vec<Warning>, RunError> {
        let inputs: Vec<&Path> = manifest.into_iter().chain([config]).collect();
        let dirt = self.dirt(project, plan, &inputs)?;
        let (repository, reachable) = self.remote()?;
        let mut tree = Hasher::default();
        for entry in self
            .git(&["ls-tree", "-r", "-z", &self.commit])?
            .split('\0')
        {
            if entry
                .split_once('\t')
                .is_some_and(|(_, path)| !self.is_exempt(path))
            {
                tree.update(entry);
                tree.update([0]);
            }
        }
        plan.corpus.manifest = manifest
            .and_then(|path| self.inside(path))
            .map(|path| relative(&project.folder, &self.top.join(path)));
        plan.source = Some(Source {
            repository,
            commit: self.commit.clone(),
            dirty: !dirt.is_empty(),
            folder: relative(&self.top, &project.folder),
            tree: tree.finish(),
            code: Some(self.code()?),
        });
        let dirty = (!dirt.is_empty()).then(|| Warning::Dirty(first_few(dirt)));
        Ok(dirty
            .into_iter()
            .chain(self.stale_build(project, plan))
            .chain((!reachable).then_some(Warning::Unreachable))
            .collect())
    }
}

/// The path of a manifest from a project that is not in git, if it lies within the project.
pub(crate) fn within(project: &Project, manifest: &Path) -> Option<String> {
    real(manifest)?
        .strip_prefix(&project.folder)
        .ok()
        .map(slashed)
}
