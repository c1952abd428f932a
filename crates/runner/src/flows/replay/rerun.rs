//! A replay, from a line to its record.

use std::path::Path;
use std::sync::Arc;

use benchclaim_claim::{FilePin, Pins, Plan, Record, Replay, Spec};
use benchclaim_corpus::FetchOptions;
use benchclaim_ledger::Id;
use benchclaim_types::Digest;

use super::checkout::Checkout;
use super::{archive, corpus};
use crate::base::{RunError, Step, scratch};
use crate::flows::prepare::{pin, verify};
use crate::flows::run::{Order, run};
use crate::flows::{Runner, baseline, own_build};
use crate::record::Finished;
use crate::record::answers::answers_in;
use crate::site::pins::pinned;
use crate::site::{Context, Enclosure, Project, require_confinement};

/// The user's side of a replay. All else comes from the line.
#[derive(Default)]
pub struct ReplayOptions<'a> {
    /// A checkout, git URL or bundle to use in place of the recorded remote.
    pub from: Option<String>,
    /// Where corpus files may be found.
    pub fetch: FetchOptions<'a>,
    /// Run the tools and their setup commands with no confinement.
    pub unconfined: bool,
}

impl Runner<'_> {
    /// Runs the plan of `original`, whose line is `id`. The caller has obtained [`Consent`](crate::Consent).
    pub fn replay(
        &self,
        id: Id,
        original: &Record,
        options: &ReplayOptions<'_>,
    ) -> Result<Finished, RunError> {
        let context = self.context();
        let mut plan = original.plan.clone();
        plan.harness.version = env!("CARGO_PKG_VERSION").to_owned();
        plan.conditions.confined = None;
        if !options.unconfined {
            require_confinement(&mut plan.conditions)?;
        }

        context.begin(Step::Fetching("the source"));
        let checkout = Checkout::obtain(&plan, options.from.as_deref(), &context.project.folder)?;
        let mut project = Project::at(&checkout.project, &context.project.bench)?;
        if !options.unconfined {
            enclose(&mut project, &checkout, &plan)?;
        }
        context.begin(Step::Fetching("the corpus"));
        let corpus = corpus::obtain(original, &checkout, context.ledger, &options.fetch)?;
        // A replay never asks a model. It checks again what the model answered.
        let answers = checkout
            .evidence(context.ledger)
            .find_map(|store| answers_in(original, &store).ok());
        let answers = answers.ok_or_else(|| RunError::unreplayable("its models' answers are private, or in neither its source nor the evidence here; ask its author for a bundle"))?;

        if let Some((spec, pin)) = own_build::bench_pin(&plan) {
            let (own, _) = Digest::of_file(&project.bench).map_err(RunError::io(&project.bench))?;
            if own != pin.sha256 {
                project.bench = own_build::build(context.within(&project), spec, &checkout.top)?
                    .unwrap_or(project.bench);
            }
        }
        checkout.supply(&project, &mut plan)?;
        if let Some((tool, source)) = plan
            .tools
            .iter()
            .find(|tool| tool.spec.at.is_some())
            .zip(plan.source.as_ref())
        {
            let top = checkout.work.path().join(archive::BASELINE);
            project = baseline::with_earlier(
                context.within(&project),
                &tool.spec,
                &top,
                &source.folder,
                None,
            )?;
        }
        let context = context.within(&project);
        let log = pin_again(context, &mut plan)?;
        verify(context, &corpus)?;

        let compare = |record: &mut Record| {
            record.replay = Some(Replay::compare(id, original, record, checkout.provenance))
        };
        let order = Order {
            log: &log,
            // A line cannot have answers published by naming those that are kept here.
            public: original.public && original.files.private_answers.is_none(),
            answers: Some(&answers),
            ..Order::default()
        };
        let (mut finished, _) = run(context, plan, &corpus, &order, &compare)?;
        compare(&mut finished.record);
        Ok(finished)
    }
}

/// Confines the setup commands of `project` to the `checkout` and a new home folder. That is
/// `{home}` too if they name it, or if they may be what puts a tool's files there.
fn enclose(project: &mut Project, checkout: &Checkout, plan: &Plan) -> Result<(), RunError> {
    let work = checkout.work.path();
    let home = work.join("home");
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
    let checkouts = vec![checkout.top.clone(), work.join(archive::BASELINE)];
    project.enclosure = Some(Arc::new(Enclosure { home, checkouts }));
    Ok(())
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
    let log = pin(context, &mut present, false)?;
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
