//! Turns a tool's candidates into the task's figures.

use benchclaim_gate::{Metric, Metrics};
use benchclaim_scoring::{
    Case, Options, Resampler, ScoreError, Scored, Scorer, Tally, Task, TaskError, is_zero, metrics,
    parse_options, share, text_of, truth_of,
};
use benchclaim_text as text;
use benchclaim_types::text::Encoding;
use serde::{Deserialize, Serialize};

use super::answer::Answer;
use super::edits::{corrections, edits, touch_line};
use super::likeness;
use crate::check::{Analysis, Layer};
use crate::lang::tree::Unparsed;
use crate::lang::{self, Program};

const LAYERS: [Layer; 3] = [Layer::Types, Layer::Meaning, Layer::Concurrency];

/// Candidates after this many earn nothing.
const MAX_RANK: usize = 10;
/// Divisible by every rank, so that reciprocal ranks are whole numbers and merge exactly.
const RANK_UNIT: u64 = 2520;

/// The metric that the quality gate reads.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Gated {
    #[default]
    Exact,
    FirstLine,
    HeapMb,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RepairOptions {
    #[serde(default)]
    gated: Gated,
}

#[derive(Default)]
pub(super) struct Repair {
    encoding: Encoding,
    gated: Gated,
}

pub(crate) fn build(options: &Options, encoding: Encoding) -> Result<Box<dyn Task>, TaskError> {
    parse_options(options).map(|RepairOptions { gated }| Box::new(Repair { encoding, gated }) as _)
}

