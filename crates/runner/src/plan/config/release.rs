//! The `[release]` table.

use std::path::PathBuf;

use benchclaim_types::Nanos;
use benchclaim_types::amount::Amount;
use benchclaim_types::schemars;
use serde::{Deserialize, Deserializer};

/// What `bench gate` asks of the ledger.
#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct Release {
    /// The names of the corpora that need a claim.
    pub(crate) require: Vec<String>,
    /// The git ref of the earlier engine that those claims must be run against.
    pub(crate) baseline: Option<String>,
    /// Paths, from the folder of `bench.toml`, whose changes do not undo a claim. `*` and `?` are wildcards.
    pub(crate) ignore: Vec<String>,
    /// Know the project's own programs by the source tree, and not by their hashes.
    pub(crate) by_source: bool,
    /// The greatest age of a claim.
    #[serde(deserialize_with = "duration")]
    #[schemars(with = "Option<Amount<Nanos>>")]
    pub(crate) max_age: Option<Nanos>,
    /// How many independent replays must agree with each claim.
    pub(crate) replays: usize,
    /// Each claim must be one that a stranger could replay.
    pub(crate) replayable: bool,
    /// The file of the keys that are trusted, from the folder of `bench.toml`.
    #[serde(deserialize_with = "path")]
    pub(crate) allowed_signers: Option<PathBuf>,
}

fn path<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<PathBuf>, D::Error> {
    String::deserialize(deserializer).map(|path| Some(path.replace('\\', "/").into()))
}

fn duration<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Nanos>, D::Error> {
    Amount::deserialize(deserializer).map(|amount| Some(amount.0))
}
