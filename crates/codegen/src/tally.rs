//! Counts over samples, and pass@k.

use std::collections::BTreeMap;

use benchclaim_gate::Metrics;
use benchclaim_models::{Cost, Stop, Tokens};
use benchclaim_scoring::{is_zero, metrics, share};
use benchclaim_types::Digest;
use serde::{Deserialize, Serialize};

use super::grade::Category;
use super::problem::Problem;
use super::sample::Sample;

/// With more difficulties and domains than this there is no breakdown, so that a line stays small.
const MOST_GROUPS: usize = 48;

/// The chance that at least one of `k` samples passes, estimated without bias from `samples` of
/// which `passed` did. With fewer than `k` samples it is not measured.
///
/// ```
/// use benchclaim_codegen::pass_at_k;
///
/// assert_eq!(pass_at_k(4, 1, 2), Some(0.5));
/// assert_eq!(pass_at_k(2, 0, 5), None);
/// ```
pub fn pass_at_k(samples: u64, passed: u64, k: u64) -> Option<f64> {
    let failed = samples
        .checked_sub(passed)
        .filter(|_| (1..=samples).contains(&k))?;
    if failed < k {
        return Some(1.0);
    }
    // C(failed, k) / C(samples, k), as a product that cannot overflow.
    let all_fail: f64 = (0..k)
        .map(|drawn| (failed - drawn) as f64 / (samples - drawn) as f64)
        .product();
    Some(1.0 - all_fail)
}

/// The samples of one problem.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Tried {
    pub version: u32,
    pub digest: Digest,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub difficulty: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub domain: Option<String>,
    pub samples: u64,
    pub passed: u64,
}

/// What is counted over samples.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Counts {
    pub problems: BTreeMap<String, Tried>,
    categories: BTreeMap<Category, u64>,
    parsed: u64,
    /// Samples in a language with a type checker, and those that passed it.
    checked: (u64, u64),
    ran: u64,
    passed_visible: u64,
    /// Samples of problems with no visible test, which `passed_visible` leaves out.
    #[serde(default, skip_serializing_if = "is_zero")]
    no_visible: u64,
    passed_first: u64,
    cut_off: u64,
    turns: u64,
    /// Samples whose provider gave no token count, and those with no price.
    uncounted: u64,
    unpriced: u64,
    tokens: Tokens,
    cost: Cost,
}

impl Counts {
    pub(super) fn of(problem: &Problem, sample: &Sample) -> Self {
        let grade = &sample.grade;
        let tried = Tried {
            version: problem.version(),
            digest: problem.digest(),
            difficulty: problem.about.difficulty.clone(),
            domain: problem.about.domain.clone(),
            samples: 1,
            passed: sample.passed.into(),
        };
        let has_visible = grade.visible.total > 0;
        let turns = sample.turns.len().max(1) as u64;
        Self {
            problems: [(problem.id.clone(), tried)].into(),
            categories: [(grade.category, 1)].into(),
            parsed: grade.parsed.into(),
            checked: (
                grade.type_checked.is_some().into(),
                (grade.type_checked == Some(true)).into(),
            ),
            ran: grade.ran.into(),
            passed_visible: (has_visible && grade.visible.passed == grade.visible.total).into(),
            no_visible: (!has_visible).into(),
            passed_first: (sample.passed && turns == 1).into(),
            cut_off: sample
                .turns
                .iter()
                .any(|turn| turn.reply.stop == Stop::CutOff)
                .into(),
            turns,
            uncounted: sample.tokens.is_none().into(),
            unpriced: sample.cost.is_none().into(),
            tokens: sample.tokens.unwrap_or_default(),
            cost: sample.cost.unwrap_or_default(),
        }
    }

    pub(super) fn samples(&self) -> u64 {
        self.categories
            .values()
            .fold(0, |sum, count| sum.saturating_add(*count))
    }

    /// How many samples the least sampled problem has.
    pub(super) fn fewest_samples(&self) -> u64 {
        self.problems
            .values()
            .map(|tried| tried.samples)
            .min()
            .unwrap_or(0)
    }

    /// All tokens, if every reply had a count.
    pub(super) fn tokens(&self) -> Option<Tokens> {
        (self.uncounted == 0 && self.samples() > 0).then_some(self.tokens)
    }

    /// The whole cost, if every reply had one.
    pub(super) fn cost(&self) -> Option<f64> {
        (self.unpriced == 0 && self.samples() > 0).then(|| self.cost.as_f64())
    }

    pub(super) fn pass_at(&self, k: u64) -> Option<f64> {
        mean_pass_at(self.problems.values().collect(), k)
    }

    /// The figures, with pass@k for 1 and for each of `ks`.
    pub(super) fn metrics(&self, ks: &[u64]) -> Metrics {
        let samples = self.samples();
        let with_visible = samples.saturating_sub(self.no_visible);
        let count = |count: u64| Some(count as f64);
        let ended = |category| count(self.categories.get(&category).copied().unwrap_or(0));
        let tokens = |part: fn(Tokens) -> u64| self.tokens().map(|tokens| part(tokens) as f64);
        let mut figures = metrics([
            ("problems", count(self.problems.len() as u64)),
            ("samples", count(samples)),
            ("passed", ended(Category::None)),
            ("parsed", share(self.parsed, samples)),
            ("type_checked", share(self.checked.1, self.checked.0)),
            ("ran", share(self.ran, samples)),
            ("passed_visible", share(self.passed_visible, with_visible)),
            ("passed_first_turn", share(self.passed_first, samples)),
            ("cut_off", count(self.cut_off)),
            ("turns", count(self.turns)),
            ("input_tokens", tokens(|tokens| tokens.input)),
            ("output_tokens", tokens(|tokens| tokens.output)),
            ("tokens", tokens(Tokens::total)),
            ("cost", self.cost()),
        ]);
        for category in Category::FAILURES {
            figures.insert(category.name().into(), ended(category));
        }
        for &k in ks.iter().chain(&[1]) {
            figures.insert(format!("pass@{k}"), self.pass_at(k));
            for (label, tried) in self.breakdown() {
                figures.insert(format!("pass@{k}/{label}"), mean_pass_at(tried, k));
            }
        }
        figures
    }

