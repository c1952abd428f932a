//! A race, for a terminal of 80 columns and in hyperfine's formats.

mod export;
mod layout;
mod troubles;
mod view;

pub use self::export::{json, markdown};
pub use self::view::view;
