//! What editors, systems and git do to a file and to its name, and how readers undo it.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use crate::Digest;

/// Files above this size are not searched for the cause of a change.
pub const DIAGNOSED: u64 = 64 << 20;

/// How a Git LFS pointer begins.
pub const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/";
/// What is wrong with such a file, and the remedy.
pub const LFS_PROBLEM: &str = "it is a Git LFS pointer, not the file; run `git lfs pull`";

/// Whether the file at `path` is a Git LFS pointer. Only a file of a pointer's size is read.
pub fn is_lfs_pointer(path: &Path) -> bool {
    let could_be = |facts: std::fs::Metadata| facts.is_file() && (100..1024).contains(&facts.len());
    path.metadata().is_ok_and(could_be)
        && std::fs::read(path).is_ok_and(|bytes| bytes.starts_with(LFS_POINTER.as_bytes()))
}

/// What ends the lines of `text`: CR if no LF stands between them, and otherwise LF.
pub fn line_end(text: &str) -> char {
    let inner = text.trim();
    if !inner.contains('\n') && inner.contains('\r') {
        '\r'
    } else {
        '\n'
    }
}

/// The lines that are not blank, each after its number, counted from 1.
///
/// They lose the byte-order marks of files that were joined, and the end mark of DOS.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.split(line_end(text));
    let lines = lines.map(|line| line.trim_matches(['\u{feff}', '\u{1a}', '\r', '\n']));
    (1..)
        .zip(lines)
        .filter(|(_, line)| !line.trim_start().is_empty())
}

/// A finite number, with a point or a comma before its fraction.
pub fn number(field: &str) -> Option<f64> {
    let parsed = field.parse().or_else(|_| field.replace(',', ".").parse());
    parsed.ok().filter(|number: &f64| number.is_finite())
}

/// The line ends between which git converts.
pub const LINE_ENDS: [&str; 2] = ["\n", "\r\n"];

/// `bytes` with each line ended by `end`.
pub fn with_line_ends(bytes: &[u8], end: &str) -> Vec<u8> {
    let mut converted = Vec::with_capacity(bytes.len());
    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
        match line.strip_suffix(b"\n") {
            Some(line) => {
                converted.extend_from_slice(line.strip_suffix(b"\r").unwrap_or(line));
                converted.extend_from_slice(end.as_bytes());
            }
            None => converted.extend_from_slice(line),
        }
    }
    converted
}

/// Whether the file at `path` would have the hash `pinned` with its line ends converted.
pub fn is_converted(path: &Path, pinned: &Digest) -> bool {
    let is_small = path
        .metadata()
        .is_ok_and(|facts| facts.is_file() && facts.len() <= DIAGNOSED);
    let matches = |bytes: Vec<u8>| {
        LINE_ENDS
            .iter()
            .any(|end| Digest::of(with_line_ends(&bytes, end)) == *pinned)
    };
    is_small && std::fs::read(path).is_ok_and(matches)
}

/// How to stop git from converting the line ends of the files in `folder`, and undo what it did.
pub fn line_ends_remedy(folder: &str) -> String {
    format!(
        "Git converts line ends when core.autocrlf or a text attribute is set. To stop it, put the line `* -text` in a .gitattributes file in {folder}. Where the files are still right, run `git add --renormalize .` and commit; here, delete them and check them out again."
    )
}

/// `text` with its accents composed, as most systems but macOS store names.
pub fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        text.into()
    } else {
        text.nfc().collect()
    }
}

/// An id or a path as it is compared: trimmed, composed, and with `/` between folders.
pub fn canonical(id: &str) -> Cow<'_, str> {
    let id = composed(id.trim());
    if id.contains('\\') {
        id.replace('\\', "/").into()
    } else {
        id
    }
}

/// `path` as the disk spells it from `folder`, whatever its separators and accents, if it is there.
pub fn spelling(folder: &Path, path: &str) -> Option<String> {
    if folder.join(path).exists() {
        return Some(path.to_owned());
    }
    if path.is_ascii() && !path.contains('\\') {
        return None;
    }
    let path = path.replace('\\', "/");
    path.split_inclusive('/')
        .try_fold(String::new(), |above, name| {
            let names = [name.to_owned(), name.nfc().collect(), name.nfd().collect()];
            let mut paths = names.into_iter().map(|name| above.clone() + &name);
            paths.find(|path| folder.join(path).exists())
        })
}

/// The file that `path` names from `folder`, however it is spelt.
pub fn locate(folder: &Path, path: &str) -> Option<PathBuf> {
    Some(folder.join(spelling(folder, path)?)).filter(|file| file.is_file())
}

/// The remedy for a TOML parser's `message` about `line`, if it is one of an editor's habits.
pub fn toml_remedy(message: &str, line: &str) -> Option<&'static str> {
    if line.contains(['\u{a0}', '“', '”', '‘', '’']) {
        Some("the line has a no-break space or curly quotes, so type it again with plain ones")
    } else if line.contains('\\') && (message.contains("escape") || message.contains("unicode")) {
        Some("write paths with /, or in 'single quotes' to keep backslashes")
    } else if message.contains("carriage return") {
        Some("save the file with LF or CRLF line ends")
    } else if message.contains("key with no value") && !line.contains('=') {
        Some("if the line is a title or a note, begin it with #")
    } else {
        None
    }
}

/// TOML whose strings of several lines are the same whichever line ends it was saved with.
pub fn toml_with_lf(text: &str) -> Cow<'_, str> {
    if text.contains('\r') && (text.contains("\"\"\"") || text.contains("'''")) {
        text.replace("\r\n", "\n").into()
    } else {
        text.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_the_same_whatever_ends_them() {
        for text in [
            "a\n\nb c\n",
            "a\r\n \r\nb c",
            "a\r\r\n\r\r\nb c\r\r\n",
            "a\r\rb c\r",
            "a\r\rb c\n",
            "a\n\n\u{feff}b c\n\u{1a}",
        ] {
            let found: Vec<_> = lines(text).collect();
            assert_eq!(found, [(1, "a"), (3, "b c")], "{text:?}");
        }
    }

    #[test]
    fn each_part_of_a_path_is_respelt_by_itself() {
        let folder = tempfile::tempdir().unwrap();
        let on_disk = "e\u{301}/\u{e9}";
        std::fs::create_dir_all(folder.path().join(on_disk)).unwrap();
        let found = |path| spelling(folder.path(), path);
        assert_eq!(found("\u{e9}\\e\u{301}").as_deref(), Some(on_disk));
        assert_eq!(found("\u{e9}\\e"), None);
    }
}
