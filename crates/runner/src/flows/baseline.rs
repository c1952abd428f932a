//! The engine as it was at an earlier commit, run beside today's as a rival.
//!
//! Stored times never gate, so the old engine is built and measured again in every run.

use std::path::Path;
use std::sync::Arc;

use benchclaim_claim::{Plan, Spec};
use benchclaim_corpus::Corpus;
use benchclaim_types::git::git;

use super::own_build;
use crate::base::paths::{confined_join, copy_tree};
use crate::base::{RunError, Step};
use crate::plan::{Choice, Config};
use crate::site::checkout::{check_out, work_folder};
use crate::site::publish::redaction::holds_credentials;
use crate::site::{Context, Earlier, Project, source};

/// Adds the baseline to `plan`, if it has one, and gives the project in which both can run.
pub(super) fn add(
    context: Context<'_>,
    config: &Config,
    corpus: &Corpus,
    choice: &Choice,
    plan: &mut Plan,
) -> Result<Project, RunError> {
    let Some(mut tool) = config.baseline(context.project, plan, choice)? else {
        return Ok(context.project.clone());
    };
    let commit = tool.spec.at.as_ref().map_or("", |at| &at.commit);
    context.begin(Step::Fetching(&tool.spec.name));
    let work = work_folder()?;
    let top = work.path().join("source");
    check_out(
        &git(&context.project.folder, ["rev-parse", "--show-toplevel"])?,
        commit,
        &top,
    )?;
    let folder = git(&context.project.folder, ["rev-parse", "--show-prefix"])?;

    // The engine ran then as the bench.toml of then says, if that can still be read.
    let then = Config::load(
        &top.join(&folder)
            .join(config.path().file_name().unwrap_or_default()),
    )
    .ok();
    // A change must not loosen the bounds that are there to catch it.
    if let Some(then) = then.as_ref().filter(|_| choice.baseline.is_some()) {
        let manifest = corpus
            .manifest_path()
            .and_then(|path| source::within(context.project, path));
        let own = manifest.and_then(|path| Corpus::load(&top.join(&folder).join(path)).ok());
        let bounds = then.bounds(own.as_ref().unwrap_or(corpus), choice)?;
        plan.policy = plan.policy.tightened_by(&bounds);
        plan.policy
            .scenarios
            .retain(|name, _| plan.scenarios.iter().any(|it| it.name == *name));
    }
    // A renamed engine is the only one of its task that today's file lacks.
    let renamed = || {
        let mut gone = then.as_ref()?.engines.iter().filter(|old| {
            old.task == plan.corpus.task && config.place_of(&old.spec.name).is_none()
        });
        gone.next().filter(|_| gone.next().is_none())
    };
    let tools = then
        .iter()
        .flat_map(|then| then.engines.iter().chain(&then.references));
    if let Some(old) = tools
        .filter(|old| old.task == plan.corpus.task)
        .find(|old| old.spec.name == plan.tools[0].spec.name)
        .or_else(renamed)
        // An old commit cannot be mended, so one with a credential in it gets today's arguments.
        .filter(|old| !holds_credentials(&old.spec))
    {
        tool.spec = Spec {
            name: tool.spec.name,
            optional: false,
            at: tool.spec.at,
            ..old.spec.clone()
        };
        context.project.publish(&mut tool.spec);
    }
    let project = with_earlier(context, &tool.spec, &top, &folder, Some(work))?;
    plan.tools.push(tool);
    Ok(project)
}

/// The project of `context`, with the one at `folder` below `top` for the baseline `spec` to run in.
pub(super) fn with_earlier(
    context: Context<'_>,
    spec: &Spec,
    top: &Path,
    folder: &str,
    checkout: Option<tempfile::TempDir>,
) -> Result<Project, RunError> {
    let folder = confined_join(top, top, folder.as_ref()).filter(|folder| folder.is_dir());
    let folder = folder.ok_or_else(|| {
        RunError::tool(
            &spec.name,
            "its commit does not have the project's folder; choose a later one",
        )
    })?;
    let mut project = Project::at(&folder, &context.project.bench)?;
    if own_build::is_named_by(spec) {
        project.bench = own_build::build(context, spec, top)?.unwrap_or(project.bench);
    }
    // A file that git lacks is lent only where its hash is demanded, or it might be today's engine.
    for name in spec
        .files
        .iter()
        .filter_map(|(name, pin)| pin.and(Some(name)))
    {
        let (from, to) = (
            context.project.folder.join(name),
            confined_join(top, &folder, name.as_ref()),
        );
        if let Some(to) = to.filter(|to| !to.exists() && from.exists()) {
            copy_tree(&from, &to, &[])?;
        }
    }
    Ok(Project {
        earlier: Some(Arc::new(Earlier {
            project,
            rivals: Vec::new(),
            _checkout: checkout,
        })),
        ..context.project.clone()
    })
}
