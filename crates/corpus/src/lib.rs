//! Hash-pinned corpora: manifests, splits and fetching.
//!
//! A [`Manifest`] pins every input and truth by SHA-256 and says which clips are held out. A
//! [`Corpus`] is a manifest with the folder that holds its files. Bytes leave a corpus only through
//! calls that check their hash, so nothing is ever measured on data that has drifted.
//!
//! A corpus is made by [`import`], which pins a [`Draft`] that a task's importer has listed. It is
//! filled by [`Corpus::fetch`] from each [`Source`], and a file that differs is reported as [`Drift`].
//!
//! Start reading at `manifest/contents.rs` and `corpus.rs`. Every path goes through `root.rs`.
//!
//! ```
//! use benchclaim_corpus::{Corpus, PinOptions, Split, import};
//!
//! let folder = tempfile::tempdir()?;
//! std::fs::write(folder.path().join("sum.txt"), "1 + 1")?;
//! std::fs::write(folder.path().join("sum.gt.txt"), "2")?;
//!
//! let manifest = import::plain_folder(folder.path(), |_| true)?.pin(&PinOptions {
//!     name: "sums".into(),
//!     task: "output".into(),
//!     holdout: 1.0,
//!     license: None,
//!     manifest_path: folder.path().join("sums.toml"),
//! })?;
//! let corpus = Corpus::new(manifest, folder.path().to_owned());
//! assert_eq!(corpus.read(&corpus.clips(Split::Holdout)[0].input)?, b"1 + 1");
//!
//! std::fs::write(folder.path().join("sum.gt.txt"), "3")?;
//! assert!(corpus.verify().is_err());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(unreachable_pub)]

mod clip;
mod copy;
mod corpus;
mod drift;
mod endings;
mod error;
mod fetch;
pub mod import;
pub mod limits;
mod lint;
mod manifest;
mod paths;
mod progress;

mod root;
mod source;
#[doc(hidden)]
pub mod tree;
mod verify;

pub use clip::{BadSplit, Blob, Clip, Split, Tree};
pub use corpus::{Corpus, Warning};
pub use drift::{Change, Drift, Drifted};
pub use error::{CorpusError, ImportProblem, Problem};
pub use fetch::{Failure, FetchOptions, Fetched, PlannedFetch, Reason, Unfetched, default_cache};
pub use import::{Content, Draft, DraftClip, PinExtras, PinOptions};
pub use lint::{Finding, Rule};
pub use manifest::{Manifest, Repinned};
pub use progress::{OnProgress, Progress, Stage};
pub use source::{Generator, Origin, Source};

// Its type is that of the HTTP library, which may change.
#[doc(hidden)]
pub use fetch::{proxy_for, retry_after, tls_config};

// The schema of a manifest is derived from this.
#[doc(hidden)]
pub use manifest::Document;

/// Free-form values that only a task understands.
pub type Map = serde_json::Map<String, serde_json::Value>;

/// The licence that import records when it is told none.
pub const NO_LICENSE: &str = "NOASSERTION";
