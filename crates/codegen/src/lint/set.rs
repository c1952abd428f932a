//! The checks that look beyond one problem: calibration, balance and versions.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use benchclaim_scoring::{PastTally, TaskError, bad_tally};

use super::rules::{Rule, Said};
use crate::problem::Problem;
use crate::set::Filed;
use crate::settings::Targets;
use crate::tally::{Counts, Tried};

/// What a difficulty promises.
pub(super) struct Band {
    pub name: &'static str,
    success: RangeInclusive<f64>,
    lines: RangeInclusive<usize>,
}

const fn band(
    name: &'static str,
    success: RangeInclusive<f64>,
    lines: RangeInclusive<usize>,
) -> Band {
    Band {
        name,
        success,
        lines,
    }
}

pub(super) const BANDS: [Band; 5] = [
    band("trivial", 0.90..=0.95, 0..=9),
    band("easy", 0.75..=0.90, 10..=30),
    band("medium", 0.50..=0.75, 30..=60),
    band("hard", 0.25..=0.50, 60..=150),
    band("expert", 0.0..=0.25, 0..=usize::MAX),
];

/// What the ledger knows of a set's problems.
#[derive(Debug, Default)]
pub(super) struct History {
    /// Each problem's results, with whether a real model gave them.
    results: BTreeMap<String, Vec<(Tried, bool)>>,
}

impl History {
    /// Results that are not a real model's first attempts pin versions and no more.
    pub(super) fn of_tallies(past: &[PastTally]) -> Result<Self, TaskError> {
        let mut history = Self::default();
        for tally in past {
            let counts: Counts = serde_json::from_str(&tally.json).map_err(bad_tally)?;
            for (id, tried) in counts.problems {
                let results = history.results.entry(id).or_default();
                results.push((tried, tally.is_first_attempt));
            }
        }
        Ok(history)
    }

    fn of(&self, problem: &Problem) -> &[(Tried, bool)] {
        self.results.get(&problem.id).map_or(&[], Vec::as_slice)
    }

    /// Samples and passes of the problem as it is now.
    fn success(&self, problem: &Problem) -> (u64, u64) {
        let digest = problem.digest();
        let current = self
            .of(problem)
            .iter()
            .filter(|(tried, real)| *real && tried.digest == digest);
        current.fold((0, 0), |(samples, passed), (tried, _)| {
            (
                samples.saturating_add(tried.samples),
                passed.saturating_add(tried.passed),
            )
        })
    }
}

pub(super) fn calibrated(problem: &Problem, targets: &Targets, history: &History) -> Said {
    let mut said = Said::new();
    let level = problem.about.difficulty.as_deref();
    let Some(band) = BANDS.iter().find(|band| Some(band.name) == level) else {
        return said;
    };
    let (name, success, lines) = (band.name, &band.success, &band.lines);
    let lengths = problem
        .solutions
        .values()
        .map(|code| code.lines().filter(|line| !line.trim().is_empty()).count());
    if let Some(longest) = lengths.max().filter(|longest| !lines.contains(longest)) {
        let (least, most) = (lines.start(), lines.end());
        said.push((
            Rule::Length,
            format!(
                "its longest solution has {longest} lines, and `{name}` means {least} to {most}"
            ),
        ));
    }
    let (samples, passed) = history.success(problem);
    if samples >= targets.calibration_samples.max(1)
        && !success.contains(&(passed as f64 / samples as f64))
    {
        let [least, most] = [success.start(), success.end()].map(|share| share * 100.0);
        let message = format!(
            "{passed} of {samples} samples in the ledger pass, and `{name}` means {least:.0}% to {most:.0}%"
        );
        said.push((Rule::Success, message));
    }
    said
}

pub(super) fn versioned(problem: &Problem, targets: &Targets, history: &History) -> Said {
    let mut said = Said::new();
    let digest = problem.digest();
    let others = history
        .of(problem)
        .iter()
        .filter(|(tried, _)| tried.digest != digest);
    if let Some(latest) = others
        .map(|(tried, _)| tried.version)
        .max()
        .filter(|&latest| latest >= problem.version())
    {
        let next = latest.saturating_add(1);
        said.push((Rule::Changed, format!("it differs from the version {latest} that the ledger has results for; set `version: {next}`")));
    }
    if targets.require_review && problem.about.retired.is_none() && !is_reviewed(problem) {
        said.push((
            Rule::Review,
            "no review is recorded; its reviewer adds `review: { by: NAME, date: DATE }`".into(),
        ));
    }
    said
}

fn is_reviewed(problem: &Problem) -> bool {
    problem
        .about
        .review
        .as_ref()
        .is_some_and(|review| !review.by.trim().is_empty() && !review.date.trim().is_empty())
}

/// What is said of the set as a whole.
pub(super) fn whole(problems: &[Filed], targets: &Targets, history: &History) -> Said {
    let ids: BTreeSet<&String> = problems.iter().map(|(_, problem)| &problem.id).collect();
    let live: Vec<&Problem> = problems
        .iter()
        .map(|(_, problem)| problem)
        .filter(|problem| problem.about.retired.is_none())
        .collect();
    let mut said = balanced(&live, targets);
    for id in history.results.keys().filter(|id| !ids.contains(id)) {
        said.push((
            Rule::Removed,
            format!(
                "the ledger has results for {id}, which is gone; put it back with `retired: REASON`"
            ),
        ));
    }
    let all = live.len();
    let least = targets.calibration_samples;
    let unmeasured = live
        .iter()
        .filter(|problem| history.success(problem).0 < least)
        .count();
    if unmeasured > 0 {
        let message = format!(
            "{unmeasured} of {all} problems have under {least} samples in the ledger, so their success rate is not judged"
        );
        said.push((Rule::Unmeasured, message));
    }
    let unreviewed = live.iter().filter(|problem| !is_reviewed(problem)).count();
    if unreviewed > 0 && !targets.require_review {
        said.push((
            Rule::Unreviewed,
            format!("{unreviewed} of {all} problems record no review by a person"),
        ));
    }
    said
}

fn balanced(problems: &[&Problem], targets: &Targets) -> Said {
    let domains: Vec<&str> = problems
        .iter()
        .filter_map(|problem| problem.about.domain.as_deref())
        .collect();
    if domains.is_empty() || targets.balance.is_empty() {
        return Said::new();
    }
    let mut counts: BTreeMap<&str, usize> = targets
        .balance
        .keys()
        .map(|group| (group.as_str(), 0))
        .collect();
    for domain in &domains {
        let domain = match domain.replace(['_', '-'], " ").as_str() {
            _ if targets.balance.contains_key(*domain) => *domain,
            "dynamic programming" => "dp",
            "pattern matching" => "matching",
            _ => *domain,
        };
        let group = targets
            .balance
            .keys()
            .find(|group| group.split('/').any(|name| name == domain));
        *counts
            .entry(group.map_or(domain, String::as_str))
            .or_default() += 1;
    }
    let all = domains.len() as f64;
    // A small set cannot come nearer to a target than half a problem.
    let slack = targets.balance_slack.max(0.5 / all) + 1e-9;
    let off = counts.into_iter().filter_map(|(group, count)| {
        let (share, target) = (
            count as f64 / all,
            targets.balance.get(group).copied().unwrap_or(0.0),
        );
        let message = format!(
            "{group} has {count} of {all} problems ({:.0}%), and its target is {:.0}%",
            share * 100.0,
            target * 100.0
        );
        ((share - target).abs() > slack).then_some((Rule::Balance, message))
    });
    off.collect()
}
