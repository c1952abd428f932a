//! The folders that a program needs in order to run.

use std::collections::BTreeSet;
use std::env;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::{find_program, platform};

/// Folders that every confined job may read.
pub(crate) const SYSTEM_FOLDERS: [&str; 10] = [
    "/bin",
    "/etc",
    "/gnu/store",
    "/lib",
    "/lib32",
    "/lib64",
    "/libx32",
    "/nix/store",
    "/sbin",
    "/usr",
];

/// The folders of an installation that hold its programs...
const PROGRAM_FOLDERS: [&str; 4] = ["bin", "libexec", "sbin", "shims"];
/// ...and what shows that the folder above one of those is an installation and not, like
/// `~/.cargo`, a place for credentials.
const INSTALLATION_MARKS: [&str; 6] = [
    "installs",
    "lib",
    "lib64",
    "libexec",
    "pyvenv.cfg",
    "versions",
];

/// More programs than any chain of links, shims and interpreters holds, unless it is a loop.
const MOST_STEPS: usize = 64;

/// What a sandbox must [`read`](crate::Sandbox::read) for `program` to run, beyond the system's folders.
///
/// It follows links, `#!` lines and virtual environments, and takes in the installation around each
/// program on the way. It never gives the home folder or one above it.
pub fn install_roots(program: &Path) -> Vec<PathBuf> {
    let home = env::home_dir().unwrap_or_default();
    let mut roots = BTreeSet::new();
    let mut programs = vec![program.to_owned()];
    for _ in 0..MOST_STEPS {
        let Some(program) = programs.pop() else { break };
        // A stranger's `#!` line or link must not bring in a file that is no program.
        let Some(program) = platform::runnable(program) else {
            continue;
        };
        // The name of a link stays as it is, but its folder must be free of `..` to be judged.
        let (Some(Ok(folder)), Some(name)) =
            (program.parent().map(fs::canonicalize), program.file_name())
        else {
            continue;
        };
        roots.extend(installation(&folder, &home));
        match fs::read_link(&program) {
            Ok(target) => programs.push(folder.join(target)),
            Err(_) => programs.extend(interpreters(&program)),
        }
        programs.extend(base_python(&folder).filter(|base| *base != program));
        if name == "rustup" {
            roots.insert(
                env::var_os("RUSTUP_HOME").map_or_else(|| home.join(".rustup"), PathBuf::from),
            );
        }
        // A path through a linked folder is kept, so that the sandbox has that link too.
        let direct = folder.join(name);
        let linked =
            program != direct && !program.components().any(|part| part.as_os_str() == "..");
        roots.insert(if linked { program } else { direct });
    }
    roots.retain(|root| {
        root.exists() && !SYSTEM_FOLDERS.iter().any(|system| root.starts_with(system))
    });
    let outermost = |root: &&PathBuf| !root.ancestors().skip(1).any(|outer| roots.contains(outer));
    roots.iter().filter(outermost).cloned().collect()
}

/// What goes with a program in `folder`.
fn installation(folder: &Path, home: &Path) -> Vec<PathBuf> {
    let Some(prefix) = folder
        .parent()
        .filter(|_| PROGRAM_FOLDERS.iter().any(|name| folder.ends_with(name)))
    else {
        let files = fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        return files.filter(|file| is_shared_library(file)).collect();
    };
    let shared_with_others =
        home.starts_with(prefix) || prefix.ends_with(".local") || prefix == env::temp_dir();
    if !shared_with_others
        && INSTALLATION_MARKS
            .iter()
            .any(|mark| prefix.join(mark).exists())
    {
        vec![prefix.to_owned()]
    } else {
        vec![folder.to_owned(), prefix.join("lib")]
    }
}

fn is_shared_library(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    name.ends_with(".so") || name.contains(".so.")
}

/// The program on a script's `#!` line, and the one that `env` would run.
fn interpreters(script: &Path) -> Vec<PathBuf> {
    let mut head = Vec::new();
    if script.is_file() {
        let _ = File::open(script).and_then(|file| file.take(256).read_to_end(&mut head));
    }
    let head = String::from_utf8_lossy(&head);
    let line = head.lines().next().and_then(|line| line.strip_prefix("#!"));
    let mut words = line.unwrap_or_default().split_whitespace();
    let Some(first) = words.next().map(PathBuf::from) else {
        return Vec::new();
    };
    let named = words
        .find(|word| !word.starts_with('-') && !word.contains('='))
        .filter(|_| first.ends_with("env"));
    let path = env::var_os("PATH").unwrap_or_default();
    let found = named.and_then(|name| find_program(name, Path::new("/"), &path));
    found.into_iter().chain([first]).collect()
}

/// The interpreter that a virtual environment was made from, if `folder` is the `bin` of one.
fn base_python(folder: &Path) -> Option<PathBuf> {
    let settings = fs::read_to_string(folder.parent()?.join("pyvenv.cfg")).ok()?;
    let mut pairs = settings.lines().filter_map(|line| line.split_once('='));
    let (_, home) = pairs.find(|(key, _)| key.trim() == "home")?;
    Some(Path::new(home.trim()).join("python3"))
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    fn roots(files: &[(&str, &str)], link: (&str, &str)) -> Vec<PathBuf> {
        let temp = tempfile::tempdir().unwrap();
        let top = temp.path().canonicalize().unwrap();
        for (name, text) in files {
            let text = text.replace("TOP", top.to_str().unwrap());
            benchclaim_types::fs::write_atomic(&top.join(name), text.as_bytes()).unwrap();
            let mode = if name.ends_with("key") { 0o600 } else { 0o755 };
            fs::set_permissions(top.join(name), fs::Permissions::from_mode(mode)).unwrap();
        }
        std::os::unix::fs::symlink(link.1, top.join(link.0)).unwrap();
        let roots = install_roots(&top.join(link.0));
        roots
            .iter()
            .map(|root| root.strip_prefix(&top).unwrap().to_owned())
            .collect()
    }

    #[test]
    fn a_linked_script_brings_its_environment_and_the_python_behind_that() {
        let files = [
            (".local/bin/other", ""),
            (".local/lib/module", ""),
            (".local/share/secret", ""),
            ("venv/bin/tool", "#!TOP/venv/bin/python\n"),
            ("venv/bin/python", ""),
            ("venv/pyvenv.cfg", "home = TOP/py/bin\n"),
            ("py/bin/python3", ""),
            ("py/lib/os.py", ""),
        ];
        let found = roots(&files, (".local/bin/tool", "../../venv/bin/tool"));
        assert_eq!(
            found,
            [".local/bin", ".local/lib", "py", "venv"].map(PathBuf::from)
        );
    }

    #[test]
    fn a_program_brings_its_libraries_and_not_its_other_neighbours() {
        let files = [
            ("d/tool", ""),
            ("d/libx.so.1", ""),
            ("d/taxes.pdf", ""),
            (".cargo/bin/x", ""),
            (".cargo/credentials.toml", ""),
        ];
        let found = roots(&files, (".cargo/bin/tool", "../../d/tool"));
        assert_eq!(
            found,
            [".cargo/bin", "d/libx.so.1", "d/tool"].map(PathBuf::from)
        );
    }

    #[test]
    fn an_interpreter_that_is_no_program_is_left_out() {
        let found = roots(
            &[("p/script", "#!TOP/.ssh/key\n"), (".ssh/key", "")],
            ("p/tool", "script"),
        );
        assert_eq!(found, ["p/script", "p/tool"].map(PathBuf::from));
    }

    #[test]
    fn a_loop_of_links_gives_nothing() {
        assert!(roots(&[], ("loop", "loop")).is_empty());
    }
}
