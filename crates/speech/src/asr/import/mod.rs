//! The layouts that speech corpora come in.
//!
//! A list of transcripts is pinned whole, as the truth of every clip in it, so nothing is copied.

mod common_voice;
mod kaldi;
mod librispeech;
mod lists;
mod nemo;

use std::path::{Path, PathBuf};

use benchclaim_corpus::import::{files_under, plain_folder};
use benchclaim_corpus::{Content, Draft};
use benchclaim_scoring::{Options, TaskError, TextPath, parse_options};
use benchclaim_text::Keyed;
use benchclaim_types::fs::folder_of;
use benchclaim_types::saved::locate;

use self::lists::{is_chapter, keyed};
use super::word_errors::Settings;
use crate::audio::is_audio;

pub(super) fn import(path: TextPath<'_>, options: &Options) -> Result<Draft, TaskError> {
    let Settings { .. } = parse_options(options)?;
    if path.is_dir() {
        from_folder(path)
    } else {
        from_file(path)
    }
}

fn from_file(path: TextPath<'_>) -> Result<Draft, TaskError> {
    if is_audio(&path) {
        plain(&path)
    } else if path.ends_with("wav.scp") {
        kaldi::import(path.at(folder_of(&path)))
    } else if nemo::is_manifest(&path) {
        nemo::import(path)
    } else {
        common_voice::import(path)
    }
}

fn from_folder(folder: TextPath<'_>) -> Result<Draft, TaskError> {
    if folder.join("wav.scp").is_file() {
        return kaldi::import(folder);
    }
    let files = files_under(&folder)?;
    if files.iter().any(|file| is_chapter(file)) {
        return librispeech::import(folder, &files);
    }
    let is_list = |file: &&PathBuf| {
        folder_of(file) == folder_of(&folder.join("x"))
            && (nemo::is_manifest(file) || common_voice::is_table(file))
    };
    let lists: Vec<&PathBuf> = files.iter().filter(is_list).collect();
    match (plain(&folder), &lists[..]) {
        (Ok(draft), _) => Ok(draft),
        (Err(error), []) => Err(error),
        (Err(_), [list]) => from_file(folder.at(list)),
        (Err(_), [first, ..]) => {
            let problem = format!(
                "it holds several lists of clips; import one of them, such as {}",
                first.display()
            );
            Err(folder.refuse(problem))
        }
    }
}

/// Audio files, each with `NAME.gt.txt` or `NAME.txt` beside it. A clip's speaker is its own folder.
fn plain(path: &Path) -> Result<Draft, TaskError> {
    let mut draft = plain_folder(path, is_audio)?;
    for clip in &mut draft.clips {
        clip.group = clip
            .id
            .rsplit_once('/')
            .map(|(folder, _)| folder.to_owned());
        if let (Content::File(audio), None) = (&clip.input, &clip.truth) {
            let stem = audio.file_stem().unwrap_or_default().to_string_lossy();
            let beside = ["txt", "TXT", "lab"]
                .into_iter()
                .find_map(|ending| locate(folder_of(audio), &format!("{stem}.{ending}")));
            let problem = "it has no transcript; put NAME.gt.txt beside it, empty if nobody speaks";
            clip.truth = Some(Content::File(
                beside.ok_or_else(|| TaskError::input(audio.display(), problem))?,
            ));
        }
    }
    Ok(draft)
}

/// The transcripts in a list of any layout, by the ids that its importer gives as `truth_id`.
pub(super) fn transcripts(path: &Path, text: &str) -> Result<Keyed, TaskError> {
    if nemo::is_manifest(path) {
        nemo::transcripts(path, text)
    } else {
        keyed(path, text)
    }
}
