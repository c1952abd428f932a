//! Imports a folder of `.rho` files, and groups near-duplicates.

use std::path::Path;

use benchclaim_corpus::{Content, Draft, import};
use benchclaim_scoring::{TaskError, TextPath};
use benchclaim_types::fs;

use super::clip::length;
use super::kin::families;
use crate::lang;

pub(crate) fn import(path: TextPath<'_>) -> Result<Draft, TaskError> {
    let (mut draft, programs) = ungrouped(path)?;
    for (index, head) in families(&programs).into_iter().enumerate() {
        draft.clips[index].group = Some(draft.clips[head].id.clone());
    }
    Ok(draft)
}

/// The clips, and the truth of each.
///
/// A file with a truth beside it is a broken program. One without is its own truth if it parses,
/// and is left out if it does not.
pub(crate) fn ungrouped(path: TextPath<'_>) -> Result<(Draft, Vec<String>), TaskError> {
    let is_program = |file: &Path| fs::has_ending(file, &["rho"]);
    let mut draft = import::plain_folder(&path, is_program)?;
    let mut programs = Vec::new();
    for mut clip in std::mem::take(&mut draft.clips) {
        let original = read(
            path.at(&draft.root),
            clip.truth.as_ref().unwrap_or(&clip.input),
        )?;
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
        clip.meta = length(&original);
        programs.push(original);
        draft.clips.push(clip);
    }
    if draft.clips.is_empty() {
        let problem = "no program here parses or has a truth; put NAME.expected beside NAME.rho";
        return Err(TaskError::input(path.display(), problem));
    }
    Ok((draft, programs))
}

pub(crate) fn read(root: TextPath<'_>, content: &Content) -> Result<String, TaskError> {
    let file = match content {
        Content::Text(bytes) => return Ok(String::from_utf8_lossy(bytes).into_owned()),
        Content::File(file) if file.starts_with(root.path) => file.clone(),
        Content::File(file) => root.join(file),
    };
    root.at(&file).text()
}
