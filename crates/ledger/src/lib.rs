//! An append-only, content-addressed JSONL ledger.
//!
//! A [`Line`] is named by the hash of its body, and its body names the lines that its writer saw.
//! So the file is a set, whose order comes from ancestry: git may merge, rebase or repeat lines
//! freely, while an edit or a removal shows. What a body means is the caller's business.
//!
//! ```
//! use benchclaim_ledger::{Kind, Ledger};
//!
//! let folder = tempfile::tempdir()?;
//! let ledger = Ledger::at(folder.path().join("ledger.jsonl"));
//! let first = ledger.append(Kind::Claim, serde_json::Map::new())?;
//! let second = ledger.append(Kind::Claim, serde_json::Map::new())?;
//! assert_eq!(second.parents(), [first.id()]);
//!
//! let checked = ledger.check(|_, _| None::<()>)?;
//! assert!(checked.problems.is_empty());
//! assert_eq!(checked.heads, [second.id()]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(unreachable_pub)]

mod append;
mod cache;
pub mod canonical;
mod check;
mod checkpoint;
#[doc(hidden)]
pub mod dsse;
mod error;
mod file;
mod graph;
mod id;
mod import;
mod index;
mod journal;
mod ledger;
mod line;
mod located;
mod merge;
mod problem;
mod project;
mod records;
mod repair;
mod ssh;
mod store;
mod vouch;

pub use check::{Checked, Contents};
pub use error::LedgerError;
pub use id::Id;
pub use ledger::Ledger;
pub use line::{FORMAT, Kind, Line, LineError, MAX_LINE_BYTES};
pub use merge::Merged;
pub use problem::Problem;
pub use repair::Repaired;
pub use ssh::{AllowedSigners, AllowedSignersError, BadSignature, Fingerprint, SignError, Signer};
pub use store::{BlobRef, Store, StoreError};

// For the other crates of bench alone.
#[doc(hidden)]
pub use checkpoint::{Checkpoint, CheckpointError, Loss};
#[doc(hidden)]
pub use import::Foreign;
#[doc(hidden)]
pub use journal::Journal;
#[doc(hidden)]
pub use located::Located;
#[doc(hidden)]
pub use project::Row;
#[doc(hidden)]
pub use ssh::{LINE_NAMESPACE, verify_signature};
#[doc(hidden)]
pub use vouch::Voucher;
