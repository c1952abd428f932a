//! `SUBSET/SPEAKER/CHAPTER/SPEAKER-CHAPTER-N.flac`, with a `.trans.txt` for each chapter.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use benchclaim_corpus::Draft;
use benchclaim_scoring::TaskError;
use benchclaim_types::fs::folder_of;

use super::{Row, listed_clip, read, transcripts};
use crate::audio::is_audio;

pub(super) fn is_chapter(file: &Path) -> bool {
    file.as_os_str().as_encoded_bytes().ends_with(b".trans.txt")
}

pub(super) fn import(root: &Path, files: &[PathBuf]) -> Result<Draft, TaskError> {
    let audio: HashMap<PathBuf, &PathBuf> = files
        .iter()
        .filter(|file| is_audio(file))
        .map(|file| (file.with_extension(""), file))
        .collect();
    let mut clips = Vec::new();
    for list in files.iter().filter(|file| is_chapter(file)) {
        let subset = list
            .strip_prefix(root)
            .ok()
            .and_then(|inside| inside.iter().nth_back(3));
        for entry in transcripts(list, &read(list)?)?.entries {
            let absent = || {
                Row {
                    list,
                    line: entry.line,
                }
                .error(format_args!(
                    "there is no audio for {:?}; add it, or delete the line",
                    entry.id
                ))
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
    Ok(Draft {
        root: root.to_owned(),
        clips,
        ..Draft::default()
    })
}
