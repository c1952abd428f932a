//! The task's options, and the numbers by which tallies know labels.

use std::borrow::Cow;
use std::collections::BTreeSet;

use benchclaim_scoring::{Options, TaskError, json_text, parse_options};
use benchclaim_types::Digest;
use benchclaim_types::saved::composed;
use benchclaim_types::text::shown;
use foldhash::HashMap;
use serde::Deserialize;
use serde_json::Value;

/// A label's number. Those from [`FIRST_STRAY`] on stand for answers that are no label of the corpus.
pub(super) type Label = u64;

pub(super) const FIRST_STRAY: Label = 1 << 32;

/// Whole numbers below this size are their own numbers, since they tell nothing about a private corpus.
const SMALL: u32 = 100_000;

/// The number of a label that is a small whole number. A negative one has its two's complement.
fn own_number(label: &str) -> Option<Label> {
    let whole: i32 = label.parse().ok()?;
    (whole.unsigned_abs() < SMALL && whole.to_string() == label)
        .then(|| whole.cast_unsigned().into())
}

/// What a label is called where its name is not published.
pub(super) fn numeral(label: Label) -> String {
    u32::try_from(label).map_or_else(|_| label.to_string(), |it| it.cast_signed().to_string())
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Gated {
    #[default]
    Accuracy,
    MacroF1,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(default)]
    metric: Gated,
    #[serde(default)]
    labels: Vec<Value>,
}

pub(super) struct Settings {
    pub(super) metric: Gated,
    /// The labels that the user has listed, and so chosen to publish.
    pub(super) labels: Vec<String>,
}

impl Settings {
    pub(super) fn of(options: &Options) -> Result<Self, TaskError> {
        let Written { metric, labels } = parse_options(options)?;
        let labels = Vec::from_iter(labels.iter().map(|it| spelt(&json_text(it)).into_owned()));
        let mut seen = BTreeSet::from([""]);
        if let Some(bad) = labels.iter().find(|label| !seen.insert(label)) {
            let problem = format!(
                "`labels` has an empty or repeated label, {:?}",
                shown(bad, 40)
            );
            return Err(TaskError::Options(problem));
        }
        Ok(Self { metric, labels })
    }
}

/// The value of a whole number as NumPy's `savetxt` writes it, such as `1.000000000000000000e+00`.
fn whole_with_exponent(label: &str) -> Option<i32> {
    let (digits, _) = label.split_once("e+")?;
    let value: f64 = label.parse().ok()?;
    (digits.contains('.') && f64::from(value as i32) == value).then_some(value as i32)
}

/// A label as it is compared. Tables and languages spell whole numbers and booleans in several ways.
pub(super) fn spelt(label: &str) -> Cow<'_, str> {
    let label = label.trim();
    let is_whole = |(whole, zeros): &(&str, &str)| {
        whole.parse::<i64>().is_ok() && !zeros.is_empty() && zeros.bytes().all(|it| it == b'0')
    };
    if let Some(whole) = whole_with_exponent(label) {
        return whole.to_string().into();
    }
    match label {
        "True" | "TRUE" => "true".into(),
        "False" | "FALSE" => "false".into(),
        _ => composed(
            label
                .split_once('.')
                .filter(is_whole)
                .map_or(label, |it| it.0),
        ),
    }
}

/// The labels of a corpus, each with its number.
#[derive(Default)]
pub(super) struct Labels {
    numbers: HashMap<String, Label>,
    names: HashMap<Label, String>,
}

impl Labels {
    /// The labels that are `listed`, or if none is, those among `truths`, which are [`spelt`] already.
    pub(super) fn new(listed: &[String], truths: BTreeSet<String>) -> Self {
        let numbered: Vec<(Label, String)> = if !listed.is_empty() {
            (0..).zip(listed.iter().cloned()).collect()
        } else {
            // No label takes a number that another spells, so `f1.1` is never the F1 of a label beside `1`.
            let (small, others): (Vec<_>, Vec<_>) =
                (truths.into_iter()).partition(|label| own_number(label).is_some());
            let first = if small.is_empty() { 0 } else { SMALL.into() };
            let with_own = |label: String| Some((own_number(&label)?, label));
            let small = small.into_iter().filter_map(with_own);
            small.chain((first..).zip(others)).collect()
        };
        let mut numbers = HashMap::from_iter(numbered.iter().map(|(at, name)| (name.clone(), *at)));
        // Hugging Face's sets give a label as its place in a list of names.
        if listed.iter().all(|label| label.parse::<i64>().is_err()) {
            numbers.extend((0..listed.len() as Label).map(|at| (at.to_string(), at)));
        }
        let names = numbered.into_iter().collect();
        Self { numbers, names }
    }

    /// The number of a right answer, or what is wrong with it.
    pub(super) fn of_truth(&self, truth: &str) -> Result<Label, String> {
        let truth = spelt(truth);
        match self.numbers.get(&*truth) {
            _ if truth.is_empty() => {
                Err("its truth is empty; give it a label, or remove it".into())
            }
            Some(&number) => Ok(number),
            None => Err(format!(
                "its truth `{}` is not in the option `labels`; add it",
                shown(&truth, 40)
            )),
        }
    }

    /// The number of a tool's answer. Each different stray has its own, from its hash.
    pub(super) fn of_answer(&self, answer: &str) -> Label {
        let answer = spelt(answer);
        self.numbers.get(&*answer).copied().unwrap_or_else(|| {
            let [a, b, c, d, e, f, ..] = Digest::of(&*answer).0;
            FIRST_STRAY + u64::from_be_bytes([0, 0, a, b, c, d, e, f])
        })
    }

    pub(super) fn name(&self, label: Label) -> Option<&str> {
        self.names.get(&label).map(String::as_str)
    }
}
