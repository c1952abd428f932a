//! From a claim's choices to a plan that can run: data checked, tools built and hashed, source named.

use std::time::SystemTime;

use benchclaim_claim::{Plan, Replayable};
use benchclaim_corpus::Corpus;
use benchclaim_gate::Role;
use benchclaim_types::git;

use super::baseline;
use crate::base::{Event, RunError, Shard, Step, Warning};
use crate::plan::corpus::clips_of;
use crate::plan::{Choice, Config, shards};
use crate::site::download::download_missing;
use crate::site::obstacles::Claimed;
use crate::site::pins::{Pinner, pinnable};
use crate::site::publish::disclosure;
use crate::site::publish::redaction::{refuse_credentials, refuse_credentials_in_meta};
use crate::site::source::{self, Repository};
use crate::site::{Context, Project, Venue, setup};

/// A pinned plan, and the project that it runs in.
pub(super) struct Prepared {
    pub(super) plan: Plan,
    pub(super) project: Project,
    pub(super) repository: Option<Repository>,
    /// How the setup commands ended.
    pub(super) log: String,
    /// When they began.
    pub(super) began: SystemTime,
    /// Whether the content of the clips may be published.
    pub(super) public: bool,
    /// Whether a stranger could replay it, as far as that is known before it is traced.
    pub(super) replayable: Replayable,
}

/// The part of `corpus` that one shard of `plan` runs.
fn share_of(corpus: &Corpus, plan: &Plan, shard: Shard) -> Result<Corpus, RunError> {
    let mut manifest = corpus.manifest().clone();
    let clips = shard.pick(&clips_of(&plan.corpus, corpus)?);
    manifest.clips = clips.into_iter().cloned().collect();
    Ok(Corpus::new(manifest, corpus.root().to_owned()))
}

/// Plans and pins a claim. Drift or a mistake in `config` stops it before anything runs.
/// A shard hashes only its own clips.
pub(super) fn prepare(
    context: Context<'_>,
    config: &Config,
    corpus: &Corpus,
    choice: &Choice,
    shard: Option<Shard>,
) -> Result<Prepared, RunError> {
    let mut plan = config.plan(context.project, corpus, choice)?;
    if let Some(count) = choice.shards {
        shards::check(&plan, corpus, count)?;
    }
    match shard {
        Some(shard) => verify(context, &share_of(corpus, &plan, shard)?)?,
        None => verify(context, corpus)?,
    }
    let project = baseline::add(context, config, corpus, choice, &mut plan)?;
    if choice.shards.is_some() {
        shards::fix_rounds(&mut plan);
    }
    let placed = |error| match error {
        RunError::Tool { ref tool, .. } => {
            RunError::config(config.place_of(tool).unwrap_or("the claim"), &error)
        }
        other => other,
    };
    refuse_credentials(&plan, corpus.manifest()).map_err(placed)?;
    download_missing(context.within(&project), &plan)?;
    let began = SystemTime::now();
    let log = pin(context.within(&project), &mut plan, choice.skip_setup).map_err(placed)?;
    let repository = config.repository(context.project, context.ledger);
    let mut dirt = Vec::new();
    match &repository {
        Some(repository) => {
            let warnings = repository.describe(
                context.project,
                &mut plan,
                config.path(),
                corpus.manifest_path(),
            )?;
            for warning in warnings {
                if let Warning::Dirty(names) = &warning {
                    dirt.clone_from(names);
                }
                context.warn(warning);
            }
        }
        None => {
            plan.corpus.manifest = corpus
                .manifest_path()
                .and_then(|path| source::within(context.project, path));
            let refused = git::refusal(&context.project.folder);
            context.warn(refused.map_or(Warning::NoSource, |why| Warning::GitRefuses(why.message)));
        }
    }
    let asked = (choice.public.then_some(true)).or(config.table_of(corpus)?.public);
    let public = asked.unwrap_or_else(|| disclosure::is_public(corpus, repository.as_ref()));
    if public {
        refuse_credentials_in_meta(&plan, corpus.manifest())?;
    }
    let claimed = Claimed {
        project: &project,
        repository: repository.as_ref(),
        plan: &plan,
        corpus,
        public,
        began,
        dirt,
    };
    Ok(Prepared {
        replayable: Replayable::unless(claimed.obstacles()),
        public,
        plan,
        project,
        repository,
        log,
        began,
    })
}

/// Hashes the files of `corpus`.
pub(super) fn verify(context: Context<'_>, corpus: &Corpus) -> Result<(), RunError> {
    corpus
        .warnings()
        .iter()
        .for_each(|warning| context.warn(Warning::Corpus(warning.to_string())));
    context.begin(Step::Verifying);
    let watcher = context.watcher;
    Ok(corpus.verify_with(Some(&|seen| {
        watcher(Event::Advance {
            done: seen.done,
            total: seen.total.unwrap_or(0),
        })
    }))?)
}

/// Builds and hashes every tool of `plan`, and gives how the setup commands ended.
/// A reference that cannot be run is left with no pins; any other tool is an error.
/// If the project `is_built`, only a baseline is set up, since it has a new checkout.
pub(super) fn pin(
    context: Context<'_>,
    plan: &mut Plan,
    is_built: bool,
) -> Result<String, RunError> {
    let venue = Venue::of(plan, context.project, context.launcher)?;
    venue.record(&mut plan.conditions);
    let mut executor = setup::executor(context)?;
    let (mut log, mut failures) = (String::new(), Vec::new());
    let roles: Vec<_> = plan.tools.iter().map(|tool| tool.role).collect();
    let all: Vec<_> = (pinnable(plan).enumerate())
        .map(|(index, (spec, pins))| (roles.get(index) == Some(&Role::Reference), &*spec, pins))
        .collect();

    // All is built before anything is hashed, since one tool's setup may rebuild another.
    let mut built = Vec::new();
    for (dispensable, spec, _) in &all {
        if is_built && spec.at.is_none() {
            built.push(Ok(()));
            continue;
        }
        if !spec.setup.is_empty() {
            context.begin(Step::Setup(&spec.name));
        }
        match setup::set_up(&mut *executor, context, spec, &mut log) {
            Err(error) if !(*dispensable && matches!(error, RunError::Tool { .. })) => {
                return Err(error);
            }
            result => built.push(result),
        }
    }
    let unbuilt: Vec<bool> = built.iter().map(Result::is_err).collect();
    let mut pinner = Pinner::default();
    for ((dispensable, spec, pins), built) in all.into_iter().zip(built) {
        *pins = match built.and_then(|()| pinner.pin(&venue, context.project, spec)) {
            Err(error @ RunError::Tool { .. }) if dispensable => {
                failures.push(error);
                None
            }
            result => Some(result?),
        };
    }
    for (tool, is_unbuilt) in plan.tools.iter_mut().zip(unbuilt) {
        tool.setup_failed = is_unbuilt && plan.policy.rule > 1;
    }
    if !failures.is_empty() && plan.tools.iter().all(|tool| tool.pins.is_none()) {
        return Err(failures.remove(0));
    }
    failures
        .into_iter()
        .for_each(|error| context.warn(Warning::Missing(Box::new(error))));
    Ok(log)
}
