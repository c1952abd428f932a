//! Units and text helpers shared by the bench crates.
//!
//! Digests, durations and byte counts cross every crate boundary, so they live in one leaf that
//! knows nothing of ledgers or benchmarks.

mod digest;
pub mod fs;
pub mod git;
mod rng;
pub mod text;
mod units;

pub use digest::{BadDigest, Digest, Hasher};
pub use rng::Rng;
pub use units::{BadUnit, Bytes, Nanos};
