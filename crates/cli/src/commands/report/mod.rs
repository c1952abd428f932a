//! `bench report`.

mod documents;

use std::path::PathBuf;

use benchclaim_claim::{Filter, History, Run};
use benchclaim_ledger::Line;
use benchclaim_report::{Clip, PageOptions, Report, ToolClips};
use benchclaim_runner::{Inspection, WorstClip, inspect};

use super::ledger::OutputArgs;
use super::show::corpus_of;
use crate::context::Context;
use crate::exit::{Exit, Failure, Result};
use crate::filter::FilterArgs;
use crate::options::EncodingFlag;
use crate::{job_summary, print};

#[derive(clap::Args)]
pub struct Args {
    /// Report on these lines alone: ids, or files that hold one line each [default: the whole ledger]
    #[arg(value_name = "LINE")]
    lines: Vec<String>,
    /// What to write [default: by the ending of --output, or else md]
    #[arg(long)]
    format: Option<Format>,
    #[command(flatten)]
    output: OutputArgs,
    /// The heading of the HTML page
    #[arg(long, default_value = "Benchmark claims")]
    title: String,
    /// Show each tool's N worst clips in the page. Their differences quote the holdout's truths; 0 shows none
    #[arg(long, value_name = "N", default_value_t = 3)]
    worst: usize,
    /// Draw plots for this many claims, and for this many of the latest lines
    #[arg(long, value_name = "N", default_value_t = 100)]
    plots: usize,
    /// Write the marked blocks of these Markdown files from the ledger
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = ["lines", "format", "output", "check", "FilterArgs"])]
    update: Vec<PathBuf>,
    /// Exit 1 if a marked block was edited, or its claim is retracted, superseded or does not hold
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = ["lines", "format", "output", "FilterArgs"])]
    check: Vec<PathBuf>,
    #[command(flatten)]
    encoding: EncodingFlag,
    #[command(flatten)]
    filter: FilterArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// One page that works offline
    #[value(alias = "htm")]
    Html,
    /// Markdown, for a pull request or a job's summary
    #[value(alias = "markdown")]
    Md,
    /// A row for each tool of each run
    Csv,
    /// Runs, leaderboards and trends
    Json,
    /// JUnit XML: a suite for each claim, and a case for each gate
    #[value(alias = "xml")]
    Junit,
    /// An SVG badge
    #[value(alias = "svg")]
    Badge,
}

pub fn run(args: Args, context: &Context) -> Result {
    if !args.update.is_empty() || !args.check.is_empty() {
        let update = args.check.is_empty();
        return documents::run(
            if update { &args.update } else { &args.check },
            update,
            args.encoding.get(),
            context,
        );
    }
    let by_ending =
        || clap::ValueEnum::from_str(args.output.path()?.extension()?.to_str()?, true).ok();
    let format = args
        .format
        .or(context.json.then_some(Format::Json))
        .or_else(by_ending)
        .unwrap_or(Format::Md);
    with_report(&args.lines, &args.filter.into(), context, |report| {
        let whole = |text: String| args.output.write(text.trim_end_matches('\n'), context);
        match format {
            Format::Html => {
                let featured = report.featured(args.plots)?;
                let inspected = featured
                    .iter()
                    .filter(|run| args.worst > 0 && run.refutation.is_none());
                // A page is still worth having where the evidence files are not at hand.
                let worst =
                    inspected.filter_map(|run| Some((run.id, worst_of(run, context, args.worst)?)));
                let options = PageOptions {
                    title: args.title,
                    plots: args.plots,
                    worst: worst.collect(),
                };
                args.output.write_pieces(report.html(&options)?, context)
            }
            Format::Md => {
                let text = report.markdown()?;
                job_summary::add(|| text.clone());
                whole(text)
            }
            Format::Csv => args.output.write_pieces(report.csv(), context),
            Format::Json => args.output.write_pieces(report.json(), context),
            Format::Junit => whole(report.junit()?),
            Format::Badge => whole(report.badge()),
        }
    })
}

/// Hands `write` the report on some lines, or with none on the whole ledger. Damage is told, and then makes the exit 4.
pub fn with_report(
    lines: &[String],
    filter: &Filter,
    context: &Context,
    write: impl FnOnce(&Report) -> Result<()>,
) -> Result {
    let lines: Vec<Line> = lines
        .iter()
        .map(|line| context.line(line))
        .collect::<Result<_>>()?;
    let ledger = if lines.is_empty() {
        context.existing_ledger()?
    } else {
        context.ledger()
    };
    let history = History::read(&ledger, &lines)?;
    let report = Report::new(
        &history,
        filter,
        &lines.iter().map(Line::id).collect::<Vec<_>>(),
    );
    if report.is_empty() && !history.entries().is_empty() {
        return Err(Failure::new("no line matches the filters; see `bench log`"));
    }
    write(&report)?;
    Ok(damage(&history).unwrap_or(Exit::Yes))
}

fn damage(history: &History) -> Option<Exit> {
    history.problems().iter().for_each(print::warning);
    (!history.problems().is_empty()).then_some(Exit::Integrity)
}

/// The worst clips that have anything wrong with them.
fn worst_of(run: &Run, context: &Context, limit: usize) -> Option<Vec<ToolClips>> {
    let unread = |why| {
        print::warning(format_args!(
            "line {} is shown without its worst clips: {why}",
            run.id.short()
        ))
    };
    let (mut tools, metric) = (
        clips_of(run, context, limit, true).map_err(unread).ok()?,
        &run.record.evidence.metric,
    );
    let flawed = |clip: &Clip| {
        clip.fault.is_some() || clip.value.is_some_and(|value| metric.loss(value) > 0.0)
    };
    tools.iter_mut().for_each(|tool| tool.clips.retain(flawed));
    Some(tools)
}

/// Each tool's `limit` worst clips. If `explained`, they have their differences where the corpus and outputs are at hand.
pub fn clips_of(
    run: &Run,
    context: &Context,
    limit: usize,
    explained: bool,
) -> std::result::Result<Vec<ToolClips>, String> {
    let corpus = explained.then(|| corpus_of(&run.record, context)).flatten();
    let tools = inspect(&run.record, &context.ledger(), corpus.as_ref(), limit)
        .map_err(|error| error.to_string())?;
    let clip = |WorstClip {
                    id,
                    value,
                    fault,
                    difference,
                    ..
                }| Clip {
        id,
        value,
        fault,
        difference,
    };
    let of_tool = |Inspection { tool, clips, .. }| ToolClips {
        tool,
        clips: clips.into_iter().map(clip).collect(),
    };
    Ok(tools.into_iter().map(of_tool).collect())
}
