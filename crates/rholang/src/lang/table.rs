//! The LR table that the build made from `rholang.y`, and the loop that drives it.

use std::sync::LazyLock;

use cfgrammar::{RIdx, TIdx, yacc::YaccGrammar};
use lrtable::{Action, StateTable};

use super::lexer::{Kind, Token};

pub(crate) struct Tables {
    pub grammar: YaccGrammar<u16>,
    pub states: StateTable<u16>,
}

pub(crate) static TABLES: LazyLock<Tables> = LazyLock::new(|| {
    let grammar = include_bytes!(concat!(env!("OUT_DIR"), "/rholang.grammar"));
    let states = include_bytes!(concat!(env!("OUT_DIR"), "/rholang.table"));
    Tables {
        grammar: wincode::deserialize(grammar).expect("the build wrote the grammar"),
        states: wincode::deserialize(states).expect("the build wrote the table"),
    }
});

/// Tokens that the grammar calls by a name, each with the text that stands for an inserted one.
const NAMED: [(Kind, &str, &str); 7] = [
    (Kind::Var, "VAR", "x"),
    (Kind::Int, "INT", "0"),
    (Kind::String, "STRING", "\"\""),
    (Kind::Uri, "URI", "`rho:io:stdout`"),
    (Kind::Fixed("/\\"), "CONJUNCTION", "/\\"),
    (Kind::Fixed("\\/"), "DISJUNCTION", "\\/"),
    (Kind::Stray, "STRAY", ""),
];

static TERMINALS: LazyLock<std::collections::HashMap<&str, TIdx<u16>>> =
    LazyLock::new(|| TABLES.grammar.tokens_map());

pub(crate) fn terminal(kind: Kind) -> TIdx<u16> {
    let name = match (NAMED.iter().find(|named| named.0 == kind), kind) {
        (Some(named), _) => named.1,
        (None, Kind::Fixed(text)) => text,
        (None, _) => "",
    };
    *TERMINALS
        .get(name)
        .expect("the grammar has every token of the lexer")
}

/// Some text that lexes as `terminal`.
pub(crate) fn spelling(terminal: TIdx<u16>) -> &'static str {
    let name = TABLES.grammar.token_name(terminal).unwrap_or("");
    NAMED
        .iter()
        .find(|named| named.1 == name)
        .map_or(name, |named| named.2)
}

pub(crate) enum Step {
    Shift,
    Reduce { rule: RIdx<u16>, length: usize },
}

/// Parses `tokens`, telling `observe` of each step. An error is the number of the first bad token.
pub(crate) fn run(tokens: &[Token], mut observe: impl FnMut(Step)) -> Result<(), usize> {
    let Tables { grammar, states } = &*TABLES;
    let ahead = |at: usize| {
        tokens
            .get(at)
            .map_or(grammar.eof_token_idx(), |t| terminal(t.kind))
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
