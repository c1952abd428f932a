//! A Kaldi data folder: `wav.scp` and `text`, and perhaps `utt2spk` and `segments`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use benchclaim_corpus::Draft;
use benchclaim_scoring::TaskError;
use benchclaim_text::{Entry, Keyed};
use benchclaim_types::saved::canonical;

use super::{Row, draft_around, listed_clip, read, real};
use crate::audio::Segment;

/// One of the folder's files.
struct Table {
    path: PathBuf,
    entries: HashMap<String, Entry>,
}

impl Table {
    fn read(path: PathBuf) -> Result<Self, TaskError> {
        let entries = Keyed::parse_kaldi(&path, &read(&path)?)?
            .entries
            .into_iter();
        Ok(Self {
            entries: entries.map(|entry| (entry.id.clone(), entry)).collect(),
            path,
        })
    }

    fn if_present(path: PathBuf) -> Result<Option<Self>, TaskError> {
        path.is_file().then(|| Self::read(path)).transpose()
    }

    fn get(&self, id: &str) -> Result<(&str, Row<'_>), TaskError> {
        let absent = || {
            TaskError::input(
                self.path.display(),
                format_args!("it has no line for {id:?}; add one"),
            )
        };
        let entry = self.entries.get(&*canonical(id)).ok_or_else(absent)?;
        Ok((
            &entry.text,
            Row {
                list: &self.path,
                line: entry.line,
            },
        ))
    }
}

pub(super) fn import(folder: &Path) -> Result<Draft, TaskError> {
    let folder = real(folder)?;
    let (text, recordings) = (
        Table::read(folder.join("text"))?,
        Table::read(folder.join("wav.scp"))?,
    );
    let (speakers, segments) = (
        Table::if_present(folder.join("utt2spk"))?,
        Table::if_present(folder.join("segments"))?,
    );
    let mut ids: Vec<&String> = text.entries.keys().collect();
    ids.sort();
    let mut clips = Vec::new();
    for id in ids {
        let part = segments
            .as_ref()
            .map(|segments| segment(segments, id))
            .transpose()?;
        let (source, row) = recordings.get(part.map_or(id, |(recording, _)| recording))?;
        let problem =
            "a corpus cannot run a command; convert the audio, and name the converted file";
        let mut clip = listed_clip(
            id,
            row.audio(file_of(source).ok_or_else(|| row.error(problem))?)?,
            &text.path,
            id,
        );
        clip.group = speakers
            .as_ref()
            .map(|speakers| speakers.get(id))
            .transpose()?
            .map(|(speaker, _)| speaker.to_owned());
        if let Some((_, segment)) = part {
            segment.mark(&mut clip);
        }
        clips.push(clip);
    }
    Ok(draft_around(&text.path, clips))
}

fn segment<'a>(segments: &'a Table, id: &str) -> Result<(&'a str, Segment), TaskError> {
    let (fields, row) = segments.get(id)?;
    let seconds = |field: &str| field.parse::<f64>().ok().filter(|time| time.is_finite());
    if let [recording, start, end] = fields.split_whitespace().collect::<Vec<_>>()[..]
        && let (Some(start), Some(end)) = (seconds(start), seconds(end))
        && start >= 0.0
        && (end > start || end == -1.0)
    {
        return Ok((
            recording,
            Segment {
                start,
                end: (end > start).then_some(end),
            },
        ));
    }
    Err(row.error("write `utterance recording start end`, in seconds"))
}

/// The file that a line of `wav.scp` names. A command that only decodes one file is read, never run.
fn file_of(source: &str) -> Option<&str> {
    let Some(command) = source.strip_suffix('|') else {
        return Some(source);
    };
    let words: Vec<&str> = command.split_whitespace().collect();
    let file = match (words.first()?.rsplit('/').next()?, &words[1..]) {
        ("cat", [file]) | ("sox", [file, "-t", "wav", "-"]) => file,
        ("flac", [flags @ .., file])
            if flags
                .iter()
                .all(|flag| flag.starts_with('-') && !flag.contains('=')) =>
        {
            file
        }
        _ => return None,
    };
    Some(file.trim_matches(['"', '\'']))
}
