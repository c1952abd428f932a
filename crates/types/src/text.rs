//! Reading text as people save it, and showing text that came from somebody else.

use std::borrow::Cow;
use std::fmt::Display;

/// Bytes that are not text in any encoding that [`decode`] reads.
#[derive(Debug, thiserror::Error)]
#[error("line {line} is not valid {encoding}; save the file as UTF-8")]
pub struct NotText {
    /// The first bad line, counted from 1.
    pub line: usize,
    encoding: &'static str,
}

/// Decodes a user's file: UTF-8 or UTF-16, with or without a byte-order mark.
///
/// UTF-16 with no mark is known by a first character in the ASCII range. Line ends are kept.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, NotText> {
    match bytes {
        [0xef, 0xbb, 0xbf, rest @ ..] => utf8(rest),
        [0xff, 0xfe, 0, 0, ..] | [1..=127, 0, 0, 0, ..] => Err(NotText {
            line: 1,
            encoding: "UTF-16, and may be UTF-32",
        }),
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [1..=127, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0, 1..=127, ..] => utf16(bytes, u16::from_be_bytes),
        _ => utf8(bytes),
    }
}

fn utf8(bytes: &[u8]) -> Result<Cow<'_, str>, NotText> {
    str::from_utf8(bytes)
        .map(Cow::Borrowed)
        .map_err(|error| NotText {
            line: line_at(bytes, error.valid_up_to()),
            encoding: "UTF-8",
        })
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<Cow<'static, str>, NotText> {
    let units = bytes.chunks_exact(2).map(|pair| unit([pair[0], pair[1]]));
    let bad = |text: &str| NotText {
        line: line_at(text.as_bytes(), text.len()),
        encoding: "UTF-16",
    };
    let mut text = String::with_capacity(bytes.len() / 2);
    for decoded in char::decode_utf16(units) {
        text.push(decoded.map_err(|_| bad(&text))?);
    }
    if bytes.len() % 2 == 1 {
        return Err(bad(&text));
    }
    Ok(Cow::Owned(text))
}

/// The line, counted from 1, that holds the byte at `offset`.
pub fn line_at(bytes: &[u8], offset: usize) -> usize {
    1 + bytes.iter().take(offset).filter(|&&b| b == b'\n').count()
}

/// Spells out control and direction characters, so that `text` cannot steer a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers = |c: char| {
        c.is_control()
            || matches!(c, '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(steers) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if steers(c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    Cow::Owned(shown)
}

/// `count` and `noun`, with an s unless there is one.
pub fn counted<N: Display + PartialEq + From<u8>>(count: N, noun: &str) -> String {
    let ending = if count == N::from(1) { "" } else { "s" };
    format!("{count} {noun}{ending}")
}

/// The first `limit` characters of `text`, with `…` if any were cut.
pub fn head(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// The last `limit` characters of `text`, after `…` if any were cut.
pub fn tail(text: &str, limit: usize) -> String {
    match text.char_indices().nth_back(limit) {
        Some((start, c)) => format!("…{}", &text[start + c.len_utf8()..]),
        None => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn utf32_is_not_read_as_utf16() {
        for bytes in [&b"\xff\xfe\0\0h\0\0\0"[..], b"h\0\0\0"] {
            assert!(decode(bytes).unwrap_err().to_string().contains("UTF-32"));
        }
    }

    #[test]
    fn windows_encodings_read_like_utf8() {
        let units = || "a\né".encode_utf16();
        let little: Vec<u8> = units().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = units().flat_map(u16::to_be_bytes).collect();
        for bytes in [
            "\u{feff}a\né".as_bytes().to_vec(),
            [&[0xff, 0xfe][..], &little].concat(),
            [&[0xfe, 0xff][..], &big].concat(),
            little,
            big,
        ] {
            assert_eq!(decode(&bytes).unwrap(), "a\né");
        }
    }

    #[test]
    fn a_bad_byte_is_placed_by_line() {
        assert_eq!(decode(b"ok\ncaf\xe9").unwrap_err().line, 2);
    }

    #[test]
    fn escape_sequences_are_spelled_out() {
        assert_eq!(printable("é\x1b[2J\n"), "é\\u{1b}[2J\\n");
    }

    #[test]
    fn cuts_fall_between_characters() {
        assert_eq!(head("ééé", 2), "éé…");
        assert_eq!(tail("éèê", 2), "…èê");
        assert_eq!(tail("é", 2), "é");
    }
}
