//! Makes again all that a line's tools ran in: the source, the corpus, their files, packages and builds.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use benchclaim_claim::{FilePin, Pins, Plan, Record, Spec, UsedFile};
use benchclaim_corpus::{Corpus, FetchOptions};
use benchclaim_exec::install_roots;
use benchclaim_gate::Standing;
use benchclaim_scoring::Answer;
use benchclaim_types::Digest;

use super::checkout::Checkout;
use super::lacks::{self, needs_in};
use super::{archive, corpus, python};
use crate::base::{Event, RunError, Step, Warning, scratch};
use crate::flows::prepare::{pin, verify};
use crate::flows::{baseline, own_build};
use crate::record::answers::answers_in;
use crate::site::pins::{pinnable, pinned};
use crate::site::{Context, Earlier, Enclosure, Project, Provided, require_confinement};

/// The user's side of a replay. All else comes from the line.
#[derive(Default)]
pub struct ReplayOptions<'a> {
    /// A checkout, git URL or bundle to use in place of the recorded remote.
    pub from: Option<String>,
    /// Where corpus files and models may be found.
    pub fetch: FetchOptions<'a>,
    /// Run the tools and their setup commands with no confinement.
    pub unconfined: bool,
    /// Take only the commit from the checkout that the source comes from, and none of the files that git lacks.
    pub commit_only: bool,
}

/// A claim's project as it was, ready to run. Its folders are removed with it.
pub(super) struct Restored {
    pub(super) checkout: Checkout,
    pub(super) project: Project,
    pub(super) corpus: Corpus,
    /// What the original's models answered.
    pub(super) answers: Vec<Answer>,
    /// How the setup commands ended.
    pub(super) log: String,
}

/// Restores the project of `original`, and sets up and pins the tools of `plan` in it.
///
/// `plan` is the original's, or that with other tools. One that is to take part has pins, which may be empty.
pub(super) fn restore(
    context: Context<'_>,
    original: &Record,
    plan: &mut Plan,
    options: &ReplayOptions<'_>,
) -> Result<Restored, RunError> {
    plan.harness.version = env!("CARGO_PKG_VERSION").to_owned();
    plan.conditions.confined = None;
    if !options.unconfined {
        require_confinement(&mut plan.conditions)?;
    }
    context.begin(Step::Fetching("the source"));
    let mut checkout = Checkout::obtain(plan, options.from.as_deref(), &context.project.folder)?;
    checkout.lender.take_if(|_| options.commit_only);
    let mut project = Project::at(&checkout.project, &context.project.bench)?;
    if !options.unconfined {
        enclose(&mut project, &checkout, plan)?;
    }
    let rebuilt = own_build::needed_by(plan, &project, &checkout.top)?;
    let builds = Vec::from_iter(rebuilt.as_ref().map(|_| own_build::COMMAND[0]));
    let may_install = |spec: &Spec| {
        !spec.setup.is_empty() && (options.unconfined || spec.env.contains_key("PATH"))
    };
    lacks::require_programs(&project, plan, &builds, &may_install)?;

    context.begin(Step::Fetching("the corpus"));
    let corpus = corpus::obtain(original, &checkout, context.ledger, &options.fetch)?;
    // A replay never asks a model. It checks again what the model answered.
    let stores: Vec<_> = checkout.evidence(context.ledger).collect();
    let answers = stores
        .iter()
        .find_map(|store| answers_in(original, store).ok());
    let answers = answers.ok_or_else(|| RunError::unreplayable("its models' answers are private, or in neither its source nor the evidence here; ask its author for a bundle"))?;
    let used = |spec: &Spec, pins: &Pins| {
        let Some(traced) = &pins.traced else {
            return Vec::new();
        };
        let all = |store| traced.all_files(&spec.name, original.files.pins, store);
        stores.iter().find_map(all).unwrap_or(traced.files.clone())
    };
    checkout.supply(context.within(&project), plan, &used, &options.fetch)?;

    if let Some(spec) = rebuilt {
        let built = own_build::build(context.within(&project), &spec, &checkout.top)?;
        project.bench = built.unwrap_or(project.bench);
    }
    let baseline = plan.tools.iter().find(|tool| tool.spec.at.is_some());
    if let Some((tool, source)) = baseline.zip(plan.source.as_ref()) {
        let (top, within) = (checkout.baseline(), context.within(&project));
        project = baseline::with_earlier(within, &tool.spec, &top, &source.folder, None)?;
    }
    let mut log = String::new();
    let project = provide(context.within(&project), &checkout, plan, &mut log)?;
    let (context, as_recorded) = (context.within(&project), plan.clone());
    log += &pin_again(context, plan)?;
    lacks::require_programs(&project, &as_recorded, &[], &|_| false)?;
    let is_shown = |spec: &Spec, file: &UsedFile| {
        let is_named = |(own, pins): (&Spec, &Pins)| {
            own.name == spec.name && pins.programs.iter().any(|pin| pin.path == file.path)
        };
        options.unconfined
            || file.is_own()
            || pinned(&as_recorded).any(is_named)
            || (project.place_of(spec, file)).is_some_and(|path| project.provided.shows(&path))
    };
    lacks::require_files(&project, &as_recorded, &used, &is_shown)?;
    verify(context, &corpus)?;
    Ok(Restored {
        checkout,
        project,
        corpus,
        answers,
        log,
    })
}

