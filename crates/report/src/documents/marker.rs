//! Finding the marked blocks of a Markdown file.

use std::ops::Range;
use std::path::{Component, Path};

use benchclaim_claim::Filter;
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use super::figure::Figure;

const OPENING: &str = "bench:claim";
const CLOSING: &str = "/bench:claim";

/// A marker that cannot be understood.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {problem}")]
#[non_exhaustive]
pub struct MarkerError {
    /// The line of the file, counted from 1.
    pub line: usize,
    /// What is wrong, and the remedy.
    pub problem: String,
}

#[derive(Debug, Default, PartialEq)]
pub(super) enum Form {
    #[default]
    Sentence,
    Table,
    Summary,
    /// An image, and its path from the document's folder.
    Badge(String),
    Figure(Figure),
}

/// What a block asks for, and where its contents lie.
#[derive(Debug, Default)]
pub(super) struct Marker {
    pub(super) line: usize,
    pub(super) indent: String,
    pub(super) contents: Range<usize>,
    /// Whether both markers stand within one line of prose.
    pub(super) is_inline: bool,
    /// The first digits of a line's id.
    pub(super) id: Option<String>,
    pub(super) filter: Filter,
    pub(super) form: Form,
    /// Whether a claim that does not hold may be shown, as what it is.
    pub(super) any_outcome: bool,
    /// Whether a claim on an engine that has changed since may be shown, with its commit.
    pub(super) any_source: bool,
    /// The address of the site that has the claims' pages, with no slash at its end.
    pub(super) site: Option<String>,
}

/// Splits `key=value key="a value"`.
fn settings(mut text: &str) -> Result<Vec<(&str, &str)>, String> {
    let mut settings = Vec::new();
    while !text.is_empty() {
        let word = text.split_whitespace().next().unwrap_or_default();
        let (key, rest) = match word.split_once('=') {
            Some((key, _)) => (key, &text[key.len() + 1..]),
            None => {
                return Err(format!(
                    "{word:?} is no setting; write KEY=VALUE, with quotes around a value that has spaces"
                ));
            }
        };
        let (value, rest) = match rest.chars().next() {
            Some(quote @ ('"' | '\'')) => rest[1..]
                .split_once(quote)
                .ok_or_else(|| format!("the quote after {key}= is never closed"))?,
            _ => rest.split_once(char::is_whitespace).unwrap_or((rest, "")),
        };
        if settings.iter().any(|(other, _)| *other == key) {
            return Err(format!("{key} is given twice; keep one"));
        }
        settings.push((key, value));
        text = rest.trim_start();
    }
    Ok(settings)
}

fn badge_path(path: Option<&str>) -> Result<String, String> {
    let plain = |path: &&str| {
        path.chars()
            .all(|c| c.is_alphanumeric() || "/._-".contains(c))
    };
    let below = |path: &&str| {
        Path::new(path)
            .components()
            .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
    };
    let path = path
        .filter(plain)
        .filter(below)
        .filter(|path| path.ends_with(".svg"));
    path.map(str::to_owned).ok_or_else(|| {
        "a badge needs file=NAME.svg, in or below the document's folder, with no spaces".into()
    })
}

/// The address of a site, if it can stand in a Markdown link as it is.
fn site_address(address: &str) -> Result<String, String> {
    let path = (["https://", "http://"].iter()).find_map(|scheme| address.strip_prefix(scheme));
    let is_plain =
        |c: char| c.is_alphanumeric() || "/._-~%".contains(c) || (c == ':' && path.is_some());
    let rest = path.unwrap_or(address).trim_end_matches('/');
    match !rest.is_empty() && rest.chars().all(is_plain) {
        true => Ok(address.trim_end_matches('/').to_owned()),
        false => Err("site is the address of the folder that `bench report --site` writes, such as https://you.github.io/project, with no query or spaces".into()),
    }
}

impl Marker {
    fn parse(text: &str) -> Result<Self, String> {
        let (mut marker, settings) = (Self::default(), settings(text)?);
        let setting = |wanted| {
            settings
                .iter()
                .find_map(|(key, value)| (*key == wanted).then_some(*value))
        };
        let (file, figure) = (setting("file"), setting("figure"));
        for (key, value) in settings {
            match (key, value) {
                ("line", _) => {
                    let digits = benchclaim_types::Digest::digits(value).to_lowercase();
                    if digits.len() < 4 || !digits.chars().all(|c| c.is_ascii_hexdigit()) {
                        return Err(
                            "line takes four or more digits of an id, from `bench log`".into()
                        );
                    }
                    marker.id = Some(digits);
                }
                ("corpus", _) => marker.filter.corpora.push(value.into()),
                ("engine", _) => marker.filter.engines.push(value.into()),
                ("reference", _) => marker.filter.references.push(value.into()),
                ("task", _) => marker.filter.tasks.push(value.into()),
                ("style", "sentence") => marker.form = Form::Sentence,
                ("style", "table") => marker.form = Form::Table,
                ("style", "summary") => marker.form = Form::Summary,
                ("style", "badge") => marker.form = Form::Badge(badge_path(file)?),
                ("style", "figure") => {
                    marker.form = Form::Figure(match figure {
                        None | Some("speed") => Figure::Speed,
                        Some("memory") => Figure::Memory,
                        Some("quality") => Figure::Quality,
                        Some(_) => return Err("figure is speed, memory or quality".into()),
                    });
                }
                ("style", _) => {
                    return Err("style is sentence, figure, table, summary or badge".into());
                }
                ("outcome", "holds" | "any") => marker.any_outcome = value == "any",
                ("source", "current" | "any") => marker.any_source = value == "any",
                ("source", _) => return Err("source is current or any".into()),
                ("outcome", _) => return Err("outcome is holds or any".into()),
                ("site", _) => marker.site = Some(site_address(value)?),
                ("file" | "figure", _) => {}
                _ => {
                    return Err(format!(
                        "{key:?} is unknown; the keys are line, corpus, engine, reference, task, style, figure, file, site, outcome and source"
                    ));
                }
            }
        }
        if file.is_some() && !matches!(marker.form, Form::Badge(_)) {
            return Err("file goes with style=badge".into());
        }
        if figure.is_some() && !matches!(marker.form, Form::Figure(_)) {
            return Err("figure goes with style=figure".into());
        }
        Ok(marker)
    }
}

