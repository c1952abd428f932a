//! Hashing the files that a tool read, and telling what each is to it.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use benchclaim_claim::{Spec, UsedAs, UsedFile};
use benchclaim_exec::{Access, Trace};
use benchclaim_types::Bytes;
use rayon::prelude::*;

use super::leftovers::is_bytecode;
use super::reading::{CLOCK_LAG, Watch, was_changed_since};
use super::sight::{Sight, Used};
use crate::base::RunError;
use crate::site::packages::python_source;
use crate::site::supply::{Facts, Supplier};
use crate::site::used::is_system;

/// The names, less any version, of programs that only run what they are given.
const RUNTIMES: [&str; 16] = [
    "bash", "bun", "dash", "deno", "dotnet", "env", "java", "julia", "lua", "node", "perl", "php",
    "pypy", "python", "ruby", "sh",
];
/// The programs that choose among installed runtimes. Their own scripts are no engine.
const VERSION_MANAGERS: [&str; 8] = [
    "asdf", "goenv", "jenv", "mise", "nodenv", "pyenv", "rbenv", "volta",
];

/// Whether `path` is a version manager's own, and not in something that it has installed.
fn is_a_managers(path: &Path) -> bool {
    let has = |names: &[&str]| {
        let mut parts = path.iter().filter_map(|part| part.to_str());
        parts.any(|part| names.contains(&part.trim_start_matches('.')))
    };
    has(&VERSION_MANAGERS) && !has(&["versions", "installs"])
}

/// `route` with no `..` in it, and its other links as they are.
fn straightened(route: &Path) -> Option<PathBuf> {
    let climb = route.ancestors().find(|part| part.ends_with(".."));
    match climb {
        Some(climb) => Some(
            climb
                .canonicalize()
                .ok()?
                .join(route.strip_prefix(climb).ok()?),
        ),
        None => Some(route.components().collect()),
    }
}

/// Whether a file is not text, and so is something that a build made.
fn is_binary(path: &Path) -> bool {
    use std::io::Read;
    let mut head = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(1024).read_to_end(&mut head));
    read.is_ok() && head.contains(&0)
}

/// The largest file that is taken for a script or for settings.
const LARGEST_SCRIPT: Bytes = Bytes::mib(1);

/// Whether the text at `path` holds the whole path of the folder `top`.
fn names_folder(path: &Path, top: &Path) -> bool {
    let text = std::fs::read_to_string(path).unwrap_or_default();
    let is_in_name = |c: char| c.is_alphanumeric() || "._-".contains(c);
    let is_in_path = |c: char| is_in_name(c) || "})".contains(c);
    text.match_indices(&*top.to_string_lossy())
        .any(|(at, found)| {
            !text[..at].ends_with(is_in_path) && !text[at + found.len()..].starts_with(is_in_name)
        })
}

