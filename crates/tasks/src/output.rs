//! The task `output`: a command's output must equal the truth, or else a reference's.

use benchclaim_gate::{Metric, MetricKind, Metrics};
use benchclaim_scoring::{
    Case, Definition, Flaw, ScoreError, Scored, Scorer, Tally, Task, metrics, parse_options, share,
};
use benchclaim_types::text;
use benchclaim_types::text::Encoding;
use serde::{Deserialize, Serialize};

pub(crate) const OUTPUT: Definition = Definition::new("output", |options, encoding| {
    Ok(Box::new(OutputTask {
        encoding,
        ..parse_options(options)?
    }))
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct OutputTask {
    #[serde(default)]
    compare: Compare,
    extension: Option<Extension>,
    #[serde(skip)]
    encoding: Encoding,
}

/// The ending of `{output}`, for a tool that reads the format from it.
#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Extension(String);

impl TryFrom<String> for Extension {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let is_plain =
            (1..=16).contains(&text.len()) && text.chars().all(|c| c.is_ascii_alphanumeric());
        is_plain
            .then_some(Self(text))
            .ok_or("an extension is up to 16 letters and digits, such as json")
    }
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Compare {
    /// Line ends and outer space are ignored, where the truth is text at all.
    #[default]
    Text,
    Bytes,
}

#[derive(Default, Serialize, Deserialize)]
struct Matches {
    clips: u64,
    mismatches: u64,
}

impl Tally for Matches {
    fn merge(&mut self, other: &Self) {
        self.clips = self.clips.saturating_add(other.clips);
        self.mismatches = self.mismatches.saturating_add(other.mismatches);
    }
}

/// Where an output first departs from what was expected.
enum Difference {
    Byte {
        offset: usize,
        expected: usize,
        got: usize,
    },
    Line {
        number: usize,
        expected: Option<String>,
        got: Option<String>,
    },
    NotText,
}

impl Difference {
    fn find(compare: Compare, encoding: Encoding, expected: &[u8], got: &[u8]) -> Option<Self> {
        match encoding.decode(expected) {
            _ if expected == got => None,
            Ok(expected) if compare == Compare::Text => match str::from_utf8(got) {
                Ok(got) => Self::in_lines(&expected, got.trim_start_matches('\u{feff}')),
                Err(_) => Some(Self::NotText),
            },
            _ => Some(Self::Byte {
                offset: expected.iter().zip(got).take_while(|(a, b)| a == b).count(),
                expected: expected.len(),
                got: got.len(),
            }),
        }
    }

    fn in_lines(expected: &str, got: &str) -> Option<Self> {
        fn lines(text: &str) -> impl Iterator<Item = &str> {
            text.trim().lines().flat_map(|line| line.split('\r'))
        }
        let (mut expected, mut got) = (lines(expected), lines(got));
        (1..)
            .map(|number| (number, expected.next(), got.next()))
            .take_while(|(_, expected, got)| expected.is_some() || got.is_some())
            .find(|(_, expected, got)| expected != got)
            .map(|(number, expected, got)| Self::Line {
                number,
                expected: expected.map(|line| text::head(line, 200)),
                got: got.map(|line| text::head(line, 200)),
            })
    }

    fn flaw(&self) -> Flaw {
        match self {
            Self::NotText => Flaw::malformed("the output is not valid UTF-8"),
            Self::Line {
                number: 1,
                got: None,
                ..
            }
            | Self::Byte { got: 0, .. } => Flaw::mismatch("the output is empty"),
            Self::Line { number, .. } => {
                Flaw::mismatch(format!("the output differs at line {number}"))
            }
            Self::Byte {
                offset,
                expected,
                got,
            } => Flaw::mismatch(format!(
                "the output differs at byte {offset}, and has {got} bytes where {expected} were expected"
            )),
        }
    }
}

impl OutputTask {
    fn difference(&self, case: &Case<'_>) -> Result<Option<Difference>, ScoreError> {
        let (expected, encoding) = match (&case.clip.truth, case.peer) {
            (Some(truth), _) if truth.sha256 == case.output.sha256 => return Ok(None),
            (None, Some(peer)) if peer.sha256 == case.output.sha256 => return Ok(None),
            (Some(truth), _) => (case.corpus.read(truth)?, self.encoding),
            (None, Some(peer)) => (peer.bytes()?, Encoding::default()),
            (None, None) => {
                return Err(
                    Flaw::unchecked("the clip has no truth, and no reference answered it").into(),
                );
            }
        };
        let got = case.output.bytes()?;
        Ok(Difference::find(self.compare, encoding, &expected, &got))
    }
}

impl Task for OutputTask {
    fn metric(&self) -> Metric {
        Metric::lower("mismatch_rate")
    }

    fn metric_kind(&self) -> MetricKind {
        MetricKind::Exact
    }

    fn output_extension(&self) -> &str {
        self.extension.as_ref().map_or("out", |ending| &ending.0)
    }

    fn truth_from_reference(&self) -> bool {
        true
    }

    fn explain(&self, case: &Case<'_>) -> Result<Option<String>, ScoreError> {
        Ok(self.difference(case)?.map(|difference| match difference {
            Difference::Line {
                number,
                expected,
                got,
            } => {
                let [expected, got] =
                    [expected, got].map(|line| line.unwrap_or("(the end)".into()));
                format!("line {number}\nexpected: {expected}\ngot:      {got}")
            }
            other => other.flaw().detail,
        }))
    }
}

impl Scorer for OutputTask {
    type Tally = Matches;

    fn score(&self, case: &Case<'_>) -> Result<Scored<Matches>, ScoreError> {
        let flaw = self.difference(case)?.map(|difference| difference.flaw());
        Ok(Scored {
            tally: Matches {
                clips: 1,
                mismatches: flaw.is_some().into(),
            },
            flaw,
        })
    }

    fn metrics(&self, tally: &Matches) -> Metrics {
        metrics([
            ("mismatch_rate", share(tally.mismatches, tally.clips)),
            ("mismatches", Some(tally.mismatches as f64)),
            ("clips", Some(tally.clips as f64)),
        ])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn detail(compare: Compare, expected: &[u8], got: &[u8]) -> Option<String> {
        Difference::find(compare, Encoding::default(), expected, got)
            .map(|difference| difference.flaw().detail)
    }

    #[test]
    fn text_ignores_line_ends_and_outer_space_only() {
        assert_eq!(
            detail(Compare::Text, b"\xef\xbb\xbfa\r\nb\r\n", b"\n a\nb"),
            None
        );
        assert_eq!(detail(Compare::Text, b"\xff\xfea\0\n\0", b"a"), None);
        assert_eq!(
            detail(Compare::Text, b"a\nb", b"a\n b").unwrap(),
            "the output differs at line 2"
        );
        assert_eq!(
            detail(Compare::Text, b"a", b"").unwrap(),
            "the output is empty"
        );
        assert!(
            detail(Compare::Text, b"a", b"a\xff")
                .unwrap()
                .contains("UTF-8")
        );
    }

    #[test]
    fn bytes_and_binary_truths_must_be_equal() {
        assert!(
            detail(Compare::Bytes, b"a\n", b"a")
                .unwrap()
                .contains("byte 1")
        );
        assert!(detail(Compare::Text, b"\xff\n", b"\xff").is_some());
        assert!(detail(Compare::Text, b"a\0", b"a").is_some());
    }
}
