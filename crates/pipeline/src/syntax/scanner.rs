//! Reading one token.

use super::Kind;

/// The kind and length of the token that begins `text`.
pub(crate) fn scan(text: &str) -> (Kind, usize) {
    let bytes = text.as_bytes();
    let found = match bytes {
        [] => Some((Kind::End, 0)),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'\'', ..] => Some(word(text)),
        [0xc3, ..] if text.starts_with(is_in_word) => Some(word(text)),
        [b'0'..=b'9', ..] => Some((Kind::Number, suffixed(bytes).unwrap_or(digits(bytes)))),
        [b'.', b'0'..=b'9', ..] => {
            Some(suffixed(bytes).map_or((Kind::Dot, 1), |len| (Kind::Number, len)))
        }
        [b'"', ..] => quoted(bytes, b"\"\\nrt0123456789").map(|len| (Kind::Text, len)),
        // Today's dialect has no escapes in a URI, so there a backslash may stand before anything.
        [b'`', ..] => quoted(bytes, b"`\\")
            .or_else(|| Some(text[1..].find('`')? + 2))
            .map(|len| (Kind::Uri, len)),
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

fn digits(bytes: &[u8]) -> usize {
    bytes.iter().take_while(|b| b.is_ascii_digit()).count()
}

/// The length of a number that ends with its type, such as `7u8`, `2n`, `1.5e3f64` or `1.50p2`.
fn suffixed(bytes: &[u8]) -> Option<usize> {
    let after_digits = |at: usize| at + digits(&bytes[at..]);
    let whole = digits(bytes);
    let fraction = match bytes[whole..] {
        [b'n' | b'r', ..] => return Some(whole + 1),
        [b'i' | b'u', b'1'..=b'9', ..] => return Some(after_digits(whole + 1)),
        [b'.', ..] => after_digits(whole + 1),
        _ => whole,
    };
    let exponent = match bytes[fraction..] {
        [b'p', b'0'..=b'9', ..] => return Some(after_digits(fraction + 1)),
        [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => {
            after_digits(fraction + 2)
        }
        _ => fraction,
    };
    let mut widths = ["f32", "f64", "f128", "f256"].into_iter();
    let width = widths.find(|width| bytes[exponent..].starts_with(width.as_bytes()))?;
    Some(exponent + width.len())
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
        [b'{', b'|', ..] => Kind::OpenPath,
        [b'|', b'}', ..] => Kind::ClosePath,
        [b'{', ..] => Kind::OpenBrace,
        [b'}', ..] => Kind::CloseBrace,
        [b'(', ..] => Kind::OpenParen,
        [b')', ..] => Kind::CloseParen,
        [b'[', ..] => Kind::OpenSquare,
        [b']', ..] => Kind::CloseSquare,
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