impl Watch<'_> {
    /// The files that the words of `spec`'s command name, and that this run has not written. They
    /// stand in for a trace.
    pub(super) fn named(&self, spec: &Spec) -> Vec<(PathBuf, Access)> {
        let parts = |c: char| c.is_whitespace() || "=,;<'\"".contains(c);
        let arguments = spec.command.iter().skip(1).chain(spec.env.values());
        let words = arguments.flat_map(|whole| whole.split(parts).chain([&**whole]));
        let paths = words.filter_map(|word| {
            self.site
                .context
                .project
                .locate(spec, word)
                .canonicalize()
                .ok()
        });
        let files: BTreeSet<_> = paths
            .filter(|it| it.is_file() && !was_changed_since(it, self.began + CLOCK_LAG))
            .collect();
        files
            .into_iter()
            .map(|path| (path, Access::default()))
            .collect()
    }

    /// Notes where the programs that `spec` started in `trace` are installed.
    pub(super) fn note_installations(&mut self, spec: &Spec, trace: &Trace) {
        let own = self.installations.entry(spec.name.clone()).or_default();
        if !self.site.venue.is_container() {
            let started = trace.starts.iter().map(|it| (&*it.name, &*it.path));
            let read = trace.files.iter().filter(|(_, access)| access.read);
            let read = read.map(|(path, _)| path.as_path());
            own.add(self.site.context.project, spec, started, read);
        }
    }

    /// Hashes and sorts the files that `spec` has `read`.
    pub(super) fn pin(
        &mut self,
        spec: &Spec,
        trace: &Trace,
        read: &[(PathBuf, Access)],
        sight: &mut Sight,
    ) -> Result<(), RunError> {
        let (project, declared) = (self.site.context.project, self.declared(spec));
        let (top, is_image) = (project.of(spec).top(), self.site.venue.is_container());
        let is_declared = |path: &Path| declared.iter().any(|it| path.starts_with(it));
        let own = [
            self.site.context.ledger.state_dir(),
            project.of(spec).bench.clone(),
        ];
        let own: Vec<_> = own
            .iter()
            .filter_map(|path| path.canonicalize().ok())
            .collect();
        let is_part = |path: &&PathBuf| {
            let is_elsewhere =
                path.starts_with(&self.scratch) || own.iter().any(|it| path.starts_with(it));
            let is_made = is_bytecode(path) || (self.leftovers.has(path) && !is_declared(path));
            // The digest of an image stands for all that is in it.
            let is_ours = !is_image || path.starts_with(top) || is_declared(path);
            is_ours && !is_elsewhere && !is_made && !path.iter().any(|part| part == ".git")
        };
        let paths: Vec<&PathBuf> = read.iter().map(|(path, _)| path).filter(is_part).collect();
        let hashes = &self.hashes;
        let hashed: Vec<_> = paths
            .par_iter()
            .filter_map(|path| Some((*path, hashes.of(path)?)))
            .collect();
        let started: HashMap<&PathBuf, &str> = trace
            .starts
            .iter()
            .map(|it| (&it.path, &*it.name))
            .collect();
        // A link may be pointed elsewhere, so a file is also pinned under each name that it was opened by.
        let mut routes = HashMap::<PathBuf, Vec<PathBuf>>::new();
        for (route, path) in &trace.routes {
            let source = |path: &Path| python_source(path).unwrap_or(path.to_owned());
            let (route, path) = (straightened(route).map(|it| source(&it)), source(path));
            let is_portable = |route: &PathBuf| route.starts_with(top) || !path.starts_with(top);
            let lasts = |route: &PathBuf| !route.starts_with(&self.scratch);
            let route = route.filter(|route| *route != path && is_portable(route) && lasts(route));
            routes.entry(path).or_default().extend(route);
        }
        let installations = self.installations.entry(spec.name.clone()).or_default();
        let name_of = |path: &Path| installations.name_of(project, spec, top, path);
        let supplier = Supplier {
            project,
            spec,
            top,
            installations,
        };
        let (now, mut unbuilt) = (SystemTime::now(), Vec::new());
        for (path, (mark, sha256, size)) in hashed {
            let (is_own, installed) = (path.starts_with(top), self.packages.of(path));
            let name = started.get(path).copied();
            let command = name
                .filter(|name| !is_own && project.command_of(spec, name).as_ref() == Some(path));
            let used_as = match (name, command) {
                (_, Some(_)) => UsedAs::Command,
                (Some(_), None) => UsedAs::Program,
                _ if installed.is_some() => UsedAs::Package,
                _ if is_system(path) && !is_own => UsedAs::System,
                // It names the folder that it was made in, and the interpreter is pinned itself.
                _ if path.ends_with("pyvenv.cfg") => UsedAs::System,
                _ => UsedAs::File,
            };
            let is_runtime = |name: &str| {
                RUNTIMES.contains(&name.trim_end_matches(|c: char| c == '.' || c.is_ascii_digit()))
            };
            let is_tracked =
                is_own && (spec.at.is_some() || self.repository.is_some_and(|it| it.tracks(path)));
            let file = UsedFile {
                used_as,
                path: command.map_or_else(|| name_of(path), Into::into),
                sha256,
                size,
            };
            if used_as != UsedAs::System && (self.began..=now).contains(&mark.modified) {
                sight.conduct.changed.push(file.path.clone());
            }
            // A baseline's checkout is new, so its files cannot name it.
            if is_tracked && spec.at.is_none() {
                let is_text = size <= LARGEST_SCRIPT && names_folder(path, top);
                let ways = routes.get(path).into_iter().flatten();
                let links = ways.flat_map(|route| route.ancestors()).filter(|part| {
                    part.starts_with(top) && part.read_link().is_ok_and(|it| it.is_absolute())
                });
                let holders = links.chain(is_text.then_some(path.as_path()));
                sight.unmovable.extend(holders.map(name_of));
            }
            let is_built = !spec.setup.is_empty()
                && (name.is_some() || installed.is_some() || is_binary(path));
            if is_own && !is_tracked && !is_built && !is_declared(path) {
                unbuilt.push(path.as_path());
            }
            sight.reads_today |=
                spec.at.is_some() && !is_own && self.repository.is_some_and(|it| it.tracks(path));
            let is_engine_like = |name| !is_runtime(name) && !is_a_managers(path);
            let was_set_up =
                !spec.setup.is_empty() && was_changed_since(path, self.prepared + CLOCK_LAG);
            let facts = Facts {
                path,
                file: &file,
                started_as: name,
                installed: installed.as_ref(),
                is_given: is_tracked || is_declared(path),
                is_fresh: was_changed_since(path, self.prepared + CLOCK_LAG),
                is_a_managers: is_a_managers(path),
            };
            let used = Used {
                supply: supplier.of(&facts, &mut self.packages),
                file,
                mark: Some(mark),
                is_installed: !is_own
                    && (was_set_up
                        || name.is_some_and(|name| !is_system(path) && is_engine_like(name))
                        || installed.as_ref().is_some_and(|it| it.is_local)),
                is_loose: used_as == UsedAs::File && !is_tracked && !is_declared(path),
            };
            let is_by_path = !matches!(used_as, UsedAs::System | UsedAs::Command);
            for route in routes
                .get(path)
                .into_iter()
                .flatten()
                .filter(|_| is_by_path)
            {
                let mut twin = used.clone();
                twin.file.path = name_of(route);
                twin.is_loose = false;
                sight.used.push(twin);
            }
            sight.used.push(used);
            sight.packages.extend(installed.map(|it| it.package));
        }
        if let Some(repository) = self.repository {
            sight.untracked.extend(repository.untracked(unbuilt)?);
        }
        Ok(())
    }
}
