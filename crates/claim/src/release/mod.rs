//! Whether the ledger supports a release of the project as it is now.

mod history;
mod present;
mod requirement;
mod support;
mod together;
mod weighed;

pub use history::ReleaseHistory;
pub use present::{ChangedFile, Present};
pub use requirement::{Blocker, Mismatch, Requirement};
pub use support::Support;
