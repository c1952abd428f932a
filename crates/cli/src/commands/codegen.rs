//! `bench codegen`, and what `bench corpus lint` and `bench score` need for that task.

use std::path::PathBuf;

use benchclaim_claim::{Record, Remarks};
use benchclaim_codegen::lint::{self, Finding, History};
use benchclaim_codegen::{Language, Problem};
use benchclaim_corpus::Corpus;
use benchclaim_ledger::{Id, Kind, Ledger, Line};
use benchclaim_runner::{DeepError, kept_answers, kept_tallies};
use benchclaim_tasks::Options;
use benchclaim_types::fs::folder_of;
use serde_json::Value;

use crate::context::{Context, record_of, require_sound};
use crate::exit::{Exit, Failure, Result};
use crate::print;

const TASK: &str = "codegen";

#[derive(clap::Subcommand)]
pub enum Args {
    /// Rank models and languages, as Markdown
    Leaderboard(Lines),
    /// Print every figure of every tool, as CSV
    Summary(Lines),
    /// Print one tool's samples as JSON lines, which `bench score codegen` reads
    Samples {
        /// An id or its prefix, a file that holds one line, or - for standard input
        line: String,
        /// The tool [default: the first]
        #[arg(long, value_name = "NAME")]
        tool: Option<String>,
    },
    /// Print what a model would be asked, and ask nothing
    Prompt {
        /// A file of problems, or their folder
        problems: PathBuf,
        /// The language to ask for
        #[arg(long, value_name = "NAME", default_value = "python")]
        language: String,
    },
}

#[derive(clap::Args)]
pub struct Lines {
    /// The lines [default: every codegen claim that is not retracted]
    #[arg(value_name = "LINE")]
    lines: Vec<String>,
}

impl Lines {
    fn read(&self, context: &Context) -> Result<Vec<(Id, Record)>> {
        if self.lines.is_empty() {
            return claims(&context.existing_ledger()?);
        }
        self.lines.iter().map(|name| named(context, name)).collect()
    }
}

fn named(context: &Context, name: &str) -> Result<(Id, Record)> {
    let line = context.line(name)?;
    require_sound(&line)?;
    let record = record_of(&line)?;
    if record.plan.corpus.task != TASK {
        let (id, task) = (line.id().short(), &record.plan.corpus.task);
        return Err(Failure::new(format_args!(
            "line {id} is for the task {task}; name a codegen line"
        )));
    }
    Ok((line.id(), record))
}

/// The ledger's standing claims of this task. One that does not verify is told of, and left out.
fn claims(ledger: &Ledger) -> Result<Vec<(Id, Record)>> {
    let bears = |line: &Line| line.target().is_some() || line.body_text().contains(TASK);
    let checked = ledger.check(|_, line| bears(line).then(|| line.clone()))?;
    checked.problems.iter().for_each(print::warning);
    let lines = || checked.found.iter().map(|(_, _, line)| line);
    let remarks = Remarks::among(lines());
    let standing = lines().filter(|line| {
        line.kind() == Some(Kind::Claim)
            && remarks.retraction(line.id()).is_none()
            && require_sound(line).map_err(Failure::warn).is_ok()
    });
    let records = standing.filter_map(|line| Some((line.id(), Record::of(line).ok()?)));
    Ok(records
        .filter(|(_, record)| record.plan.corpus.task == TASK)
        .collect())
}

fn bad_evidence(id: Id) -> impl Fn(DeepError) -> Failure {
    move |error| {
        Failure::of(
            error.is_integrity(),
            format_args!("line {}: {error}", id.short()),
        )
    }
}

/// The `[[language]]` tables, if there is a `bench.toml`.
fn declared(context: &Context) -> Result<Value> {
    Ok(match context.config_path.exists() {
        true => context.config()?.languages(),
        false => Value::Array(Vec::new()),
    })
}

/// Lets the scorer use the project's languages.
pub fn add_languages(options: &mut Options, context: &Context) -> Result<()> {
    options.insert("declared".into(), declared(context)?);
    options.insert(
        "project".into(),
        serde_json::to_value(folder_of(&context.config_path))?,
    );
    Ok(())
}

/// Checks a problem set, against the ledger's results for the corpus of that name.
/// A corpus of another task has no such findings.
pub fn lint(corpus: &Corpus, context: &Context) -> Result<Vec<Finding>> {
    if corpus.manifest().task != TASK {
        return Ok(Vec::new());
    }
    let ledger = context.ledger();
    let mut history = History::default();
    for (id, record) in claims(&ledger)? {
        if record.plan.corpus.name != corpus.manifest().name {
            continue;
        }
        for (tool, tally) in kept_tallies(&record, &ledger.evidence()).map_err(bad_evidence(id))? {
            // A difficulty promises a rate for one attempt.
            let counts =
                !tool.spec.is_mock() && tool.spec.settings.get("attempts") == Some(&1.into());
            history.add(&tally, counts)?;
        }
    }
    let declared: Vec<Language> = serde_json::from_value(declared(context)?)?;
    Ok(lint::check(
        corpus,
        &declared,
        folder_of(&context.config_path),
        &history,
    )?)
}

pub fn run(args: Args, context: &Context) -> Result {
    match args {
        Args::Leaderboard(lines) => page(
            context,
            "markdown",
            &benchclaim_report::leaderboard(&lines.read(context)?),
        )?,
        Args::Summary(lines) => {
            page(
                context,
                "csv",
                &benchclaim_report::codegen_summary(&lines.read(context)?),
            )?;
        }
        Args::Samples { line, tool } => samples(context, &line, tool)?,
        Args::Prompt { problems, language } => {
            let declared: Vec<Language> = serde_json::from_value(declared(context)?)?;
            let language = Language::find(&language, &declared).map_err(Failure::new)?;
            for (_, problem) in Problem::load(&problems).map_err(Failure::new)? {
                let question = problem.question(&language);
                match context.json {
                    true => print::json(
                        &serde_json::json!({ "task_id": problem.id, "system": language.primer(), "prompt": question }),
                    )?,
                    false => print::text(format_args!("# {}\n\n{question}\n\n", problem.id))?,
                }
            }
        }
    }
    Ok(Exit::Yes)
}

fn page(context: &Context, format: &str, text: &str) -> Result<()> {
    match context.json {
        true => print::json(&serde_json::json!({ format: text })),
        false => print::exact(text.trim_end()),
    }
}

fn samples(context: &Context, line: &str, tool: Option<String>) -> Result<()> {
    let (id, record) = named(context, line)?;
    let names: Vec<&String> = record
        .plan
        .tools
        .iter()
        .map(|tool| &tool.spec.name)
        .collect();
    let Some(tool) = names
        .iter()
        .find(|name| tool.as_ref().is_none_or(|tool| tool == **name))
    else {
        return Err(Failure::new(format_args!(
            "line {} has no such tool; choose among {names:?}",
            id.short()
        )));
    };
    let answers = kept_answers(&record, &context.ledger().evidence()).map_err(bad_evidence(id))?;
    let mut own = answers.iter().filter(|answer| answer.tool == **tool);
    // The evidence may be a stranger's, so it is printed as JSON of our own making.
    own.try_for_each(|answer| print::json(&serde_json::from_str::<Value>(&answer.output)?))
}
