//! Rholang's tokens, its parser and its tree. Nothing here recurses, so depth costs only memory.

mod kind;
mod lexer;
mod parser;
mod scanner;
mod tree;
mod word;

pub(crate) use kind::Kind;
pub(crate) use lexer::{Gap, Source, Token};
pub(crate) use parser::{Stack, Tag};
pub(crate) use scanner::scan;
pub(crate) use tree::{NodeId, Tree};
pub(crate) use word::{Symbols, Word};
