//! CPCT+ (Diekmann and Tratt, "Don't Panic!", ECOOP 2020), as `lrpar` implements it.

use std::fmt;
use std::ops::Range;

use cfgrammar::Span;
use lrpar::{LexParseError, ParseError, ParseRepair, RTParserBuilder};

use super::{TOP, patched};
use crate::lang::Dialect;
use crate::lang::lexer::{self, Kind, Token};
use crate::lang::table::Tables;

/// Repairs of `source` by CPCT+, best first. An error that it cannot mend is left as it is.
///
/// `lrpar` breaks ties in hash order and gives up after 500 ms, so the result varies between runs.
/// A wider grammar gives it more wrong repairs to choose from, so name the narrowest `dialect` that fits.
pub fn cpct(dialect: Dialect, source: &str) -> Vec<String> {
    let input = Input {
        source,
        tokens: lexer::lex_in(dialect, source),
        tables: Tables::of(dialect),
    };
    let parser = RTParserBuilder::<u16, Types>::new(&input.tables.grammar, &input.tables.states);
    let (_, errors) = parser.parse_map(&input, &|_| (), &|_, _| ());
    let mended = errors.iter().filter_map(|error| match error {
        LexParseError::ParseError(error) if !error.repairs().is_empty() => Some(error),
        _ => None,
    });
    let mended: Vec<_> = mended.collect();
    let Some((last, earlier)) = mended.split_last() else {
        return vec![source.into()];
    };
    // The parser went on with the first repair of each error, so only the last one's can vary.
    let settled: Vec<_> = earlier
        .iter()
        .flat_map(|error| input.edits(error, 0))
        .collect();
    let candidate = |choice| {
        let more = input.edits(last, choice);
        patched(
            source,
            settled
                .iter()
                .chain(&more)
                .map(|(range, text)| (range.clone(), &**text)),
        )
    };
    (0..last.repairs().len().min(TOP)).map(candidate).collect()
}

struct Input<'a> {
    source: &'a str,
    tokens: Vec<Token>,
    tables: &'static Tables,
}

impl Input<'_> {
    /// The text edits of one repair sequence. Comments and layout stay.
    fn edits(&self, error: &ParseError<Lexeme, u16>, choice: usize) -> Vec<(Range<usize>, String)> {
        let mut next = self
            .tokens
            .partition_point(|token| token.start < error.lexeme().start);
        let mut edits = Vec::new();
        for repair in &error.repairs()[choice] {
            match repair {
                ParseRepair::Shift(_) => next += 1,
                ParseRepair::Delete(gone) => {
                    edits.push((gone.start..gone.start + gone.length, " ".into()));
                    next += 1;
                }
                ParseRepair::Insert(terminal) => {
                    let before = &self.tokens[..next.min(self.tokens.len())];
                    let at = before.last().map_or(0, |token| token.end);
                    let variable = before.iter().rfind(|token| token.kind == Kind::Var);
                    let text =
                        match variable.filter(|_| *terminal == self.tables.terminal(Kind::Var)) {
                            Some(nearest) => nearest.text(self.source),
                            None => self.tables.spelling(*terminal),
                        };
                    edits.push((at..at, format!(" {text} ")));
                }
            }
        }
        edits
    }
}

#[derive(Clone, Debug)]
struct Types;

impl lrpar::LexerTypes for Types {
    type LexemeT = Lexeme;
    type StorageT = u16;
    type LexErrorT = Never;
}

/// Stray characters are tokens, so that CPCT+ can delete them, and lexing cannot fail.
#[derive(Debug, thiserror::Error)]
enum Never {}

impl lrpar::LexError for Never {
    fn span(&self) -> Span {
        match *self {}
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Lexeme {
    terminal: u16,
    start: usize,
    length: usize,
    faulty: bool,
}

impl fmt::Display for Lexeme {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the token at byte {}", self.start)
    }
}

impl lrpar::Lexeme<u16> for Lexeme {
    fn new(terminal: u16, start: usize, length: usize) -> Self {
        Self {
            terminal,
            start,
            length,
            faulty: false,
        }
    }

    fn new_faulty(terminal: u16, start: usize, length: usize) -> Self {
        Self {
            terminal,
            start,
            length,
            faulty: true,
        }
    }

    fn tok_id(&self) -> u16 {
        self.terminal
    }

    fn span(&self) -> Span {
        Span::new(self.start, self.start + self.length)
    }

    fn faulty(&self) -> bool {
        self.faulty
    }
}

impl lrpar::Lexer<Types> for Input<'_> {
    fn iter<'a>(&'a self) -> Box<dyn Iterator<Item = Result<Lexeme, Never>> + 'a> {
        Box::new(self.tokens.iter().map(|token| {
            let terminal = self.tables.terminal(token.kind).0;
            Ok(lrpar::Lexeme::new(
                terminal,
                token.start,
                token.end - token.start,
            ))
        }))
    }
}

impl<'a> lrpar::NonStreamingLexer<'a, Types> for Input<'a> {
    fn span_str(&self, span: Span) -> &'a str {
        &self.source[span.start()..span.end()]
    }

    fn span_lines_str(&self, span: Span) -> &'a str {
        let start = self.source[..span.start()]
            .rfind('\n')
            .map_or(0, |at| at + 1);
        let rest = self.source[span.end()..].lines().next().unwrap_or_default();
        &self.source[start..span.end() + rest.len()]
    }

    fn line_col(&self, span: Span) -> ((usize, usize), (usize, usize)) {
        let place = |at: usize| {
            let mut lines = self.source[..at].split('\n');
            (
                lines.clone().count(),
                lines.next_back().map_or(0, |line| line.chars().count()) + 1,
            )
        };
        (place(span.start()), place(span.end()))
    }
}
