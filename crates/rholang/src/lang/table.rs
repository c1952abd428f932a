//! The LR tables that the build made from the grammars, and the loop that drives them.

use std::collections::HashMap;
use std::sync::LazyLock;

use cfgrammar::{RIdx, TIdx, yacc::YaccGrammar};
use lrtable::{Action, StateTable};

use super::dialect::Dialect;
use super::lexer::{Kind, Token};

pub(crate) struct Tables {
    pub grammar: YaccGrammar<u16>,
    pub states: StateTable<u16>,
    terminals: HashMap<String, TIdx<u16>>,
}

macro_rules! built {
    ($name:literal) => {
        LazyLock::new(|| {
            Tables::read(
                include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".grammar")),
                include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".table")),
            )
        })
    };
}

/// The tables of each dialect, in its order.
static TABLES: [LazyLock<Tables>; 2] = [built!("rchain"), built!("f1r3fly")];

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

    fn read(grammar: &[u8], states: &[u8]) -> Self {
        let grammar: YaccGrammar<u16> =
            wincode::deserialize(grammar).expect("the build wrote the grammar");
        let terminals = grammar.tokens_map().into_iter();
        Self {
            terminals: terminals
                .map(|(name, index)| (name.into(), index))
                .collect(),
            grammar,
            states: wincode::deserialize(states).expect("the build wrote the table"),
        }
    }

    pub(crate) fn terminal(&self, kind: Kind) -> TIdx<u16> {
        let name = match (NAMED.iter().find(|named| named.0 == kind), kind) {
            (Some(named), _) => named.1,
            (None, Kind::Fixed(text)) => text,
            (None, _) => "",
        };
        *(self.terminals.get(name)).expect("the grammar has every token of its dialect's lexer")
    }

    /// Some text that lexes as `terminal`.
    pub(crate) fn spelling(&self, terminal: TIdx<u16>) -> &str {
        let name = self.grammar.token_name(terminal).unwrap_or("");
        NAMED
            .iter()
            .find(|named| named.1 == name)
            .map_or(name, |named| named.2)
    }
}

pub(crate) enum Step {
    Shift,
    Reduce { rule: RIdx<u16>, length: usize },
}

/// Parses `tokens`, telling `observe` of each step. An error is the number of the first bad token.
pub(crate) fn run(
    dialect: Dialect,
    tokens: &[Token],
    mut observe: impl FnMut(Step),
) -> Result<(), usize> {
    let tables @ Tables {
        grammar, states, ..
    } = Tables::of(dialect);
    let ahead = |at: usize| {
        tokens
            .get(at)
            .map_or(grammar.eof_token_idx(), |t| tables.terminal(t.kind))
    };
    let mut state = states.start_state();
    let mut stack = vec![state];
    let (mut at, mut next) = (0, ahead(0));
    loop {
        state = match states.action(state, next) {
            Action::Shift(to) => {
                observe(Step::Shift);
                at += 1;
                next = ahead(at);
                to
            }
            Action::Reduce(production) => {
                let rule = grammar.prod_to_rule(production);
                let length = grammar.prod(production).len();
                observe(Step::Reduce { rule, length });
                stack.truncate(stack.len() - length);
                stack
                    .last()
                    .and_then(|&under| states.goto(under, rule))
                    .ok_or(at)?
            }
            Action::Accept => return Ok(()),
            Action::Error => return Err(at),
        };
        stack.push(state);
    }
}
