//! What the traced pass found a tool to be made of.

use benchclaim_ledger::{BlobRef, Store};
use benchclaim_types::{Bytes, Digest, schemars};
use serde::{Deserialize, Serialize};

/// How many files a line names for each tool. All are in its evidence file of pins.
const MOST_NAMED: usize = 24;
/// How many packages a line names for each tool.
const MOST_PACKAGES: usize = 100;

/// What the paths of a runtime's own libraries hold. They are named last.
const LIBRARIES: [&str; 4] = ["/lib/", "/lib64/", "/libexec/", ".so"];

/// What a file is to the tool that used it.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum UsedAs {
    /// A program that it started.
    Program,
    /// A program that it started, which is known by its name on `PATH`.
    Command,
    /// A script, module, library, model or settings file.
    File,
    /// A file of a language package.
    Package,
    /// One of the system's own libraries and data, which never block a release.
    System,
}

/// One file that a tool was seen to use.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema,
)]
pub struct UsedFile {
    /// What it is to the tool.
    pub used_as: UsedAs,
    /// Its path from the project's folder if it is in the repository, and else its whole path.
    pub path: String,
    /// Its digest.
    pub sha256: Digest,
    /// Its size.
    pub size: Bytes,
}

impl UsedFile {
    /// Whether it lies in the project's repository.
    pub fn is_own(&self) -> bool {
        self.used_as != UsedAs::Command && !self.path.starts_with(['/', '{'])
    }
}

/// A language package of which a tool used a file.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema,
)]
pub struct Package {
    /// Its name.
    pub name: String,
    /// Its version.
    pub version: String,
}

/// What a tool needs that is neither in the commit nor fetched, so that a replay must provide it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Needs {
    /// The programs that it starts by name, and that must be on `PATH`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub programs: Vec<String>,
    /// The Python environment that a replay builds for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub python: Option<PythonNeeds>,
    /// The first of the files that only its author is known to have.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<UsedFile>,
}

impl Needs {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// A Python environment, as far as a tool used it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct PythonNeeds {
    /// The version of Python, such as `3.12`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// The environment's folder, if that is in the repository or the tool's commands name it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    /// The packages from an index.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub packages: Vec<Package>,
    /// The folders of the repository that were installed as packages, from the project's folder.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub projects: Vec<String>,
    /// The programs that those packages put on `PATH`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub programs: Vec<String>,
}

/// The files that a tool was seen to use, beside those that its commands name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Traced {
    /// The programs and then the largest files, libraries last, less those of packages and of the system.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<UsedFile>,
    /// The packages.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub packages: Vec<Package>,
    /// How many files there are, less the system's.
    pub count: u64,
    /// The digest of the lines `HASH  PATH` of those files, in the order of the evidence file.
    pub sha256: Digest,
    /// How many of the system's own libraries and data it used.
    pub system: u64,
    /// What a replay must provide.
    #[serde(default, skip_serializing_if = "Needs::is_empty")]
    pub needs: Needs,
}

/// A line of the evidence file of pins.
#[derive(Serialize, Deserialize)]
struct Row {
    tool: String,
    #[serde(flatten)]
    file: UsedFile,
}

fn counted(files: &[UsedFile]) -> impl Iterator<Item = &UsedFile> {
    files.iter().filter(|file| file.used_as != UsedAs::System)
}

fn digest(files: &[UsedFile]) -> Digest {
    let line = |file: &UsedFile| format!("{}  {}\n", file.sha256, file.path);
    Digest::of(counted(files).map(line).collect::<String>())
}

impl Traced {
    /// The summary of sorted `files` and `packages` that a line holds.
    pub fn of(files: &[UsedFile], packages: impl IntoIterator<Item = Package>) -> Self {
        let mut named: Vec<_> = counted(files)
            .filter(|file| file.used_as != UsedAs::Package)
            .cloned()
            .collect();
        named.sort_by_key(|file| {
            let is_library = !file.is_own() && LIBRARIES.iter().any(|it| file.path.contains(it));
            (
                file.used_as == UsedAs::File,
                is_library,
                std::cmp::Reverse(file.size),
            )
        });
        // Programs take at most half of the places, so that a model is always named.
        let programs = named.partition_point(|file| file.used_as != UsedAs::File);
        let spare = named
            .len()
            .saturating_sub(MOST_NAMED)
            .min(programs.saturating_sub(MOST_NAMED / 2));
        named.drain(programs - spare..programs);
        named.truncate(MOST_NAMED);
        named.sort();
        let count = counted(files).count();
        Self {
            files: named,
            packages: packages.into_iter().take(MOST_PACKAGES).collect(),
            count: count as u64,
            sha256: digest(files),
            system: (files.len() - count) as u64,
            needs: Needs::default(),
        }
    }

    /// The lines that the evidence file of pins has for the `files` of `tool`.
    pub fn rows(tool: &str, files: &[UsedFile]) -> Result<String, serde_json::Error> {
        let row = |file: &UsedFile| Row {
            tool: tool.to_owned(),
            file: file.clone(),
        };
        files
            .iter()
            .map(|file| Ok(serde_json::to_string(&row(file))? + "\n"))
            .collect()
    }

    /// All the files of `tool` but the system's: from the line if it names them all, and else from the
    /// evidence file `pins`. There are none if that is not in `store`, or does not list these.
    pub fn all_files(
        &self,
        tool: &str,
        pins: Option<BlobRef>,
        store: &Store,
    ) -> Option<Vec<UsedFile>> {
        let mut files = self.files.clone();
        if files.len() as u64 != self.count {
            let bytes = store.get(&pins?).ok()?;
            let rows = serde_json::Deserializer::from_slice(&bytes).into_iter::<Row>();
            let own = rows
                .map_while(Result::ok)
                .filter(|row| row.tool == tool && row.file.used_as != UsedAs::System);
            files = own.map(|row| row.file).collect();
        }
        (digest(&files) == self.sha256).then_some(files)
    }
}
