//! Splits any text into tokens. What is not Rholang becomes a stray token, so lexing never fails.

pub(crate) const KEYWORDS: [&str; 25] = [
    "new",
    "in",
    "for",
    "contract",
    "match",
    "if",
    "else",
    "select",
    "let",
    "bundle",
    "bundle0",
    "Nil",
    "true",
    "false",
    "not",
    "and",
    "or",
    "matches",
    "Set",
    "Bool",
    "Int",
    "BigInt",
    "String",
    "Uri",
    "ByteArray",
];

/// Longest first, so that the first match is the right one.
const SYMBOLS: [&str; 42] = [
    "<<-", "...", "<-", "<=", ">=", "=>", "==", "!=", "!!", "!?", "?!", "++", "--", "%%", "&&",
    "||", "/\\", "\\/", ",)", "(", ")", "{", "}", "[", "]", ",", "|", "!", "@", "*", "=", ".", ":",
    ";", "&", "+", "-", "/", "%", "<", ">", "~",
];

/// Words whose last character could not end a variable.
const COMPOUNDS: [&str; 3] = ["bundle+", "bundle-", "BigInt("];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Var,
    Int,
    String,
    Uri,
    /// A keyword or a symbol.
    Fixed(&'static str),
    Stray,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: Kind,
    pub start: usize,
    pub end: usize,
}

impl Token {
    pub(crate) fn text<'a>(&self, source: &'a str) -> &'a str {
        &source[self.start..self.end]
    }
}

pub(crate) fn lex(source: &str) -> Vec<Token> {
    let mut tokens = Vec::with_capacity(source.len() / 4);
    let mut start = 0;
    while let Some(first) = source[start..].chars().next() {
        let rest = &source[start..];
        let (kind, length) = match first {
            ' ' | '\t' | '\n' | '\r' | '\x0c' => (None, 1),
            '/' if rest.starts_with("//") => (None, rest.find(['\n', '\r']).unwrap_or(rest.len())),
            // The reference parser lets a comment run to the end of the file.
            '/' if rest.starts_with("/*") => {
                (None, rest[2..].find("*/").map_or(rest.len(), |at| at + 4))
            }
            _ => {
                let (kind, length) = token(rest, first).unwrap_or((Kind::Stray, first.len_utf8()));
                (Some(kind), length)
            }
        };
        let end = start + length;
        tokens.extend(kind.map(|kind| Token { kind, start, end }));
        start = end;
    }
    tokens
}

fn token(rest: &str, first: char) -> Option<(Kind, usize)> {
    let run = |within: fn(char) -> bool| rest.find(|c| !within(c)).unwrap_or(rest.len());
    let fixed = |among: &[&'static str]| {
        let found = among.iter().find(|text| rest.starts_with(**text))?;
        Some((Kind::Fixed(found), found.len()))
    };
    match first {
        '"' => Some((Kind::String, quoted(rest, b'"', b"\"\\nt")?)),
        '`' => Some((Kind::Uri, quoted(rest, b'`', b"`\\")?)),
        '0'..='9' => Some((Kind::Int, run(|c| c.is_ascii_digit()))),
        _ if in_word(first) => fixed(&COMPOUNDS).or_else(|| {
            let word = &rest[..run(in_word)];
            let keyword = KEYWORDS
                .iter()
                .chain(&["_"])
                .find(|keyword| **keyword == word);
            Some((
                keyword.map_or(Kind::Var, |text| Kind::Fixed(text)),
                word.len(),
            ))
        }),
        _ => fixed(&SYMBOLS),
    }
}

/// The grammar's letters are those of Latin-1.
fn in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '\'' | 'À'..='Ö' | 'Ø'..='ö' | 'ø'..='ÿ')
}

/// The length of the literal that opens `rest`, if it ends and all its escapes are known.
fn quoted(rest: &str, quote: u8, escapes: &[u8]) -> Option<usize> {
    let mut bytes = rest.bytes().enumerate().skip(1);
    while let Some((at, byte)) = bytes.next() {
        if byte == quote {
            return Some(at + 1);
        }
        if byte == b'\\' && !escapes.contains(&bytes.next()?.1) {
            return None;
        }
    }
    None
}
