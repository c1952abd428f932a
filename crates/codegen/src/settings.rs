//! The options of the task, and the targets that the lint holds a set to.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use benchclaim_scoring::{TaskError, TextPath, json_text};
use serde::Deserialize;
use serde_json::Value as Json;

use super::language::Language;
use super::problem::Problem;

/// The task's options.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Settings {
    /// Samples of each problem, which are the rounds of a claim.
    pub(super) samples: Option<std::num::NonZeroU32>,
    /// The values of k for pass@k.
    #[serde(default, deserialize_with = "numbers")]
    pub(super) k: Vec<u64>,
    #[serde(default)]
    pub(super) footprint: Footprint,
    #[serde(default)]
    pub lint: Targets,
    /// For import and score: the language that problems must allow.
    pub language: Option<String>,
    /// For import and score: the ids to keep.
    #[serde(default, deserialize_with = "words")]
    pub problems: Vec<String>,
    /// For score: the `[[language]]` tables, and the folder of the file that holds them.
    #[serde(default)]
    pub declared: Vec<Language>,
    #[serde(default = "here")]
    pub project: PathBuf,
}

/// The targets of a set: `[options.lint]` in its manifest.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Targets {
    /// `#` stands for a digit, and `*` at the end for anything.
    pub(super) id_pattern: String,
    /// By default, every language that some problem has a solution in.
    pub(super) languages: Vec<String>,
    /// Shares by domain. Domains that share a target are joined by `/`.
    pub(super) balance: BTreeMap<String, f64>,
    pub(super) balance_slack: f64,
    /// The fewest samples by which a problem's success rate is judged.
    pub(super) calibration_samples: u64,
    pub(super) require_review: bool,
}

impl Default for Targets {
    fn default() -> Self {
        let balance = [
            ("arrays", 0.20),
            ("strings", 0.15),
            ("math", 0.15),
            ("sorting/searching", 0.15),
            ("recursion", 0.10),
            ("dp", 0.10),
            ("matching", 0.05),
            ("trees/graphs", 0.05),
            ("systems", 0.05),
        ];
        Self {
            id_pattern: "PROB-###".into(),
            languages: Vec::new(),
            balance: balance
                .map(|(domain, share)| (domain.to_owned(), share))
                .into(),
            balance_slack: 0.03,
            calibration_samples: 20,
            require_review: false,
        }
    }
}

/// What the footprint gate compares.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Footprint {
    #[default]
    Tokens,
    OutputTokens,
    Cost,
}

pub(super) fn here() -> PathBuf {
    ".".into()
}

/// A list, or one value with commas in it, as a command line gives it.
pub(super) fn words<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    Ok(match Json::deserialize(from)? {
        Json::Array(items) => items.iter().map(json_text).collect(),
        one => json_text(&one)
            .split(',')
            .map(|word| word.trim().to_owned())
            .collect(),
    })
}

pub(super) fn numbers<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Vec<u64>, D::Error> {
    let number = |word: &String| word.parse().ok().filter(|&k| k > 0);
    let numbers: Option<Vec<u64>> = words(from)?.iter().map(number).collect();
    numbers
        .ok_or_else(|| serde::de::Error::custom("`k` must be whole numbers from 1, such as 1,10"))
}

impl Settings {
    /// The k that were asked for, or else the usual ones that `samples` can measure.
    pub(super) fn ks(&self, samples: u64) -> Vec<u64> {
        if !self.k.is_empty() {
            return self.k.clone();
        }
        let usual = [1, 5, 10, 100, samples].into_iter();
        usual.filter(|k| (1..=samples).contains(k)).collect()
    }

    /// Leaves out the problems that the options do not choose.
    pub(super) fn choose(
        &self,
        problems: &mut Vec<(PathBuf, Problem)>,
        path: TextPath<'_>,
    ) -> Result<(), TaskError> {
        let chosen: BTreeSet<&String> = self.problems.iter().collect();
        let ids: BTreeSet<&String> = problems.iter().map(|(_, problem)| &problem.id).collect();
        if let Some(unknown) = chosen.difference(&ids).next() {
            return Err(path.refuse(format!("there is no problem {unknown:?}")));
        }
        problems.retain(|(_, problem)| {
            (chosen.is_empty() || chosen.contains(&problem.id))
                && self
                    .language
                    .as_ref()
                    .is_none_or(|language| problem.allows(&language.to_lowercase()))
        });
        if problems.is_empty() {
            return Err(path.refuse("no problem here may be asked in that language"));
        }
        Ok(())
    }
}
