//! AILANG's YAML: a whole program and what it must print.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::common::{Common, Keys, yaml};
use crate::problem::{About, Kind, Problem, Run, Tests, stays_inside};

#[derive(Deserialize)]
struct Spec {
    description: Option<String>,
    entrypoint: Option<String>,
    #[serde(default)]
    caps: Vec<String>,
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
    #[serde(default)]
    constructs_tested: Vec<String>,
    #[serde(flatten)]
    other: Keys,
}

pub(super) fn read(text: &str) -> Result<Problem, String> {
    let (common, spec): (Common, Spec) = (yaml(text)?, yaml(text)?);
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
    let kind = Kind::Program {
        entrypoint: spec.entrypoint.unwrap_or_else(|| "main".into()),
        caps: spec.caps,
        tests,
    };
    let about = About {
        name: spec.description,
        constructs: spec.constructs_tested,
        ..About::default()
    };
    common.problem(statement, kind, about, &spec.other)
}
