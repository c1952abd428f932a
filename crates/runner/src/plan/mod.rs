//! From `bench.toml`, a manifest and the user's flags to a plan. Nothing is run or hashed here.
//!
//! `config` reads the file, a [`Choice`] holds the flags, and `planner` puts them together.

mod baseline;
mod bins;
mod challenge;
mod choice;
pub(crate) mod config;
pub(crate) mod corpus;
mod corpus_table;
mod difference;
mod lineup;
pub(crate) mod paid;
mod pairs;
mod parameter;
mod planner;
pub(crate) mod race;
mod repeated;
mod scenarios;
pub(crate) mod shards;
mod sweep;

pub use self::choice::Choice;
pub(crate) use self::config::in_longer_text;
pub use self::config::{Config, Pinning};
pub(crate) use self::corpus_table::as_key;
pub(crate) use self::difference::{first_difference, portable};
pub(crate) use self::parameter::Parameter;
pub use self::sweep::Axis;
