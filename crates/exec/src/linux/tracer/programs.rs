//! Finds what a process has just executed.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::fact::{Fact, Kind};
use super::tracee::{Found, Tracee};

/// The kernel follows no more `#!` lines than this, and reads no more of each than [`LINE_BYTES`].
const MOST_SCRIPTS: usize = 5;
const LINE_BYTES: u64 = 256;

/// Each script and then the program, with the name that it was started by.
pub(super) fn started(tracee: Tracee) -> io::Result<Vec<(PathBuf, String)>> {
    let program = Found::behind(&tracee.entry("exe"))?;
    let mut called = called_as(tracee)?;
    let mut chain = Vec::new();
    while chain.len() < MOST_SCRIPTS
        && let Some(path) = &called
        && let route = tracee.route(libc::AT_FDCWD, path)
        && let Some(script) = Found::at(&route, true)?
        && script.path != program.path
        && matches!(script.kind, Kind::File | Kind::Nameless)
    {
        chain.push((script, last_part(path)));
        called = interpreter(&route);
    }
    let name = last_part(called.as_ref().unwrap_or(&program.path));
    chain.push((program, name));
    let files = chain.into_iter().filter(|(it, _)| it.kind == Kind::File);
    Ok(files.map(|(found, name)| (found.path, name)).collect())
}

/// The way by which the first of the `started` files was reached, if that is not its own path.
pub(super) fn reached(tracee: Tracee, started: &[(PathBuf, String)]) -> Option<Fact> {
    let called = called_as(tracee).ok()??;
    tracee.reached(libc::AT_FDCWD, &called, &started.first()?.0)
}

fn last_part(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().into_owned()
}

/// The path that was given to `execve`, which the kernel leaves on the new program's stack.
fn called_as(tracee: Tracee) -> io::Result<Option<PathBuf>> {
    let vector = fs::read(tracee.entry("auxv"))?;
    let (words, _) = vector.as_chunks();
    let (pairs, _) = words.as_chunks();
    (pairs.iter().map(|pair| pair.map(u64::from_ne_bytes)))
        .find(|&[key, _]| key as libc::c_ulong == libc::AT_EXECFN)
        .map(|[_, address]| tracee.text(address))
        .transpose()
}

/// The program that the `#!` line of `script` names.
fn interpreter(script: &Path) -> Option<PathBuf> {
    let mut head = Vec::new();
    let mut file = File::open(script).ok()?.take(LINE_BYTES);
    file.read_to_end(&mut head).ok()?;
    let mut words = (head.strip_prefix(b"#!")?).split(|byte| b" \t\n\0".contains(byte));
    Some(OsStr::from_bytes(words.find(|word| !word.is_empty())?).into())
}
