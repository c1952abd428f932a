//! Reading one token.

use super::Kind;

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

pub(super) fn word(text: &str) -> (Kind, usize) {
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
