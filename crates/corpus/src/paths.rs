//! Paths as manifests spell them.

use std::path::{Path, PathBuf};

use benchclaim_types::saved;
use benchclaim_types::text::head;

use crate::{CorpusError, ImportProblem, Problem, limits};

/// A path under the root, with `/` between its parts and no `.` or `..`. The root itself is empty.
pub(crate) fn clean(path: &str) -> Result<String, Problem> {
    if path.len() > limits::PATH {
        return Err(Problem::BadPath(head(path, 80)));
    }
    if is_plain(path.as_bytes()) {
        return Ok(path.to_owned());
    }
    let escapes = || Problem::Escapes(path.to_owned());
    let has_drive = matches!(path.as_bytes(), [letter, b':', rest @ ..]
        if letter.is_ascii_alphabetic() && (cfg!(windows) || matches!(rest, [b'/' | b'\\', ..])));
    if has_drive || path.starts_with(['/', '\\']) {
        return Err(escapes());
    }
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop().ok_or_else(escapes)?),
            // A fetch into .git could set a hook, and so run a stranger's code.
            _ if part.contains('\0') || part.eq_ignore_ascii_case(".git") => {
                return Err(Problem::BadPath(path.to_owned()));
            }
            _ => parts.push(part),
        }
    }
    if path.ends_with(['/', '\\']) && !parts.is_empty() {
        parts.push("");
    }
    Ok(parts.join("/"))
}

/// Whether `path` is surely clean already.
fn is_plain(path: &[u8]) -> bool {
    let mut last = b'/';
    path.iter().all(|&byte| {
        let starts_oddly = last == b'/' && matches!(byte, b'.' | b'/');
        last = byte;
        !starts_oddly && !matches!(byte, b'\\' | b':' | 0)
    })
}

/// [`saved::composed`], owned.
pub(crate) fn composed(text: &str) -> String {
    saved::composed(text).into_owned()
}

/// A relative path on disk, as a manifest spells it. Errors name `whole`.
pub(crate) fn spell(relative: &Path, whole: &Path) -> Result<String, CorpusError> {
    let parts = relative.iter().filter(|part| *part != ".");
    let parts: Option<Vec<&str>> = parts.map(|part| part.to_str()).collect();
    let name = parts
        .map(|parts| parts.join("/"))
        .filter(|name| !name.contains('\\'));
    name.ok_or_else(|| CorpusError::import(whole, ImportProblem::Name))
}

/// `path` made absolute, with links resolved in as much of it as exists.
pub(crate) fn real(path: &Path) -> Result<PathBuf, CorpusError> {
    let absolute = std::path::absolute(path).map_err(CorpusError::io(path))?;
    let resolved = absolute.ancestors().find_map(|known| {
        let rest = absolute.strip_prefix(known).ok()?;
        Some(known.canonicalize().ok()?.join(rest))
    });
    Ok(resolved.unwrap_or(absolute))
}

/// The `root` that the manifest at `manifest` needs in order to name `folder`.
pub(crate) fn root_entry(folder: &Path, manifest: &Path) -> Result<Option<String>, CorpusError> {
    let from = real(benchclaim_types::fs::folder_of(manifest))?;
    let to = real(folder)?;
    let entry = match pathdiff::diff_paths(&to, from) {
        Some(relative) if relative.is_relative() => spell(&relative, folder)?,
        _ => to.to_string_lossy().into_owned(),
    };
    Ok(Some(entry).filter(|entry| !entry.is_empty()))
}
