//! Rholang as the suite reads it. The repair engine has its own reader, and the two share nothing.

mod dialect;
pub(super) mod lexer;
mod number;
pub(super) mod table;
pub(super) mod tree;

use benchclaim_types::text;
pub use dialect::Dialect;
use lexer::{Kind, Token};
use tree::{Node, Unparsed};

/// A program that parses.
pub(super) struct Program<'a> {
    pub dialect: Dialect,
    pub source: &'a str,
    pub tokens: Vec<Token>,
    pub root: Node,
}

impl<'a> Program<'a> {
    pub(super) fn parse(source: &'a str) -> Result<Self, Unparsed> {
        Self::parse_in(Dialect::F1r3fly, source)
    }

    pub(super) fn parse_in(dialect: Dialect, source: &'a str) -> Result<Self, Unparsed> {
        let tokens = lexer::lex_in(dialect, source);
        let root = tree::build(dialect, &tokens)?;
        Ok(Self {
            dialect,
            source,
            tokens,
            root,
        })
    }

    /// The text of token number `at`, or nothing past the end.
    pub(super) fn text(&self, at: usize) -> &'a str {
        self.tokens
            .get(at)
            .map_or("", |token| token.text(self.source))
    }

    pub(super) fn kind(&self, at: usize) -> Kind {
        self.tokens.get(at).map_or(Kind::Stray, |token| token.kind)
    }

    /// The bytes from the start of token `first` to the end of the token before `end`.
    pub(super) fn span(&self, first: usize, end: usize) -> std::ops::Range<usize> {
        let start = self
            .tokens
            .get(first)
            .map_or(self.source.len(), |token| token.start);
        let last = end.checked_sub(1).and_then(|last| self.tokens.get(last));
        start..last.map_or(start, |token| token.end.max(start))
    }

    pub(super) fn source_of(&self, node: &Node) -> &'a str {
        &self.source[self.span(node.first, node.end)]
    }
}

/// Whether `source` is a Rholang program in either dialect, by syntax alone.
///
/// ```
/// use benchclaim_rholang::parses;
/// assert!(parses("new out in { out!(1) }"));
/// assert!(!parses("new out { out!(1) }"));
/// ```
pub fn parses(source: &str) -> bool {
    table::run(Dialect::F1r3fly, &lexer::lex(source), |_| ()).is_ok()
}

/// The line, from 1, of the first token that the parser refuses, or of the last if more must follow.
pub fn error_line(source: &str) -> Option<usize> {
    let tokens = lexer::lex(source);
    let refused = table::run(Dialect::F1r3fly, &tokens, |_| ()).err()?;
    let token = tokens.get(refused).or(tokens.last());
    Some(text::line_at(
        source.as_bytes(),
        token.map_or(0, |token| token.start),
    ))
}

/// The texts of the tokens of `source`, by which programs are compared.
pub(super) fn words(source: &str) -> Vec<&str> {
    words_in(Dialect::F1r3fly, source)
}

pub(super) fn words_in(dialect: Dialect, source: &str) -> Vec<&str> {
    lexer::lex_in(dialect, source)
        .iter()
        .map(|token| token.text(source))
        .collect()
}
