//! Rholang's tokens, its parser and its tree. Nothing here recurses, so depth costs only memory.

mod kind;
mod lexer;
mod parser;
mod tree;
mod word;

pub(crate) use kind::Kind;
pub(crate) use lexer::{Gap, Source, Token, scan};
pub(crate) use parser::Stack;
pub(crate) use tree::{NodeId, Tag, Tree};
pub(crate) use word::{Symbols, Word};
