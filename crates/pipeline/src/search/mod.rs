//! Layer 2, which makes a program parse, and the ranking of its answers by the later layers.

mod beam;
mod drafts;
mod layout;
mod options;
mod quotes;
mod rank;
mod walker;

pub(crate) use beam::{Parses, make_parse};
pub(crate) use drafts::{Draft, Drafts, Finding};
pub(crate) use quotes::{Requote, requote};
pub(crate) use rank::{Ranking, rank};
