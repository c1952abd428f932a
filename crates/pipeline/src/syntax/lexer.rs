//! Splits text into tokens, longest first, and notes the layout around each.

use super::{Kind, Symbols, Word};

/// The white space before a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gap {
    None,
    Space,
    Break,
    /// Two or more spaces.
    Wide,
    /// A line break with spaces before it, as a lost token leaves behind.
    Ragged,
}

impl Gap {
    pub(crate) fn breaks(self) -> bool {
        matches!(self, Gap::Break | Gap::Ragged)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub(crate) word: Word,
    pub(crate) start: u32,
    pub(crate) end: u32,
    pub(crate) gap: Gap,
    /// The indentation of the token's line.
    pub(crate) indent: u16,
}

/// A program's text and its tokens, of which the last is [`Kind::End`].
pub(crate) struct Source<'a> {
    pub(crate) text: &'a str,
    pub(crate) tokens: Vec<Token>,
    /// Where a comment opens that never closes.
    pub(crate) open_comment: Option<usize>,
}

impl<'a> Source<'a> {
    /// Reads `text`, which must be shorter than 4 GiB.
    pub(crate) fn read(text: &'a str, symbols: &mut Symbols<'a>) -> Self {
        let tokens = Vec::with_capacity(text.len() / 4 + 1);
        let mut source = Source {
            text,
            tokens,
            open_comment: None,
        };
        let mut at = if text.starts_with('\u{feff}') { 3 } else { 0 };
        let mut indent = 0;
        loop {
            let gap = source.skip_gap(&mut at, &mut indent);
            // An escaped quote outside a string opens none; trying each would take quadratic time.
            let escaped = text[..at].ends_with('\\')
                && text[at..].starts_with(['"', '`'])
                && source.kind(source.tokens.len().wrapping_sub(1)) == Kind::Junk;
            let (kind, len) = if escaped {
                (Kind::Junk, 1)
            } else {
                scan(&text[at..])
            };
            let word = match kind {
                Kind::Junk | Kind::Var | Kind::Number | Kind::Text | Kind::Uri => {
                    symbols.intern(kind, &text[at..at + len])
                }
                _ => kind.into(),
            };
            let (start, end) = (at as u32, (at + len) as u32);
            source.tokens.push(Token {
                word,
                start,
                end,
                gap,
                indent,
            });
            at += len;
            if kind == Kind::End {
                return source;
            }
        }
    }

    pub(crate) fn kind(&self, index: usize) -> Kind {
        self.tokens
            .get(index)
            .map_or(Kind::End, |token| token.word.kind)
    }

    fn skip_gap(&mut self, at: &mut usize, indent: &mut u16) -> Gap {
        let bytes = self.text.as_bytes();
        let (mut broke, mut ragged, mut width) = (self.tokens.is_empty(), false, 0u16);
        loop {
            match bytes[*at..] {
                [b' ', ..] => width = width.saturating_add(1),
                [b'\t', ..] => width = width.saturating_add(4),
                [b'\n', ..] => (broke, ragged, width) = (true, ragged || width > 0, 0),
                [b'\r' | 0x0c, ..] => {}
                [b'/', b'/', ..] => {
                    *at += self.text[*at..]
                        .find(['\n', '\r'])
                        .unwrap_or(bytes.len() - *at)
                        - 1;
                    width = 0;
                }
                [b'/', b'*', ..] => match self.text[*at + 2..].find("*/") {
                    Some(len) => *at += len + 3,
                    None => self.open_comment = Some(std::mem::replace(at, bytes.len() - 1)),
                },
                _ => break,
            }
            *at += 1;
        }
        broke |= *at == bytes.len();
        if broke {
            *indent = width.min(u16::MAX / 2);
        }
        match (broke, ragged, width) {
            (true, true, _) => Gap::Ragged,
            (true, false, _) => Gap::Break,
            (false, _, 0) => Gap::None,
            (false, _, 1) => Gap::Space,
            (false, ..) => Gap::Wide,
        }
    }
}

