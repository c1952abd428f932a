//! The canonical form of JSON (RFC 8785), over which ids are taken.
//!
//! Input that two JSON readers could take for two different values is refused: repeated keys, and
//! integers that a double cannot hold.

pub(crate) mod recognise;
mod tree;
mod writer;

use serde::de::DeserializeSeed;
use serde_json::Value;

pub(crate) use tree::value_of;
pub(crate) use writer::Writer;
pub use writer::{MAX_DEPTH, MAX_INTEGER};

/// JSON that has no canonical form.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct CanonicalError(#[from] serde_json::Error);

/// The canonical form of `value`.
pub fn to_string(value: &Value) -> Result<String, CanonicalError> {
    let mut writer = Writer::default();
    (&mut writer).deserialize(value)?;
    Ok(writer.finish())
}

/// Reads JSON that has a canonical form.
pub fn parse(text: &str) -> Result<Value, CanonicalError> {
    Ok(value_of(&rewrite(text)?))
}

/// The canonical form of JSON text.
pub(crate) fn rewrite(text: &str) -> Result<String, CanonicalError> {
    let mut writer = Writer::with_capacity(text.len());
    let mut json = serde_json::Deserializer::from_str(text);
    (&mut writer).deserialize(&mut json)?;
    json.end()?;
    writer.check_literals(text)?;
    Ok(writer.finish())
}
