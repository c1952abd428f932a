//! Splits any text into tokens. What is not Rholang becomes a stray token, so lexing never fails.

use super::dialect::Dialect;
use super::number;

const KEYWORDS: [&str; 25] = [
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

/// The keywords that today's dialect adds. Its grammar takes each for a variable elsewhere.
const LATER_KEYWORDS: [&str; 6] = [
    "where",
    "agent",
    "constructor",
    "method",
    "default",
    "private",
];

/// The keywords of `dialect`.
pub(crate) fn keywords(dialect: Dialect) -> impl Iterator<Item = &'static str> {
    let later = LATER_KEYWORDS.into_iter();
    KEYWORDS
        .into_iter()
        .chain(later.filter(move |_| dialect == Dialect::F1r3fly))
}

/// Longest first, so that the first match is the right one.
const SYMBOLS: [&str; 41] = [
    "<<-", "...", "<-", "<=", ">=", "=>", "==", "!=", "!!", "!?", "?!", "++", "--", "%%", "&&",
    "||", "/\\", "\\/", "(", ")", "{", "}", "[", "]", ",", "|", "!", "@", "*", "=", ".", ":", ";",
    "&", "+", "-", "/", "%", "<", ">", "~",
];

/// Words whose last character could not end a variable.
const COMPOUNDS: [&str; 3] = ["bundle+", "bundle-", "BigInt("];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Var,
    Int,
    /// A number that ends with its type.
    Number,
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
    lex_in(Dialect::F1r3fly, source)
}

pub(crate) fn lex_in(dialect: Dialect, source: &str) -> Vec<Token> {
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
                let (kind, length) =
                    token(dialect, rest, first).unwrap_or((Kind::Stray, first.len_utf8()));
                (Some(kind), length)
            }
        };
        let end = start + length;
        tokens.extend(kind.map(|kind| Token { kind, start, end }));
        start = end;
    }
    match dialect {
        Dialect::Rchain => tokens,
        Dialect::F1r3fly => with_signs(&tokens),
    }
}

/// Gives a number its minus where today's parser does: in `x<-1`, and at the start of a case.
fn with_signs(tokens: &[Token]) -> Vec<Token> {
    let mut signed: Vec<Token> = Vec::with_capacity(tokens.len());
    let mut defining = false;
    for (at, &token) in tokens.iter().enumerate() {
        defining =
            token.kind == Kind::Fixed("let") || (defining && token.kind != Kind::Fixed("in"));
        let is_number = matches!(token.kind, Kind::Int | Kind::Number);
        let ends_pattern = (tokens.get(at + 1))
            .is_some_and(|next| matches!(next.kind, Kind::Fixed("=>" | "where" | "\\/" | "/\\")));
        let start = token.start.saturating_sub(1);
        match &mut signed[..] {
            [.., arrow]
                if is_number
                    && arrow.end == token.start
                    && arrow.kind == Kind::Fixed("<-")
                    && !defining =>
            {
                (arrow.kind, arrow.end) = (Kind::Fixed("<"), start);
                signed.push(Token { start, ..token });
            }
            [.., before, minus]
                if is_number
                    && ends_pattern
                    && minus.kind == Kind::Fixed("-")
                    && minus.start == start
                    && before.end < start =>
            {
                *minus = Token { start, ..token };
            }
            _ => signed.push(token),
        }
    }
    signed
}

fn token(dialect: Dialect, rest: &str, first: char) -> Option<(Kind, usize)> {
    let run = |within: fn(char) -> bool| rest.find(|c| !within(c)).unwrap_or(rest.len());
    let fixed = |among: &[&'static str]| {
        let found = among.iter().find(|text| rest.starts_with(**text))?;
        Some((Kind::Fixed(found), found.len()))
    };
    let later = dialect == Dialect::F1r3fly;
    if later && let Some(length) = number::suffixed(rest) {
        return Some((Kind::Number, length));
    }
    match first {
        '"' if later => Some((Kind::String, quoted(rest, b'"', b"\"\\ntr0123456789")?)),
        '"' => Some((Kind::String, quoted(rest, b'"', b"\"\\nt")?)),
        '`' => {
            let unescaped = || Some(rest[1..].find('`').filter(|_| later)? + 2);
            Some((Kind::Uri, quoted(rest, b'`', b"`\\").or_else(unescaped)?))
        }
        '0'..='9' => Some((Kind::Int, run(|c| c.is_ascii_digit()))),
        _ if in_word(first) => fixed(&COMPOUNDS).or_else(|| {
            let word = &rest[..run(in_word)];
            let keyword = keywords(dialect)
                .chain(["_"])
                .find(|keyword| *keyword == word);
            Some((keyword.map_or(Kind::Var, Kind::Fixed), word.len()))
        }),
        _ if later => fixed(&["{|", "|}"]).or_else(|| fixed(&SYMBOLS)),
        _ => fixed(&[",)"]).or_else(|| fixed(&SYMBOLS)),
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