/// The kind and length of the token that begins `text`.
pub(crate) fn scan(text: &str) -> (Kind, usize) {
    let bytes = text.as_bytes();
    let found = match bytes {
        [] => Some((Kind::End, 0)),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'\'', ..] => Some(word(text)),
        [0xc3, ..] if text.starts_with(is_in_word) => Some(word(text)),
        [b'0'..=b'9', ..] => Some((
            Kind::Number,
            bytes.iter().take_while(|b| b.is_ascii_digit()).count(),
        )),
        [b'"', ..] => quoted(bytes, b"\"\\nt").map(|len| (Kind::Text, len)),
        [b'`', ..] => quoted(bytes, b"`\\").map(|len| (Kind::Uri, len)),
        _ => mark(bytes).map(|kind| (kind, kind.text().len())),
    };
    found.unwrap_or_else(|| (Kind::Junk, text.chars().next().map_or(0, char::len_utf8)))
}

/// The grammar's letters are those of Latin-1.
fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric()
        || matches!(c, '_' | '\'')
        || (('À'..='ÿ').contains(&c) && c.is_alphabetic())
}

fn word(text: &str) -> (Kind, usize) {
    let len = text.find(|c| !is_in_word(c)).unwrap_or(text.len());
    let kind = match (&text[..len], text.as_bytes().get(len)) {
        ("_", _) => Kind::Wildcard,
        ("bundle", Some(b'+')) => Kind::BundleWrite,
        ("bundle", Some(b'-')) => Kind::BundleRead,
        ("BigInt", Some(b'(')) => Kind::BigIntOpen,
        (word, _) => match Kind::spelled(word).filter(|&kind| kind >= Kind::Nil) {
            Some(keyword) => keyword,
            None => return (Kind::Var, len),
        },
    };
    (kind, kind.text().len())
}

fn quoted(bytes: &[u8], escapes: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        match *bytes.get(at)? {
            b'\\' if escapes.contains(bytes.get(at + 1)?) => at += 2,
            b'\\' => return None,
            byte if byte == bytes[0] => return Some(at + 1),
            _ => at += 1,
        }
    }
}

fn mark(bytes: &[u8]) -> Option<Kind> {
    Some(match bytes {
        [b'{', ..] => Kind::OpenBrace,
        [b'}', ..] => Kind::CloseBrace,
        [b'(', ..] => Kind::OpenParen,
        [b')', ..] => Kind::CloseParen,
        [b'[', ..] => Kind::OpenSquare,
        [b']', ..] => Kind::CloseSquare,
        [b',', b')', ..] => Kind::CommaParen,
        [b',', ..] => Kind::Comma,
        [b';', ..] => Kind::Semicolon,
        [b':', ..] => Kind::Colon,
        [b'.', b'.', b'.', ..] => Kind::Ellipsis,
        [b'.', ..] => Kind::Dot,
        [b'|', b'|', ..] => Kind::OrOr,
        [b'|', ..] => Kind::Bar,
        [b'&', b'&', ..] => Kind::AndAnd,
        [b'&', ..] => Kind::Ampersand,
        [b'@', ..] => Kind::At,
        [b'*', ..] => Kind::Star,
        [b'!', b'!', ..] => Kind::BangBang,
        [b'!', b'?', ..] => Kind::BangQuery,
        [b'!', b'=', ..] => Kind::NotEqual,
        [b'!', ..] => Kind::Bang,
        [b'?', b'!', ..] => Kind::QueryBang,
        [b'<', b'<', b'-', ..] => Kind::Peek,
        [b'<', b'-', ..] => Kind::Arrow,
        [b'<', b'=', ..] => Kind::LessEqual,
        [b'<', ..] => Kind::Less,
        [b'=', b'>', ..] => Kind::FatArrow,
        [b'=', b'=', ..] => Kind::Equal,
        [b'=', ..] => Kind::Assign,
        [b'>', b'=', ..] => Kind::GreaterEqual,
        [b'>', ..] => Kind::Greater,
        [b'+', b'+', ..] => Kind::PlusPlus,
        [b'+', ..] => Kind::Plus,
        [b'-', b'-', ..] => Kind::MinusMinus,
        [b'-', ..] => Kind::Minus,
        [b'/', b'\\', ..] => Kind::Conjunction,
        [b'/', ..] => Kind::Slash,
        [b'\\', b'/', ..] => Kind::Disjunction,
        [b'%', b'%', ..] => Kind::PercentPercent,
        [b'%', ..] => Kind::Percent,
        [b'~', ..] => Kind::Tilde,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_fixed_token_scans_as_itself() {
        for &kind in &Kind::ALL[Kind::Nil as usize..] {
            assert_eq!(scan(kind.text()), (kind, kind.text().len()));
        }
    }
}
