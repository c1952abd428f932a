//! Paths in a tool's table, spelt as the disk has them.

use std::mem;
use std::path::Path;

use benchclaim_claim::Spec;
use benchclaim_types::saved;

/// Respells the paths of `spec`, whose commands run in `folder`.
pub(super) fn respell(spec: &mut Spec, folder: &Path) -> Result<(), String> {
    let commands = [
        &mut spec.decode_command,
        &mut spec.prepare,
        &mut spec.check_command,
        &mut spec.version_command,
    ];
    let commands = commands.into_iter().flatten().chain(&mut spec.setup);
    for command in commands.chain([&mut spec.command]) {
        for (index, word) in command.iter_mut().enumerate() {
            *word = match index {
                0 => path(word, folder)?,
                _ => argument(word, folder)?,
            };
        }
    }
    for (name, pin) in mem::take(&mut spec.files) {
        spec.files.insert(path(&name, folder)?, pin);
    }
    if let Some(mut settings) = spec.model() {
        for word in settings.paths_mut() {
            *word = argument(word, folder)?;
        }
        spec.set_model(&settings);
    }
    Ok(())
}

/// A text that is surely a path, though `setup` may have yet to make it.
fn path(text: &str, folder: &Path) -> Result<String, String> {
    if text.contains(char::is_control) {
        return Err(escaped(text));
    }
    Ok(on_disk(text, folder).unwrap_or_else(|| text.replace('\\', "/")))
}

/// A text that is a path only if it names something in the project. Otherwise it may be a pattern.
fn argument(text: &str, folder: &Path) -> Result<String, String> {
    let escapes = [
        ('\t', "/t"),
        ('\n', "/n"),
        ('\r', "/r"),
        ('\u{8}', "/b"),
        ('\u{c}', "/f"),
        ('\u{1b}', "/e"),
    ];
    let is_path = |text: &str| {
        let mut names = text.split(['/', '\\']);
        names.next() != Some("") && names.all(|name| !matches!(name, "" | "." | ".."))
    };
    let unescape = |text: String, (control, typed): (char, &str)| text.replace(control, typed);
    let typed = escapes.into_iter().fold(text.to_owned(), unescape);
    match on_disk(&typed, folder).filter(|_| is_path(&typed)) {
        Some(_) if typed != text => Err(escaped(text)),
        found => Ok(found.unwrap_or_else(|| text.to_owned())),
    }
}

fn on_disk(text: &str, folder: &Path) -> Option<String> {
    let starts = ["{project}/", "{project}\\"];
    match starts.iter().find_map(|start| text.strip_prefix(start)) {
        Some(inside) => Some(format!("{{project}}/{}", saved::spelling(folder, inside)?)),
        None => saved::spelling(folder, text),
    }
}

fn escaped(text: &str) -> String {
    format!(
        "in {text:?} a backslash starts an escape; write paths with /, or in 'single quotes' to keep backslashes"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_argument_that_names_a_file_is_respelt() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir_all(folder.path().join("src/test")).unwrap();
        let read = |text| argument(text, folder.path());
        assert_eq!(read(r".\src\test").unwrap(), "./src/test");
        assert_eq!(read(r"{project}\src\test").unwrap(), "{project}/src/test");
        for pattern in [r"\", r"\.", r"\tmp", r"src\.", r"src\d", "a\tb", "\t", ""] {
            assert_eq!(read(pattern).unwrap(), pattern);
        }
        assert!(read("src\test").unwrap_err().contains("single quotes"));
    }
}
