//! Reading text as people save it, and showing text that came from somebody else.

use std::borrow::Cow;
use std::fmt::Display;

pub use crate::encoding::{Encoding, NotText, decode, line_at};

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

/// `text` with a backslash in whatever the log of a CI job would obey: `::` at the start of a line,
/// after any white space and colours, and `##[` or `##vso[` anywhere.
pub fn inert_in_logs(text: &str) -> Cow<'_, str> {
    if !text.contains("::") && !text.contains("##") {
        return Cow::Borrowed(text);
    }
    let mut inert = String::with_capacity(text.len() + 8);
    for line in text.split_inclusive(['\n', '\r']) {
        let mut rest = line.trim_start();
        while let Some((_, after)) = rest.strip_prefix("\x1b[").and_then(|it| it.split_once('m')) {
            rest = after.trim_start();
        }
        let mark = if rest.starts_with("::") { "\\" } else { "" };
        inert.extend([&line[..line.len() - rest.len()], mark, rest]);
    }
    Cow::Owned(inert.replace("##[", "##\\[").replace("##vso[", "##vso\\["))
}

/// The first `limit` characters of a user's text, made safe for a message.
pub fn shown(text: &str, limit: usize) -> String {
    printable(&head(text, limit)).into_owned()
}

/// `text` trimmed, with each run of white space made one space.
pub fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// `count` and `noun`, with an s unless there is one.
pub fn counted<N: Display + PartialEq + From<u8>>(count: N, noun: &str) -> String {
    let ending = if count == N::from(1) { "" } else { "s" };
    format!("{count} {noun}{ending}")
}

/// A count in full, and any other number to four significant digits.
pub fn number(value: f64) -> String {
    let size = value.abs();
    if size >= 1e15 || (size < 1e-6 && size > 0.0) {
        return format!("{value:.3e}");
    }
    let decimals = if value.fract() == 0.0 {
        0
    } else {
        (3 - size.log10().floor() as i32).max(0) as usize
    };
    format!("{value:.decimals$}")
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
    fn escape_sequences_are_spelled_out() {
        assert_eq!(printable("é\x1b[2J\n"), "é\\u{1b}[2J\\n");
    }

    #[test]
    fn no_line_is_a_command_to_a_log() {
        let text = "::a\n \x1b[2m\u{a0}::b\r::c std::d ##[error]";
        let inert = "\\::a\n \x1b[2m\u{a0}\\::b\r\\::c std::d ##\\[error]";
        assert_eq!(inert_in_logs(text), inert);
    }

    #[test]
    fn cuts_fall_between_characters() {
        assert_eq!(head("ééé", 2), "éé…");
        assert_eq!(tail("éèê", 2), "…èê");
        assert_eq!(tail("é", 2), "é");
    }
}
