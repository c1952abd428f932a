//! The keys that both YAML formats have.

use std::collections::BTreeMap;

use benchclaim_scoring::yaml::BadYaml;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::problem::{About, Edge, Kind, Problem, Review};
use crate::value::Comparison;

/// Read from the same table as a format's own keys, in a pass of its own. Flattening would lose the
/// place of an error, and refuse a number where text is wanted.
#[derive(Deserialize)]
pub(super) struct Common {
    id: String,
    name: Option<String>,
    difficulty: Option<String>,
    domain: Option<String>,
    #[serde(default)]
    languages: Vec<String>,
    #[serde(default)]
    canonical_solutions: BTreeMap<String, String>,
    tolerance: Option<f64>,
    #[serde(default)]
    unordered: bool,
    checker: Option<String>,
    version: Option<u32>,
    retired: Option<String>,
    review: Option<Review>,
    #[serde(default)]
    not_applicable: Vec<Edge>,
    #[serde(flatten)]
    other: Keys,
}

/// The keys of a table that a reader has no field for.
pub(super) type Keys = BTreeMap<String, serde::de::IgnoredAny>;

impl Common {
    /// The problem, with what its format alone gives. A key is unknown if it is also among `other`.
    pub(super) fn problem(
        self,
        statement: String,
        kind: Kind,
        about: About,
        other: &Keys,
    ) -> Result<Problem, String> {
        if self
            .tolerance
            .is_some_and(|tolerance| !(0.0..1.0).contains(&tolerance))
        {
            return Err("`tolerance` must be at least 0 and below 1".into());
        }
        let solutions = self.canonical_solutions.into_iter();
        let solutions = solutions.filter(|(_, code)| !code.trim().is_empty());
        let unknown = self.other.into_keys().filter(|key| other.contains_key(key));
        Ok(Problem {
            id: self.id,
            statement,
            kind,
            comparison: Comparison {
                tolerance: self.tolerance,
                unordered: self.unordered,
                checker: self.checker,
            },
            languages: self
                .languages
                .iter()
                .map(|name| name.to_lowercase())
                .collect(),
            solutions: solutions
                .map(|(language, code)| (language.to_lowercase(), code))
                .collect(),
            about: About {
                name: self.name.or(about.name),
                difficulty: label(self.difficulty),
                domain: label(self.domain),
                version: self.version,
                retired: self.retired,
                review: self.review,
                not_applicable: self.not_applicable,
                unknown_keys: unknown.collect(),
                ..about
            },
        })
    }
}

/// A label as the breakdowns compare it.
fn label(text: Option<String>) -> Option<String> {
    text.map(|text| text.trim().to_lowercase())
        .filter(|text| !text.is_empty())
}

pub(super) fn yaml<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    benchclaim_scoring::yaml::parse(text).map_err(|error| match error {
        BadYaml::Syntax(_) if text.contains(":\u{a0}") || text.contains("\n\u{a0}") => {
            format!("{error}; it has no-break spaces, so type them again as plain ones")
        }
        BadYaml::Syntax(_) => format!("{error}; a problem is plain YAML, indented with spaces"),
        _ => error.to_string(),
    })
}