macro_rules! counts {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        #[derive(Default, Serialize, Deserialize)]
        #[serde(default)]
        pub(super) struct Counts {
            $($(#[$doc])* #[serde(skip_serializing_if = "is_zero")] pub $name: u64,)*
            /// The most bytes of heap that the tool reported for one clip.
            #[serde(skip_serializing_if = "is_zero")]
            heap: u64,
        }

        impl Tally for Counts {
            fn merge(&mut self, other: &Self) {
                $(self.$name = self.$name.saturating_add(other.$name);)*
                self.heap = self.heap.max(other.heap);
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
    /// Whole corrections, which are runs of neighbouring token edits: those needed, those of them
    /// that the tool did not make in full, and the tool's others.
    corrections,
    corrections_missed,
    corrections_needless,
    unparsed,
    fail_types,
    fail_meaning,
    fail_concurrency,
    meaning_lost,
    idiom_lost,
    valid,
    valid_changed,
    /// The broken clips of a tool that gives diagnostics, and those whose first is on no mistake's line.
    diagnosed,
    misplaced,
}

pub(super) fn count(input: &str, original: &str, answer: &Answer) -> Counts {
    let candidates = &answer.candidates;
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
    let [needed_whole, made_whole] = [&needed, &made].map(corrections);
    let valid = input.lines().eq(original.lines());
    let diagnosed = answer.diagnoses && !needed.is_empty();
    let is_placed = || {
        answer
            .line
            .is_some_and(|line| touch_line(&needed, input, line))
    };
    let mut counts = Counts {
        diagnosed: diagnosed.into(),
        misplaced: (diagnosed && !is_placed()).into(),
        heap: answer.heap.unwrap_or(0),
        clips: 1,
        inexact: (got != wanted).into(),
        rank_lost: RANK_UNIT - rank.map_or(0, |rank| RANK_UNIT / (rank as u64 + 1)),
        needed: needed.len() as u64,
        missed: needed.difference(&made).count() as u64,
        needless: made.difference(&needed).count() as u64,
        corrections: needed_whole.len() as u64,
        corrections_missed: needed_whole.difference(&made_whole).count() as u64,
        corrections_needless: made_whole.difference(&needed_whole).count() as u64,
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
        text_of(
            case.corpus,
            truth_of(case.clip, "NAME.expected")?,
            self.encoding,
        )
    }
}

impl Task for Repair {
    fn wants_code(&self) -> bool {
        true
    }

    fn metric(&self) -> Metric {
        match self.gated {
            Gated::Exact => Metric::higher("exact"),
            Gated::FirstLine => Metric::higher("first_line"),
            Gated::HeapMb => Metric::lower("heap_mb"),
        }
    }

    fn output_extension(&self) -> &'static str {
        "rho"
    }

    fn explain(&self, case: &Case<'_>) -> Result<Option<String>, ScoreError> {
        let (original, offered) = (self.original(case)?, Answer::read(case.output.text()?)?);
        let Some(best) = offered.candidates.first() else {
            return Ok(Some("no repair was offered".into()));
        };
        let [wanted, got] = [&original, best].map(|program| lang::words(program).join(" "));
        Ok((wanted != got).then(|| text::aligned_view(&wanted, &got, 6)))
    }
}

impl Scorer for Repair {
    type Tally = Counts;

    fn score(&self, case: &Case<'_>) -> Result<Scored<Counts>, ScoreError> {
        let input = text_of(case.corpus, &case.clip.input, self.encoding)?;
        let (original, offered) = (self.original(case)?, Answer::read(case.output.text()?)?);
        Ok(count(&input, &original, &offered).into())
    }

    fn metrics(&self, counts: &Counts) -> Metrics {
        let kept = |lost: u64| share(counts.clips.saturating_sub(lost), counts.clips);
        let right = counts.needed.saturating_sub(counts.missed);
        let made = right.saturating_add(counts.needless);
        let ranks = counts.clips.saturating_mul(RANK_UNIT);
        let mut all = metrics([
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
        ]);
        // Stored tallies that have no such counts must still give the metrics of their lines.
        if counts.corrections > 0 {
            let right = counts.corrections.saturating_sub(counts.corrections_missed);
            let made = right.saturating_add(counts.corrections_needless);
            all.extend(metrics([
                ("correction_precision", share(right, made)),
                ("correction_recall", share(right, counts.corrections)),
            ]));
        }
        if counts.diagnosed > 0 {
            let placed = counts.diagnosed.saturating_sub(counts.misplaced);
            all.insert("first_line".into(), share(placed, counts.diagnosed));
        }
        if counts.heap > 0 {
            all.insert("heap_mb".into(), Some(counts.heap as f64 / 1e6));
        }
        all
    }

    fn resampler<'a>(&'a self, clips: &'a [Counts]) -> Option<Resampler<'a>> {
        let whole_and_lost = |counts: &Counts| match self.gated {
            Gated::Exact => Some((counts.clips, counts.inexact)),
            Gated::FirstLine => Some((counts.diagnosed, counts.misplaced)),
            Gated::HeapMb => None,
        };
        let pairs: Vec<_> = clips.iter().map(whole_and_lost).collect::<Option<_>>()?;
        Some(Box::new(move |drawn| {
            let add = |sum: (u64, u64), own: &(u64, u64)| {
                (sum.0.saturating_add(own.0), sum.1.saturating_add(own.1))
            };
            let (whole, lost) =
                (drawn.iter().filter_map(|&clip| pairs.get(clip))).fold((0, 0), add);
            share(whole.saturating_sub(lost), whole)
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_has_the_gated_metric_of_its_merged_counts() {
        let clips =
            [(0, 0, 0), (1, 1, 0), (1, 1, 1)].map(|(inexact, diagnosed, misplaced)| Counts {
                clips: 2,
                inexact,
                diagnosed,
                misplaced,
                ..Counts::default()
            });
        for gated in [Gated::Exact, Gated::FirstLine] {
            let task = Repair {
                gated,
                ..Repair::default()
            };
            let resampler = task.resampler(&clips).unwrap();
            for drawn in [&[][..], &[0, 0], &[0, 1, 2], &[2, 2, 1]] {
                let merged = Counts::sum(drawn.iter().map(|&clip| &clips[clip]));
                assert_eq!(
                    resampler(drawn),
                    task.metric().value(&task.metrics(&merged))
                );
            }
        }
    }
}
