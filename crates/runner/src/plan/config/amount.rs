//! Durations and sizes.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, de};

/// An amount that is written as text with its unit. A bare number is refused, not guessed at.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Amount<T>(pub(crate) T);

impl<'de, T: FromStr<Err: fmt::Display>> Deserialize<'de> for Amount<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = match toml::Value::deserialize(deserializer)? {
            toml::Value::String(text) => text,
            other => other.to_string(),
        };
        text.parse().map(Self).map_err(de::Error::custom)
    }
}