    /// The problems of each difficulty and of each domain.
    fn breakdown(&self) -> BTreeMap<String, Vec<&Tried>> {
        let mut groups: BTreeMap<String, Vec<&Tried>> = BTreeMap::new();
        for tried in self.problems.values() {
            for (kind, label) in [("difficulty", &tried.difficulty), ("domain", &tried.domain)] {
                if let Some(label) = label {
                    groups
                        .entry(format!("{kind}/{label}"))
                        .or_default()
                        .push(tried);
                }
            }
        }
        if groups.len() > MOST_GROUPS {
            groups.clear();
        }
        groups
    }
}

fn mean_pass_at(problems: Vec<&Tried>, k: u64) -> Option<f64> {
    let count = problems.len();
    let each = |tried: &Tried| pass_at_k(tried.samples, tried.passed, k);
    let sum: Option<f64> = problems.into_iter().map(each).sum();
    sum.filter(|_| count > 0).map(|sum| sum / count as f64)
}

impl benchclaim_scoring::Tally for Counts {
    fn merge(&mut self, other: &Self) {
        let add = |sum: &mut u64, more: u64| *sum = sum.saturating_add(more);
        for (id, more) in &other.problems {
            let none = || Tried {
                samples: 0,
                passed: 0,
                ..more.clone()
            };
            let tried = self.problems.entry(id.clone()).or_insert_with(none);
            add(&mut tried.samples, more.samples);
            add(&mut tried.passed, more.passed);
        }
        for (category, more) in &other.categories {
            add(self.categories.entry(*category).or_default(), *more);
        }
        add(&mut self.parsed, other.parsed);
        add(&mut self.checked.0, other.checked.0);
        add(&mut self.checked.1, other.checked.1);
        add(&mut self.ran, other.ran);
        add(&mut self.passed_visible, other.passed_visible);
        add(&mut self.no_visible, other.no_visible);
        add(&mut self.passed_first, other.passed_first);
        add(&mut self.cut_off, other.cut_off);
        add(&mut self.turns, other.turns);
        add(&mut self.uncounted, other.uncounted);
        add(&mut self.unpriced, other.unpriced);
        self.tokens = self.tokens + other.tokens;
        self.cost = self.cost + other.cost;
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use benchclaim_scoring::Tally;

    /// The counts of a sample that ran, and passed `passed` of `total` visible tests.
    fn counts(passed: u64, total: u64) -> Counts {
        let problems = Problem::parse(b"id: a\nprompt: Print a.\nexpected_stdout: a\n").unwrap();
        let sample = json!({
            "task_id": "a", "completion": "", "language": "python", "sample": 0, "passed": false,
            "parsed": true, "type_checked": null, "ran": true, "category": "logic_error",
            "visible": { "passed": passed, "total": total }, "hidden": { "passed": 0, "total": 1 },
            "run_ns": 0, "detail": "", "is_public": false, "code": "", "duration_ns": 0,
        });
        Counts::of(&problems[0], &serde_json::from_value(sample).unwrap())
    }

    #[test]
    fn passed_visible_is_a_share_of_the_samples_that_have_a_visible_test() {
        let mut all = counts(0, 0);
        assert_eq!(all.metrics(&[])["passed_visible"], None);
        all.merge(&counts(2, 2));
        all.merge(&counts(1, 2));
        assert_eq!(all.metrics(&[])["passed_visible"], Some(0.5));
    }

    #[test]
    fn a_tally_without_the_optional_count_is_a_share_of_all_its_samples() {
        let stored = serde_json::to_string(&counts(2, 2)).unwrap();
        assert!(!stored.contains("no_visible"), "{stored}");
        let read: Counts = serde_json::from_str(&stored).unwrap();
        assert_eq!(read.metrics(&[])["passed_visible"], Some(1.0));
    }

    #[test]
    fn k_above_n_is_not_measured_and_never_one() {
        assert_eq!(pass_at_k(2, 0, 5), None);
        assert_eq!(pass_at_k(2, 2, 5), None);
        assert_eq!(pass_at_k(2, 0, 2), Some(0.0));
    }

    #[test]
    fn the_estimate_is_the_share_of_draws_that_hold_a_pass() {
        for samples in 1..=8u32 {
            for (passed, k) in
                (0..=samples).flat_map(|passed| (1..=samples).map(move |k| (passed, k)))
            {
                let draws: Vec<u32> = (0..1u32 << samples)
                    .filter(|draw| draw.count_ones() == k)
                    .collect();
                let hits = draws
                    .iter()
                    .filter(|&draw| draw & ((1 << passed) - 1) != 0)
                    .count();
                let estimate = pass_at_k(samples.into(), passed.into(), k.into()).unwrap();
                assert!((estimate - hits as f64 / draws.len() as f64).abs() < 1e-12);
            }
        }
    }
}
