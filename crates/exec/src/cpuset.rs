//! Sets of processors, written as `taskset` and Docker write them.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// One more than the highest processor number that an affinity mask holds.
pub(crate) const MAX_CPUS: usize = 1024;

/// A set of processors, such as `0-3,8`. It is never empty.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct CpuSet(BTreeSet<usize>);

/// Text that is not a set of processors.
#[derive(Debug, thiserror::Error)]
#[error(
    "{0:?} is not a set of processors below {MAX_CPUS}; write it like \"0\", \"0-3\" or \"0,2\""
)]
pub struct BadCpuSet(String);

impl CpuSet {
    /// The processors in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = usize> + '_ {
        self.0.iter().copied()
    }
}

impl FromStr for CpuSet {
    type Err = BadCpuSet;

    fn from_str(text: &str) -> Result<Self, BadCpuSet> {
        let number = |part: &str| {
            part.trim()
                .parse::<usize>()
                .ok()
                .filter(|&cpu| cpu < MAX_CPUS)
        };
        let mut cpus = BTreeSet::new();
        for range in text.split(',') {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            match (number(first), number(last)) {
                (Some(first), Some(last)) if first <= last => cpus.extend(first..=last),
                _ => return Err(BadCpuSet(text.to_owned())),
            }
        }
        Ok(Self(cpus))
    }
}

impl fmt::Display for CpuSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cpus: Vec<usize> = self.iter().collect();
        let ranges = cpus.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run.iter().map(usize::to_string).collect(),
        });
        f.pad(&ranges.collect::<Vec<_>>().join(","))
    }
}

impl TryFrom<String> for CpuSet {
    type Error = BadCpuSet;

    fn try_from(text: String) -> Result<Self, BadCpuSet> {
        text.parse()
    }
}

impl From<CpuSet> for String {
    fn from(cpus: CpuSet) -> Self {
        cpus.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sets_are_shown_in_one_form() {
        let cpus: CpuSet = "8, 2,0-1,3,10-11".parse().unwrap();
        assert_eq!(cpus.to_string(), "0-3,8,10-11");
    }

    #[test]
    fn empty_backward_and_huge_sets_are_refused() {
        for bad in ["", "a", "3-1", "0,", "-1", "0-99999999999", "1024"] {
            assert!(bad.parse::<CpuSet>().is_err(), "{bad}");
        }
    }
}
