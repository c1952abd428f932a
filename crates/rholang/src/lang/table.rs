//! The LR tables that the build made from the grammars, and the loop that drives them.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::dialect::Dialect;
use super::lexer::{Kind, Token};

/// The symbols and productions of a grammar, each by its number.
pub(crate) struct Shape {
    terminals: &'static [&'static str],
    pub rules: &'static [&'static str],
    /// The rule that each production makes, and the number of its symbols.
    productions: &'static [(u16, usize)],
    /// The first state.
    start: usize,
    /// The terminal that follows the last token.
    end: u16,
}

pub(crate) struct Tables {
    pub shape: Shape,
    /// Two bytes for each state and symbol, as build.rs writes them.
    cells: &'static [u8],
    /// The grammar and the table as `wincode` has them.
    pub serialized: [&'static [u8]; 2],
    terminals: HashMap<&'static str, u16>,
}

macro_rules! built {
    ($name:literal) => {
        LazyLock::new(|| {
            let shape = include!(concat!(env!("OUT_DIR"), "/", $name, ".rs"));
            Tables {
                terminals: shape.terminals.iter().copied().zip(0..).collect(),
                shape,
                cells: include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".cells")),
                serialized: [
                    include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".grammar")),
                    include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".table")),
                ],
            }
        })
    };
}

/// The tables of each dialect, in its order.
static TABLES: [LazyLock<Tables>; 2] = [built!("rchain"), built!("f1r3fly")];

enum Action {
    Error,
    /// Goes to this state.
    Shift(usize),
    /// Reduces by this production.
    Reduce(usize),
    Accept,
}

/// Tokens that the grammar calls by a name, each with the text that stands for an inserted one.
const NAMED: [(Kind, &str, &str); 10] = [
    (Kind::Var, "VAR", "x"),
    (Kind::Int, "INT", "0"),
    (Kind::Number, "NUMBER", "0n"),
    (Kind::Fixed("{|"), "PATH_OPEN", "{|"),
    (Kind::Fixed("|}"), "PATH_CLOSE", "|}"),
    (Kind::String, "STRING", "\"\""),
    (Kind::Uri, "URI", "`rho:io:stdout`"),
    (Kind::Fixed("/\\"), "CONJUNCTION", "/\\"),
    (Kind::Fixed("\\/"), "DISJUNCTION", "\\/"),
    (Kind::Stray, "STRAY", ""),
];

impl Tables {
    pub(crate) fn of(dialect: Dialect) -> &'static Self {
        &TABLES[dialect as usize]
    }

    /// What `state` does with `symbol`. The rules are numbered after the terminals.
    fn action(&self, state: usize, symbol: usize) -> Action {
        let width = self.shape.terminals.len() + self.shape.rules.len();
        let cell = self.cells.as_chunks().0[state * width + symbol];
        let cell = usize::from(u16::from_le_bytes(cell));
        match cell % 4 {
            0 => Action::Error,
            1 => Action::Shift(cell / 4),
            2 => Action::Reduce(cell / 4),
            _ => Action::Accept,
        }
    }

    pub(crate) fn terminal(&self, kind: Kind) -> u16 {
        let name = match (NAMED.iter().find(|named| named.0 == kind), kind) {
            (Some(named), _) => Some(named.1),
            (None, Kind::Fixed(text)) => Some(text),
            (None, _) => None,
        };
        *(name.and_then(|name| self.terminals.get(name)))
            .expect("the grammar has every token of its dialect's lexer")
    }

    /// Some text that lexes as `terminal`.
    pub(crate) fn spelling(&self, terminal: u16) -> &'static str {
        let name = self.shape.terminals[usize::from(terminal)];
        NAMED
            .iter()
            .find(|named| named.1 == name)
            .map_or(name, |named| named.2)
    }
}

pub(crate) enum Step {
    Shift,
    Reduce { rule: u16, length: usize },
}

/// Parses `tokens`, telling `observe` of each step. An error is the number of the first bad token.
pub(crate) fn run(
    dialect: Dialect,
    tokens: &[Token],
    mut observe: impl FnMut(Step),
) -> Result<(), usize> {
    let tables @ Tables { shape, .. } = Tables::of(dialect);
    let ahead = |at: usize| {
        tokens
            .get(at)
            .map_or(shape.end, |t| tables.terminal(t.kind))
    };
    let mut state = shape.start;
    let mut stack = vec![state];
    let (mut at, mut next) = (0, ahead(0));
    loop {
        state = match tables.action(state, next.into()) {
            Action::Shift(to) => {
                observe(Step::Shift);
                at += 1;
                next = ahead(at);
                to
            }
            Action::Reduce(production) => {
                let (rule, length) = shape.productions[production];
                observe(Step::Reduce { rule, length });
                stack.truncate(stack.len() - length);
                let symbol = shape.terminals.len() + usize::from(rule);
                match stack.last().map(|&under| tables.action(under, symbol)) {
                    Some(Action::Shift(to)) => to,
                    _ => return Err(at),
                }
            }
            Action::Accept => return Ok(()),
            Action::Error => return Err(at),
        };
        stack.push(state);
    }
}
