//! A Kaldi data folder: `wav.scp` and `text`, and perhaps `utt2spk` and `segments`.

use std::collections::HashMap;
use std::path::PathBuf;

use benchclaim_corpus::Draft;
use benchclaim_scoring::{TaskError, TextPath, real};
use benchclaim_text::{Entry, Keyed};
use benchclaim_types::saved::canonical;

use super::lists::{Row, draft_around, listed_clip};
use crate::audio::Segment;

/// One of the folder's files.
struct Table {
    path: PathBuf,
    entries: HashMap<String, Entry>,
}

impl Table {
    fn read(folder: TextPath<'_>, name: &str) -> Result<Self, TaskError> {
        let path = real(&folder)?.join(name);
        let entries = Keyed::parse_kaldi(&path, &folder.at(&path).text()?)?.entries;
        let entries = entries.into_iter().map(|it| (it.id.clone(), it)).collect();
        Ok(Self { path, entries })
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

pub(super) fn import(folder: TextPath<'_>) -> Result<Draft, TaskError> {
    let read = |name| Table::read(folder, name);
    let if_present = |name| folder.join(name).is_file().then(|| read(name)).transpose();
    let (text, recordings) = (read("text")?, read("wav.scp")?);
    let (speakers, segments) = (if_present("utt2spk")?, if_present("segments")?);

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
    if let [recording, start, end, ref more @ ..] =
        fields.split_whitespace().collect::<Vec<_>>()[..]
        && let (Some(start), Some(end)) = (seconds(start), seconds(end))
        && start >= 0.0
        && (end > start || end == -1.0)
        && let (Ok(channel), ..=1) = (more.first().map(|it| it.parse()).transpose(), more.len())
    {
        let end = (end > start).then_some(end);
        return Ok((
            recording,
            Segment {
                start,
                end,
                channel,
            },
        ));
    }
    Err(row.error(
        "write `utterance recording start end`, in seconds, and then any channel, counted from 0",
    ))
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
