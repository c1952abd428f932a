//! The one place where bytes become text.

use std::borrow::Cow;
use std::str::FromStr;
use std::{fmt, io};

use encoding_rs::{DecoderResult, UTF_8, UTF_16BE, UTF_16LE};

/// The encoding of files that have no byte-order mark. It is UTF-8 unless the user names another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(&'static encoding_rs::Encoding);

/// Bytes that are not text in the encoding that they were read in.
#[derive(Debug, thiserror::Error)]
#[error("line {line} {fault}; {remedy}")]
pub struct NotText {
    /// The first bad line, counted from 1.
    pub line: usize,
    fault: String,
    remedy: &'static str,
}

impl From<NotText> for io::Error {
    fn from(error: NotText) -> Self {
        Self::new(io::ErrorKind::InvalidData, error)
    }
}

const NAME_IT: &str =
    "name its encoding with --encoding, such as windows-1252 or utf-16le, or save it as UTF-8";
const NAME_UTF8: &str = "save all the files in one encoding and name that with --encoding; `bench score` also takes --predictions-encoding";

/// Decodes a file to which `--encoding` does not apply: UTF-8, or what its byte-order mark says.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, NotText> {
    let remedy = "save it as UTF-8";
    let decoded = Encoding::default().decode(bytes);
    decoded.map_err(|error| NotText { remedy, ..error })
}

impl Encoding {
    /// The encoding of the file that begins with `bytes`, and the length of its byte-order mark.
    pub fn of(self, bytes: &[u8]) -> (Self, usize) {
        encoding_rs::Encoding::for_bom(bytes).map_or((self, 0), |(it, mark)| (Self(it), mark))
    }

    /// Whether a line feed is the one byte that it is in ASCII, and leaves no state behind.
    pub fn has_plain_lines(self) -> bool {
        self.0.is_ascii_compatible()
    }

    /// The text of a file, less its byte-order mark. Line ends are kept.
    pub fn decode(self, bytes: &[u8]) -> Result<Cow<'_, str>, NotText> {
        let refusal = |line, fault, remedy| NotText {
            line,
            fault,
            remedy,
        };
        let (own, mark) = self.of(bytes);
        let body = &bytes[mark..];
        let decoded = own
            .0
            .decode_without_bom_handling_and_without_replacement(body);
        // Most encodings can read any bytes, so a UTF-8 file among the others would be garbled unseen.
        if own.0 != UTF_8
            && let Ok(plain) = str::from_utf8(bytes)
            && decoded.as_deref() != Some(plain)
            && !plain.contains(|c: char| c.is_control() && !c.is_whitespace())
        {
            let first = bytes.iter().position(|byte| !byte.is_ascii());
            let line = line_at(bytes, first.unwrap_or(0));
            return Err(refusal(line, format!("is UTF-8, not {own}"), NAME_UTF8));
        }
        // A NUL byte says more of a file than the invalid bytes around it do.
        let raw = if own.has_plain_lines() { body } else { &[] };
        let read = decoded.as_deref().map_or(raw, str::as_bytes);
        if let Some(at) = memchr::memchr(0, read) {
            let fault = "holds a NUL byte, as binary data and UTF-16 with no byte-order mark do";
            return Err(refusal(line_at(read, at), fault.into(), NAME_IT));
        }
        decoded.ok_or_else(|| {
            let line = own.first_bad_line(body);
            refusal(line, format!("is not valid {own}"), NAME_IT)
        })
    }

    fn first_bad_line(self, mut rest: &[u8]) -> usize {
        let mut decoder = self.0.new_decoder_without_bom_handling();
        let (mut line, mut piece) = (1, [0; 4096]);
        loop {
            let (stop, read, written) =
                decoder.decode_to_utf8_without_replacement(rest, &mut piece, true);
            (line, rest) = (line + line_at(&piece, written) - 1, &rest[read..]);
            if stop != DecoderResult::OutputFull {
                return line;
            }
        }
    }

    /// `text` in the encoding of the file `original`, after its byte-order mark if it had one.
    pub fn encode_like(self, original: &[u8], text: &str) -> io::Result<Vec<u8>> {
        let (own, mark) = self.of(original);
        let mut bytes = original[..mark].to_vec();
        // encoding_rs reads UTF-16, but does not write it.
        if own.0 == UTF_16LE {
            bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
        } else if own.0 == UTF_16BE {
            bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes));
        } else if let (encoded, _, false) = own.0.encode(text) {
            bytes.extend_from_slice(&encoded);
        } else {
            let problem = format!("{own} lacks a character of the new text; save it as UTF-8");
            return Err(io::Error::other(problem));
        }
        Ok(bytes)
    }
}

impl Default for Encoding {
    fn default() -> Self {
        Self(UTF_8)
    }
}

impl FromStr for Encoding {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let known = encoding_rs::Encoding::for_label_no_replacement(name.as_bytes());
        known
            .map(Self)
            .ok_or("name an encoding such as utf-8, utf-16le, windows-1252 or shift_jis")
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.name())
    }
}

/// The line, counted from 1, that holds the byte at `offset`.
pub fn line_at(bytes: &[u8], offset: usize) -> usize {
    1 + bytes.iter().take(offset).filter(|&&b| b == b'\n').count()
}
