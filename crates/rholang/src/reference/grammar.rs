//! The suite's grammar and lexer, for a parser in another crate.

use std::ops::Range;

use crate::lang::Dialect;
use crate::lang::lexer::{self, Kind};
use crate::lang::table::Tables;

/// The grammar of one dialect.
#[derive(Clone, Copy)]
pub struct Grammar(pub Dialect);

/// A token of a program.
pub struct Terminal {
    /// Its number in the grammar.
    pub number: u16,
    /// Its bytes in the program.
    pub span: Range<usize>,
}

impl Grammar {
    /// The `YaccGrammar<u16>` of `cfgrammar` and the `StateTable<u16>` of `lrtable`, as `wincode` has them.
    pub fn serialized(self) -> [&'static [u8]; 2] {
        Tables::of(self.0).serialized
    }

    /// The tokens of `source`. A stray character is one too.
    pub fn lex(self, source: &str) -> Vec<Terminal> {
        let tables = Tables::of(self.0);
        let tokens = lexer::lex_in(self.0, source).into_iter();
        let terminals = tokens.map(|token| Terminal {
            number: tables.terminal(token.kind),
            span: token.start..token.end,
        });
        terminals.collect()
    }

    /// The number of the terminal that stands for every variable.
    pub fn variable(self) -> u16 {
        Tables::of(self.0).terminal(Kind::Var)
    }

    /// Some text that lexes as the terminal `number`.
    pub fn spelling(self, number: u16) -> &'static str {
        Tables::of(self.0).spelling(number)
    }
}
