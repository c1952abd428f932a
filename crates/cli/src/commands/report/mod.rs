//! `bench report`.

mod documents;

use std::path::PathBuf;

use benchclaim_claim::Run;
use benchclaim_report::{Clip, PageOptions, ToolClips};

use crate::context::Context;
use crate::exit::Result;
use crate::filter::FilterArgs;
use crate::options::EncodingFlag;
use crate::output::OutputArgs;
use crate::stored::{Telling, clips_of, with_report};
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
    /// Show each tool's N worst clips in the page, with their truths and what the tools printed; 0 shows none [default: 3, quoting only public clips]
    #[arg(long, value_name = "N")]
    worst: Option<usize>,
    /// Draw plots for this many claims, and for this many of the latest lines
    #[arg(long, value_name = "N", default_value_t = 100)]
    plots: usize,
    /// Write the marked blocks of these Markdown files from the ledger
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = ["lines", "format", "output", "check", "FilterArgs"])]
    update: Vec<PathBuf>,
    /// Exit 1 if a marked block was edited, or its claim is retracted, superseded, of an engine that has changed, or does not hold
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = ["lines", "format", "output", "FilterArgs"])]
    check: Vec<PathBuf>,
    #[command(flatten)]
    encoding: EncodingFlag,
    #[command(flatten)]
    filter: FilterArgs,
}

/// The aliases are the endings of files by which `--output` chooses.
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
                    .filter(|run| args.worst != Some(0) && run.refutation.is_none());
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

/// The worst clips that have anything wrong with them.
fn worst_of(run: &Run, context: &Context, asked: Option<usize>) -> Option<Vec<ToolClips>> {
    let (limit, telling) = asked.map_or((3, Telling::Publicly), |limit| (limit, Telling::Wholly));
    let unread = |why| {
        print::warning(format_args!(
            "line {} is shown without its worst clips: {why}",
            run.id.short()
        ))
    };
    let (mut tools, metric) = (
        clips_of(run, context, limit, telling)
            .map_err(unread)
            .ok()?,
        &run.record.evidence.metric,
    );
    let flawed = |clip: &Clip| {
        clip.fault.is_some() || clip.value.is_some_and(|value| metric.loss(value) > 0.0)
    };
    tools.iter_mut().for_each(|tool| tool.clips.retain(flawed));
    Some(tools)
}
