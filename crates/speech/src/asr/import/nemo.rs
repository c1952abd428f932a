//! A NeMo manifest: a JSON object on each line, with `audio_filepath` and `text`.

use std::path::Path;

use benchclaim_corpus::{Content, Draft};
use benchclaim_scoring::{TaskError, TextPath, json_cause, json_text, real};
use benchclaim_text::{Entry, Keyed, without_media_ending};
use benchclaim_types::fs::has_ending;
use benchclaim_types::saved;
use serde::Deserialize;
use serde_json::Value;

use super::lists::{Row, draft_around, listed_clip};
use crate::audio::Segment;

#[derive(Deserialize)]
struct Utterance {
    audio_filepath: String,
    text: String,
    /// With an offset, the utterance is `duration` seconds of its file.
    offset: Option<f64>,
    duration: Option<f64>,
    speaker: Option<Value>,
    speaker_id: Option<Value>,
    class: Option<String>,
}

pub(super) fn is_manifest(file: &Path) -> bool {
    has_ending(file, &["jsonl", "json"])
}

fn utterances<'a>(
    list: &'a Path,
    text: &'a str,
) -> impl Iterator<Item = Result<(Row<'a>, Utterance), TaskError>> {
    saved::lines(text).map(move |(line, json)| {
        let row = Row { list, line };
        let problem = |error| {
            let error = json_cause(json, &error).map_or_else(|| error.to_string(), String::from);
            row.error(format_args!(
                "{error}; write one object a line, with audio_filepath and text"
            ))
        };
        Ok((row, serde_json::from_str(json).map_err(problem)?))
    })
}

/// Utterances have no ids of their own, so each is known by its line.
pub(super) fn transcripts(list: &Path, text: &str) -> Result<Keyed, TaskError> {
    let entry =
        |(row, said): (Row, Utterance)| Entry::new(&row.line.to_string(), said.text, row.line);
    let entries = utterances(list, text).map(|read| read.map(entry));
    entries.collect::<Result<Vec<_>, _>>().map(Keyed::from)
}

pub(super) fn import(path: TextPath<'_>) -> Result<Draft, TaskError> {
    let (list, text) = (&real(&path)?, path.text()?);
    let mut clips = Vec::new();
    for read in utterances(list, &text) {
        let (row, utterance) = read?;
        let mut clip = listed_clip(
            "",
            row.audio(&utterance.audio_filepath)?,
            list,
            &row.line.to_string(),
        );
        let speaker = utterance.speaker.or(utterance.speaker_id);
        clip.group = speaker.as_ref().map(json_text);
        clip.class = utterance.class;
        if let Some(start) = utterance.offset {
            Segment {
                start,
                end: utterance.duration.map(|duration| start + duration),
                channel: None,
            }
            .mark(&mut clip);
            clip.id = format!("@{start}");
        }
        clips.push(clip);
    }
    // An id is the audio's path from the root, which is known only now.
    let mut draft = draft_around(list, clips);
    for clip in &mut draft.clips {
        if let Content::File(audio) = &clip.input {
            let name = audio
                .strip_prefix(&draft.root)
                .unwrap_or(audio)
                .to_string_lossy();
            clip.id.insert_str(0, without_media_ending(&name));
        }
    }
    Ok(draft)
}
