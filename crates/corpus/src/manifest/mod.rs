//! The manifest: what a corpus is, apart from its bytes.

mod contents;
mod digest;
mod parse;
mod raw_clip;
mod raw_source;
mod repin;
pub(crate) mod rules;
mod scan;
mod write;

pub use contents::Manifest;
pub use parse::Document;
pub use repin::Repinned;
