//! Text to speak: a folder of text files, text keyed by id, or a sentence on each line.

use std::collections::HashSet;
use std::path::Path;

use benchclaim_corpus::import::plain_folder;
use benchclaim_corpus::{Content, Draft, DraftClip};
use benchclaim_types::fs::{folder_of, read_text};
use benchclaim_types::{Digest, saved};

use crate::asr::errors::Settings;
use crate::registry::parse_options;
use crate::text::{Keyed, Side};
use crate::{Options, TaskError};

pub(super) fn import(path: &Path, options: &Options) -> Result<Draft, TaskError> {
    let Settings { .. } = parse_options(options)?;
    let draft = if path.is_dir() {
        plain_folder(path, |file| has_ending(file, &["txt"]))?
    } else {
        Draft {
            root: folder_of(path).to_owned(),
            clips: listed(path)?,
            ..Draft::default()
        }
    };
    Ok(Draft {
        options: options.clone(),
        ..draft
    })
}

fn has_ending(file: &Path, endings: &[&str]) -> bool {
    file.extension().is_some_and(|ending| {
        endings
            .iter()
            .any(|known| ending.eq_ignore_ascii_case(known))
    })
}

fn listed(path: &Path) -> Result<Vec<DraftClip>, TaskError> {
    let text = read_text(path).map_err(TaskError::reading(path))?;
    let text = saved::composed(&text);
    let lines = || saved::lines(&text).map(|(_, line)| line.trim());
    let content = |text: &str| Content::Text(text.trim().into());
    let has_ids = path.ends_with("text")
        || has_ending(path, &["tsv", "csv", "trn", "jsonl", "json"])
        || lines().all(|line| line.contains(['\t', '|']));
    if !has_ids {
        // An id made from the sentence stays the same when lines are added above it.
        let mut seen = HashSet::new();
        let clip = |line| DraftClip::new(format!("{:.12}", Digest::of(line)), content(line));
        return Ok(lines()
            .filter(|&line| seen.insert(line))
            .map(clip)
            .collect());
    }
    let entries = Keyed::parse(path, &text, Side::Truth)?.entries;
    let clips = entries.iter().map(|entry| {
        // LJSpeech gives the text as it is printed, and then as it is read out.
        let (written, spoken) = entry
            .text
            .split_once('|')
            .map_or((&*entry.text, None), |(a, b)| (a, Some(b)));
        DraftClip {
            truth: spoken.filter(|&spoken| spoken != written).map(content),
            ..DraftClip::new(&entry.id, content(written))
        }
    });
    Ok(clips.collect())
}
