//! From what was measured to a line, and back from a line to its figures.
//!
//! `conclude` writes each clip's `rows`, has `pool` make a tool's figures of them, and judges the
//! record. `journal` gets it into the ledger. `reaggregate` and `worst_clips` read the rows again,
//! and `verification` checks lines with them. `withheld` is what all these leave out, and `leaks` looks
//! for what stored lines should have left out.

pub(crate) mod answers;
pub(crate) mod conclude;
mod contrast;
mod curves;
pub(crate) mod journal;
mod leaks;
mod pool;
mod reaggregate;
pub(crate) mod replayable;
mod resampling;
mod rows;
mod traced;
mod verification;
mod withheld;
mod worst_clips;

pub use self::answers::kept_answers;
pub use self::contrast::contrast;
pub use self::journal::Finished;
pub(crate) use self::journal::record_abandoned;
pub use self::leaks::Leaks;
pub(crate) use self::reaggregate::stored_corpus;
pub use self::reaggregate::{DeepError, kept_tallies, reaggregate};
pub use self::verification::{Depth, Verification};
pub use self::withheld::revealed;
pub use self::worst_clips::{Inspection, WorstClip, inspect, inspect_for_report};
