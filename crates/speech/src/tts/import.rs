//! Text to speak: a folder of text files, text keyed by id, or a sentence on each line.

use std::collections::HashSet;
use std::path::Path;

use benchclaim_corpus::import::plain_folder;
use benchclaim_corpus::{Content, Draft, DraftClip};
use benchclaim_scoring::{Options, TaskError, TextPath, parse_options};
use benchclaim_text::{Keyed, Side};
use benchclaim_types::fs::{folder_of, has_ending};
use benchclaim_types::{Digest, saved};

use crate::asr::word_errors::Settings;

pub(super) fn import(path: TextPath<'_>, options: &Options) -> Result<Draft, TaskError> {
    let Settings { .. } = parse_options(options)?;
    if path.is_dir() {
        return Ok(plain_folder(&path, |file| has_ending(file, &["txt"]))?);
    }
    let (clips, warnings) = listed(&path, &path.text()?)?;
    Ok(Draft {
        warnings,
        ..Draft::of(folder_of(&path), clips)
    })
}

/// The clips of one file, and any warnings.
fn listed(path: &Path, text: &str) -> Result<(Vec<DraftClip>, Vec<String>), TaskError> {
    let text = saved::composed(text);
    let lines = || saved::lines(&text).map(|(_, line)| line.trim());
    let content = |text: &str| Content::Text(text.trim().into());
    let has_ids = path.ends_with("text")
        || has_ending(path, &["tsv", "csv", "trn", "jsonl", "json"])
        || lines().all(|line| line.contains(['\t', '|']));
    if !has_ids {
        // An id made from the sentence stays the same when lines are added above it.
        let mut seen = HashSet::new();
        let clip = |line| DraftClip::new(format!("{:.12}", Digest::of(line)), content(line));
        let clips = lines().filter(|&line| seen.insert(line)).map(clip);
        return Ok((clips.collect(), Vec::new()));
    }
    let is_id = |id: &str| !id.contains([' ', '\t', ',', ';', '"']);
    let is_ljspeech = lines().all(|line| line.split_once('|').is_some_and(|(id, _)| is_id(id)));
    // A third column is known to be LJSpeech's by its ids, or where it repeats the second.
    let reads_out = |line: &str| {
        let cells = Vec::from_iter(line.split('|'));
        matches!(cells[..], [id, written, spoken] if id.starts_with("LJ") || written == spoken)
    };
    let tabbed: Option<String> = (is_ljspeech && lines().any(reads_out)).then(|| {
        lines()
            .map(|line| line.replacen('|', "\t", 1) + "\n")
            .collect()
    });
    let Keyed {
        entries, warnings, ..
    } = Keyed::parse(path, tabbed.as_deref().unwrap_or(&text), Side::Truth)?;
    let clips = entries.iter().map(|entry| {
        // LJSpeech gives the text as it is printed, and then as it is read out.
        let (written, spoken) = entry
            .text
            .split_once('|')
            .filter(|_| is_ljspeech)
            .map_or((&*entry.text, None), |(a, b)| (a, Some(b)));
        DraftClip {
            truth: spoken.filter(|&spoken| spoken != written).map(content),
            ..DraftClip::new(&entry.id, content(written))
        }
    });
    Ok((clips.collect(), warnings))
}
