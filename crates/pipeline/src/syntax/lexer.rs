//! Splits text into tokens, longest first, and notes the layout around each.

use super::context;
use super::scanner::scan;
use super::{Gap, Kind, Source, Symbols, Token};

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
                context::settle(&mut source, symbols);
                return source;
            }
        }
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
