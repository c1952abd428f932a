//! Cuts a manifest into pieces, and reads the plainest of them without a TOML parser.
//!
//! Parsing a whole document takes tens of times its size in memory. So each `[[clips]]` table is
//! read alone. Cuts are made by line, and one may fall inside a multi-line string or array; but then
//! the piece before it is not valid TOML, which tells the caller not to trust the cuts.

use std::borrow::Cow;
use std::str::FromStr;

use super::raw_clip::RawClip;

/// A stretch of a manifest.
#[derive(Clone, Copy)]
pub(super) struct Piece<'a> {
    pub text: &'a str,
    /// The line of the manifest on which it starts.
    pub line: usize,
}

impl<'a> Piece<'a> {
    /// A text that is read as a manifest of its own.
    pub(super) fn whole(text: &'a str) -> Self {
        Self { text, line: 1 }
    }
    pub(super) fn line_at(&self, offset: usize) -> usize {
        self.line - 1 + benchclaim_types::text::line_at(self.text.as_bytes(), offset)
    }

    /// The line that sets `key`, or else the first.
    pub(super) fn line_of(&self, key: &str) -> usize {
        let sets = |line: &str| {
            line.split_once('=')
                .is_some_and(|(name, _)| name.trim() == key)
        };
        self.line + self.text.lines().position(sets).unwrap_or(0)
    }
}

#[derive(Default)]
pub(super) struct Pieces<'a> {
    /// Each `[[clips]]` table, with its subtables.
    pub clips: Vec<Piece<'a>>,
    /// All that lies before, between and after them.
    pub rest: Vec<Piece<'a>>,
}

impl Pieces<'_> {
    /// The line of the manifest that is line `number` of `rest` joined together.
    pub(super) fn line_of_rest(&self, number: usize) -> Option<usize> {
        let mut lines = self
            .rest
            .iter()
            .flat_map(|piece| (piece.line..).zip(piece.text.lines()));
        Some(lines.nth(number.checked_sub(1)?)?.0)
    }
}

/// Cuts `text`, giving up once there are more than `limit` clips.
pub(super) fn cut(text: &str, limit: usize) -> Option<Pieces<'_>> {
    let mut pieces = Pieces::default();
    let (mut start, mut line, mut in_clip) = (0, 1, false);
    let mut close = |end: usize, in_clip: bool| {
        let piece = Piece {
            text: &text[start..end],
            line,
        };
        line += memchr::memchr_iter(b'\n', piece.text.as_bytes()).count();
        start = end;
        match in_clip {
            true => pieces.clips.push(piece),
            false => pieces.rest.push(piece),
        }
        (pieces.clips.len() <= limit).then_some(())
    };
    for at in memchr::memchr_iter(b'[', text.as_bytes()) {
        let before = text[..at].trim_end_matches(BLANK);
        if !before.is_empty() && !before.ends_with('\n') {
            continue;
        }
        let header = &text[at..];
        let opens_clip = header.starts_with(HEADER);
        if opens_clip || (in_clip && !header.trim_start_matches('[').starts_with("clips.")) {
            close(at, in_clip)?;
            in_clip = opens_clip;
        }
    }
    close(text.len(), in_clip)?;
    Some(pieces)
}

const HEADER: &str = "[[clips]]";
const BLANK: [char; 2] = [' ', '\t'];

/// Reads a clip whose every line is blank, a comment, `key = "text"` with no escape, `key = 123`,
/// or `meta = { ... }` of such pairs.
///
/// Anything else, faults included, is `None` and left to the TOML parser.
pub(super) fn plain_clip(text: &str) -> Option<RawClip<'_>> {
    // Folded without a branch, so that it is vectorised.
    let odd = |byte: u8| {
        (byte < b' ') & !matches!(byte, b'\n' | b'\r' | b'\t') | (byte == b'\\') | (byte == 0x7f)
    };
    if text.bytes().fold(false, |found, byte| found | odd(byte)) {
        return None;
    }
    if memchr::memchr_iter(b'\r', text.as_bytes())
        .any(|at| text.as_bytes().get(at + 1) != Some(&b'\n'))
    {
        return None;
    }
    let mut clip = RawClip::default();
    let mut rest = end_of_line(text.strip_prefix(HEADER)?)?;
    while !rest.is_empty() {
        if let Some((key, value)) = key_and_rest(rest) {
            rest = match value.as_bytes().first() {
                Some(b'"') => set_text(&mut clip, key, &value[1..])?,
                Some(b'{') if key == "meta" => set_meta(&mut clip, &value[1..])?,
                _ => set_number(&mut clip, key, value)?,
            };
        }
        rest = end_of_line(rest)?;
    }
    Some(clip)
}

