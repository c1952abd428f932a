//! `[[scenario]]` and `digest`: the settings that tools are measured under, and the guard.

use std::collections::BTreeMap;

use benchclaim_claim::{Cache, Guard};
use benchclaim_types::schemars;
use serde::Deserialize;

use super::GateTable;

/// One setting under which all tools are measured and judged.
#[derive(Clone, Debug, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ScenarioTable {
    /// Any text that no other scenario has.
    #[schemars(length(min = 1))]
    pub(crate) name: String,
    #[serde(default)]
    pub(crate) cache: Cache,
    /// Added to each tool's command.
    #[serde(default)]
    pub(crate) args: Vec<String>,
    /// Added in place of `args`, by the tool's name.
    #[serde(default)]
    pub(crate) tool_args: BTreeMap<String, Vec<String>>,
    pub(crate) digest: Option<DigestRule>,
    #[serde(default)]
    pub(crate) gate: GateTable,
}

/// A guard that is well formed.
#[derive(Clone, Debug, Deserialize, schemars::JsonSchema)]
#[serde(try_from = "toml::Value")]
#[schemars(with = "Guard", inline, description = "")]
pub(crate) struct DigestRule(pub(crate) Guard);

impl TryFrom<toml::Value> for DigestRule {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let is_sound = |guard: &Guard| match guard {
            Guard::Output => true,
            Guard::Pointer(pointer) => pointer.is_empty() || pointer.starts_with('/'),
            Guard::Without(fields) => fields.iter().all(|field| !field.is_empty()),
        };
        value.try_into().ok().filter(is_sound).map(Self).ok_or(
            r#"a digest is "output", { pointer = "/path/in/json" } or { without = ["field"] }"#,
        )
    }
}
