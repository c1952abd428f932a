//! Builds `bench` itself from a commit, for a tool that runs `{bench}`.

use std::path::{Path, PathBuf};

use benchclaim_claim::{FilePin, Plan, Spec};

use crate::base::{RunError, Step};
use crate::site::pins::pinned;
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

/// The first tool that runs `{bench}`, with the hash that it had.
pub(super) fn bench_pin(plan: &Plan) -> Option<(&Spec, &FilePin)> {
    pinned(plan).find_map(|(spec, pins)| {
        Some((
            spec,
            pins.programs.iter().find(|pin| pin.path == "{bench}")?,
        ))
    })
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
