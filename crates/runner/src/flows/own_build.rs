//! Builds `bench` itself from a commit, for a tool that runs `{bench}`.

use std::path::{Path, PathBuf};

use benchclaim_claim::{Plan, Scenario, Spec};
use benchclaim_types::Digest;

use crate::base::{RunError, Step};
use crate::site::pins::{BENCH, pinned};
use crate::site::{Context, Program, Project, Venue, setup};

/// What builds `bench` from a source that has it.
pub(super) const COMMAND: [&str; 8] = [
    "cargo",
    "build",
    "--release",
    "--locked",
    "--package",
    "benchclaim",
    "--bin",
    "bench",
];

/// Builds `bench` for the tool `spec` from the source at `top`, if that source has it.
pub(super) fn build(
    context: Context<'_>,
    spec: &Spec,
    top: &Path,
) -> Result<Option<PathBuf>, RunError> {
    if !has_bench(top) {
        return Ok(None);
    }
    context.begin(Step::Setup("bench, from the recorded commit"));
    let build = Spec {
        setup: vec![COMMAND.map(String::from).to_vec()],
        env: Default::default(),
        secrets: Vec::new(),
        ..spec.clone()
    };
    let top = Project {
        enclosure: context.project.enclosure.clone(),
        ..Project::at(top, &context.project.bench)?
    };
    setup::set_up(
        &mut *setup::executor(context)?,
        context.within(&top),
        &build,
        &mut String::new(),
    )?;
    let built = [format!(
        "./target/release/bench{}",
        std::env::consts::EXE_SUFFIX
    )];
    Ok(Some(
        Program::find(&Venue::host(), &top, &build, &built)?.path,
    ))
}

/// Whether `{bench}` stands anywhere in the commands, variables or settings of `spec`.
pub(super) fn is_named_by(spec: &Spec) -> bool {
    let settings = serde_json::Value::from(spec.settings.clone()).to_string();
    (spec.texts().iter().chain([&settings])).any(|text| text.contains(BENCH))
}

/// The first tool of `plan` that names `{bench}`. A baseline has a build of its own.
pub(super) fn user_in(plan: &Plan) -> Option<&Spec> {
    let in_scenario = |scenario: &Scenario| {
        let mut words = scenario
            .args
            .iter()
            .chain(scenario.tool_args.values().flatten());
        words.any(|word| word.contains(BENCH))
    };
    let is_in_scenarios = plan.scenarios.iter().any(in_scenario);
    let mut specs = pinned(plan).map(|(spec, _)| spec);
    specs.find(|spec| spec.at.is_none() && (is_in_scenarios || is_named_by(spec)))
}

/// The tool of `plan` for which `bench` must be built from the source at `top`. None is if that source
/// lacks it, or if the running program is the recorded one.
pub(super) fn needed_by(
    plan: &Plan,
    project: &Project,
    top: &Path,
) -> Result<Option<Spec>, RunError> {
    let Some(spec) = user_in(plan).filter(|_| has_bench(top)) else {
        return Ok(None);
    };
    let (own, _) = Digest::of_file(&project.bench).map_err(RunError::io(&project.bench))?;
    let today = pinned(plan).filter(|(spec, _)| spec.at.is_none());
    let mut programs = today.flat_map(|(_, pins)| &pins.programs);
    let is_running = programs.any(|pin| pin.path == BENCH && pin.sha256 == own);
    Ok((!is_running).then(|| spec.clone()))
}

fn has_bench(top: &Path) -> bool {
    let manifest = std::fs::read_to_string(top.join("crates/cli/Cargo.toml")).unwrap_or_default();
    manifest.parse::<toml::Table>().is_ok_and(|table| {
        table
            .get("package")
            .and_then(|package| package.get("name")?.as_str())
            == Some("benchclaim")
    })
}
