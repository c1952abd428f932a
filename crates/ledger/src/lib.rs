//! An append-only, content-addressed JSONL ledger.
//!
//! A [`Line`] is named by the hash of its body, and its body names the lines that its writer saw.
//! So the file is a set, whose order comes from ancestry: git may merge, rebase or repeat lines
//! freely, while an edit or a removal shows. What a body means is the caller's business.
//!
//! A [`Ledger`] is the file. It appends under a lock, and it is read in two ways. [`Ledger::check`]
//! hashes every line and trusts nothing, while [`Ledger::find`] and [`Ledger::sift`] answer from an
//! index. A [`Store`] holds the files that lines name by hash. A [`Signer`] signs lines, and a
//! [`Trust`] holds a ledger to the [`AllowedSigners`] and to an earlier state of itself.
//!
//! Start reading at `line.rs`, and then `append.rs` and `check.rs`.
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
mod lost;
mod merge;
mod problem;
mod recall;
mod records;
mod repair;
mod sift;
mod ssh;
mod store;
mod table;
mod trust;
mod vouch;

pub use check::Checked;
pub use checkpoint::{Checkpoint, CheckpointError, Loss};
pub use error::LedgerError;
pub use id::Id;
pub use import::Foreign;
pub use ledger::Ledger;
pub use line::{FORMAT, Kind, Line, LineError, MAX_LINE_BYTES};
pub use located::{Contents, Located};
pub use merge::Merged;
pub use problem::Problem;
pub use repair::Repaired;
pub use ssh::{
    AllowedSigners, AllowedSignersError, BadSignature, Fingerprint, LINE_NAMESPACE, SignError,
    Signer, verify_signature,
};
pub use store::{BlobRef, Store, StoreError};
pub use trust::{Finding, Since, SinceError, Trust};
pub use vouch::Voucher;

// The files in `.bench` are not promised, and these items are about them.
#[doc(hidden)]
pub use journal::Journal;
#[doc(hidden)]
pub use {recall::NoteTaker, table::Note};
