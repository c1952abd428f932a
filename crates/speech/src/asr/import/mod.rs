//! The layouts that speech corpora come in.
//!
//! A list of transcripts is pinned whole, as the truth of every clip in it, so nothing is copied.

mod common_voice;
mod kaldi;
mod librispeech;
mod nemo;

use std::path::{Path, PathBuf};

use benchclaim_corpus::import::{files_under, plain_folder};
use benchclaim_corpus::{Content, Draft, DraftClip};
use benchclaim_scoring::{Options, TaskError, parse_options};
use benchclaim_text::{Keyed, Side};
use benchclaim_types::fs::{folder_of, read_text};
use benchclaim_types::saved::locate;

use super::errors::Settings;
use crate::audio::is_audio;
use crate::truths::TRUTH_ID;

pub(super) fn import(path: &Path, options: &Options) -> Result<Draft, TaskError> {
    let Settings { .. } = parse_options(options)?;
    let mut draft = if path.is_dir() {
        from_folder(path)?
    } else {
        from_file(path)?
    };
    draft.options = options.clone();
    Ok(draft)
}

fn from_file(path: &Path) -> Result<Draft, TaskError> {
    if is_audio(path) {
        plain(path)
    } else if path.ends_with("wav.scp") {
        kaldi::import(folder_of(path))
    } else if nemo::is_manifest(path) {
        nemo::import(path)
    } else {
        common_voice::import(path)
    }
}

fn from_folder(folder: &Path) -> Result<Draft, TaskError> {
    if folder.join("wav.scp").is_file() {
        return kaldi::import(folder);
    }
    let files = files_under(folder)?;
    if files.iter().any(|file| librispeech::is_chapter(file)) {
        return librispeech::import(folder, &files);
    }
    let is_list = |file: &&PathBuf| {
        folder_of(file) == folder_of(&folder.join("x"))
            && (nemo::is_manifest(file) || common_voice::is_table(file))
    };
    let lists: Vec<&PathBuf> = files.iter().filter(is_list).collect();
    match (plain(folder), &lists[..]) {
        (Ok(draft), _) => Ok(draft),
        (Err(error), []) => Err(error),
        (Err(_), [list]) => from_file(list),
        (Err(_), [first, ..]) => {
            let problem = format!(
                "it holds several lists of clips; import one of them, such as {}",
                first.display()
            );
            Err(TaskError::input(folder.display(), problem))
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
    } else if path.ends_with("text") || librispeech::is_chapter(path) {
        Ok(Keyed::parse_kaldi(path, text)?)
    } else {
        Ok(Keyed::parse(path, text, Side::Truth)?)
    }
}

fn read(path: &Path) -> Result<String, TaskError> {
    read_text(path).map_err(TaskError::reading(path))
}

/// A line of a list of clips.
#[derive(Clone, Copy)]
struct Row<'a> {
    list: &'a Path,
    line: usize,
}

impl Row<'_> {
    fn error(self, problem: impl std::fmt::Display) -> TaskError {
        TaskError::input(
            format_args!("{}, line {}", self.list.display(), self.line),
            problem,
        )
    }

    /// The audio that the row names, from the list's folder, its `clips`, or any folder above it.
    fn audio(self, name: &str) -> Result<PathBuf, TaskError> {
        let folder = real(folder_of(self.list))?;
        let clips = folder.join("clips");
        let mut bases = [&*folder, &*clips]
            .into_iter()
            .chain(folder.ancestors().skip(1))
            .chain([Path::new(".")]);
        let found = bases.find_map(|base| locate(base, name));
        real(
            &found.ok_or_else(|| {
                self.error(format_args!("there is no file {name:?}; mend its path"))
            })?,
        )
    }
}

fn real(path: &Path) -> Result<PathBuf, TaskError> {
    path.canonicalize().map_err(TaskError::reading(path))
}

/// A clip whose transcript is the entry `key` of the file `list`.
fn listed_clip(id: &str, audio: PathBuf, list: &Path, key: &str) -> DraftClip {
    let mut clip = DraftClip::new(id, Content::File(audio));
    clip.truth = Some(Content::File(list.to_owned()));
    clip.meta.insert(TRUTH_ID.into(), key.into());
    clip
}

/// A draft whose root is the deepest folder that holds `list` and all the audio. Paths are real.
fn draft_around(list: &Path, clips: Vec<DraftClip>) -> Draft {
    let mut root = folder_of(list).to_owned();
    for clip in &clips {
        if let Content::File(audio) = &clip.input {
            while !audio.starts_with(&root) && root.pop() {}
        }
    }
    Draft {
        root,
        clips,
        ..Draft::default()
    }
}
