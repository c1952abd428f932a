//! Running somebody else's line again: the same run loop, with the plan taken from the line.

mod bundle;
mod checkout;
mod consent;
mod data;

use std::path::{Path, PathBuf};

use benchclaim_claim::{FilePin, Pins, Plan, Record, Replay, Spec};
use benchclaim_corpus::FetchOptions;
use benchclaim_ledger::Id;
use benchclaim_types::Digest;

pub use self::bundle::{Bundled, bundled_evidence, bundled_line, write_bundle};
pub(crate) use self::checkout::{Checkout, check_out, confined_join, copy_tree};
pub use self::consent::Consent;
pub(crate) use self::data::source_list;
use crate::program::Program;
use crate::run::Order;
use crate::source::pinned;
use crate::{Event, Finished, Project, RunError, Runner, Step, kept_answers, pin};

/// What builds `bench` from a source that has it.
const BUILD_BENCH: [&str; 8] = [
    "cargo",
    "build",
    "--release",
    "--locked",
    "--package",
    "benchclaim",
    "--bin",
    "bench",
];

/// The user's side of a replay. All else comes from the line.
#[derive(Default)]
pub struct ReplayOptions<'a> {
    /// A checkout, git URL or bundle to use in place of the recorded remote.
    pub from: Option<String>,
    /// Where corpus files may be found.
    pub fetch: FetchOptions<'a>,
    /// Run the tools with no confinement.
    pub unconfined: bool,
}

fn refuse(problem: impl ToString) -> RunError {
    RunError::config("the line cannot be replayed", problem)
}

impl Runner<'_> {
    /// Runs the plan of `original`, whose line is `id`. The caller has obtained [`Consent`].
    pub fn replay(
        &self,
        id: Id,
        original: &Record,
        options: &ReplayOptions<'_>,
    ) -> Result<Finished, RunError> {
        let mut plan = original.plan.clone();
        plan.harness.version = env!("CARGO_PKG_VERSION").to_owned();
        plan.conditions.confined = None;
        if !options.unconfined {
            crate::confine::require(&mut plan.conditions)?;
        }

        (self.watcher)(Event::Step(Step::Fetching("the source")));
        let checkout = Checkout::obtain(&plan, options.from.as_deref(), &self.project.folder)?;
        let mut project = Project::at(&checkout.project, &self.project.bench)?;
        (self.watcher)(Event::Step(Step::Fetching("the corpus")));
        let corpus = data::corpus(original, &checkout, self.ledger, &options.fetch)?;
        // A replay never asks a model. It checks again what the model answered.
        let answers = checkout
            .evidence(self.ledger)
            .find_map(|store| kept_answers(original, &store).ok());
        let answers = answers.ok_or_else(|| refuse("its models' answers are in neither its source nor the evidence here; ask its author for a bundle"))?;

        if let Some((spec, pin)) = bench_pin(&plan) {
            let (own, _) = Digest::of_file(&project.bench).map_err(RunError::io(&project.bench))?;
            if own != pin.sha256 {
                project.bench = self
                    .build_bench(spec, &checkout.top)?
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
            let top = checkout.work.path().join(bundle::BASELINE);
            project = Runner {
                project: &project,
                ..*self
            }
            .with_earlier(&tool.spec, &top, &source.folder, None)?;
        }
        let runner = Runner {
            project: &project,
            ..*self
        };
        let log = runner.pin_again(&mut plan)?;
        runner.verify(&corpus)?;

        let compare = |record: &mut Record| {
            record.replay = Some(Replay::compare(id, original, record, checkout.provenance))
        };
        let order = Order {
            log: &log,
            answers: Some(&answers),
            ..Order::default()
        };
        let (mut finished, _) = runner.measure(plan, &corpus, &order, compare)?;
        compare(&mut finished.record);
        Ok(finished)
    }

    /// Builds `bench` for the tool `spec` from the source at `top`, if that source has it.
    pub(crate) fn build_bench(&self, spec: &Spec, top: &Path) -> Result<Option<PathBuf>, RunError> {
        if !has_bench(top) {
            return Ok(None);
        }
        (self.watcher)(Event::Step(Step::Setup("bench, from the recorded commit")));
        let build = Spec {
            setup: vec![BUILD_BENCH.map(String::from).to_vec()],
            env: Default::default(),
            secrets: Vec::new(),
            ..spec.clone()
        };
        let top = Project::at(top, &self.project.bench)?;
        pin::set_up(
            &mut *crate::venue::Venue::host().executor(self.launcher)?,
            &top,
            &build,
            &mut String::new(),
        )?;
        let built = [format!(
            "./target/release/bench{}",
            std::env::consts::EXE_SUFFIX
        )];
        Ok(Some(
            Program::find(&crate::venue::Venue::host(), &top, &build, &built)?.path,
        ))
    }

    /// Sets up and hashes the tools. A declared file must be the original's; a program need not.
    fn pin_again(&self, plan: &mut Plan) -> Result<String, RunError> {
        // A tool that the original lacked takes no part, so that both runs answer one question.
        let mut present = plan.clone();
        present.tools.retain(|tool| tool.pins.is_some());
        let log = self.pin(&mut present, false)?;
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
}

/// The first tool that runs `{bench}`, with the hash that it had.
fn bench_pin(plan: &Plan) -> Option<(&Spec, &FilePin)> {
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
            pin.path == pinned.path || Path::new(&pin.path).ends_with(bundle::outside_name(pinned))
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
