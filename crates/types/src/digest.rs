//! SHA-256 digests.

use std::fmt;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use sha2::{Digest as _, Sha256};

use crate::Bytes;

/// A SHA-256 digest, written as 64 lower-case hex digits.
///
/// Parsing also takes upper case and a `sha256:` prefix.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest(pub [u8; 32]);

/// Text that is not a digest.
#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not a SHA-256 digest; write 64 hex digits")]
pub struct BadDigest(String);

impl Digest {
    /// The digest of some bytes.
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    /// The digest and length of a stream, read in constant memory.
    pub fn of_reader(reader: impl Read) -> io::Result<(Self, Bytes)> {
        let mut hasher = Hasher::default();
        let size = io::copy(&mut BufReader::with_capacity(64 << 10, reader), &mut hasher)?;
        Ok((hasher.finish(), Bytes(size)))
    }

    /// The digest and length of a file.
    pub fn of_file(path: &Path) -> io::Result<(Self, Bytes)> {
        Self::of_reader(File::open(path)?)
    }

    /// What follows `sha256:`, in either case, in a typed digest or the start of one.
    pub fn digits(text: &str) -> &str {
        let text = text.trim();
        let parts = text.split_once(':');
        let parts = parts.filter(|(name, _)| name.eq_ignore_ascii_case("sha256"));
        parts.map_or(text, |(_, digits)| digits)
    }

    /// The first 12 hex digits, for people.
    pub fn short(&self) -> String {
        format!("{self:.12}")
    }
}

/// Builds a [`Digest`] piece by piece.
#[derive(Clone, Default)]
pub struct Hasher(Sha256);

impl Hasher {
    /// Adds bytes.
    pub fn update(&mut self, bytes: impl AsRef<[u8]>) {
        self.0.update(bytes);
    }

    /// The digest of all that was added.
    pub fn finish(self) -> Digest {
        Digest(self.0.finalize().into())
    }
}

impl io::Write for Hasher {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const DIGITS: &[u8; 16] = b"0123456789abcdef";
        let mut hex = [0; 64];
        for (pair, byte) in hex.chunks_exact_mut(2).zip(self.0) {
            pair[0] = DIGITS[usize::from(byte >> 4)];
            pair[1] = DIGITS[usize::from(byte & 15)];
        }
        f.pad(str::from_utf8(&hex).map_err(|_| fmt::Error)?)
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Digest {
    type Err = BadDigest;

    fn from_str(text: &str) -> Result<Self, BadDigest> {
        let bad = || BadDigest(crate::text::head(text, 80));
        let hex = Self::digits(text).as_bytes();
        if hex.len() != 64 {
            return Err(bad());
        }
        let digit = |byte: u8| char::from(byte).to_digit(16).ok_or_else(bad);
        let mut bytes = [0; 32];
        for (byte, pair) in bytes.iter_mut().zip(hex.chunks_exact(2)) {
            *byte = (digit(pair[0])? << 4 | digit(pair[1])?) as u8;
        }
        Ok(Self(bytes))
    }
}

impl Serialize for Digest {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Digest {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Hex;
        impl de::Visitor<'_> for Hex {
            type Value = Digest;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a SHA-256 digest of 64 hex digits")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Digest, E> {
                text.parse().map_err(E::custom)
            }
        }
        deserializer.deserialize_str(Hex)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ABC: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

    #[test]
    fn matches_the_published_vector_whole_or_streamed() {
        assert_eq!(Digest::of("abc").to_string(), ABC);
        let streamed = Digest::of_reader(&b"abc"[..]).unwrap();
        assert_eq!(streamed, (Digest::of("abc"), Bytes(3)));
        assert_eq!(Digest::of("abc").short(), ABC[..12]);
    }

    #[test]
    fn parses_upper_case_and_a_prefix_but_nothing_shorter() {
        let parsed: Digest = format!("sha256:{}", ABC.to_uppercase()).parse().unwrap();
        assert_eq!(parsed, Digest::of("abc"));
        assert!(ABC[1..].parse::<Digest>().is_err());
        assert!("é".repeat(32).parse::<Digest>().is_err());
    }
}
