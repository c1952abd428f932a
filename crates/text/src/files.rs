//! Keyed text from a folder of text files that are each named for their id.

use std::path::{Path, PathBuf};

use benchclaim_corpus::import::files_under;
use benchclaim_scoring::{TaskError, TextPath};
use benchclaim_types::fs::stem;
use benchclaim_types::saved::composed;
use rayon::prelude::*;

use super::formats::running_text;
use super::keyed::{Entry, Keyed, Side, shown};

/// The endings that mark a file as one side's. Where there are none, any text file will do.
const TRUTH_ENDINGS: &[&str] = &[".gt.txt", ".expected", ".ref.txt", ".ref"];
const PREDICTION_ENDINGS: &[&str] = &[".hyp.txt", ".pred.txt", ".hyp"];
const PLAIN_ENDINGS: &[&str] = &[".txt", ".lab"];
/// Whisper writes both of these beside its `.txt`, so each is looked for only where the others are absent.
const SUBTITLE_ENDINGS: [&str; 2] = [".srt", ".vtt"];

/// LibriSpeech keeps each chapter's text in one file of Kaldi's form.
const CHAPTER_ENDING: &str = ".trans.txt";

pub(crate) fn read_folder(folder: TextPath<'_>, side: Side) -> Result<Keyed, TaskError> {
    let named = |file: PathBuf| (name_from(&folder, &file), file);
    let files: Vec<_> = files_under(&folder)?.into_iter().map(named).collect();
    let (own, other) = endings(side);
    let has_own =
        side == Side::Predictions && files.iter().any(|(name, _)| stem(name, own).is_some());
    let chapters: Vec<_> = files
        .iter()
        .filter(|(name, _)| !has_own && name.ends_with(CHAPTER_ENDING))
        .collect();
    let parts: Vec<(&str, Vec<Entry>)> = if chapters.is_empty() {
        let read = choose(&files, side)
            .into_par_iter()
            .map(|(id, (name, path))| {
                let text = folder.at(path).text()?;
                let text = running_text(path, &text)?;
                let entry = Entry::new(id, text.trim_end_matches(['\r', '\n']), 1);
                Ok((name.as_str(), vec![entry]))
            });
        read.collect::<Result<_, TaskError>>()?
    } else {
        let read = chapters.iter().map(|(name, path)| {
            let chapter = Keyed::parse_kaldi(path, &folder.at(path).text()?)?;
            Ok((name.as_str(), chapter.entries))
        });
        read.collect::<Result<_, TaskError>>()?
    };
    let sources: Vec<&str> = parts
        .iter()
        .flat_map(|(name, entries)| entries.iter().map(|_| *name))
        .collect();
    let entries = parts.into_iter().flat_map(|(_, entries)| entries).collect();
    let is_other_side_s = |name: &&&str| {
        stem(name, other).is_some() || (side == Side::Predictions && name.ends_with(CHAPTER_ENDING))
    };
    let warn = |name: &&str| {
        let (read_as, named_as) = match side {
            Side::Truth => ("truth", "prediction"),
            Side::Predictions => ("prediction", "truth"),
        };
        format!(
            "{}: `{}` is named as a {named_as}, and is read as a {read_as}, since no file ends in {}",
            folder.display(),
            shown(name),
            own[0]
        )
    };
    let keyed = Keyed {
        entries,
        warnings: Vec::from_iter(sources.iter().find(is_other_side_s).map(warn)),
        ..Keyed::default()
    };
    match keyed.repeat() {
        None => Ok(keyed),
        Some((first, second)) => Err(keyed.repeated(
            &folder.join(sources[second]),
            second,
            &shown(sources[first]),
        )),
    }
}

/// The endings of `side`, and of the other.
fn endings(side: Side) -> (&'static [&'static str], &'static [&'static str]) {
    match side {
        Side::Truth => (TRUTH_ENDINGS, PREDICTION_ENDINGS),
        Side::Predictions => (PREDICTION_ENDINGS, TRUTH_ENDINGS),
    }
}

/// The files that hold the text of `side`, each with its id.
fn choose(files: &[(String, PathBuf)], side: Side) -> Vec<(&str, &(String, PathBuf))> {
    let (own, other) = endings(side);
    let named = |endings: &[&str], but_not: &[&str]| {
        let wanted = files.iter().filter(|file| stem(&file.0, but_not).is_none());
        let with_id = wanted.filter_map(|file| Some((stem(&file.0, endings)?, file)));
        Some(Vec::from_iter(with_id)).filter(|files| !files.is_empty())
    };
    named(own, &[])
        .or_else(|| named(PLAIN_ENDINGS, other))
        .or_else(|| SUBTITLE_ENDINGS.iter().find_map(|it| named(&[it], &[])))
        .or_else(|| named(other, &[]))
        .unwrap_or_default()
}

/// The name of `file` from `root`, in NFC and with `/` between folders.
pub fn name_from(root: &Path, file: &Path) -> String {
    let name = file.strip_prefix(root).unwrap_or(file).to_string_lossy();
    composed(&name).replace('\\', "/")
}
