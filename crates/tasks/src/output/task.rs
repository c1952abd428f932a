//! The task itself: its options, and what an output is compared with.

use std::collections::BTreeMap;

use benchclaim_corpus::{Clip, tree};
use benchclaim_gate::{Fault, Metric, MetricKind, Metrics};
use benchclaim_scoring::{
    Case, Definition, Flaw, Output, ScoreError, Scored, Scorer, Tally, Task, TaskError, metrics,
    parse_options, share,
};
use benchclaim_types::text::Encoding;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::answer::Answers;
use super::compare::{Compare, Comparer, Difference, sorted_lines, too_many_lines};
use super::vectors;

pub(crate) const OUTPUT: Definition = Definition {
    needs_input: false,
    ..Definition::new("output", |options, encoding| {
        let own: Settings = parse_options(options)?;
        let comparer = Comparer::new(own.compare, own.tolerance);
        let comparer = comparer.map_err(|why| TaskError::Options(why.into()))?;
        let extension = own.extension.map_or("out".into(), |ending| ending.0);
        Ok(match own.compare {
            Compare::Answer => Box::new(Answers {
                encoding,
                extension,
            }),
            _ => Box::new(OutputTask {
                comparer,
                extension,
                encoding,
            }),
        })
    })
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    #[serde(default)]
    compare: Compare,
    tolerance: Option<f64>,
    extension: Option<Extension>,
}

struct OutputTask {
    comparer: Comparer,
    extension: String,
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

#[derive(Default, Serialize, Deserialize)]
struct Matches {
    clips: u64,
    mismatches: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    cosines: Option<Cosines>,
}

/// The cosines between some vectors and those that were expected.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Cosines {
    vectors: u64,
    sum: f64,
    least: f64,
}

impl Cosines {
    fn of(cosine: f64) -> Self {
        Self {
            vectors: 1,
            sum: cosine,
            least: cosine,
        }
    }

    fn with(self, other: Self) -> Self {
        Self {
            vectors: self.vectors.saturating_add(other.vectors),
            sum: self.sum + other.sum,
            least: self.least.min(other.least),
        }
    }
}

impl Tally for Matches {
    fn merge(&mut self, other: &Self) {
        self.clips = self.clips.saturating_add(other.clips);
        self.mismatches = self.mismatches.saturating_add(other.mismatches);
        self.cosines = self
            .cosines
            .into_iter()
            .chain(other.cosines)
            .reduce(Cosines::with);
    }
}

impl OutputTask {
    /// What the output of `case` should be, unless it is known to be that.
    fn expected(&self, case: &Case<'_>) -> Result<Option<Vec<u8>>, ScoreError> {
        Ok(Some(match (&case.clip.truth, case.peer) {
            (Some(truth), _) if truth.is_folder() => {
                let folder = case.corpus.locate(truth);
                let listing = tree::result_listing(&folder);
                listing.map_err(TaskError::reading(&folder))?.into()
            }
            (Some(truth), _) if truth.sha256 == case.output.sha256 => return Ok(None),
            (None, Some(peer)) if peer.sha256 == case.output.sha256 => return Ok(None),
            (Some(truth), _) => {
                let bytes = case.corpus.read(truth)?;
                let is_text = !matches!(self.comparer.mode, Compare::Bytes | Compare::Tree);
                let text = self.encoding.decode(&bytes).ok().filter(|_| is_text);
                text.map(|text| text.as_bytes().to_vec()).unwrap_or(bytes)
            }
            (None, Some(peer)) => peer.bytes()?,
            (None, None) => {
                return Err(
                    Flaw::unchecked("the clip has no truth, and no reference answered it").into(),
                );
            }
        }))
    }

