//! Running somebody else's line again: the same run loop, with the plan taken from the line.
//!
//! The user first gives their `consent`. `rerun` then gets a `checkout` of the source and the
//! `corpus`, either of which may come from a `bundle`, whose file format is in `archive`.

mod archive;
mod bundle;
mod checkout;
mod consent;
mod corpus;
mod rerun;

pub use self::archive::{bundled_evidence, bundled_line};
pub use self::bundle::{Bundled, write_bundle};
pub use self::consent::Consent;
pub use self::rerun::ReplayOptions;
