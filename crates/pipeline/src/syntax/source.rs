//! A program as tokens, with the layout around each.

use super::{Kind, Word};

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

impl Source<'_> {
    pub(crate) fn kind(&self, index: usize) -> Kind {
        self.tokens
            .get(index)
            .map_or(Kind::End, |token| token.word.kind)
    }
}