/// `text` with spaces in place of its fenced code and code spans, whose markers are examples.
fn prose_of(text: &str) -> String {
    let mut prose = text.as_bytes().to_vec();
    for (event, span) in Parser::new(text).into_offset_iter() {
        if let Event::Code(_) | Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) = event {
            prose[span].fill(b' ');
        }
    }
    String::from_utf8_lossy(&prose).to_ascii_lowercase()
}

/// Where the comments that are meant as markers lie in one line of `prose`. One with no end runs to the line's.
fn comments(prose: &str) -> Vec<Range<usize>> {
    let comment = |(start, opening): (usize, &str)| {
        let rest = &prose[start + opening.len()..];
        let end = rest
            .find("-->")
            .map_or(prose.trim_end().len(), |end| start + end + "<!---->".len());
        let name = rest.trim_start().trim_start_matches('/');
        name.starts_with("bench:").then_some(start..end)
    };
    prose.match_indices("<!--").filter_map(comment).collect()
}

/// The blocks of `text`, in order.
pub(super) fn find(text: &str) -> Result<Vec<Marker>, MarkerError> {
    let (prose, mut markers, mut open, mut end) = (prose_of(text), Vec::new(), None::<Marker>, 0);
    for (line, whole) in (1..).zip(text.split_inclusive('\n')) {
        let (start, trimmed) = (end, whole.trim());
        end += whole.len();
        // A fence that was typed into a block must not hide the block's end.
        let closes = open.is_some() && trimmed == format!("<!-- {CLOSING} -->");
        let fault = |problem: String| MarkerError { line, problem };
        let misplaced = || {
            fault(format!(
                "a marker must stand alone on one line, unless it has style=figure and <!-- {CLOSING} --> follows in the same line"
            ))
        };
        for span in comments(if closes { whole } else { &prose[start..end] }) {
            let (comment, is_inline) = (&whole[span.clone()], span.len() < trimmed.len());
            let comment = comment["<!--".len()..]
                .strip_suffix("-->")
                .ok_or_else(misplaced)?
                .trim();
            let (name, settings) = comment
                .split_once(char::is_whitespace)
                .unwrap_or((comment, ""));
            match ((name, settings), open.take()) {
                ((OPENING, settings), None) => {
                    let first = if is_inline { start + span.end } else { end };
                    let marker = Marker {
                        line,
                        indent: whole[..whole.len() - whole.trim_start().len()].to_owned(),
                        contents: first..first,
                        is_inline,
                        ..Marker::parse(settings.trim_start()).map_err(fault)?
                    };
                    if is_inline && !matches!(marker.form, Form::Figure(_)) {
                        return Err(misplaced());
                    }
                    open = Some(marker);
                }
                ((CLOSING, ""), Some(marker)) if marker.is_inline == is_inline => {
                    let last = if is_inline { start + span.start } else { start };
                    markers.push(Marker {
                        contents: marker.contents.start..last.max(marker.contents.start),
                        ..marker
                    });
                }
                ((CLOSING, ""), Some(_)) => return Err(misplaced()),
                ((OPENING, _), Some(marker)) => return Err(unclosed(&marker)),
                ((CLOSING, ""), None) => {
                    return Err(fault("this closes no block; remove it".into()));
                }
                _ => {
                    return Err(fault(format!(
                        "a block opens with <!-- {OPENING} KEY=VALUE ... --> and closes with <!-- {CLOSING} -->"
                    )));
                }
            }
        }
        if open.as_ref().is_some_and(|marker| marker.is_inline) {
            return Err(misplaced());
        }
    }
    open.as_ref()
        .map_or(Ok(markers), |marker| Err(unclosed(marker)))
}

fn unclosed(marker: &Marker) -> MarkerError {
    MarkerError {
        line: marker.line,
        problem: format!("this block is never closed; end it with <!-- {CLOSING} -->"),
    }
}