/// Confines the setup commands of `project` to the `checkout` and a new home folder. That is
/// `{home}` too if they name it, or if they may be what puts a tool's files there.
fn enclose(project: &mut Project, checkout: &Checkout, plan: &Plan) -> Result<(), RunError> {
    let home = checkout.work.path().join("home");
    scratch::empty(&home)?;
    let fills_home = |(spec, pins): (&Spec, &Pins)| {
        let mut arguments = spec.setup.iter().flat_map(|words| words.iter().skip(1));
        let is_lacking = |pin: &FilePin| {
            pin.path.starts_with("{home}") && !project.locate(spec, &pin.path).exists()
        };
        arguments.any(|word| word.contains("{home}"))
            || (!spec.setup.is_empty() && pins.programs.iter().chain(&pins.files).any(is_lacking))
    };
    if pinned(plan).any(fills_home) {
        project.home = Some(home.clone());
    }
    let checkouts = vec![checkout.top.clone(), checkout.baseline()];
    project.enclosure = Some(Arc::new(Enclosure { home, checkouts }));
    Ok(())
}

/// The project of `context`, with what is `provided` to its tools and to its baseline.
fn with(project: &Project, provided: Provided) -> Project {
    let provided = Arc::new(provided);
    let given = |project: &Project| Project {
        provided: Arc::clone(&provided),
        ..project.clone()
    };
    let earlier = project.earlier.as_ref().map(|earlier| Earlier {
        project: given(&earlier.project),
        rivals: earlier.rivals.clone(),
        _checkout: None,
    });
    Project {
        earlier: earlier.map(Arc::new),
        ..given(project)
    }
}

