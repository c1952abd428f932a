//! The ways to drive a tool: one interface, and a file for each way.
//!
//! A new way implements [`Driver`], and gets a line in `start`. If it starts a process, a
//! `Collector` turns what that does into replies and flaws.

mod batch;
mod collector;
mod command;
mod driver;
mod function;
mod idle;
mod ladder;
mod machine;
mod model;
mod serve;
mod server;
mod start;

pub(crate) use self::driver::{Driver, Items, Rules, Work, take_turns};
pub(crate) use self::idle::time_idle;
pub(crate) use self::ladder::{at_setting, put_rungs, rungs_of};
#[cfg(fuzzing)]
pub use self::serve::properties::check_reply;
pub(crate) use self::start::{Drivers, start_helper, start_tools};
