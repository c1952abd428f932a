//! The name of a line.

use std::fmt;
use std::str::FromStr;

use benchclaim_types::schemars;
use benchclaim_types::{BadDigest, Digest};
use serde::{Deserialize, Serialize, Serializer};

/// The SHA-256 of a line's canonical body, written `sha256:` and 64 hex digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, schemars::JsonSchema)]
#[serde(transparent)]
#[schemars(!transparent, with = "String", extend("pattern" = "^sha256:[0-9a-f]{64}$"))]
pub struct Id(pub Digest);

impl Id {
    /// The first 12 hex digits, for people.
    pub fn short(&self) -> String {
        self.0.short()
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sha256:{}", self.0)
    }
}

impl fmt::Debug for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Id {
    type Err = BadDigest;

    fn from_str(text: &str) -> Result<Self, BadDigest> {
        text.parse().map(Self)
    }
}

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// The first hex digits of an id, as a person types them.
pub(crate) struct Prefix(Vec<u8>);

impl Prefix {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let hex = Digest::digits(text);
        let digits = hex.chars().map(|c| c.to_digit(16).map(|digit| digit as u8));
        let digits: Vec<u8> = digits.collect::<Option<_>>()?;
        (1..=64).contains(&digits.len()).then_some(Self(digits))
    }

    pub(crate) fn matches(&self, Id(Digest(bytes)): &Id) -> bool {
        let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
        digits.zip(&self.0).all(|(digit, wanted)| digit == *wanted)
    }
}
