//! The two dialects of Rholang.

use serde::{Deserialize, Serialize};

/// A dialect. Repairs are always scored in the later, which takes every program of the earlier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Dialect {
    /// RChain's, of 2022. Stored corpora were made in it, and keep their digests only in it.
    Rchain,
    /// That of F1R3FLY, who maintain the language now.
    F1r3fly,
}
