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

mod append;
mod cache;
pub mod canonical;
mod check;
mod checkpoint;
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
pub use checkpoint::{Checkpoint, CheckpointError, Loss};
pub use error::LedgerError;
pub use id::Id;
pub use import::Foreign;
pub use journal::Journal;
pub use ledger::Ledger;
pub use line::{FORMAT, Kind, Line, LineError, MAX_LINE_BYTES};
pub use located::Located;
pub use merge::Merged;
pub use problem::Problem;
pub use project::Row;
pub use repair::Repaired;
pub use ssh::{
    AllowedSigners, AllowedSignersError, BadSignature, Fingerprint, LINE_NAMESPACE, SignError,
    Signer, verify_signature,
};
pub use store::{BlobRef, Store, StoreError};
pub use vouch::Voucher;
