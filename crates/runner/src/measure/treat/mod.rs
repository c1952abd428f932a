//! What is done to outputs untimed, by another program: one interface, and a file for each use of it.

mod check;
mod choose;
mod convert;
mod decoder;
mod judge;
mod scorer;
mod treatment;

pub(crate) use self::choose::of_plan;
pub(super) use self::treatment::{Pending, Ran, Treatment, sort};
