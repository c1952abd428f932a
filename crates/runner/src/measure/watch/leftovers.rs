//! The files that measured tools have left behind, in this run and in earlier ones.
//!
//! A cache that an earlier claim filled is only read in this one, and would look like a model.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use benchclaim_ledger::Ledger;
use benchclaim_types::fs;

use crate::base::RunError;
use crate::site::used::Mark;

/// The endings of code and of its settings, which are no kept results.
const CODE: [&str; 14] = [
    "cfg", "cjs", "class", "jar", "js", "jsa", "mjs", "pl", "pm", "pth", "py", "rb", "sh", "so",
];

/// Whether `path` is named like code or its settings.
pub(super) fn is_code(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.split('.').skip(1).any(|ending| CODE.contains(&ending))
}

/// The folders and endings of the caches in which runtimes keep compiled code, and of the notes that
/// ONNX Runtime keeps for its telemetry. They hold no results.
const BYTECODE: [&str; 9] = [
    ".pyc",
    "/node-compile-cache",
    "/v8-compile-cache",
    "/bootsnap",
    "/guile/ccache/",
    ".jsa",
    "/hsperfdata_",
    "/Microsoft/DeveloperTools/",
    "tmp/.ses",
];

pub(super) fn is_bytecode(path: &Path) -> bool {
    let path = path.to_string_lossy();
    let is_it = |sign: &&str| {
        if sign.starts_with('/') {
            path.contains(*sign)
        } else {
            path.ends_with(*sign)
        }
    };
    // Python and Numba write such a file under a longer name, and then rename it.
    let is_pythons =
        |(_, name): (_, &str)| [".pyc", ".nbi", ".nbc"].iter().any(|it| name.contains(it));
    BYTECODE.iter().any(is_it) || path.split_once("/__pycache__/").is_some_and(is_pythons)
}

/// Each file, with the time at which a tool last changed it.
pub(super) struct Leftovers {
    place: PathBuf,
    files: BTreeMap<String, SystemTime>,
}

impl Leftovers {
    /// Those of earlier runs that nobody has changed since.
    pub(super) fn open(ledger: &Ledger) -> Self {
        let place = ledger.state_dir().join("leftovers.json");
        let text = fs::read_text(&place).unwrap_or_default();
        let mut files: BTreeMap<String, SystemTime> =
            serde_json::from_str(&text).unwrap_or_default();
        files.retain(|path, time| {
            Mark::of(path.as_ref()).is_some_and(|mark| mark.modified == *time)
        });
        Self { place, files }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub(super) fn has(&self, path: &Path) -> bool {
        self.files.contains_key(&*path.to_string_lossy())
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.keys().map(Path::new)
    }

    /// Adds `paths`, and writes down all the files as they are now.
    pub(super) fn add<'p>(
        &mut self,
        paths: impl IntoIterator<Item = &'p Path>,
    ) -> Result<(), RunError> {
        let new: Vec<String> = paths
            .into_iter()
            .map(|path| path.to_string_lossy().into())
            .collect();
        let all = std::mem::take(&mut self.files).into_keys().chain(new);
        let timed = |path: String| Some((Mark::of(path.as_ref())?.modified, path));
        self.files = all
            .filter_map(timed)
            .map(|(time, path)| (path, time))
            .collect();
        if self.files.is_empty() {
            return Ok(());
        }
        fs::write_atomic(&self.place, &serde_json::to_vec(&self.files)?)
            .map_err(RunError::io(&self.place))
    }
}
