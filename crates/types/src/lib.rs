//! Units and text helpers shared by the bench crates.
//!
//! Digests, durations and byte counts cross every crate boundary, so they live in one leaf that
//! knows nothing of ledgers or benchmarks. The modules that are hidden here hold the plumbing that
//! those crates share, and carry no promise. Among them, `encoding.rs` turns all bytes into text.
//!
//! ```
//! use benchclaim_types::{Bytes, Digest, Nanos};
//!
//! assert_eq!("1m 30s".parse::<Nanos>()?, Nanos::secs(90));
//! assert_eq!("1536KiB".parse::<Bytes>()?.to_string(), "1.50 MiB");
//! assert_eq!(Digest::of("abc").short(), "ba7816bf8f01");
//! # Ok::<(), benchclaim_types::BadUnit>(())
//! ```

#![warn(unreachable_pub)]

#[doc(hidden)]
pub mod amount;
mod digest;
mod encoding;
#[doc(hidden)]
pub mod fs;
#[doc(hidden)]
pub mod git;
mod limit;
mod rng;
#[doc(hidden)]
pub mod saved;
#[cfg(feature = "schema")]
mod schemas;
#[doc(hidden)]
pub mod slots;
#[doc(hidden)]
pub mod sync;
#[doc(hidden)]
pub mod text;
mod units;

pub use digest::{BadDigest, Digest, Hasher};
pub use rng::Rng;
pub use units::{BadUnit, Bytes, Nanos};

// For the other crates of bench alone.
#[doc(hidden)]
pub use limit::Limit;

#[cfg(not(feature = "schema"))]
#[doc(hidden)]
pub use benchclaim_no_schema as schemars;
#[cfg(feature = "schema")]
#[doc(hidden)]
pub use schemars;
