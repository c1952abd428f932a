//! `SUBSET/SPEAKER/CHAPTER/SPEAKER-CHAPTER-N.flac`, with a `.trans.txt` for each chapter.

use std::collections::HashMap;
use std::path::PathBuf;

use benchclaim_corpus::Draft;
use benchclaim_scoring::{TaskError, TextPath};
use benchclaim_text::Keyed;
use benchclaim_types::fs::folder_of;

use super::lists::{is_chapter, listed_clip};
use crate::audio::is_audio;

pub(super) fn import(root: TextPath<'_>, files: &[PathBuf]) -> Result<Draft, TaskError> {
    let audio: HashMap<PathBuf, &PathBuf> = files
        .iter()
        .filter(|file| is_audio(file))
        .map(|file| (file.with_extension(""), file))
        .collect();
    let mut clips = Vec::new();
    for list in files.iter().filter(|file| is_chapter(file)) {
        let subset = list
            .strip_prefix(root.path)
            .ok()
            .and_then(|inside| inside.iter().nth_back(3));
        for entry in Keyed::parse_kaldi(list, &root.at(list).text()?)?.entries {
            let absent = || {
                let problem = format!(
                    "there is no audio for {:?}; add it, or delete the line",
                    entry.id
                );
                TaskError::line(list, entry.line, problem)
            };
            let &file = audio
                .get(&folder_of(list).join(&entry.id))
                .ok_or_else(absent)?;
            let mut clip = listed_clip(&entry.id, file.clone(), list, &entry.id);
            clip.group = entry.id.split('-').next().map(String::from);
            clip.class = subset.map(|name| name.to_string_lossy().into_owned());
            clips.push(clip);
        }
    }
    Ok(Draft::of(&root, clips))
}
