//! Rholang's tokens, its parser and its tree. Nothing here recurses, so depth costs only memory.

mod context;
mod kind;
mod lexer;
mod parser;
mod scanner;
mod source;
mod tree;
mod word;

pub(crate) use kind::Kind;
pub(crate) use parser::{Stack, Tag};
pub(crate) use scanner::scan;
pub(crate) use source::{Gap, Source, Token};
pub(crate) use tree::{NodeId, Tree};
pub(crate) use word::{Symbols, Word};
