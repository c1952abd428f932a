//! Running somebody else's line again: the same run loop, with the plan taken from the line.
//!
//! The user first gives their `consent`. `restore` then gets a `checkout` of the source and the
//! `corpus`, either of which may come from a `bundle`, whose file format is in `archive`. It builds the
//! `python` environments, and says what the machine `lacks`. `rerun` runs the plan there, and a
//! `rehearsal` does the same for a claim that has no line yet. A `challenge` runs it against other rivals.

mod archive;
mod bundle;
mod challenge;
mod checkout;
mod consent;
mod corpus;
mod lacks;
#[cfg(any(test, fuzzing))]
mod properties;
mod python;
mod redirect;
mod rehearsal;
mod rerun;
mod restore;

pub use self::archive::{bundled_evidence, bundled_line};
pub use self::bundle::{BundleOptions, Bundled, write_bundle, write_bundle_with};
pub use self::consent::Consent;
#[cfg(fuzzing)]
pub use self::properties::check_bundle;
pub use self::restore::ReplayOptions;
