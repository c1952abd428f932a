//! Durations and sizes that a settings file gives as text with a unit.
//!
//! A field is either an [`Amount`], or a plain value marked `#[serde(with = "amount")]`.

use std::fmt::Display;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serializer, de};

use crate::{Bytes, Nanos};

/// A value that is read as [`deserialize`] reads it.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(transparent, bound = "T: FromStr<Err: Display>")]
pub struct Amount<T>(#[serde(deserialize_with = "deserialize")] pub T);

/// A quantity whose usual text is rounded.
pub trait Exact: Copy + PartialEq + Display + FromStr {
    /// The quantity in its smallest unit, which loses nothing.
    fn exact(self) -> String;
}

impl Exact for Nanos {
    fn exact(self) -> String {
        format!("{} ns", self.0)
    }
}

impl Exact for Bytes {
    fn exact(self) -> String {
        format!("{} B", self.0)
    }
}

/// Writes the usual text of `amount`, unless that would be read back as another value.
pub fn serialize<T: Exact, S: Serializer>(amount: &T, to: S) -> Result<S::Ok, S::Error> {
    let rounded = Some(amount.to_string()).filter(|text| text.parse().ok() == Some(*amount));
    to.serialize_str(&rounded.unwrap_or_else(|| amount.exact()))
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "write a number and its unit, in quotes")]
enum Written {
    Text(String),
    Whole(i64),
    Fraction(f64),
}

/// Parses a text. A bare number goes to the same parser, whose refusal names the units.
pub fn deserialize<'de, T: FromStr<Err: Display>, D: Deserializer<'de>>(
    from: D,
) -> Result<T, D::Error> {
    let text = match Written::deserialize(from)? {
        Written::Text(text) => text,
        Written::Whole(number) => number.to_string(),
        Written::Fraction(number) => format!("{number:?}"),
    };
    text.parse().map_err(de::Error::custom)
}
