//! The problem formats, told apart by their content.

mod ailang;
mod common;
mod geno;
mod python;

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use benchclaim_scoring::yaml::BadYaml;
use benchclaim_types::{Bytes, Limit, text};
use serde::de::{DeserializeOwned, IgnoredAny};

pub(super) use self::ailang::stays_inside;
pub(super) use self::python::records;
use super::problem::Problem;

/// The most that a file of problems or samples may hold, unpacked.
pub(super) const MAX_FILE: Limit = Limit {
    most: Bytes::mib(512),
    remedy: "split it",
};

/// A file that cannot be read as problems or samples.
#[derive(Debug, thiserror::Error)]
#[error("{}: {why}", path.display())]
pub struct BadFile {
    /// The file.
    pub path: PathBuf,
    /// The place in it, the fault and the remedy.
    pub why: String,
}

impl BadFile {
    pub(super) fn new(path: &Path, why: impl ToString) -> Self {
        Self {
            path: path.to_owned(),
            why: why.to_string(),
        }
    }
}

impl Problem {
    /// Reads the problems in one file: AILANG's or Geno's YAML, HumanEval or MBPP, gzipped or not.
    ///
    /// A failure says where in the file it lies.
    pub fn parse(bytes: &[u8]) -> Result<Vec<Self>, String> {
        let text = decode(bytes)?;
        if text.trim_start().starts_with(['{', '[', '/']) {
            return python::read(&text);
        }
        let keys: BTreeMap<String, IgnoredAny> = yaml(&text)?;
        let problem = if keys.contains_key("problem") {
            geno::read(&text)?
        } else if keys.contains_key("id") {
            ailang::read(&text)?
        } else {
            return Err(
                "this is no problem: it needs the key `problem` (a function) or `id` (a program)"
                    .into(),
            );
        };
        Ok(vec![problem])
    }

    /// Reads a file of problems, or those directly in a folder, each beside its file.
    pub fn load(path: &Path) -> Result<Vec<(PathBuf, Self)>, BadFile> {
        let mut problems = Vec::new();
        for file in files(path)? {
            let bytes = MAX_FILE
                .read(&file)
                .map_err(|error| BadFile::new(&file, error))?;
            let parsed = Self::parse(&bytes).map_err(|why| BadFile::new(&file, why))?;
            problems.extend(parsed.into_iter().map(|problem| (file.clone(), problem)));
        }
        if problems.is_empty() {
            let why = "no problems here; name a .yaml, .json, .jsonl or .jsonl.gz file, or the folder that holds them";
            return Err(BadFile::new(path, why));
        }
        Ok(problems)
    }
}

fn files(path: &Path) -> Result<Vec<PathBuf>, BadFile> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let listed = std::fs::read_dir(path)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> = listed.map_err(|error| BadFile::new(path, error))?;
    files.retain(|file| {
        let name = file
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase();
        let name = name.strip_suffix(".gz").unwrap_or(&name);
        let endings = [".yaml", ".yml", ".json", ".jsonl"];
        !name.starts_with('.') && endings.iter().any(|ending| name.ends_with(ending))
    });
    files.sort();
    Ok(files)
}

/// The text of a file that may be gzipped, with plain line ends.
pub(super) fn decode(bytes: &[u8]) -> Result<String, String> {
    let unpacked;
    let bytes = if bytes.starts_with(&[0x1f, 0x8b]) {
        let read = MAX_FILE.read_from(flate2::read::MultiGzDecoder::new(bytes));
        unpacked = read.map_err(|error| match error.kind() {
            ErrorKind::FileTooLarge | ErrorKind::OutOfMemory => format!("unpacked, {error}"),
            _ => format!("the gzip data is damaged ({error}); get the file again"),
        })?;
        &unpacked
    } else {
        bytes
    };
    MAX_FILE
        .check(bytes.len() as u64)
        .map_err(|error| error.to_string())?;
    let text = text::decode(bytes).map_err(|error| error.to_string())?;
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

fn yaml<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    benchclaim_scoring::yaml::parse(text).map_err(|error| match error {
        BadYaml::Syntax(_) if text.contains(":\u{a0}") || text.contains("\n\u{a0}") => {
            format!("{error}; it has no-break spaces, so type them again as plain ones")
        }
        BadYaml::Syntax(_) => format!("{error}; a problem is plain YAML, indented with spaces"),
        _ => error.to_string(),
    })
}
