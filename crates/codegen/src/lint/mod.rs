//! Checks the quality of a problem set.

mod complete;
mod right;
mod set;
mod thorough;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use benchclaim_corpus::Corpus;
use benchclaim_scoring::{TaskError, parse_options};
use serde::Deserialize;

pub use self::set::History;
use super::confine::Unrunnable;
use super::grader::Grader;
use super::language::Language;
use super::problem::Problem;
use super::task::{self, Settings};

/// One check of a problem set.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs, reason = "each is described by its name")]
pub enum Rule {
    Id,
    Fields,
    UnknownKey,
    Signature,
    VisibleTests,
    HiddenTests,
    Solutions,
    Parses,
    TypeChecks,
    Packages,
    Passes,
    Repeatable,
    TimeLimit,
    NotRun,
    Specification,
    TypeHints,
    Values,
    RepeatedTest,
    Inputs,
    Floats,
    Checker,
    Hint,
    Length,
    Success,
    Unmeasured,
    Balance,
    Changed,
    Removed,
    Review,
    Unreviewed,
}

/// How much a finding weighs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Weight {
    /// Results on the set cannot be trusted.
    Error,
    /// The set could be better.
    Warning,
    /// Something was not checked.
    Note,
}

impl Rule {
    /// Its group and name, and its weight.
    pub fn describe(self) -> (&'static str, Weight) {
        use Weight::{Error, Note, Warning};
        match self {
            Self::Id => ("complete/id", Error),
            Self::Fields => ("complete/fields", Error),
            Self::UnknownKey => ("complete/unknown-key", Warning),
            Self::Signature => ("complete/signature", Error),
            Self::VisibleTests => ("complete/visible-tests", Error),
            Self::HiddenTests => ("complete/hidden-tests", Error),
            Self::Solutions => ("complete/solutions", Error),
            Self::Parses => ("right/parses", Error),
            Self::TypeChecks => ("right/type-checks", Error),
            Self::Packages => ("right/packages", Error),
            Self::Passes => ("right/passes", Error),
            Self::Repeatable => ("right/repeatable", Error),
            Self::TimeLimit => ("right/time-limit", Error),
            Self::NotRun => ("right/not-run", Error),
            Self::Specification => ("right/specification", Warning),
            Self::TypeHints => ("right/type-hints", Warning),
            Self::Values => ("right/values", Error),
            Self::RepeatedTest => ("right/repeated-test", Error),
            Self::Inputs => ("thorough/inputs", Warning),
            Self::Floats => ("thorough/floats", Warning),
            Self::Checker => ("thorough/checker", Warning),
            Self::Hint => ("thorough/hint", Warning),
            Self::Length => ("calibrated/length", Warning),
            Self::Success => ("calibrated/success", Warning),
            Self::Unmeasured => ("calibrated/unmeasured", Note),
            Self::Balance => ("balanced/domain", Warning),
            Self::Changed => ("versioned/changed", Error),
            Self::Removed => ("versioned/removed", Error),
            Self::Review => ("versioned/review", Error),
            Self::Unreviewed => ("versioned/unreviewed", Note),
        }
    }
}

/// Something that a rule found.
#[derive(Debug, Clone, PartialEq)]
pub struct Finding {
    /// The problem's id and file, unless it is about the whole set.
    pub problem: Option<(String, String)>,
    /// The rule.
    pub rule: Rule,
    /// What is wrong, and what to do.
    pub message: String,
}

/// What a rule says of one problem, or of the set.
type Said = Vec<(Rule, String)>;

/// The targets of a set: `[options.lint]` in its manifest.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Targets {
    /// `#` stands for a digit, and `*` at the end for anything.
    id_pattern: String,
    /// By default, every language that some problem has a solution in.
    languages: Vec<String>,
    /// Shares by domain. Domains that share a target are joined by `/`.
    balance: BTreeMap<String, f64>,
    balance_slack: f64,
    /// The fewest samples by which a problem's success rate is judged.
    calibration_samples: u64,
    require_review: bool,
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

/// A problem with the name of its file.
pub(super) type Filed = (String, Problem);

fn findings((file, problem): &Filed, said: Said) -> impl Iterator<Item = Finding> {
    said.into_iter().map(|(rule, message)| Finding {
        problem: Some((problem.id.clone(), file.clone())),
        rule,
        message,
    })
}

/// Checks the problems of `corpus`, running their solutions in languages that are built in or
/// `declared` by the `bench.toml` in `project`.
pub fn check(
    corpus: &Corpus,
    declared: &[Language],
    project: &Path,
    history: &History,
) -> Result<Vec<Finding>, TaskError> {
    let settings: Settings = parse_options(&corpus.manifest().options)?;
    let clips = &corpus.manifest().clips;
    let mut problems = Vec::new();
    let mut found = Vec::new();
    for (clip, loaded) in clips.iter().zip(task::load(corpus, clips)) {
        match loaded {
            Ok(filed) => problems.push(filed),
            Err(TaskError::Input {
                problem: message, ..
            }) => {
                found.push(Finding {
                    problem: Some((clip.id.clone(), clip.input.path.clone())),
                    rule: Rule::Fields,
                    message,
                });
            }
            Err(error) => return Err(error),
        }
    }
    found.extend(read(&problems, &settings.lint, history));
    let files: BTreeSet<PathBuf> = clips
        .iter()
        .map(|clip| corpus.locate(&clip.input))
        .collect();
    let (all, files): (Vec<&Problem>, _) = (
        problems.iter().map(|(_, problem)| problem).collect(),
        Vec::from_iter(files),
    );
    let only = &settings.lint.languages;
    let solved: BTreeSet<&String> = all
        .iter()
        .flat_map(|problem| problem.solutions.keys())
        .collect();
    for name in solved
        .into_iter()
        .filter(|name| only.is_empty() || only.contains(name))
    {
        let language =
            Language::find(name, declared).map_err(|bad| Unrunnable::Toolchain(bad.name, bad.why));
        match language.and_then(|language| Grader::new(language, project, &all, &files)) {
            Ok(grader) => found.extend(right::check(&problems, &grader)?),
            Err(error) => {
                let message = format!("the {name} solutions were not run: {error}");
                found.push(Finding {
                    problem: None,
                    rule: Rule::NotRun,
                    message,
                });
            }
        }
    }
    found.sort_by(|a, b| {
        (a.problem.is_none(), &a.problem, a.rule).cmp(&(b.problem.is_none(), &b.problem, b.rule))
    });
    Ok(found)
}

/// Every check that runs no code.
fn read(problems: &[Filed], targets: &Targets, history: &History) -> Vec<Finding> {
    let solved = problems
        .iter()
        .flat_map(|(_, problem)| problem.solutions.keys());
    let languages: BTreeSet<&String> = if targets.languages.is_empty() {
        solved.collect()
    } else {
        targets.languages.iter().collect()
    };
    let mut files = BTreeMap::new();
    let mut found = Vec::new();
    for filed @ (file, problem) in problems {
        let mut said = set::versioned(problem, targets, history);
        if let Some(other) = files.insert(&problem.id, file) {
            said.push((
                Rule::Id,
                format!("{other} has this id too; give each problem its own"),
            ));
        }
        if problem.about.retired.is_none() {
            said.extend(complete::check(problem, targets, &languages));
            said.extend(right::tests(problem));
            said.extend(thorough::check(problem));
            said.extend(set::calibrated(problem, targets, history));
        }
        found.extend(findings(filed, said));
    }
    let whole = set::whole(problems, targets, history).into_iter();
    found.extend(whole.map(|(rule, message)| Finding {
        problem: None,
        rule,
        message,
    }));
    found
}
