//! The settings under which one plan's tools are measured in turn, and what must not change in their output.

use std::collections::BTreeMap;

use benchclaim_types::schemars;
use serde::{Deserialize, Serialize};

/// What a scenario does with each tool's `{cache}`.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Cache {
    /// It is emptied before every start of the tool.
    Cold,
    /// It is emptied once, and then seeded by one pass before the warm-ups.
    #[default]
    Warm,
}

/// The part of an output whose digest must be the same in every run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Guard {
    /// All its bytes.
    Output,
    /// The value at a JSON pointer.
    Pointer(#[schemars(pattern("^(/|$)"))] String),
    /// The JSON less these fields: a name at any depth, or a JSON pointer.
    Without(#[schemars(inner(length(min = 1)))] Vec<String>),
}

/// One setting under which all tools are measured and judged.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Scenario {
    /// Its name, which may be any text.
    pub name: String,
    /// What happens to the cache.
    pub cache: Cache,
    /// Added to each tool's command.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<String>,
    /// Added in place of `args`, by the tool's name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub tool_args: BTreeMap<String, Vec<String>>,
    /// What must not change.
    pub digest: Guard,
}
