//! Rholang as the suite reads it. The repair engine has its own reader, and the two share nothing.

pub(super) mod lexer;
pub(super) mod table;
pub(super) mod tree;

use lexer::{Kind, Token};
use tree::{Node, Unparsed};

/// A program that parses.
pub(super) struct Program<'a> {
    pub source: &'a str,
    pub tokens: Vec<Token>,
    pub root: Node,
}

impl<'a> Program<'a> {
    pub(super) fn parse(source: &'a str) -> Result<Self, Unparsed> {
        let tokens = lexer::lex(source);
        let root = tree::build(&tokens)?;
        Ok(Self {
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

/// Whether `source` is a Rholang program, by syntax alone.
///
/// ```
/// use benchclaim_rholang::parses;
/// assert!(parses("new out in { out!(1) }"));
/// assert!(!parses("new out { out!(1) }"));
/// ```
pub fn parses(source: &str) -> bool {
    table::run(&lexer::lex(source), |_| ()).is_ok()
}

/// The texts of the tokens of `source`, by which programs are compared.
pub(super) fn words(source: &str) -> Vec<&str> {
    lexer::lex(source)
        .iter()
        .map(|token| token.text(source))
        .collect()
}
