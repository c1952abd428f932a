//! From text to a checked manifest, with every fault placed by line.

use std::io::ErrorKind;
use std::path::Path;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use benchclaim_types::schemars;
use benchclaim_types::{Limit, saved, text};
use rayon::prelude::*;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use toml::Spanned;

use super::raw_clip::{RawClip, json_map};
use super::raw_source::RawSource;
use super::scan::{self, Piece, Pieces};
use super::{Manifest, rules};
use crate::{Clip, CorpusError, Map, Problem, limits};

/// A manifest, and the line of each clip.
type Placed = (Manifest, Vec<usize>);

/// A problem, and its line.
type Fault = (Option<usize>, Problem);

/// Below this many clips, starting threads costs more than it saves.
const FEW: usize = 1000;

/// A manifest as written.
#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Document {
    /// What the ledger and bench.toml call the corpus.
    #[schemars(length(min = 1))]
    name: String,
    /// Raised when the clips change.
    #[schemars(extend("default" = 1))]
    version: Option<u32>,
    /// The task that scores it.
    task: String,
    /// The folder of its files, from the manifest.
    #[schemars(extend("default" = "."))]
    root: Option<String>,
    /// The table that its truths were imported from, from the manifest.
    table: Option<String>,
    /// The hash that the table had then.
    table_sha256: Option<benchclaim_types::Digest>,
    /// The task's settings.
    #[schemars(with = "Option<Map>")]
    options: Option<Spanned<toml::Table>>,
    #[schemars(with = "Option<Map>")]
    gate: Option<toml::Table>,
    /// Where missing files can be fetched, in order.
    #[serde(default)]
    #[schemars(with = "Vec<RawSource>")]
    source: Vec<Spanned<RawSource>>,
    #[schemars(with = "Option<Vec<RawClip>>")]
    clips: Option<Vec<Spanned<RawClip<'static>>>>,
}

/// One `[[clips]]` table, read as a document of its own.
#[derive(Deserialize)]
struct LoneClip {
    clips: [RawClip<'static>; 1],
}

impl Manifest {
    /// Reads a manifest and checks its rules. `origin` names it in errors.
    pub fn parse(text: &str, origin: &Path) -> Result<Self, CorpusError> {
        parse(text, origin).map(|(manifest, _)| manifest)
    }

    /// Reads the manifest at `path`, in any encoding that people save. It looks at no other file.
    pub fn load(path: &Path) -> Result<Self, CorpusError> {
        Self::load_placed(path).map(|(manifest, _)| manifest)
    }

