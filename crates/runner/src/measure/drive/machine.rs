//! Telling a fault of the machine from a fault of a tool.

use std::path::Path;

use benchclaim_claim::Spec;
use benchclaim_exec::{largest_file, room};
use benchclaim_gate::Fault;
use benchclaim_scoring::Flaw;
use benchclaim_types::Bytes;

use crate::base::RunError;

/// A file system with less room than this has refused a write, or is about to.
const LEAST_ROOM: Bytes = Bytes(64 << 10);
/// What programs print when a write finds no room.
const NO_ROOM: [&str; 3] = ["no space left on device", "quota exceeded", "disk is full"];
/// Why the system may fail to start a program that is sound.
const EXHAUSTED: [&str; 3] = [
    "resource temporarily unavailable",
    "cannot allocate memory",
    "too many open files",
];

/// Fails if the file system of `folder` has less room than `needed`.
fn require(folder: &Path, needed: Bytes) -> Result<(), RunError> {
    match room(folder).filter(|left| *left < needed) {
        Some(left) => Err(RunError::Machine(format!(
            "the disk of {} is full or too small, with {left} free; make room, or set TMPDIR to another folder",
            folder.display()
        ))),
        None => Ok(()),
    }
}

/// Fails if `folder` is full, so that what a tool wrote there may be cut short.
pub(super) fn require_room(folder: &Path) -> Result<(), RunError> {
    require(folder, LEAST_ROOM)
}

/// Fails if the machine explains a `flaw` of `spec`, which may write in `folders`.
///
/// A tool's word is not enough, or it could talk itself out of a loss.
pub(super) fn acquit(flaw: &Flaw, spec: &Spec, folders: &[&Path]) -> Result<(), RunError> {
    let detail = flaw.detail.to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| detail.contains(phrase));
    // The tool may have removed the files that filled the disk.
    if says(&NO_ROOM) {
        (folders.iter()).try_for_each(|folder| require(folder, spec.max_output))?;
    }
    let is_unstarted = |words: &str| words.ends_with("could not be started");
    if detail.split(": ").next().is_some_and(is_unstarted) && says(&EXHAUSTED) {
        let problem = format!("{:?} {}; free what ran out", spec.name, flaw.detail);
        return Err(RunError::Machine(problem));
    }
    match largest_file().filter(|most| flaw.fault == Fault::Flooded && *most < spec.max_output) {
        Some(most) => Err(RunError::Machine(format!(
            "{:?} reached this shell's limit of {most} on the size of a file; raise it with `ulimit -f`",
            spec.name
        ))),
        None => Ok(()),
    }
}
