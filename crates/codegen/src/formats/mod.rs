//! The problem formats, told apart by their content.

mod ailang;
mod common;
mod evalplus;
mod geno;
mod python;

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use benchclaim_scoring::{TaskError, TextPath, is_meant_as_json};
use benchclaim_types::text::Encoding;
use benchclaim_types::{Bytes, Limit, saved};
use serde::de::IgnoredAny;

use self::common::yaml;
pub(crate) use self::evalplus::{time_limits, without_numpy};
use super::problem::Problem;

/// The most that a file of problems or samples may hold, unpacked.
const MAX_FILE: Limit = Limit {
    most: Bytes::mib(512),
    remedy: "split it",
};

impl Problem {
    /// Reads the problems in one file: AILANG's or Geno's YAML, HumanEval or MBPP, gzipped or not.
    ///
    /// A failure says where in the file it lies.
    pub fn parse(bytes: &[u8]) -> Result<Vec<Self>, String> {
        Self::parse_encoded(bytes, Encoding::default())
    }

    /// The same for a file that is in `encoding` unless it has a byte-order mark.
    pub fn parse_encoded(bytes: &[u8], encoding: Encoding) -> Result<Vec<Self>, String> {
        let text = decode(bytes, encoding)?;
        if is_meant_as_json(&text) {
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
    pub fn load(path: TextPath<'_>) -> Result<Vec<(PathBuf, Self)>, TaskError> {
        let mut problems = Vec::new();
        for file in files(&path).map_err(|error| path.refuse(error))? {
            let parsed = read(path.at(&file), Self::parse_encoded)?;
            problems.extend(parsed.into_iter().map(|problem| (file.clone(), problem)));
        }
        if problems.is_empty() {
            return Err(path.refuse("no problems here; name a .yaml, .json, .jsonl or .jsonl.gz file, or the folder that holds them"));
        }
        Ok(problems)
    }
}

/// What `parse` makes of a file of problems or samples.
pub(super) fn read<T>(
    file: TextPath<'_>,
    parse: fn(&[u8], Encoding) -> Result<T, String>,
) -> Result<T, TaskError> {
    let bytes = MAX_FILE.read(&file).map_err(|error| file.refuse(error))?;
    parse(&bytes, file.encoding).map_err(|why| file.refuse(why))
}

fn files(path: &Path) -> std::io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = benchclaim_types::fs::entries(path)?;
    files.retain(|file| {
        let name = file.file_name().unwrap_or_default();
        let name = name.to_string_lossy().to_lowercase();
        let name = name.strip_suffix(".gz").unwrap_or(&name);
        let endings = [".yaml", ".yml", ".json", ".jsonl"];
        !name.starts_with('.') && endings.iter().any(|ending| name.ends_with(ending))
    });
    Ok(files)
}

/// The text of a file that may be gzipped, with plain line ends.
pub(super) fn decode(bytes: &[u8], encoding: Encoding) -> Result<String, String> {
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
    let text = encoding.decode(bytes).map_err(|error| error.to_string())?;
    if text.starts_with(saved::LFS_POINTER) {
        return Err(saved::LFS_PROBLEM.into());
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}
