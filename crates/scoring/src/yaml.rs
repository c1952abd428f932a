//! Reading YAML within bounds, which its parser alone does not keep.

use std::cell::Cell;
use std::fmt;

use benchclaim_types::{Bytes, Limit};
use serde::de::{
    self, DeserializeOwned, DeserializeSeed, EnumAccess, MapAccess, SeqAccess, VariantAccess,
    Visitor,
};

/// Both the text, and what its aliases expand to.
const SIZE: Limit = Limit {
    most: Bytes::mib(16),
    remedy: "split it, and repeat less through aliases",
};

/// The parser's time grows with the square of this.
const MAX_OPEN_BRACKETS: usize = 4096;

/// Why YAML was not read.
#[derive(Debug, thiserror::Error)]
pub enum BadYaml {
    /// It is too long.
    #[error("{0}")]
    TooLarge(#[from] std::io::Error),
    /// It nests too deeply.
    #[error("more than {MAX_OPEN_BRACKETS} brackets are open at once; close them")]
    Brackets,
    /// It is not YAML, or not of the shape that was wanted.
    #[error("{0}")]
    Syntax(#[from] serde_norway::Error),
}

/// Reads one document.
pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, BadYaml> {
    SIZE.check(text.len() as u64)?;
    if open_brackets(text) > MAX_OPEN_BRACKETS {
        return Err(BadYaml::Brackets);
    }
    if text.contains('&') && text.contains('*') {
        let size = Cell::new(0);
        let walked = Weigher(&size).deserialize(serde_norway::Deserializer::from_str(text));
        SIZE.check(size.get())?;
        walked?;
    }
    Ok(serde_norway::from_str(text)?)
}

/// The most brackets that are open at once, in strings or not.
fn open_brackets(text: &str) -> usize {
    let open = text.bytes().scan(0usize, |open, byte| {
        match byte {
            b'[' | b'{' => *open += 1,
            b']' | b'}' => *open = open.saturating_sub(1),
            _ => {}
        }
        Some(*open)
    });
    open.max().unwrap_or(0)
}

/// Adds up the least text that would say the same with no alias, and stops once that is too much.
#[derive(Clone, Copy)]
struct Weigher<'a>(&'a Cell<u64>);

impl Weigher<'_> {
    fn add<E: de::Error>(self, bytes: usize) -> Result<(), E> {
        self.0.set(self.0.get() + bytes as u64);
        SIZE.check(self.0.get()).map_err(E::custom)
    }
}

impl<'de> DeserializeSeed<'de> for Weigher<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, yaml: D) -> Result<(), D::Error> {
        self.add(1)?;
        yaml.deserialize_any(self)
    }
}

macro_rules! short_scalars {
    ($($visit:ident($($kind:ty)?)),*) => {$(
        fn $visit<E: de::Error>(self $(, _: $kind)?) -> Result<(), E> {
            self.add(1)
        }
    )*};
}

impl<'de> Visitor<'de> for Weigher<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("YAML")
    }

    short_scalars!(
        visit_unit(),
        visit_none(),
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_i128(i128),
        visit_u128(u128),
        visit_f64(f64)
    );

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.add(text.len())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while entries.next_entry_seed(self, self)?.is_some() {}
        Ok(())
    }

    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<(), A::Error> {
        tagged.variant_seed(self)?.1.newtype_variant_seed(self)
    }
}

#[cfg(test)]
mod tests {
    use serde::de::IgnoredAny;

    use super::*;

    #[test]
    fn aliases_are_read_until_they_expand_past_the_limit() {
        let repeating = |times: usize| {
            let (long, again) = ("x".repeat(1 << 16), "*long, ".repeat(times));
            format!("a: &long {long}\nb: !tag [1, -2, 0.5, ~, true]\nc: [{again}]\n")
        };
        assert!(parse::<IgnoredAny>(&repeating(250)).is_ok());
        let refused = parse::<IgnoredAny>(&repeating(260));
        assert!(matches!(refused, Err(BadYaml::TooLarge(_))));
    }
}