    /// The cosines of an output, and its flaw. Even one that is as expected must hold vectors.
    fn by_cosine(&self, case: &Case<'_>) -> Result<(Option<Cosines>, Option<Flaw>), ScoreError> {
        let (expected, got) = (self.expected(case)?, case.output.bytes()?);
        Ok(
            match vectors::cosines(expected.as_ref().unwrap_or(&got), &got) {
                Ok(each) => {
                    let flaw = self.comparer.flaw_of_cosines(&each);
                    (
                        each.into_iter().map(Cosines::of).reduce(Cosines::with),
                        flaw,
                    )
                }
                Err(flaw) if flaw.fault == Fault::Unchecked => return Err(flaw.into()),
                Err(flaw) => (None, Some(flaw)),
            },
        )
    }

    fn difference(&self, case: &Case<'_>) -> Result<Option<Difference>, ScoreError> {
        let Some(expected) = self.expected(case)? else {
            return Ok(None);
        };
        let got = case.output.bytes()?;
        let mut found = self.comparer.difference(&expected, &got);
        if let Some(found) = &mut found
            && let Some(mode) = self.comparer.remedy(&expected, &got)
        {
            found.flaw.detail +=
                &format!("; the option compare={} would let that pass", mode.name());
        }
        Ok(found)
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
        &self.extension
    }

    fn fields(&self, clip: &Clip) -> BTreeMap<String, String> {
        let field = |(name, value): (&String, &Value)| match value {
            Value::String(text) => Some((name.clone(), text.clone())),
            Value::Number(_) | Value::Bool(_) => Some((name.clone(), value.to_string())),
            _ => None,
        };
        clip.meta.iter().filter_map(field).collect()
    }

    fn is_lenient(&self) -> bool {
        !matches!(
            self.comparer.mode,
            Compare::Text | Compare::Bytes | Compare::Tree
        )
    }

    fn steadied(&self, output: Vec<u8>, first: Option<&Output>) -> Result<Vec<u8>, TaskError> {
        Ok(match (self.comparer.mode, first) {
            (Compare::None, _) => Vec::new(),
            _ if output.starts_with(tree::HEADER.as_bytes()) => output,
            (Compare::Lines, _) if too_many_lines(&output).is_some() => output,
            (Compare::Lines, _) => {
                let mut lines = sorted_lines(&output);
                lines.push(b"");
                lines.join(&b'\n')
            }
            (_, Some(first)) => Some(first.bytes()?)
                .filter(|first| self.comparer.difference(first, &output).is_none())
                .unwrap_or(output),
            (_, None) => output,
        })
    }

    fn truth_from_reference(&self) -> bool {
        true
    }

    fn explain(&self, case: &Case<'_>) -> Result<Option<String>, ScoreError> {
        Ok(self.difference(case)?.map(|found| match found.shown {
            Some((place, [expected, got])) => {
                format!("{place}\nexpected: {expected}\ngot:      {got}")
            }
            None => found.flaw.detail,
        }))
    }
}

impl Scorer for OutputTask {
    type Tally = Matches;

    fn score(&self, case: &Case<'_>) -> Result<Scored<Matches>, ScoreError> {
        let (cosines, flaw) = match self.comparer.mode {
            Compare::Cosine => self.by_cosine(case)?,
            _ => (None, self.difference(case)?.map(|found| found.flaw)),
        };
        Ok(Scored {
            tally: Matches {
                clips: 1,
                mismatches: flaw.is_some().into(),
                cosines,
            },
            flaw,
        })
    }

    fn metrics(&self, tally: &Matches) -> Metrics {
        let mut figures = metrics([
            ("mismatch_rate", share(tally.mismatches, tally.clips)),
            ("mismatches", Some(tally.mismatches as f64)),
            ("clips", Some(tally.clips as f64)),
        ]);
        if let Some(Cosines {
            vectors,
            sum,
            least,
        }) = tally.cosines
        {
            figures.extend(metrics([
                ("cosine", Some(sum / vectors as f64)),
                ("least_cosine", Some(least)),
            ]));
        }
        figures
    }
}
