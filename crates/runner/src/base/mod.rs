//! What every other folder needs: errors, events, scratch folders, paths, and a shard's number.

mod error;
mod event;

pub(crate) mod paths;
pub(crate) mod scratch;
mod shard;

pub use self::error::RunError;
pub use self::event::{Event, Step, Warning, Watcher};
pub use self::shard::{MOST_SHARDS, Shard};
