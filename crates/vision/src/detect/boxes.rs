//! Images, true boxes and detections, whichever file format they came from.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{self, Deserializer, Visitor};
use serde::{Deserialize, Serialize};

/// Left, top, width and height, in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(from = "[Number; 4]")]
pub(super) struct Rect(pub(super) [f64; 4]);

impl From<[Number; 4]> for Rect {
    fn from(sides: [Number; 4]) -> Self {
        Self(sides.map(|side| side.0))
    }
}

impl Rect {
    pub(super) fn area(&self) -> f64 {
        self.0[2] * self.0[3]
    }

    fn shared_area(&self, other: &Self) -> f64 {
        let span = |axis: usize| {
            let end = |rect: &Self| rect.0[axis] + rect.0[axis + 2];
            (end(self).min(end(other)) - self.0[axis].max(other.0[axis])).max(0.0)
        };
        span(0) * span(1)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct TrueBox {
    pub(super) category: i64,
    pub(super) rect: Rect,
    /// The area of the object's mask where the truth gives one, which sets its size class.
    pub(super) area: f64,
    pub(super) crowd: bool,
}

impl TrueBox {
    /// Intersection over union, or for a crowd the share of the detection that lies inside it.
    pub(super) fn overlap(&self, detection: &Rect) -> f64 {
        let shared = self.rect.shared_area(detection);
        if shared <= 0.0 {
            0.0
        } else if self.crowd {
            shared / detection.area()
        } else {
            shared / (detection.area() + self.rect.area() - shared)
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Detection {
    pub(super) category: i64,
    pub(super) rect: Rect,
    pub(super) score: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Image {
    pub(super) id: Id,
    pub(super) file: Option<String>,
    /// Width and height in pixels.
    pub(super) size: Option<(f64, f64)>,
    pub(super) boxes: Vec<TrueBox>,
}

/// Category names by id.
pub(super) type Categories = BTreeMap<i64, String>;

/// An id as COCO files give them: mostly a number, and a file's stem in some exports.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(untagged)]
pub(crate) enum Id {
    Number(i64),
    Name(Box<str>),
}

impl Id {
    /// The id as a number, even if it was written in quotes.
    pub(super) fn number(&self) -> Option<i64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Name(name) => name.trim().parse::<i32>().ok().map(i64::from),
        }
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Name(name) => name.fmt(f),
        }
    }
}

// By hand, because an untagged enum buffers each value and hides what was wrong with it.
impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(IdVisitor)
    }
}

struct IdVisitor;

impl Visitor<'_> for IdVisitor {
    type Value = Id;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an id: a whole number or a string")
    }

    fn visit_i64<E: de::Error>(self, id: i64) -> Result<Id, E> {
        // Evidence files hold only integers that every JSON reader keeps exact.
        if id.unsigned_abs() < 1 << 53 {
            Ok(Id::Number(id))
        } else {
            self.visit_str(&id.to_string())
        }
    }

    fn visit_u64<E: de::Error>(self, id: u64) -> Result<Id, E> {
        match i64::try_from(id) {
            Ok(id) => self.visit_i64(id),
            Err(_) => self.visit_str(&id.to_string()),
        }
    }

    fn visit_f64<E: de::Error>(self, id: f64) -> Result<Id, E> {
        if id.fract() == 0.0 && id.abs() < (1u64 << 53) as f64 {
            Ok(Id::Number(id as i64))
        } else {
            Err(E::invalid_value(de::Unexpected::Float(id), &self))
        }
    }

    fn visit_str<E: de::Error>(self, id: &str) -> Result<Id, E> {
        Ok(Id::Name(id.into()))
    }
}

/// A number, which some exports put in quotes.
#[derive(Clone, Copy)]
pub(super) struct Number(pub(super) f64);

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NumberVisitor).map(Self)
    }
}

struct NumberVisitor;

impl Visitor<'_> for NumberVisitor {
    type Value = f64;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number")
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<f64, E> {
        Ok(number as f64)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<f64, E> {
        Ok(number as f64)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<f64, E> {
        Ok(number)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<f64, E> {
        let number = text.trim().parse().ok().filter(|it: &f64| it.is_finite());
        number.ok_or_else(|| E::invalid_value(de::Unexpected::Str(text), &self))
    }
}
