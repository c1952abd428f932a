//! CPCT+ (Diekmann and Tratt, "Don't Panic!", ECOOP 2020), as `lrpar` implements it.
//!
//! It is a rival of the task `repair`. It has a crate of its own, which only the program imports, because
//! `lrpar` brings in crates that are built unoptimised; the workspace's Cargo.toml says why that matters.
//!
//! This crate is internal to `bench` and carries no promise.

use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

use benchclaim_rholang::{Dialect, Grammar, TOP, Terminal, patched};
use cfgrammar::{Span, yacc::YaccGrammar};
use lrpar::{LexParseError, ParseError, ParseRepair, RTParserBuilder};
use lrtable::StateTable;

type Tables = (YaccGrammar<u16>, StateTable<u16>);

fn tables_of(dialect: Dialect) -> &'static Tables {
    static TABLES: [OnceLock<Tables>; 2] = [const { OnceLock::new() }; 2];
    TABLES[dialect as usize].get_or_init(|| {
        let [grammar, states] = Grammar(dialect).serialized();
        (
            wincode::deserialize(grammar).expect("the build wrote the grammar"),
            wincode::deserialize(states).expect("the build wrote the table"),
        )
    })
}

/// Repairs of `source` by CPCT+, best first. An error that it cannot mend is left as it is.
///
/// `lrpar` breaks ties in hash order and gives up after 500 ms, so the result varies between runs.
/// A wider grammar gives it more wrong repairs to choose from, so name the narrowest `dialect` that fits.
pub fn cpct(dialect: Dialect, source: &str) -> Vec<String> {
    let input = Input {
        source,
        tokens: Grammar(dialect).lex(source),
        grammar: Grammar(dialect),
    };
    let (grammar, states) = tables_of(dialect);
    let parser = RTParserBuilder::<u16, Types>::new(grammar, states);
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
    tokens: Vec<Terminal>,
    grammar: Grammar,
}

impl Input<'_> {
    /// The text edits of one repair sequence. Comments and layout stay.
    fn edits(&self, error: &ParseError<Lexeme, u16>, choice: usize) -> Vec<(Range<usize>, String)> {
        let mut next = self
            .tokens
            .partition_point(|token| token.span.start < error.lexeme().start);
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
                    let at = before.last().map_or(0, |token| token.span.end);
                    let variable = self.grammar.variable();
                    let nearest = before.iter().rfind(|token| token.number == variable);
                    let text = match nearest.filter(|_| terminal.0 == variable) {
                        Some(nearest) => &self.source[nearest.span.clone()],
                        None => self.grammar.spelling(terminal.0),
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
            let Terminal { number, span } = token;
            Ok(lrpar::Lexeme::new(*number, span.start, span.len()))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_mends_syntax_and_keeps_comments() {
        let repair = &cpct(Dialect::Rchain, "new x { // note\n  x!(1 $ ) }")[0];
        assert_eq!(
            repair.split_whitespace().collect::<String>(),
            "newxin{//notex!(1)}"
        );
        assert_eq!(
            cpct(Dialect::F1r3fly, "x!({| 1n |}) // fine"),
            ["x!({| 1n |}) // fine"]
        );
    }
}
