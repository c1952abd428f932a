//! `bench codegen`.

mod tables;

use std::path::PathBuf;

use benchclaim_claim::Record;
use benchclaim_ledger::Id;
use benchclaim_runner::kept_answers;
use benchclaim_scoring::TextPath;
use benchclaim_tasks::codegen::{Language, Problem};
use serde_json::Value;

use crate::context::{Context, record_of, require_sound};
use crate::exit::{Exit, Failure, Result};
use crate::options::EncodingFlag;
use crate::print;
use crate::task_context::{bad_evidence, claims, languages};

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
        #[command(flatten)]
        encoding: EncodingFlag,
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
            return claims(&context.existing_ledger()?, TASK);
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

pub fn run(args: Args, context: &Context) -> Result {
    match args {
        Args::Leaderboard(lines) => page(
            context,
            "markdown",
            &tables::leaderboard(&lines.read(context)?),
        )?,
        Args::Summary(lines) => {
            page(context, "csv", &tables::summary(&lines.read(context)?))?;
        }
        Args::Samples { line, tool } => samples(context, &line, tool)?,
        Args::Prompt {
            problems,
            language,
            encoding,
        } => {
            let (path, encoding) = (&*problems, encoding.get());
            let tables = languages(context)?;
            let declared = tables
                .as_array()
                .into_iter()
                .flatten()
                .map(Language::of_table);
            let declared = declared.collect::<std::result::Result<Vec<_>, _>>()?;
            let language = Language::find(&language, &declared).map_err(Failure::new)?;
            for (_, problem) in Problem::load(TextPath { path, encoding })? {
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
    let answers = kept_answers(&record, &context.ledger()).map_err(bad_evidence(id))?;
    let mut own = answers.iter().filter(|answer| answer.tool == **tool);
    // The evidence may be a stranger's, so it is printed as JSON of our own making.
    own.try_for_each(|answer| print::json(&serde_json::from_str::<Value>(&answer.output)?))
}
