//! The tokenisers of BLEU. They follow sacrebleu's to the letter, since published scores depend on them.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use serde::Deserialize;
use unicode_general_category::get_general_category;

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Tokenizer {
    /// That of WMT's script mteval-v13a, which parts ASCII punctuation from words.
    #[default]
    #[serde(rename = "13a")]
    Wmt,
    /// That of mteval-v14, which parts any punctuation and symbols.
    Intl,
    /// Each Chinese character is a word.
    Zh,
    Char,
    None,
}

/// What `zh` sets apart. sacrebleu means the first to be U+20000 to U+2A6D6, and writes it so that it is this.
const CHINESE: [RangeInclusive<u32>; 13] = [
    0x2001..=0x2a6d,
    0x2e80..=0x2fdf,
    0x2ff0..=0x303f,
    0x3100..=0x312f,
    0x31a0..=0x31ef,
    0x3200..=0x4db5,
    0x4e00..=0x9fbb,
    0xf900..=0xfa2d,
    0xfa30..=0xfa6a,
    0xfa70..=0xfad9,
    0xfe10..=0xfe1f,
    0xfe30..=0xfe4f,
    0xff00..=0xffef,
];

/// White space as Python knows it.
pub(super) fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\x1c'..='\x1f')
}

impl Tokenizer {
    /// `text` with white space between its tokens.
    pub(super) fn spaced(self, text: &str) -> Cow<'_, str> {
        let text = text.trim_end_matches(is_space);
        match self {
            Self::None => text.into(),
            Self::Char => set_apart(text.chars(), |_| true).into(),
            Self::Wmt => ascii_rules(&unescaped(text), true).into(),
            Self::Zh => {
                let is_chinese = |c: char| CHINESE.iter().any(|it| it.contains(&c.into()));
                let text = set_apart(text.trim_start_matches(is_space).chars(), is_chinese);
                ascii_rules(&text, false).into()
            }
            Self::Intl => {
                let is =
                    |kind: char, c: char| get_general_category(c).abbreviation().starts_with(kind);
                let text = Vec::from_iter(text.chars());
                let text = split_pairs(text, ' ', Space::After, |a, b| is('P', b) && !is('N', a));
                let text = split_pairs(text, ' ', Space::Before, |a, b| is('P', a) && !is('N', b));
                set_apart(text.into_iter(), |c| is('S', c)).into()
            }
        }
    }
}

fn set_apart(text: impl Iterator<Item = char>, is_token: impl Fn(char) -> bool) -> String {
    let mut spaced = String::new();
    for c in text {
        match is_token(c) {
            true => spaced.extend([' ', c, ' ']),
            false => spaced.push(c),
        }
    }
    spaced
}

fn unescaped(text: &str) -> Cow<'_, str> {
    const CHANGES: [(&str, &str); 7] = [
        ("<skipped>", ""),
        ("-\n", ""),
        ("\n", " "),
        ("&quot;", "\""),
        ("&amp;", "&"),
        ("&lt;", "<"),
        ("&gt;", ">"),
    ];
    if !text.bytes().any(|byte| matches!(byte, b'<' | b'\n' | b'&')) {
        return text.into();
    }
    (CHANGES.iter()).fold(text.into(), |text, (from, to)| {
        text.replace(from, to).into()
    })
}

/// Parts ASCII punctuation from words, but for points and commas between digits, and most hyphens.
/// The rules put spaces only beside ASCII characters, so they can work on bytes.
fn ascii_rules(text: &str, is_padded: bool) -> String {
    let (mut bytes, mut has_marks) = (Vec::with_capacity(text.len() + 32), false);
    bytes.extend(is_padded.then_some(b' '));
    for byte in text.bytes() {
        match byte {
            b'!'..=b'&' | b'('..=b'+' | b'/' | b':'..=b'@' | b'['..=b'`' | b'{'..=b'~' => {
                bytes.extend_from_slice(&[b' ', byte, b' ']);
            }
            _ => {
                has_marks |= matches!(byte, b','..=b'.');
                bytes.push(byte);
            }
        }
    }
    bytes.extend(is_padded.then_some(b' '));
    if has_marks {
        let is_mark = |byte| matches!(byte, b'.' | b',');
        bytes = split_pairs(bytes, b' ', Space::After, |a, b| {
            is_mark(b) && !a.is_ascii_digit()
        });
        bytes = split_pairs(bytes, b' ', Space::Before, |a, b| {
            is_mark(a) && !b.is_ascii_digit()
        });
        bytes = split_pairs(bytes, b' ', Space::After, |a, b| {
            b == b'-' && a.is_ascii_digit()
        });
    }
    String::from_utf8(bytes).unwrap_or_default()
}

/// Where a pair that is split gets its second space.
#[derive(Clone, Copy)]
enum Space {
    Before,
    After,
}

/// Splits each pair that `fits`, from the left and with no overlap, as a regular expression would.
fn split_pairs<T: Copy>(
    text: Vec<T>,
    space: T,
    side: Space,
    fits: impl Fn(T, T) -> bool,
) -> Vec<T> {
    let (mut split, mut rest) = (Vec::new(), &text[..]);
    while let Some(at) = rest.windows(2).position(|it| fits(it[0], it[1])) {
        split.reserve(rest.len() + 16);
        split.extend_from_slice(&rest[..at]);
        let (a, b) = (rest[at], rest[at + 1]);
        split.extend_from_slice(&match side {
            Space::Before => [space, a, space, b],
            Space::After => [a, space, b, space],
        });
        rest = &rest[at + 2..];
    }
    if split.is_empty() {
        return text;
    }
    split.extend_from_slice(rest);
    split
}

/// Warns if the words of `truths` mostly have no spaces between them, and `tokenizer` would not part them.
pub(super) fn warning<'a>(
    tokenizer: Tokenizer,
    truths: impl Iterator<Item = &'a str>,
) -> Option<String> {
    let is_unspaced = |c: &char| matches!(*c, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3040}'..='\u{9fff}');
    let sample = Vec::from_iter(truths.flat_map(str::chars).take(10_000));
    let is_most = sample.iter().filter(|c| is_unspaced(c)).count() * 2 > sample.len();
    let warning = "the references have no spaces between their words, so BLEU means little; set the option tokenize to zh for Chinese or to char for other such scripts, or use chrf";
    (is_most && matches!(tokenizer, Tokenizer::Wmt | Tokenizer::Intl)).then(|| warning.into())
}