/// The bare key with which `text` begins, and what follows its `=`.
fn key_and_rest(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start_matches(BLANK);
    let in_key = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let (key, after) = text.split_at(text.bytes().take_while(in_key).count());
    let value = after.trim_start_matches(BLANK).strip_prefix('=')?;
    (!key.is_empty()).then(|| (key, value.trim_start_matches(BLANK)))
}

/// The text up to the closing quote, and what follows that.
fn text_and_rest(quoted: &str) -> Option<(&str, &str)> {
    let (value, rest) = quoted.split_at(memchr::memchr2(b'"', b'\n', quoted.as_bytes())?);
    Some((value, rest.strip_prefix('"')?))
}

/// The whole number with which `text` begins, and what follows it.
fn number_and_rest<N: FromStr>(text: &str) -> Option<(N, &str)> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let leading_zero = digits.len() > 1 && digits.starts_with('0');
    Some((digits.parse().ok().filter(|_| !leading_zero)?, rest))
}

fn set_meta<'a>(clip: &mut RawClip<'a>, mut rest: &'a str) -> Option<&'a str> {
    let mut meta = toml::Table::new();
    loop {
        let (key, written) = key_and_rest(rest)?;
        let (value, after) = match written.strip_prefix('"') {
            Some(quoted) => text_and_rest(quoted).map(|(text, after)| (text.into(), after))?,
            None => number_and_rest(written).map(|(n, after)| (toml::Value::Integer(n), after))?,
        };
        meta.insert(key.to_owned(), value).is_none().then_some(())?;
        let after = after.trim_start_matches(BLANK);
        if let Some(after) = after.strip_prefix('}') {
            return clip.meta.replace(meta).is_none().then_some(after);
        }
        rest = after.strip_prefix(',')?;
    }
}

/// Skips blanks, a comment and the line's end.
fn end_of_line(text: &str) -> Option<&str> {
    let text = text.trim_start_matches(BLANK);
    match text.as_bytes().first() {
        None => Some(text),
        Some(b'\n') => Some(&text[1..]),
        Some(b'#' | b'\r') => Some(text.split_once('\n').map_or("", |(_, rest)| rest)),
        Some(_) => None,
    }
}

fn set_text<'a>(clip: &mut RawClip<'a>, key: &str, quoted: &'a str) -> Option<&'a str> {
    let slot = match key {
        "id" => &mut clip.id,
        "path" => &mut clip.path,
        "sha256" => &mut clip.sha256,
        "ground_truth" => &mut clip.ground_truth,
        "ground_truth_sha256" => &mut clip.ground_truth_sha256,
        "part" => &mut clip.part,
        "split" => &mut clip.split,
        "group" => &mut clip.group,
        "class" => &mut clip.class,
        "license" => &mut clip.license,
        _ => return None,
    };
    let (value, rest) = text_and_rest(quoted)?;
    slot.replace(Cow::Borrowed(value)).is_none().then_some(rest)
}

fn set_number<'a>(clip: &mut RawClip<'a>, key: &str, value: &'a str) -> Option<&'a str> {
    let slot = match key {
        "offset" => &mut clip.offset,
        "length" => &mut clip.length,
        "ground_truth_offset" => &mut clip.ground_truth_offset,
        "ground_truth_length" => &mut clip.ground_truth_length,
        _ => return None,
    };
    let (number, rest) = number_and_rest(value)?;
    slot.replace(number).is_none().then_some(rest)
}