/// Builds the Python environments of `plan`, and gives a project in which its tools find those, the
/// installations of their programs, and the rest of their repository.
fn provide(
    context: Context<'_>,
    checkout: &Checkout,
    plan: &mut Plan,
    log: &mut String,
) -> Result<Project, RunError> {
    let mut provided = Provided::default();
    provided.shown.push(checkout.top.clone());
    provided.shown.push(checkout.baseline());
    if plan.conditions.container.is_some() {
        return Ok(with(context.project, provided));
    }
    let settings: Vec<_> = python::index_settings().map(|(_, value)| value).collect();
    let folders = settings.iter().flat_map(|value| value.split([' ', ',']));
    let folders = folders.map(|it| PathBuf::from(it.trim_start_matches("file://")));
    let for_installers = Provided {
        shown_to_setup: folders
            .filter(|it| it.is_absolute() && it.exists())
            .collect(),
        ..Provided::default()
    };
    let installing = with(context.project, for_installers);
    let needed: BTreeSet<_> = lacks::needed(plan).map(|(it, _)| it.name.clone()).collect();
    for (spec, pins) in pinnable(plan) {
        let Some(pins) = pins else { continue };
        let needs = needs_in(pins).cloned().unwrap_or_default();
        let top = match spec.at {
            Some(_) => checkout.baseline(),
            None => checkout.top.clone(),
        };
        let within = context.within(&installing);
        let built = needs
            .python
            .map(|it| python::build(within, spec, &it, &top, log));
        match built.transpose() {
            Err(error @ RunError::Tool { .. }) if !needed.contains(&spec.name) => {
                context.warn(Warning::Missing(Box::new(error)))
            }
            built => {
                if let Some(folder) = built?.flatten().map(|folder| folder.join("bin")) {
                    let roots = install_roots(&folder.join("python"));
                    let outside = roots.into_iter().filter(|root| !root.starts_with(&top));
                    let outside: Vec<_> = outside.collect();
                    provided.shown_to_setup.extend(outside.clone());
                    provided.shown.extend(outside);
                    provided.programs.insert(spec.name.clone(), folder);
                }
            }
        }
        let programs = needs.programs.iter().filter(|it| !it.contains('/'));
        let programs = programs.filter_map(|name| context.project.found(spec, name));
        let roots = programs.flat_map(|program| install_roots(&program));
        (provided.shown).extend(roots.filter(|root| !root.starts_with(checkout.work.path())));
        // A line sees a file of this machine only if it knows that file's hash.
        let is_it = |path: &PathBuf, file: &UsedFile| {
            path.is_file() && Digest::of_file(path).is_ok_and(|(it, _)| it == file.sha256)
        };
        let outside = needs.files.iter().filter(|file| !file.is_own());
        provided.shown.extend(outside.filter_map(|file| {
            (context.project.place_of(spec, file)).filter(|path| is_it(path, file))
        }));
    }
    Ok(with(context.project, provided))
}

fn same_files(spec: &Spec, was: &Pins, now: &Pins) -> Result<(), RunError> {
    let is_rebuilt = |path: &str| {
        !spec.setup.is_empty()
            && spec.command.first().is_some_and(|program| {
                program.trim_start_matches("./") == path.trim_start_matches("./")
            })
    };
    for pinned in was.files.iter().filter(|pin| !is_rebuilt(&pin.path)) {
        // A file that came from a bundle has a new place.
        let is_it = |pin: &&FilePin| {
            pin.path == pinned.path || Path::new(&pin.path).ends_with(archive::outside_name(pinned))
        };
        if let Some(found) = now
            .files
            .iter()
            .find(is_it)
            .filter(|pin| pin.sha256 != pinned.sha256)
        {
            return Err(RunError::FileChanged {
                tool: spec.name.clone(),
                path: pinned.path.clone(),
                pinned: pinned.sha256,
                found: found.sha256,
            });
        }
    }
    Ok(())
}

/// Sets up and hashes the tools. A declared file must be the original's; a program need not.
fn pin_again(context: Context<'_>, plan: &mut Plan) -> Result<String, RunError> {
    // A tool that the original lacked takes no part, so that both runs answer one question.
    let mut present = plan.clone();
    present.tools.retain(|tool| tool.pins.is_some());
    let failures = std::sync::Mutex::new(Vec::new());
    let is_needed = |name: &str| {
        let mut tools = plan.tools.iter();
        tools.any(|tool| tool.spec.name == name && tool.standing != Standing::Context)
    };
    // A claim goes on without a rival, but a replay without one would not be of the same claim.
    let watcher = |event: Event<'_>| match event {
        Event::Warning(Warning::Missing(error)) if matches!(&*error, RunError::Tool { tool, .. } if is_needed(tool)) => {
            benchclaim_types::sync::lock(&failures).push(*error)
        }
        other => context.tell(other),
    };
    let watched = Context {
        watcher: &watcher,
        ..context
    };
    let log = pin(watched, &mut present, false)?;
    if let Some(error) = benchclaim_types::sync::lock(&failures).drain(..).next() {
        return Err(error);
    }
    let tools = plan
        .tools
        .iter_mut()
        .filter(|tool| tool.pins.is_some())
        .zip(present.tools);
    let tools = tools.map(|(was, now)| (&was.spec, &mut was.pins, now.pins));
    let helpers = plan
        .helpers
        .iter_mut()
        .zip(present.helpers)
        .map(|(was, now)| (&was.spec, &mut was.pins, now.pins));
    for (spec, was, now) in tools.chain(helpers) {
        if let (Some(was), Some(now)) = (&was, &now) {
            same_files(spec, was, now)?;
        }
        *was = now;
    }
    Ok(log)
}
