//! Passes that replace parts of a text from left to right, and leave most texts untouched.

use std::ops::Range;

use super::chars::{is_space, is_word};

/// A place in a text, on a character boundary.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub(super) before: &'a str,
    pub(super) rest: &'a str,
}

impl Place<'_> {
    /// The span from `back` bytes before this place to the start of `tail`, which ends the text.
    pub(super) fn span(self, back: usize, tail: &str) -> Range<usize> {
        self.before.len() - back..self.before.len() + self.rest.len() - tail.len()
    }

    pub(super) fn starts_word(self) -> bool {
        !self.before.ends_with(is_word)
    }
}

/// What follows `word` at the start of `text`, if the word ends there.
pub(super) fn after_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    text.strip_prefix(word)
        .filter(|tail| !tail.starts_with(is_word))
}

/// Looks at every byte, without stopping early, so that the loop is vectorised.
#[inline]
pub(super) fn any_byte(text: &str, wanted: impl Fn(u8) -> bool) -> bool {
    text.bytes().fold(false, |seen, byte| seen | wanted(byte))
}

/// Tries `rule` at each character whose first byte is an `anchor`. Spans that it gives are replaced,
/// unless they reach back into the one before.
#[inline]
pub(super) fn rewrite<R: AsRef<str>>(
    text: &mut String,
    anchor: impl Fn(u8) -> bool,
    rule: impl Fn(Place) -> Option<(Range<usize>, R)>,
) {
    if !any_byte(text, &anchor) {
        return;
    }
    let mut new = String::new();
    let mut done = 0;
    for (at, byte) in text.bytes().enumerate() {
        if anchor(byte)
            && at >= done
            && let Some((before, rest)) = text.split_at_checked(at)
            && let Some((span, replacement)) = rule(Place { before, rest })
            && span.start >= done
        {
            new.reserve(text.len().saturating_sub(new.len()) + 16);
            new.push_str(&text[done..span.start]);
            new.push_str(replacement.as_ref());
            done = span.end;
        }
    }
    if done > 0 {
        new.push_str(&text[done..]);
        *text = new;
    }
}

/// Drops what stands in square or angle brackets, and then what stands in parentheses.
pub(super) fn drop_asides(text: &mut String) {
    if !any_byte(text, |byte| matches!(byte, b'>' | b']' | b')')) {
        return;
    }
    drop_between(text, b"<[", &['>', ']'], 0);
    drop_between(text, b"(", &[')'], 1);
}

fn drop_between(text: &mut String, openers: &[u8], closers: &[char], shortest: usize) {
    // Beyond the last closer each search would run to the end of the text, and find nothing.
    let Some(last) = text.rfind(closers) else {
        return;
    };
    rewrite(
        text,
        |byte| openers.contains(&byte),
        |place| {
            let inner = (place.before.len() < last).then(|| &place.rest[1..])?;
            let (aside, tail) = inner.split_once(closers)?;
            (aside.len() >= shortest).then(|| (place.span(0, tail), ""))
        },
    );
}

/// Whether `text` is printable ASCII with no two spaces together.
pub(super) fn is_single_spaced(text: &str) -> bool {
    !any_byte(text, |byte| !(b' '..=b'~').contains(&byte)) && !text.contains("  ")
}

/// Makes each run of white space one space, at the ends too.
pub(super) fn squeeze_spaces(text: &mut String) {
    if is_single_spaced(text) {
        return;
    }
    let mut squeezed = String::with_capacity(text.len());
    for c in text.chars() {
        if !is_space(c) {
            squeezed.push(c);
        } else if !squeezed.ends_with(' ') {
            squeezed.push(' ');
        }
    }
    *text = squeezed;
}
