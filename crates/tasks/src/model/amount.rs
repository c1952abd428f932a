//! Durations and sizes as text with a unit, for `#[serde(with)]`.

use std::fmt::Display;
use std::str::FromStr;

use benchclaim_types::{Bytes, Nanos};
use serde::{Deserialize, Deserializer, Serializer, de};
use serde_json::Value;

pub(crate) trait Amount: Copy + PartialEq + Display + FromStr<Err: Display> {
    /// In the smallest unit, which loses nothing.
    fn exact(self) -> String;
}

impl Amount for Nanos {
    fn exact(self) -> String {
        format!("{} ns", self.0)
    }
}

impl Amount for Bytes {
    fn exact(self) -> String {
        format!("{} B", self.0)
    }
}

pub(crate) fn serialize<T: Amount, S: Serializer>(amount: &T, to: S) -> Result<S::Ok, S::Error> {
    let rounded = Some(amount.to_string()).filter(|text| text.parse().ok() == Some(*amount));
    to.serialize_str(&rounded.unwrap_or_else(|| amount.exact()))
}

/// A bare number is refused, not guessed at.
pub(crate) fn deserialize<'de, T: Amount, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
    let written = Value::deserialize(from)?;
    let text = written
        .as_str()
        .map_or_else(|| written.to_string(), Into::into);
    text.parse().map_err(de::Error::custom)
}
