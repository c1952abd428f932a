//! The folders that come with the programs which a tool starts, and how a line names files in them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use benchclaim_claim::Spec;
use benchclaim_exec::install_roots;

use super::Project;
use super::used::INSTALLATION;
use crate::base::paths::slashed;

/// The folders that differ from machine to machine only as the system does.
const COMMON: [&str; 10] = [
    "/dev",
    "/gnu/store",
    "/nix/store",
    "/opt/homebrew",
    "/proc",
    "/snap",
    "/sys",
    "/usr/local/etc",
    "/usr/local/ssl",
    "/var/run",
];
const LOCAL: &str = "/usr/local";

/// The installations of one tool's programs.
#[derive(Default)]
pub(crate) struct Installations {
    /// Each folder or file, with the word of a command that leads to it, if one may be published.
    roots: Vec<(PathBuf, Option<String>)>,
    /// The folders of the virtual environments among them.
    environments: BTreeSet<PathBuf>,
    /// The names that have been looked up.
    names: BTreeSet<String>,
}

impl Installations {
    /// Adds those of the programs that `spec` has `started`, each by its name and its real path, and
    /// of the virtual environments whose settings it has `read`.
    pub(crate) fn add<'p>(
        &mut self,
        project: &Project,
        spec: &Spec,
        started: impl Iterator<Item = (&'p str, &'p Path)>,
        read: impl Iterator<Item = &'p Path>,
    ) {
        let top = project.of(spec).top();
        let words: Vec<_> = spec.commands().filter_map(|it| it.first()).collect();
        let mut names: Vec<&str> = words.iter().map(|word| word.as_str()).collect();
        for (name, path) in started {
            names.push(name);
            if path.starts_with(LOCAL) && self.names.insert(LOCAL.into()) {
                self.roots.push((LOCAL.into(), None));
            }
        }
        for name in names.into_iter().filter(|name| is_searched(name)) {
            if self.names.insert(name.to_owned())
                && let Some(program) = project.found(spec, name)
            {
                self.add_roots(&program, Some(name), top);
            }
        }
        let settings = read.filter(|path| path.ends_with("pyvenv.cfg"));
        for folder in settings.filter_map(Path::parent) {
            if self.environments.insert(folder.to_owned()) {
                let leads_there = |word: &&&String| {
                    !word.starts_with(['/', '{']) && project.locate(spec, word).starts_with(folder)
                };
                let word = words.iter().find(leads_there).map(|word| word.as_str());
                self.add_roots(&folder.join("bin/python"), word, top);
            }
        }
    }

    fn add_roots(&mut self, program: &Path, word: Option<&str>, top: &Path) {
        let roots = install_roots(program).into_iter();
        let outside = roots.filter(|root| !root.starts_with(top) && !top.starts_with(root));
        (self.roots).extend(outside.map(|root| (root, word.map(str::to_owned))));
    }

    /// Whether somebody who installs the tool's programs gets the file at `path`.
    pub(crate) fn hold(&self, path: &Path) -> bool {
        COMMON.iter().any(|folder| path.starts_with(folder))
            || self.roots.iter().any(|(root, _)| path.starts_with(root))
    }

    /// The virtual environment that holds `path`.
    pub(crate) fn environment_of(&self, path: &Path) -> Option<&Path> {
        let mut folders = self.environments.iter().map(PathBuf::as_path);
        folders.find(|folder| path.starts_with(folder))
    }

    /// How a line names the file at `path`, which `spec` used. Outside the project and the user's own
    /// folders, a file of an installation is named from that installation, and not from the machine's root.
    pub(crate) fn name_of(
        &self,
        project: &Project,
        spec: &Spec,
        top: &Path,
        path: &Path,
    ) -> String {
        let plain = project.name_of(spec, top, path);
        let within = |(root, word): &(PathBuf, Option<String>)| {
            let rest = slashed(path.strip_prefix(root.parent()?).ok()?);
            let word = word.as_ref().filter(|_| path.starts_with(root))?;
            Some(project.lightly_scrubbed(spec, &format!("{INSTALLATION}{word}}}/{rest}")))
        };
        match plain.starts_with('/') && !plain.starts_with(LOCAL) {
            true => self.roots.iter().find_map(within).unwrap_or(plain),
            false => plain,
        }
    }
}

/// Whether the first `word` of a command is looked for on `PATH`.
pub(crate) fn is_searched(word: &str) -> bool {
    !word.is_empty() && !word.contains(['/', '\\', '{', '}'])
}
