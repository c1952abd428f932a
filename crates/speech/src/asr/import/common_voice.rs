//! A table with a header, as Common Voice has: `client_id`, `path` and `sentence`, with audio in `clips`.

use std::path::Path;

use benchclaim_corpus::Draft;
use benchclaim_scoring::{TaskError, TextPath, real};
use benchclaim_text::Keyed;
use benchclaim_types::fs::has_ending;

use super::lists::{Row, draft_around, keyed, listed_clip};

pub(super) fn is_table(file: &Path) -> bool {
    has_ending(file, &["tsv", "csv"])
}

pub(super) fn import(path: TextPath<'_>) -> Result<Draft, TaskError> {
    let (list, text) = (&real(&path)?, path.text()?);
    let column = |names| Keyed::parse_column(list, &text, names);
    let files = column(&[
        "path",
        "audio_filepath",
        "file_name",
        "filename",
        "file",
        "audio",
    ])?;
    let speakers = column(&["client_id", "speaker", "speaker_id"])?;
    let classes = column(&["class", "locale"])?;
    let mut clips = Vec::new();
    for (index, entry) in keyed(list, &text)?.entries.iter().enumerate() {
        let cell = |column: &Option<Keyed>| {
            Some(column.as_ref()?.entries.get(index)?.text.trim().to_owned())
                .filter(|cell| !cell.is_empty())
        };
        let audio = Row {
            list,
            line: entry.line,
        }
        .audio(&cell(&files).unwrap_or_else(|| entry.id.clone()))?;
        let mut clip = listed_clip(
            benchclaim_text::without_media_ending(&entry.id),
            audio,
            list,
            &entry.id,
        );
        (clip.group, clip.class) = (cell(&speakers), cell(&classes));
        clips.push(clip);
    }
    Ok(draft_around(list, clips))
}
