//! The traced pass: what a tool is made of, and what it does beside giving its outputs.
//!
//! A [`Watch`] turns the trace of a pass into a [`Sight`]. The passes themselves are run by
//! `inspection`, beside this folder.

mod answers;
mod leftovers;
mod pinning;
mod reading;
mod sight;
mod traces;
mod wrapper;

pub(crate) use self::reading::{Watch, Watched};
pub(crate) use self::sight::{Sight, Used};
pub(crate) use self::traces::Traces;
