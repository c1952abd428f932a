//! Writes the canonical form while JSON is being read, with no tree in between.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt::{self, Write as _};
use std::ops::Range;

use benchclaim_types::text;
use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

/// How deeply arrays and objects may nest.
pub const MAX_DEPTH: usize = 64;

/// The largest integer that a line may hold.
pub const MAX_INTEGER: u64 = 1 << 53;

/// From here up, the canonical form of a number has an exponent.
const EXPONENT_FROM: f64 = 1e21;

/// Takes one JSON value, as a [`DeserializeSeed`], and holds its canonical form.
#[derive(Default)]
pub(crate) struct Writer<'de> {
    out: String,
    /// The members of every object that is still open, outermost first.
    members: Vec<Member<'de>>,
    depth: usize,
    saw_huge_number: bool,
}

struct Member<'de> {
    key: Cow<'de, str>,
    written: Range<usize>,
}

#[derive(Deserialize)]
#[serde(transparent)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl Writer<'_> {
    pub(crate) fn with_capacity(bytes: usize) -> Self {
        Self {
            out: String::with_capacity(bytes),
            ..Self::default()
        }
    }

    pub(crate) fn finish(self) -> String {
        self.out
    }

    /// Refuses an integer in `source` so long that the JSON reader handed it over as a float.
    pub(crate) fn check_literals(&self, source: &str) -> Result<(), serde_json::Error> {
        if !self.saw_huge_number {
            return Ok(());
        }
        let (mut quoted, mut escaped) = (false, false);
        let outside_number = |c: char| {
            if c == '"' && !escaped {
                quoted = !quoted;
            }
            escaped = c == '\\' && !escaped;
            quoted || !matches!(c, '0'..='9' | '.' | 'e' | 'E' | '+' | '-')
        };
        let long_integer = |word: &&str| word.len() > 20 && !word.contains(['.', 'e', 'E']);
        match source.split(outside_number).find(long_integer) {
            Some(word) => Err(too_large(text::head(word, 30))),
            None => Ok(()),
        }
    }

    fn string(&mut self, value: &str) {
        let special = |byte: u8| byte < 0x20 || byte == b'"' || byte == b'\\';
        self.out.push('"');
        let mut rest = value;
        while let Some(at) = rest.bytes().position(special) {
            self.out.push_str(&rest[..at]);
            match rest.as_bytes()[at] {
                b'"' => self.out.push_str("\\\""),
                b'\\' => self.out.push_str("\\\\"),
                8 => self.out.push_str("\\b"),
                9 => self.out.push_str("\\t"),
                10 => self.out.push_str("\\n"),
                12 => self.out.push_str("\\f"),
                13 => self.out.push_str("\\r"),
                other => self.display(format_args!("\\u{other:04x}")),
            }
            rest = &rest[at + 1..];
        }
        self.out.push_str(rest);
        self.out.push('"');
    }

    fn display(&mut self, value: impl fmt::Display) {
        // Writing to a `String` cannot fail.
        let _ = write!(self.out, "{value}");
    }

    fn open<E: Error>(&mut self, bracket: char) -> Result<(), E> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(E::custom(format!("nesting is deeper than {MAX_DEPTH}")));
        }
        self.out.push(bracket);
        Ok(())
    }

    /// Every item is followed by a comma, and the last one gives way to the bracket.
    fn close(&mut self, bracket: char) {
        self.depth -= 1;
        if self.out.ends_with(',') {
            self.out.pop();
        }
        self.out.push(bracket);
    }

    /// Puts the members from `first` on, which were written from `start` on, in key order.
    fn sort_members<E: Error>(&mut self, first: usize, start: usize) -> Result<(), E> {
        let members = &mut self.members[first..];
        if members.is_sorted_by(|a, b| key_order(&a.key, &b.key).is_lt()) {
            return Ok(());
        }
        members.sort_by(|a, b| key_order(&a.key, &b.key));
        if let Some(pair) = members.windows(2).find(|pair| pair[0].key == pair[1].key) {
            let key = text::head(&pair[0].key, 60);
            return Err(E::custom(format!("the key {key:?} is repeated")));
        }
        let unsorted = self.out.split_off(start);
        for Member { written, .. } in members {
            self.out
                .push_str(&unsorted[written.start - start..written.end - start]);
        }
        Ok(())
    }
}

/// Keys sort by UTF-16 code units, which is byte order as long as one of them is ASCII.
fn key_order(a: &str, b: &str) -> Ordering {
    if a.is_ascii() {
        a.cmp(b)
    } else {
        a.encode_utf16().cmp(b.encode_utf16())
    }
}

fn too_large<E: Error>(number: impl fmt::Display) -> E {
    E::custom(format!("the integer {number} is beyond 2^53"))
}

impl<'de> DeserializeSeed<'de> for &mut Writer<'de> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Writer<'de> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.out.push_str("null");
        Ok(())
    }

    fn visit_bool<E>(self, value: bool) -> Result<(), E> {
        self.out.push_str(if value { "true" } else { "false" });
        Ok(())
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<(), E> {
        if value > MAX_INTEGER {
            return Err(too_large(value));
        }
        self.display(value);
        Ok(())
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<(), E> {
        if value < 0 {
            self.out.push('-');
        }
        self.visit_u64(value.unsigned_abs())
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<(), E> {
        if value.abs() >= EXPONENT_FROM {
            self.saw_huge_number = true;
        } else if value.abs() > MAX_INTEGER as f64 {
            // It would be written as an integer, which could not be read back.
            return Err(too_large(value));
        }
        self.out.push_str(ryu_js::Buffer::new().format(value));
        Ok(())
    }

    fn visit_str<E>(self, value: &str) -> Result<(), E> {
        self.string(value);
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<(), A::Error> {
        self.open('[')?;
        while seq.next_element_seed(&mut *self)?.is_some() {
            self.out.push(',');
        }
        self.close(']');
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        self.open('{')?;
        let (first, start) = (self.members.len(), self.out.len());
        while let Some(Key(key)) = map.next_key()? {
            let from = self.out.len();
            self.string(&key);
            self.out.push(':');
            map.next_value_seed(&mut *self)?;
            self.out.push(',');
            let written = from..self.out.len();
            self.members.push(Member { key, written });
        }
        self.sort_members(first, start)?;
        self.members.truncate(first);
        self.close('}');
        Ok(())
    }
}
