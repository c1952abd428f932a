//! Which part of a claim a shard is.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A line describes the machine of each shard.
pub const MOST_SHARDS: u32 = 1000;

/// Shard `number` of `count`, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub(crate) number: u32,
    pub(crate) count: u32,
}

impl Shard {
    /// Its share of `all`. They are dealt out in turn, so that each shard has some of every kind.
    pub(crate) fn pick<T: Copy>(self, all: &[T]) -> Vec<T> {
        let own = all.iter().skip(self.number as usize - 1);
        own.step_by(self.count as usize).copied().collect()
    }

    /// The usual name of its file.
    pub fn file_name(self) -> String {
        format!("shard-{}-of-{}.json", self.number, self.count)
    }

    pub(crate) fn is_sound(self) -> bool {
        (1..=self.count).contains(&self.number) && self.count <= MOST_SHARDS
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let shard = text.split_once('/').and_then(|(number, count)| {
            Some(Self {
                number: number.trim().parse().ok()?,
                count: count.trim().parse().ok()?,
            })
        });
        shard.filter(|shard| shard.is_sound()).ok_or_else(|| {
            format!(
                "write I/N, such as 1/4, where I counts from 1 to N and N is at most {MOST_SHARDS}"
            )
        })
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}
