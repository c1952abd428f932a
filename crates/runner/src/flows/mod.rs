//! What a user asks for: a claim, a race, a replay, shards, and what a release needs.
//!
//! Each flow gets a pinned plan, from `prepare` or from a line, and hands it to `run`.

mod baseline;
mod own_build;
mod prepare;
mod present;
mod race;
mod release;
mod release_needs;
pub(crate) mod replay;
mod run;
mod runner;
pub(crate) mod shards;

pub use self::release::ReleaseOptions;
pub use self::release_needs::Needed;
pub use self::runner::Runner;
