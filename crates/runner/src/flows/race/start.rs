//! A race, from its flags to what it found.

use std::path::{Path, PathBuf};

use benchclaim_claim::race::Raced;
use benchclaim_gate::MOST_SEQUENTIAL_ROUNDS;
use benchclaim_ledger::Ledger;
use benchclaim_types::Nanos;

use super::findings::Findings;
use super::save::Saving;
use crate::base::{RunError, Step, Warning};
use crate::flows::Runner;
use crate::flows::prepare::pin;
use crate::flows::run::{Order, run};
use crate::plan::race::{Entrant, Entrants, Race};
use crate::plan::{Choice, Config};
use crate::record::revealed;
use crate::site::checkout::work_folder;
use crate::site::publish::redaction::{refuse_credentials, refuse_credentials_in_meta};
use crate::site::{Context, Program, Venue, setup};

/// The name of the corpus of a race that is not saved.
const UNSAVED: &str = "race";
/// The time allowed for one run, unless the user gives another. Somebody is there to press Ctrl-C.
/// A server that never listens shows no sign of that, so it has only a tool's usual time.
const TIMEOUT: Nanos = Nanos::secs(3600);

/// `entrants` as a config, of which the first is the engine unless it is alone.
fn config_of(entrants: &[Entrant], path: &Path) -> Result<Config, RunError> {
    let tables = entrants
        .iter()
        .enumerate()
        .map(|(at, it)| it.table(at == 0 && entrants.len() > 1));
    // A race ends by the clock, so quick commands may have all the rounds that the test reads.
    let text = format!(
        "gate.speed.max_rounds = {MOST_SEQUENTIAL_ROUNDS}\n{}",
        tables.collect::<String>()
    );
    Config::parse(&text, path).map_err(|error| match error {
        RunError::Config { problem, .. } => RunError::config("the race", problem),
        other => other,
    })
}

/// Runs the `setup` of an errand.
fn run_errand(context: Context<'_>, errand: Entrant, config: &Path) -> Result<(), RunError> {
    let spec = config_of(&[errand], config)?.references.swap_remove(0).spec;
    let mut executor = setup::executor(context)?;
    let done = setup::set_up(&mut *executor, context, &spec, &mut String::new());
    done.map_err(|error| match error {
        RunError::Tool { tool, problem } => {
            RunError::config(tool, problem.replacen("its setup command ", "", 1))
        }
        other => other,
    })
}

impl Runner<'_> {
    /// Runs `race` beside the `config` of this project, which it does not read. It writes nothing there
    /// unless it is to be saved and is sound, and then gives the manifest too.
    #[doc(hidden)]
    pub fn race(
        &self,
        race: &Race,
        choice: &Choice,
        config: &Path,
    ) -> Result<(Raced, Option<PathBuf>), RunError> {
        let work = work_folder()?;
        let ledger = Ledger::at(work.path().join("ledger.jsonl"));
        let context = Context {
            ledger: &ledger,
            recorded: false,
            ..self.context()
        };
        if let Some(name) = (race.env.iter()).find_map(|(name, value)| {
            (value.is_none() && std::env::var_os(name).is_none()).then_some(name)
        }) {
            return Err(RunError::config(
                "--env",
                format!("{name} is not set; export it, or write {name}=VALUE"),
            ));
        }
        let errand = |flag, text: Option<&String>| {
            text.map(|text| race.errand(flag, text, &context.project.folder))
                .transpose()
        };
        let (setup, cleanup) = (
            errand("--setup", race.setup_command())?,
            errand("--cleanup", race.cleanup.as_ref())?,
        );
        if let Some(setup) = setup {
            context.begin(Step::Setup("the race"));
            run_errand(context, setup, config)?;
        }
        let ended = measure(context, race, choice, config);
        match cleanup.map(|it| run_errand(context, it, config)) {
            Some(Err(RunError::Interrupted)) => context.warn(Warning::NoCleanup),
            Some(Err(error)) => context.warn(Warning::Cleanup(Box::new(error))),
            _ => {}
        }
        ended
    }
}

fn measure(
    context: Context<'_>,
    race: &Race,
    choice: &Choice,
    config: &Path,
) -> Result<(Raced, Option<PathBuf>), RunError> {
    let project = context.project;
    let mut entrants = race.entrants(&project.folder)?;
    let saving = race
        .save
        .as_ref()
        .map(|name| Saving::plan(race, name, config, &mut entrants));
    let saving = saving.transpose()?;
    for entrant in &mut entrants {
        let usual = Some(TIMEOUT).filter(|_| !matches!(race.kind, Entrants::Servers(_)));
        entrant.set_timeout(race.timeout.or(usual));
    }
    let tools = config_of(&entrants, config)?;
    for spec in tools
        .engines
        .iter()
        .chain(&tools.references)
        .map(|it| &it.spec)
    {
        for command in spec.commands() {
            Program::find(&Venue::host(), project, spec, command)?;
        }
    }
    context.begin(Step::Verifying);
    let corpus = match &saving {
        Some(saving) => race.corpus(saving.name, &saving.manifest)?,
        None => race.corpus(UNSAVED, context.ledger.path())?,
    };
    let mut choice = choice.clone();
    choice.is_race = true;
    let mut plan = tools.plan(project, &corpus, &choice)?;
    if race.is_printed || saving.is_some() {
        refuse_credentials(&plan, corpus.manifest())?;
        refuse_credentials_in_meta(&plan, corpus.manifest())?;
    }
    pin(context, &mut plan, true)?;
    let order = Order {
        is_race: true,
        ..Order::default()
    };
    let (finished, seen) = run(context, plan, &corpus, &order, &|_| ())?;
    let findings = Findings {
        race,
        corpus: &corpus,
        outputs: context.ledger.outputs(),
        plan: &finished.record.plan,
        seen: seen.first().map_or(&[], Vec::as_slice),
    };
    let raced = Raced {
        cases: findings.cases()?,
        folder: (race.input.as_ref().filter(|it| it.is_dir())).map(|it| it.display().to_string()),
        record: revealed(&finished.record, context.ledger),
        publishable: finished.record,
    };
    let saving = saving.filter(|_| raced.is_sound() && !raced.record.evidence.interrupted);
    let saved = saving.map(|it| it.write(race, entrants, &corpus, &raced, choice.warmups));
    Ok((raced, saved.transpose()?))
}
