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

/// Whole numbers below this are their own numbers, since they tell nothing about a private corpus.
const SMALL: u32 = 100_000;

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

/// A label as it is compared. Tables and languages spell whole numbers and booleans in several ways.
pub(super) fn spelt(label: &str) -> Cow<'_, str> {
    let label = label.trim();
    let is_whole = |(whole, zeros): &(&str, &str)| {
        whole.parse::<i64>().is_ok() && !zeros.is_empty() && zeros.bytes().all(|it| it == b'0')
    };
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
        let own = |label: &String| {
            label
                .parse()
                .ok()
                .filter(|it: &u32| *it < SMALL && it.to_string() == *label)
        };
        let numbered: Vec<(Label, String)> = if !listed.is_empty() {
            (0..).zip(listed.iter().cloned()).collect()
        } else if truths.iter().all(|label| own(label).is_some()) {
            let with_own = |label| Some((own(&label)?.into(), label));
            truths.into_iter().filter_map(with_own).collect()
        } else {
            (0..).zip(truths).collect()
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