    /// The manifest, and the line of each of its clips.
    pub(crate) fn load_placed(path: &Path) -> Result<Placed, CorpusError> {
        with_text(path, |text| parse(text, path))?
    }
}

/// Hands `read` the text of the manifest at `path`.
pub(super) fn with_text<T>(path: &Path, read: impl FnOnce(&str) -> T) -> Result<T, CorpusError> {
    let refuse = |problem| CorpusError::manifest(path, None, problem);
    let (most, remedy) = (limits::MANIFEST, "split the corpus");
    let bytes = Limit { most, remedy }
        .read(path)
        .map_err(|error| match error.kind() {
            _ if path.is_dir() => refuse(Problem::Folder),
            ErrorKind::NotFound => refuse(Problem::NotFound),
            ErrorKind::FileTooLarge => refuse(Problem::too_large("the manifest", most, remedy)),
            _ => CorpusError::io(path)(error),
        })?;
    Ok(read(
        &text::decode(&bytes).map_err(|error| refuse(error.into()))?,
    ))
}

fn parse(text: &str, origin: &Path) -> Result<Placed, CorpusError> {
    let text = &*saved::toml_with_lf(text.trim_start_matches('\u{feff}'));
    let (mut manifest, mut lines) =
        read(text).map_err(|(line, problem)| CorpusError::manifest(origin, line, problem))?;
    if !manifest.clips.is_sorted_by(|a, b| a.id <= b.id) {
        let mut placed: Vec<(Clip, usize)> = manifest.clips.into_iter().zip(lines).collect();
        placed.sort_unstable_by(|a, b| (&a.0.id, a.1).cmp(&(&b.0.id, b.1)));
        (manifest.clips, lines) = placed.into_iter().unzip();
    }
    rules::check(&manifest.clips, &lines, origin)?;
    Ok((manifest, lines))
}

fn read(text: &str) -> Result<Placed, Fault> {
    let pieces = scan::cut(text, limits::CLIPS).ok_or((None, Problem::TooManyClips))?;
    match in_pieces(&pieces) {
        // The fault may be the cuts' doing, so the whole text has the last word if it is small.
        Err(_) if text.len() as u64 <= limits::PIECE.0 => whole(Piece::whole(text)),
        result => result,
    }
}

fn in_pieces(pieces: &Pieces<'_>) -> Result<Placed, Fault> {
    for piece in &pieces.rest {
        from_toml::<toml::Table>(*piece)?;
    }
    let joined: String = pieces.rest.iter().map(|piece| piece.text).collect();
    let rest = Piece::whole(&joined);
    if pieces.clips.is_empty() {
        return whole(rest);
    }
    let head = without_clips(rest)
        .map_err(|(line, problem)| (line.and_then(|line| pieces.line_of_rest(line)), problem))?;
    let clips = lone_clips(&pieces.clips, limits::META_VALUES)?;
    let lines = pieces.clips.iter().map(|piece| piece.line).collect();
    Ok((Manifest { clips, ..head }, lines))
}

fn without_clips(rest: Piece<'_>) -> Result<Manifest, Fault> {
    let document: Document = from_toml(rest)?;
    if document.clips.is_some() {
        let message = "the clips are written in more than one way".to_owned();
        let remedy = "begin each with the line [[clips]]";
        return Err((None, Problem::Toml { message, remedy }));
    }
    finish(document, rest, Vec::new())
}

/// Reads the clips, and gives up as soon as their `meta` tables weigh more than `most_meta`.
fn lone_clips(pieces: &[Piece<'_>], most_meta: usize) -> Result<Vec<Clip>, Fault> {
    let meta = AtomicUsize::new(0);
    let has_room = || match meta.load(Relaxed) <= most_meta {
        true => Ok(()),
        false => Err((None, Problem::TooMuchMeta)),
    };
    let read = |piece| {
        has_room()?;
        let clip = lone_clip(piece)?;
        if !clip.meta.is_empty() {
            meta.fetch_add(weight_of_table(&clip.meta), Relaxed);
        }
        has_room().map(|()| clip)
    };
    if pieces.len() < FEW {
        return pieces.iter().map(read).collect();
    }
    // Collecting `Option`s keeps the length known, so threads write straight into one vector.
    let clips: Vec<Option<Clip>> = pieces.par_iter().map(|piece| read(piece).ok()).collect();
    let read_again = |(clip, piece): (Option<Clip>, _)| clip.map_or_else(|| read(piece), Ok);
    clips.into_iter().zip(pieces).map(read_again).collect()
}

fn weight_of_table(table: &Map) -> usize {
    10 + table.values().map(weight).sum::<usize>()
}

fn weight(value: &Value) -> usize {
    match value {
        Value::Object(table) => weight_of_table(table),
        Value::Array(items) => 1 + items.iter().map(weight).sum::<usize>(),
        _ => 1,
    }
}

fn lone_clip(piece: &Piece<'_>) -> Result<Clip, Fault> {
    let parsed = || from_toml(*piece).map(|LoneClip { clips: [raw] }| raw);
    let fits = piece.text.len() as u64 <= limits::PIECE.0;
    checked(
        scan::plain_clip(piece.text)
            .filter(|_| fits)
            .map_or_else(parsed, Ok)?,
        piece,
    )
}

fn checked(raw: RawClip<'_>, piece: &Piece<'_>) -> Result<Clip, Fault> {
    raw.check().map_err(|(key, problem)| match problem {
        Problem::Missing(_) => (Some(piece.line), problem),
        _ => (Some(piece.line_of(key)), problem),
    })
}

fn whole(all: Piece<'_>) -> Result<Placed, Fault> {
    let mut document: Document = from_toml(all)?;
    let (mut clips, mut lines) = (Vec::new(), Vec::new());
    let mut from_clip = all;
    for raw in document.clips.take().unwrap_or_default() {
        let done = all.text.len() - from_clip.text.len();
        let skip = raw.span().start.saturating_sub(done);
        from_clip = Piece {
            line: from_clip.line_at(skip),
            text: from_clip.text.get(skip..).unwrap_or_default(),
        };
        clips.push(checked(raw.into_inner(), &from_clip)?);
        lines.push(from_clip.line);
    }
    Ok((finish(document, all, clips)?, lines))
}

fn finish(document: Document, piece: Piece<'_>, clips: Vec<Clip>) -> Result<Manifest, Fault> {
    for (key, value) in [("name", &document.name), ("task", &document.task)] {
        if value.trim().is_empty() {
            return Err((Some(piece.line_of(key)), Problem::Missing(key)));
        }
    }
    let at =
        |span: std::ops::Range<usize>| move |problem| (Some(piece.line_at(span.start)), problem);
    let options = document.options.map(|table| {
        let placed = at(table.span());
        json_map(table.into_inner(), "options").map_err(placed)
    });
    let sources = document.source.into_iter().map(|raw| {
        let placed = at(raw.span());
        raw.into_inner().check().map_err(placed)
    });
    Ok(Manifest {
        name: document.name,
        version: document.version.unwrap_or(1),
        task: document.task,
        root: document.root,
        table: document.table,
        table_sha256: document.table_sha256,
        options: options.transpose()?.unwrap_or_default(),
        gate: document.gate,
        clips,
        sources: sources.collect::<Result<_, _>>()?,
    })
}

fn from_toml<T: DeserializeOwned>(piece: Piece<'_>) -> Result<T, Fault> {
    if piece.text.len() as u64 > limits::PIECE.0 {
        let remedy = "begin each clip with the line [[clips]], and keep long values in files";
        let problem = Problem::too_large("this table", limits::PIECE, remedy);
        return Err((Some(piece.line), problem));
    }
    toml::from_str(piece.text).map_err(|error| {
        let message = text::head(error.message().trim(), 400);
        let line = error.span().map(|span| piece.line_at(span.start));
        let written = line.and_then(|line| piece.text.lines().nth(line - piece.line));
        let remedy = saved::toml_remedy(&message, written.unwrap_or_default())
            .unwrap_or_else(|| remedy_for(&message));
        (line, Problem::Toml { message, remedy })
    })
}

fn remedy_for(message: &str) -> &'static str {
    match message {
        _ if message.contains("unknown field") => "correct the key or remove it",
        _ if message.contains("missing field") => "add it above the first table",
        _ if message.contains("duplicate key") => "keep one, or begin a new clip with [[clips]]",
        _ if message.contains("invalid type") => "correct the value",
        _ => "correct the TOML there",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn meta_is_weighed_over_all_clips() {
        let hash = "1".repeat(64);
        let clip = format!(
            "[[clips]]\nid = 'a'\npath = 'a'\nsha256 = '{hash}'\nsplit = 'train'\n\
             meta = {{ list = [1, 2], table = {{ a = 1 }} }}\n"
        );
        let each = 10 + 3 + 11;
        for count in [2, FEW] {
            let pieces = vec![Piece::whole(&clip); count];
            assert_eq!(lone_clips(&pieces, count * each).unwrap().len(), count);
            let refused = lone_clips(&pieces, count * each - 1);
            assert!(matches!(refused, Err((None, Problem::TooMuchMeta))));
        }
    }
}
