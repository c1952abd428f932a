//! Turns a tool's candidates into the task's figures.

use std::collections::BTreeSet;

use benchclaim_gate::{Metric, Metrics};
use benchclaim_scoring::{
    Case, Flaw, NoOptions, Options, ScoreError, Scored, Scorer, Tally, Task, TaskError, is_zero,
    metrics, parse_options, share, text_of, truth_of,
};
use benchclaim_text::{self as text, Edit};
use benchclaim_types::text::Encoding;
use serde::{Deserialize, Serialize};

use super::likeness;
use crate::check::{Analysis, Layer};
use crate::lang::tree::Unparsed;
use crate::lang::{self, Program};

const LAYERS: [Layer; 3] = [Layer::Types, Layer::Meaning, Layer::Concurrency];

/// Candidates after this many earn nothing.
const MAX_RANK: usize = 10;
/// Divisible by every rank, so that reciprocal ranks are whole numbers and merge exactly.
const RANK_UNIT: u64 = 2520;

pub(super) struct Repair(pub(super) Encoding);

pub(crate) fn build(options: &Options, encoding: Encoding) -> Result<Box<dyn Task>, TaskError> {
    parse_options(options).map(|NoOptions {}| Box::new(Repair(encoding)) as _)
}

macro_rules! counts {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        #[derive(Default, Serialize, Deserialize)]
        #[serde(default)]
        pub(super) struct Counts {
            $($(#[$doc])* #[serde(skip_serializing_if = "is_zero")] pub $name: u64,)*
        }

        impl Tally for Counts {
            fn merge(&mut self, other: &Self) {
                $(self.$name = self.$name.saturating_add(other.$name);)*
            }
        }
    };
}

// Failures are counted rather than successes, and zeros are left out, to keep evidence small.
counts! {
    clips,
    inexact,
    /// One less the reciprocal rank, in `RANK_UNIT`s.
    rank_lost,
    /// Token edits from the input to the original.
    needed,
    /// Those that the tool did not make.
    missed,
    /// The tool's edits that were not needed.
    needless,
    unparsed,
    fail_types,
    fail_meaning,
    fail_concurrency,
    meaning_lost,
    idiom_lost,
    valid,
    valid_changed,
}

/// A tool's output: one program, or `{"candidates": [...]}` with the best first.
///
/// A Rholang map can be JSON too, so only an object with that key is taken for a list.
pub(super) fn candidates(output: String) -> Result<Vec<String>, Flaw> {
    #[derive(Deserialize)]
    struct Ranked {
        candidates: serde_json::Value,
    }
    let inside = output.trim_start().strip_prefix('{');
    let begins_as_list = inside.is_some_and(|rest| rest.trim_start().starts_with("\"candidates\""));
    match serde_json::from_str::<Ranked>(&output) {
        Ok(ranked) if output.trim_start().starts_with('{') => Vec::deserialize(ranked.candidates)
            .map_err(|_| Flaw::malformed("`candidates` must be a list of programs, each a string")),
        Err(_) if begins_as_list && !lang::parses(&output) => Err(Flaw::malformed(
            "the list of `candidates` is not valid JSON; print it whole",
        )),
        _ if output.trim().is_empty() => Err(Flaw::malformed(
            "the output is empty; print the input if there is no repair",
        )),
        _ => Ok(vec![output]),
    }
}

/// The edits from `from` to `to`: a place in `from`, a count of the insertions before it there,
/// whether the token at the place goes, and the token that comes.
pub(super) fn edits<'a>(
    from: &[&str],
    to: &[&'a str],
) -> BTreeSet<(usize, usize, bool, Option<&'a str>)> {
    let (mut edits, mut place, mut inserted, mut to_rest) = (BTreeSet::new(), 0, 0, to.iter());
    for step in text::align(from, to) {
        let comes = (step != Edit::Delete)
            .then(|| to_rest.next().copied())
            .flatten();
        if step != Edit::Hit {
            edits.insert((place, inserted, step != Edit::Insert, comes));
        }
        (place, inserted) = if step == Edit::Insert {
            (place, inserted + 1)
        } else {
            (place + 1, 0)
        };
    }
    edits
}

pub(super) fn count(input: &str, original: &str, candidates: &[String]) -> Counts {
    let best = candidates.first().map_or(input, String::as_str);
    let [given, wanted, got] = [input, original, best].map(lang::words);
    let others = candidates
        .iter()
        .take(MAX_RANK)
        .skip(1)
        .map(|other| lang::words(other) == wanted);
    let rank = std::iter::once(got == wanted)
        .chain(others)
        .position(|exact| exact);
    let (needed, made) = (edits(&given, &wanted), edits(&given, &got));
    let valid = input.lines().eq(original.lines());
    let mut counts = Counts {
        clips: 1,
        inexact: (got != wanted).into(),
        rank_lost: RANK_UNIT - rank.map_or(0, |rank| RANK_UNIT / (rank as u64 + 1)),
        needed: needed.len() as u64,
        missed: needed.difference(&made).count() as u64,
        needless: made.difference(&needed).count() as u64,
        idiom_lost: (!likeness::keeps_comments(input, original, best)).into(),
        valid: valid.into(),
        valid_changed: (valid && best.trim_end() != input.trim_end()).into(),
        ..Counts::default()
    };
    if got != wanted || !lang::parses(best) {
        counts.merge(&faults_beyond(original, best));
        counts.idiom_lost = counts.idiom_lost.min(1);
    }
    counts
}

/// How a repair that is not exact falls short of the original.
fn faults_beyond(original: &str, repair: &str) -> Counts {
    let (original, repair) = (Program::parse(original), Program::parse(repair));
    let wanted = original.as_ref().ok().map(Analysis::of);
    let got = repair.as_ref().ok().map(Analysis::of);
    let found = |analysis: &Analysis, layer| {
        analysis
            .findings
            .iter()
            .filter(|finding| finding.0.layer() == layer)
            .count()
    };
    let [fail_types, fail_meaning, fail_concurrency] = LAYERS.map(|layer| {
        let allowed = wanted.as_ref().map_or(0, |wanted| found(wanted, layer));
        got.as_ref()
            .is_none_or(|got| found(got, layer) > allowed)
            .into()
    });
    let both = wanted
        .as_ref()
        .zip(got.as_ref())
        .map(|(a, b)| (&a.model, &b.model));
    Counts {
        unparsed: matches!(repair, Err(Unparsed::Syntax)).into(),
        fail_types,
        fail_meaning,
        fail_concurrency,
        meaning_lost: both
            .is_none_or(|(a, b)| !likeness::same_meaning(a, b))
            .into(),
        idiom_lost: both
            .is_none_or(|(a, b)| !likeness::same_constructs(a, b))
            .into(),
        ..Counts::default()
    }
}

impl Repair {
    fn original(&self, case: &Case<'_>) -> Result<String, TaskError> {
        text_of(case.corpus, truth_of(case.clip, "NAME.expected")?, self.0)
    }
}

impl Task for Repair {
    fn metric(&self) -> Metric {
        Metric::higher("exact")
    }

    fn output_extension(&self) -> &'static str {
        "rho"
    }

    fn explain(&self, case: &Case<'_>) -> Result<Option<String>, ScoreError> {
        let (original, offered) = (self.original(case)?, candidates(case.output.text()?)?);
        let Some(best) = offered.first() else {
            return Ok(Some("no repair was offered".into()));
        };
        let [wanted, got] = [&original, best].map(|program| lang::words(program).join(" "));
        Ok((wanted != got).then(|| text::aligned_view(&wanted, &got, 6)))
    }
}

