//! The folder that tools run in, and the words that stand for this machine's paths in a line.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use benchclaim_claim::Spec;
use benchclaim_types::{fs, slots};

use super::Enclosure;
use crate::base::RunError;

/// Where a plan's commands run.
#[derive(Clone, Debug)]
pub struct Project {
    pub(crate) folder: PathBuf,
    /// What `{bench}` runs.
    pub(crate) bench: PathBuf,
    pub(crate) home: Option<PathBuf>,
    /// Where a baseline runs.
    pub(crate) earlier: Option<Arc<Earlier>>,
    /// If this is set, setup commands are confined to it.
    pub(crate) enclosure: Option<Arc<Enclosure>>,
    pub(crate) provided: Arc<Provided>,
}

/// What a replay gives the tools of a line, beside their checkout.
#[derive(Debug, Default)]
pub(crate) struct Provided {
    /// The folder that comes first on the `PATH` of a tool, by the tool's name.
    pub(crate) programs: BTreeMap<String, PathBuf>,
    /// The files and folders that confined tools may read.
    pub(crate) shown: Vec<PathBuf>,
    /// Those that confined setup commands may read.
    pub(crate) shown_to_setup: Vec<PathBuf>,
}

impl Provided {
    /// Whether confined tools may read `path`.
    pub(crate) fn shows(&self, path: &Path) -> bool {
        self.shown.iter().any(|shown| path.starts_with(shown))
    }
}

/// A second project in one run: the same at an earlier commit, or a challenger's own.
#[derive(Debug)]
pub(crate) struct Earlier {
    pub(crate) project: Project,
    /// The tools that run in it although they name no commit. They are the rivals of a challenge.
    pub(crate) rivals: Vec<String>,
    /// Its folder, if that is its own to remove.
    pub(crate) _checkout: Option<tempfile::TempDir>,
}

impl Project {
    /// The project whose `bench.toml` is `config`. `bench` is the running program, whose `main`
    /// must begin with [`launcher_entry`](crate::launcher_entry).
    pub fn of_config(config: &Path, bench: &Path) -> Result<Self, RunError> {
        Self::at(fs::folder_of(config), bench)
    }

    pub(crate) fn at(folder: &Path, bench: &Path) -> Result<Self, RunError> {
        Ok(Self {
            folder: folder.canonicalize().map_err(RunError::io(folder))?,
            bench: bench.to_owned(),
            earlier: None,
            enclosure: None,
            provided: Arc::default(),
            home: env::home_dir().filter(|home| home.parent().is_some()),
        })
    }

    /// The project that `spec` runs in: this one, unless it is a baseline or a challenger's rival.
    pub(crate) fn of(&self, spec: &Spec) -> &Self {
        self.earlier
            .as_ref()
            .filter(|earlier| spec.at.is_some() || earlier.rivals.contains(&spec.name))
            .map_or(self, |earlier| &earlier.project)
    }

    /// The `PATH` of `spec`. For a baseline, folders of this project become those of its own.
    pub(crate) fn search_path(&self, spec: &Spec, path: OsString) -> OsString {
        let own = &self.of(spec).folder;
        let moved = |folder: PathBuf| {
            folder
                .strip_prefix(&self.folder)
                .map(|inside| own.join(inside))
                .unwrap_or(folder)
        };
        let first = self.provided.programs.get(&spec.name).cloned();
        if *own == self.folder && first.is_none() {
            path
        } else {
            let folders = first.into_iter().chain(env::split_paths(&path).map(moved));
            env::join_paths(folders).unwrap_or(path)
        }
    }

    /// `template` with this machine's paths, the tool's secrets and the words that `more` knows.
    ///
    /// What is put in is not read again, and a word that nobody knows is left as it is.
    pub(crate) fn expand(
        &self,
        spec: &Spec,
        template: &str,
        more: &dyn Fn(&str) -> Option<OsString>,
    ) -> OsString {
        let value = |word: &str| match word {
            "bench" => Some(self.bench.clone().into()),
            "project" => Some(self.folder.clone().into()),
            "tmp-folder" => Some(env::temp_dir().components().collect::<PathBuf>().into()),
            "home" => self.home.clone().map(Into::into),
            _ if word.starts_with("secret:") => secret(spec, word),
            _ => more(word),
        };
        slots::filled(template, value).collect()
    }

    /// The file that `path`, from one of `spec`'s texts, names.
    pub(crate) fn locate(&self, spec: &Spec, path: &str) -> PathBuf {
        let own = self.of(spec);
        own.folder.join(own.expand(spec, path, &|_| None))
    }
}

/// The value of the placeholder `word`, if that is `secret:NAME` for one of the secrets that `spec` lists.
pub(crate) fn secret(spec: &Spec, word: &str) -> Option<OsString> {
    let name = word.strip_prefix("secret:")?;
    env::var_os(spec.secrets.iter().find(|secret| *secret == name)?)
}
