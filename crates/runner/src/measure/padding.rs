//! Moves each round's tools to another place in memory, by the length of one variable.
//!
//! The environment lies at the top of a process's stack, so its size shifts all that is below. One
//! size that suits a tool would otherwise favour it in every round.

use benchclaim_exec::Job;
use benchclaim_types::{Bytes, Rng};
use memchr::memmem;

const VARIABLE: &str = "BENCH_LAYOUT_PADDING";
const FILLER: u8 = b'x';

/// The lengths cover every offset within a page.
const LENGTHS: usize = 4096;

/// This keeps the lengths apart from the order of the tools, which has the same seed.
const STREAM: u64 = u64::from_be_bytes(*b"padding.");

/// At most so many bytes lie between the name and the value, as `": "` does in JSON.
const LONGEST_SEPARATOR: usize = 8;

/// A larger output is not searched for the padding.
const LARGEST_SEARCHED: Bytes = Bytes::mib(16);

/// The length of the variable's value. The default, for an untimed pass, is none.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Padding(usize);

impl Padding {
    /// The padding of round `number`. It depends on no earlier round, so a resumed run and every
    /// shard arrive at the same.
    pub(crate) fn of_round(seed: u64, number: u32) -> Self {
        let stream = Rng::new(seed ^ STREAM).next_u64();
        Self(Rng::new(stream.wrapping_add(number.into())).below(LENGTHS))
    }

    /// Sets the variable, unless the job has it already.
    pub(crate) fn apply(self, job: &mut Job) {
        if job.env.iter().all(|(name, _)| name != VARIABLE) {
            let value = char::from(FILLER).to_string().repeat(self.0);
            job.env.push((VARIABLE.into(), value.into()));
        }
    }

    /// A seed for hash tables that differs from round to round as the padding does.
    pub(crate) fn hash_seed(self) -> usize {
        self.0
    }

    /// Whether an output of this size is worth [`remove_from`](Self::remove_from).
    pub(crate) fn may_be_in(self, size: Bytes) -> bool {
        self.0 > 0 && size.0 > self.0 as u64 && size <= LARGEST_SEARCHED
    }

    /// `output` as it would be with an empty value, if it has this value after the variable's name.
    /// A tool that prints its environment then gives the same in every pass.
    pub(crate) fn remove_from(self, output: &[u8]) -> Option<Vec<u8>> {
        let (mut kept, mut from) = (Vec::new(), 0);
        for name in memmem::find_iter(output, VARIABLE) {
            let after = name + VARIABLE.len();
            let is_separator = |byte: &&u8| !byte.is_ascii_alphanumeric();
            let separator = output[after..].iter().take(LONGEST_SEPARATOR);
            let value = after + separator.take_while(is_separator).count();
            let filler = output[value..].iter().take_while(|&&byte| byte == FILLER);
            if self.0 > 0 && filler.count() == self.0 {
                kept.extend_from_slice(&output[from..value]);
                from = value + self.0;
            }
        }
        (from > 0).then(|| [&kept, &output[from..]].concat())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lengths_of_rounds_spread_over_a_page() {
        let mut in_quarter = [0; 4];
        for number in 1..=400 {
            in_quarter[Padding::of_round(7, number).0 / 1024] += 1;
        }
        assert!(in_quarter.iter().all(|count| (70..130).contains(count)));
    }

    #[test]
    fn only_this_rounds_value_after_the_name_is_removed() {
        let removed = |text: &str| {
            let output = Padding(3).remove_from(text.replace('@', VARIABLE).as_bytes())?;
            Some(String::from_utf8(output).unwrap().replace(VARIABLE, "@"))
        };
        assert_eq!(removed("A=xxx\n@=xxx\n@=xxx").unwrap(), "A=xxx\n@=\n@=");
        assert_eq!(removed(r#"{"@": "xxx"}"#).unwrap(), r#"{"@": ""}"#);
        for other in ["xxx", "@", "@=xx", "@=xxxx", "@=1 xxx"] {
            assert_eq!(removed(other), None, "{other}");
        }
    }
}