impl Scorer for Repair {
    type Tally = Counts;

    fn score(&self, case: &Case<'_>) -> Result<Scored<Counts>, ScoreError> {
        let input = text_of(case.corpus, &case.clip.input, self.0)?;
        let (original, offered) = (self.original(case)?, candidates(case.output.text()?)?);
        Ok(count(&input, &original, &offered).into())
    }

    fn metrics(&self, counts: &Counts) -> Metrics {
        let kept = |lost: u64| share(counts.clips.saturating_sub(lost), counts.clips);
        let right = counts.needed.saturating_sub(counts.missed);
        let made = right.saturating_add(counts.needless);
        let ranks = counts.clips.saturating_mul(RANK_UNIT);
        metrics([
            ("exact", kept(counts.inexact)),
            ("precision", share(right, made)),
            ("recall", share(right, counts.needed)),
            (
                "f1",
                share(right.saturating_mul(2), made.saturating_add(counts.needed)),
            ),
            ("compile_rate", kept(counts.unparsed)),
            ("types_pass", kept(counts.fail_types)),
            ("meaning_pass", kept(counts.fail_meaning)),
            ("concurrency_pass", kept(counts.fail_concurrency)),
            ("edit_ratio", share(made, counts.needed)),
            ("mrr", share(ranks.saturating_sub(counts.rank_lost), ranks)),
            ("valid_changed", share(counts.valid_changed, counts.valid)),
            ("meaning_preserved", kept(counts.meaning_lost)),
            ("idiom_preserved", kept(counts.idiom_lost)),
            ("clips", Some(counts.clips as f64)),
        ])
    }
}
