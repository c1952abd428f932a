//! How likely a stretch of tokens and spaces is, by Rholang's habits and by the program's own.

mod key;
mod names;
mod prior;
mod reading;
mod tabulate;
mod usage;

pub(crate) use names::{Vocabulary, channel_odds};
pub(crate) use reading::Style;
pub use tabulate::tabulate_habits;
