//! Durations and byte counts.
//!
//! Both are plain integers in JSON. People write them with a unit, which [`FromStr`] reads.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign};
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// The largest integer that every JSON reader holds exactly.
const LARGEST: f64 = 9_007_199_254_740_991.0;

/// A duration in nanoseconds.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(transparent)]
pub struct Nanos(pub u64);

/// A number of bytes.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(transparent)]
pub struct Bytes(pub u64);

/// Text that is not a duration or a size.
#[derive(Debug, thiserror::Error)]
#[error("{text:?} is not {expected}")]
pub struct BadUnit {
    text: String,
    expected: &'static str,
}

impl Nanos {
    /// Whole seconds.
    pub const fn secs(secs: u64) -> Self {
        Self(secs.saturating_mul(1_000_000_000))
    }

    /// Whole milliseconds.
    pub const fn millis(millis: u64) -> Self {
        Self(millis.saturating_mul(1_000_000))
    }

    /// The duration in seconds.
    pub fn as_secs_f64(self) -> f64 {
        self.0 as f64 / 1e9
    }
}

impl Bytes {
    /// Whole mebibytes.
    pub const fn mib(mib: u64) -> Self {
        Self(mib.saturating_mul(1 << 20))
    }
}

impl From<Duration> for Nanos {
    fn from(duration: Duration) -> Self {
        Self(u64::try_from(duration.as_nanos()).unwrap_or(u64::MAX))
    }
}

impl From<Nanos> for Duration {
    fn from(nanos: Nanos) -> Self {
        Self::from_nanos(nanos.0)
    }
}

macro_rules! saturating_sums {
    ($($unit:ty),*) => {$(
        impl Add for $unit {
            type Output = Self;

            fn add(self, other: Self) -> Self {
                Self(self.0.saturating_add(other.0))
            }
        }

        impl AddAssign for $unit {
            fn add_assign(&mut self, other: Self) {
                *self = *self + other;
            }
        }

        impl Sum for $unit {
            fn sum<I: Iterator<Item = Self>>(items: I) -> Self {
                items.fold(Self(0), Add::add)
            }
        }
    )*};
}
saturating_sums!(Nanos, Bytes);

/// Reads one or more amounts, such as `1h 30m`, and adds them up.
fn parse(text: &str, scale: fn(&str) -> Option<f64>) -> Option<u64> {
    let numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut rest = text.trim();
    let mut total = 0.0;
    loop {
        let (number, tail) = rest.split_at(rest.find(|c| !numeric(c))?);
        let (unit, tail) = tail.split_at(tail.find(numeric).unwrap_or(tail.len()));
        total += number.parse::<f64>().ok()? * scale(&unit.trim().to_lowercase())?;
        if tail.is_empty() {
            return (total <= LARGEST).then(|| total.round() as u64);
        }
        rest = tail;
    }
}

impl FromStr for Nanos {
    type Err = BadUnit;

    fn from_str(text: &str) -> Result<Self, BadUnit> {
        let scale = |unit: &str| match unit {
            "ns" => Some(1.0),
            "us" | "µs" | "μs" => Some(1e3),
            "ms" => Some(1e6),
            "s" | "sec" | "secs" | "second" | "seconds" => Some(1e9),
            "m" | "min" | "mins" | "minute" | "minutes" => Some(60e9),
            "h" | "hour" | "hours" => Some(3600e9),
            "d" | "day" | "days" => Some(86400e9),
            _ => None,
        };
        parse(text, scale).map(Self).ok_or_else(|| BadUnit {
            text: text.to_owned(),
            expected: "a duration of up to 104 days; write it like \"250ms\", \"60s\" or \"1h30m\"",
        })
    }
}

impl FromStr for Bytes {
    type Err = BadUnit;

    fn from_str(text: &str) -> Result<Self, BadUnit> {
        let scale = |unit: &str| match unit {
            "b" => Some(1.0),
            "kb" => Some(1e3),
            "mb" => Some(1e6),
            "gb" => Some(1e9),
            "tb" => Some(1e12),
            "k" | "kib" => Some(1024.0),
            "m" | "mib" => Some(1024f64.powi(2)),
            "g" | "gib" => Some(1024f64.powi(3)),
            "t" | "tib" => Some(1024f64.powi(4)),
            _ => None,
        };
        parse(text, scale).map(Self).ok_or_else(|| BadUnit {
            text: text.to_owned(),
            expected: "a size; write it like \"512KiB\", \"1MiB\" or \"2GB\"",
        })
    }
}

/// Writes three significant digits in the largest unit that is not above `value`.
fn scaled(f: &mut fmt::Formatter<'_>, value: u64, units: &[(u64, &str)]) -> fmt::Result {
    let (size, unit) = units.iter().rfind(|u| u.0 <= value).unwrap_or(&units[0]);
    let amount = value as f64 / *size as f64;
    let decimals = match amount {
        _ if *size == 1 => 0,
        ..9.995 => 2,
        ..99.95 => 1,
        _ => 0,
    };
    f.pad(&format!("{amount:.decimals$} {unit}"))
}

impl fmt::Display for Nanos {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let units = [
            (1, "ns"),
            (1_000, "µs"),
            (1_000_000, "ms"),
            (1_000_000_000, "s"),
            (60_000_000_000, "min"),
            (3_600_000_000_000, "h"),
        ];
        scaled(f, self.0, &units)
    }
}

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let units = [
            (1, "B"),
            (1 << 10, "KiB"),
            (1 << 20, "MiB"),
            (1 << 30, "GiB"),
        ];
        scaled(f, self.0, &units)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_need_a_unit() {
        assert_eq!("1h 30m".parse::<Nanos>().unwrap(), Nanos::secs(5400));
        assert_eq!("0.25 s".parse::<Nanos>().unwrap(), Nanos::millis(250));
        assert_eq!("1MiB".parse::<Bytes>().unwrap(), Bytes::mib(1));
        assert_eq!("2 GB".parse::<Bytes>().unwrap(), Bytes(2_000_000_000));
        for bad in ["", "60", "s", "-1s", "1,5s", "1h30", "999999d"] {
            assert!(bad.parse::<Nanos>().is_err(), "{bad}");
        }
    }

    #[test]
    fn amounts_are_shown_to_three_digits() {
        assert_eq!(Nanos(12_345_678).to_string(), "12.3 ms");
        assert_eq!(Nanos(0).to_string(), "0 ns");
        assert_eq!(Bytes(1536).to_string(), "1.50 KiB");
    }
}
