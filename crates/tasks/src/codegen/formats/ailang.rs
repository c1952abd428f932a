//! AILANG's YAML: a whole program and what it must print.

use std::collections::BTreeMap;
use std::path::{Component, Path};

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::codegen::problem::{About, Edge, Kind, Problem, Review, Run, Tests};

#[derive(Deserialize)]
struct Spec {
    id: String,
    description: Option<String>,
    #[serde(default)]
    languages: Vec<String>,
    entrypoint: Option<String>,
    #[serde(default)]
    caps: Vec<String>,
    difficulty: Option<String>,
    #[serde(rename = "expected_gain")]
    _expected_gain: Option<IgnoredAny>,
    prompt: Option<String>,
    task_prompt: Option<String>,
    expected_stdout: Option<String>,

    // The keys below are additions to the format.
    #[serde(default)]
    stdin: String,
    #[serde(default)]
    args: Vec<String>,
    #[serde(default)]
    files: BTreeMap<String, String>,
    #[serde(default)]
    examples: Tests<Run>,
    name: Option<String>,
    domain: Option<String>,
    #[serde(default)]
    constructs_tested: Vec<String>,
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
    unknown: BTreeMap<String, IgnoredAny>,
}

pub(super) fn read(text: &str) -> Result<Problem, String> {
    let spec: Spec = super::yaml(text)?;
    let statement = spec
        .task_prompt
        .or(spec.prompt)
        .ok_or("it needs `prompt` or `task_prompt`")?;
    let mut tests = spec.examples;
    let has_output = spec.expected_stdout.is_some();
    let own = Run {
        stdin: spec.stdin,
        args: spec.args,
        files: spec.files,
        expected_stdout: spec.expected_stdout.unwrap_or_default(),
    };
    if has_output {
        tests.hidden.insert(0, own);
    } else if own.has_input() || tests.all().next().is_none() {
        return Err("it needs `expected_stdout`".into());
    }
    if let Some(name) = tests
        .all()
        .flat_map(|run| run.files.keys())
        .find(|name| !stays_inside(name))
    {
        return Err(format!(
            "files: `{name}` must be a relative path with no `..`"
        ));
    }
    Ok(Problem {
        id: spec.id,
        statement,
        kind: Kind::Program {
            entrypoint: spec.entrypoint.unwrap_or_else(|| "main".into()),
            caps: spec.caps,
            tests,
        },
        comparison: super::comparison(spec.tolerance, spec.unordered, spec.checker)?,
        languages: spec
            .languages
            .iter()
            .map(|name| name.to_lowercase())
            .collect(),
        solutions: super::solutions(spec.canonical_solutions),
        about: About {
            name: spec.name.or(spec.description),
            difficulty: super::label(spec.difficulty),
            domain: super::label(spec.domain),
            constructs: spec.constructs_tested,
            version: spec.version,
            retired: spec.retired,
            review: spec.review,
            not_applicable: spec.not_applicable,
            unknown_keys: spec.unknown.into_keys().collect(),
            misfits: Vec::new(),
        },
    })
}

/// Whether `name` is a path below the folder that it is joined to.
pub(in crate::codegen) fn stays_inside(name: &str) -> bool {
    !name.is_empty()
        && Path::new(name)
            .components()
            .all(|part| matches!(part, Component::Normal(_)))
}
