//! Imports a folder of `.rho` files, and groups near-duplicates.

use std::collections::BTreeSet;
use std::path::Path;

use benchclaim_corpus::{Content, Draft, import};
use benchclaim_types::fs;

use crate::TaskError;
use crate::repair::lang;

/// A file with a truth beside it is a broken program. One without is its own truth if it parses,
/// and is left out if it does not.
pub(crate) fn import(path: &Path) -> Result<Draft, TaskError> {
    let is_program = |file: &Path| {
        file.extension()
            .is_some_and(|e| e.eq_ignore_ascii_case("rho"))
    };
    let mut draft = import::plain_folder(path, is_program)?;
    let mut programs = Vec::new();
    for mut clip in std::mem::take(&mut draft.clips) {
        let original = read(&draft.root, clip.truth.as_ref().unwrap_or(&clip.input))?;
        if clip.truth.is_some() && lang::words(&original).is_empty() {
            let problem = "its truth holds no program; fill that file, or remove the clip";
            return Err(TaskError::clip(&clip.id, problem));
        }
        if clip.truth.is_none() {
            if !lang::parses(&original) {
                continue;
            }
            clip.truth = Some(clip.input.clone());
            clip.class = Some("valid".into());
        }
        clip.meta = super::length(&original);
        programs.push(original);
        draft.clips.push(clip);
    }
    if draft.clips.is_empty() {
        let problem = "no program here parses or has a truth; put NAME.expected beside NAME.rho";
        return Err(TaskError::input(path.display(), problem));
    }
    for (index, head) in families(&programs).into_iter().enumerate() {
        draft.clips[index].group = Some(draft.clips[head].id.clone());
    }
    Ok(draft)
}

pub(crate) fn read(root: &Path, content: &Content) -> Result<String, TaskError> {
    let file = match content {
        Content::Text(bytes) => return Ok(String::from_utf8_lossy(bytes).into_owned()),
        Content::File(file) if file.starts_with(root) => file.clone(),
        Content::File(file) => root.join(file),
    };
    fs::read_text(&file).map_err(TaskError::reading(&file))
}

/// For each program, the first of its family. Two are kin if they share half of their runs of
/// three tokens.
pub(crate) fn families(programs: &[String]) -> Vec<usize> {
    let words: Vec<_> = programs
        .iter()
        .map(|program| lang::words(program))
        .collect();
    let runs: Vec<BTreeSet<_>> = words
        .iter()
        .map(|words| words.windows(3).collect())
        .collect();
    let kin = |a: &BTreeSet<_>, b: &BTreeSet<_>| {
        a.len().max(b.len()) <= 2 * a.len().min(b.len())
            && 3 * a.intersection(b).count() >= a.len() + b.len()
    };
    let mut heads: Vec<usize> = (0..programs.len()).collect();
    for (later, earlier) in (0..programs.len()).flat_map(|i| (0..i).map(move |j| (i, j))) {
        let (kept, merged) = (
            heads[later].min(heads[earlier]),
            heads[later].max(heads[earlier]),
        );
        if kept != merged && kin(&runs[later], &runs[earlier]) {
            heads
                .iter_mut()
                .filter(|head| **head == merged)
                .for_each(|head| *head = kept);
        }
    }
    heads
}
