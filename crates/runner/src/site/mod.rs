//! Where tools run, and what they are made of.
//!
//! A [`Project`] is the folder of `bench.toml`, and a [`Venue`] is this machine or a container. A
//! [`Program`] is one of a tool's commands, found in both. A [`Site`] adds the folders of one run.
//! `publish` decides what of all this a line may hold.

pub(crate) mod checkout;
mod context;
pub(crate) mod download;
mod enclosure;
pub(crate) mod installations;
pub(crate) mod obstacles;
pub(crate) mod packages;
pub(crate) mod pins;
mod program;
mod project;
pub(crate) mod publish;
pub(crate) mod remote;
mod sandbox;
pub(crate) mod setup;
pub(crate) mod source;
pub(crate) mod supply;
pub(crate) mod used;
mod venue;
mod workplace;

pub(crate) use self::context::Context;
pub(crate) use self::enclosure::Enclosure;
pub(crate) use self::program::Program;
pub use self::project::Project;
pub(crate) use self::project::{Earlier, Provided, secret};
pub(crate) use self::venue::{Venue, require_confinement};
pub(crate) use self::workplace::Site;
