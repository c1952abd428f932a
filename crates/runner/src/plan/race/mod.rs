//! From the flags of `bench race` to a `bench.toml` and a corpus, which are then planned as any others.
//!
//! A [`Race`] is the flags. `cases` makes the clips of its parameters, `line` turns what was typed into a
//! command, and `tables` writes the tools.

mod cases;
mod flags;
mod line;
mod tables;

pub use self::cases::Cases;
pub use self::flags::{Entrants, Race, Requests};
#[cfg(fuzzing)]
pub use self::line::check_command_line;
pub(crate) use self::tables::Entrant;
