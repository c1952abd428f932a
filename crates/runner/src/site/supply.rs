//! How a stranger would get each file that a tool used.

use std::path::{Path, PathBuf};

use benchclaim_claim::{PythonNeeds, Spec, UsedAs, UsedFile};
use benchclaim_types::fs::{entries, has_ending};
use serde::{Deserialize, Serialize};

use super::Project;
use super::installations::Installations;
use super::packages::{Installed, Packages, site_of};
use super::used::is_system;

/// The folders that builds and package managers fill, and leave alone when they are up to date.
const BUILD_FOLDERS: [&str; 9] = [
    "_build",
    "bin",
    "build",
    "dist",
    "node_modules",
    "obj",
    "out",
    "target",
    "vendor",
];
/// What Python reads of its packages as it starts or looks for plug-ins, whether or not a tool uses them.
const START_UP: [&str; 6] = [
    "__editable__",
    "_distutils_hack",
    "_virtualenv",
    "entry_points.txt",
    "sitecustomize",
    "usercustomize",
];

/// The user's settings for git, which every tool that heeds `.gitignore` reads, and everybody has their own of.
const GIT_SETTINGS: [&str; 2] = ["{home}/.gitconfig", "{home}/.config/git/"];

/// Where a stranger gets one file.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Supply {
    /// It comes with the commit, the system or an installation, or `files` answers for it.
    Given,
    /// It is a program of this name, which the stranger installs.
    Program(String),
    /// It comes with this part of a Python environment.
    Python(Box<PythonNeeds>),
    /// It is of this Python package, which no index is known to have.
    LocalPackage(String),
    /// Only a `setup` could make it.
    Lacking {
        /// Whether it looks like the product of one.
        looks_built: bool,
    },
}

/// What is known of one file that a tool used.
pub(crate) struct Facts<'a> {
    pub(crate) path: &'a Path,
    pub(crate) file: &'a UsedFile,
    /// The name that it was started by, if it was.
    pub(crate) started_as: Option<&'a str>,
    pub(crate) installed: Option<&'a Installed>,
    /// Whether git tracks it, or `files` names it.
    pub(crate) is_given: bool,
    /// Whether it was written since the setup commands began.
    pub(crate) is_fresh: bool,
    /// Whether it is a version manager's own.
    pub(crate) is_a_managers: bool,
}

/// Whether a file of the repository that git lacks is of a kind that a build makes.
pub(crate) fn is_like_a_build(inside: &Path) -> bool {
    let name = inside.file_name().unwrap_or_default().to_string_lossy();
    inside
        .iter()
        .any(|part| BUILD_FOLDERS.iter().any(|it| part == *it))
        || has_ending(
            inside,
            &["class", "dll", "dylib", "jar", "node", "so", "wasm"],
        )
        || name.contains(".so.")
}

/// The version that a folder such as `python3.12` on the way to `path` names.
fn python_version(path: &Path) -> Option<String> {
    let mut versions = path
        .iter()
        .filter_map(|part| part.to_str()?.strip_prefix("python"));
    let is_version = |text: &&str| {
        text.split_once('.').is_some_and(|(major, minor)| {
            major.parse::<u8>().is_ok() && minor.parse::<u8>().is_ok()
        })
    };
    versions.rfind(is_version).map(Into::into)
}

/// Tells the supply of the files of one tool.
pub(crate) struct Supplier<'a> {
    pub(crate) project: &'a Project,
    pub(crate) spec: &'a Spec,
    pub(crate) top: &'a Path,
    pub(crate) installations: &'a Installations,
}

impl Supplier<'_> {
    pub(crate) fn of(&self, facts: &Facts<'_>, packages: &mut Packages) -> Supply {
        let (path, is_own) = (facts.path, facts.path.starts_with(self.top));
        let environment = self.installations.environment_of(path);
        if facts.is_given
            || GIT_SETTINGS
                .iter()
                .any(|it| facts.file.path.starts_with(it))
        {
            return Supply::Given;
        }
        // An environment in the repository is the business of the tool's own setup, if it has one.
        if is_own && environment.is_some() && !self.spec.setup.is_empty() {
            return Supply::Lacking { looks_built: true };
        }
        if let Some(folder) = environment.filter(|_| path.ends_with("pyvenv.cfg")) {
            return self.environment(folder);
        }
        let script = facts.started_as.and_then(|_| packages.of_program(path));
        if let Some(installed) = facts
            .installed
            .or(script.as_ref())
            .filter(|it| it.is_python)
        {
            return self.python_package(facts, installed);
        }
        let is_stray = site_of(path).is_some() && !is_start_up(path) && !is_system(path);
        let is_shim = path.parent().is_some_and(|it| it.ends_with("shims"));
        match (facts.started_as, facts.file.used_as) {
            (Some(name), UsedAs::Command) if !facts.is_a_managers || is_shim => {
                Supply::Program(name.to_owned())
            }
            (_, UsedAs::Command | UsedAs::System) => Supply::Given,
            _ if !is_stray && environment.is_some() => Supply::Given,
            _ if !is_stray && !is_own && (is_system(path) || self.installations.hold(path)) => {
                Supply::Given
            }
            _ => Supply::Lacking {
                looks_built: facts.is_fresh
                    || path
                        .strip_prefix(self.top)
                        .is_ok_and(|inside| facts.started_as.is_some() || is_like_a_build(inside)),
            },
        }
    }

    /// A replay makes the virtual environment at `folder` again if the tool reaches it by its path.
    fn environment(&self, folder: &Path) -> Supply {
        let name = self.project.name_of(self.spec, self.top, folder);
        let is_named = || self.spec.texts().iter().any(|text| text.contains(&name));
        if !folder.starts_with(self.top) && !is_named() {
            return Supply::Given;
        }
        let libraries = entries(&folder.join("lib")).unwrap_or_default();
        let mut needs = PythonNeeds::default();
        needs.version = libraries.iter().find_map(|it| python_version(it));
        needs.folder = Some(name);
        Supply::Python(Box::new(needs))
    }

    fn python_package(&self, facts: &Facts<'_>, installed: &Installed) -> Supply {
        let mut needs = PythonNeeds::default();
        needs.version = python_version(facts.path);
        needs.programs.extend(facts.started_as.map(Into::into));
        let origin = installed.origin.as_deref();
        let folder = origin.and_then(|url| url.strip_prefix("file://"));
        let folder =
            folder.and_then(|it| PathBuf::from(it.replace("%20", " ")).canonicalize().ok());
        match (origin, folder.filter(|it| it.starts_with(self.top))) {
            (_, Some(folder)) => {
                let name = self.project.name_of(self.spec, self.top, &folder);
                needs
                    .projects
                    .push(if name.is_empty() { ".".into() } else { name });
            }
            _ if is_start_up(facts.path) => return Supply::Given,
            (Some(_), _) if facts.is_fresh => return Supply::Lacking { looks_built: true },
            (Some(_), _) => return Supply::LocalPackage(installed.package.name.clone()),
            (None, _) => needs.packages.push(installed.package.clone()),
        }
        Supply::Python(Box::new(needs))
    }
}

fn is_start_up(path: &Path) -> bool {
    let mut parts = path.iter().filter_map(|part| part.to_str());
    has_ending(path, &["pth"]) && path.parent() == site_of(path)
        || parts.any(|part| START_UP.iter().any(|it| part.starts_with(it)))
}
