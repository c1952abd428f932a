//! The options of a task.

use benchclaim_types::text::Encoding;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::TaskError;

/// A task's options: the manifest's `[options]`, and over them the command line's.
pub type Options = serde_json::Map<String, serde_json::Value>;

/// Reads options into a task's own type, which should deny unknown fields.
pub fn parse_options<T: DeserializeOwned>(options: &Options) -> Result<T, TaskError> {
    T::deserialize(options).map_err(|error| TaskError::Options(error.to_string()))
}

/// The options of a task that has none.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NoOptions {}
/// Takes the encoding that `key` names out of `options`. Every task has this option.
pub fn take_encoding(options: &mut Options, key: &str) -> Result<Option<Encoding>, TaskError> {
    let parse = |name: serde_json::Value| name.as_str().unwrap_or_default().parse();
    let parsed = options.remove(key).map(parse).transpose();
    parsed.map_err(|error| TaskError::Options(format!("`{key}`: {error}")))
}
