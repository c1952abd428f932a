//! `bench report`.

mod documents;
mod site;

use std::path::PathBuf;

use benchclaim_report::{PageOptions, Site};

use crate::context::Context;
use crate::exit::Result;
use crate::filter::FilterArgs;
use crate::job_summary;
use crate::options::EncodingFlag;
use crate::output::{OutputArgs, write_pieces};
use crate::stored::{with_report, worst_of};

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
    /// Write a page for each claim into this folder, with an index
    #[arg(long, value_name = "DIR", conflicts_with_all = ["format", "output", "update", "check"])]
    site: Option<PathBuf>,
    /// Give this many of the latest runs a page in the site, beside the current claims
    #[arg(long, value_name = "N", default_value_t = 1000, requires = "site")]
    pages: usize,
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
    let mut options = PageOptions {
        title: args.title,
        plots: args.plots,
        ..PageOptions::default()
    };
    if let Some(folder) = &args.site {
        let folder = site::Folder::open(folder)?;
        options.history = Some(Site::HISTORY.into());
        return with_report(&args.lines, &args.filter.into(), context, |report| {
            site::write(
                &Site::new(report, &options, args.pages),
                folder,
                args.worst,
                context,
            )
        });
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
                options.worst = worst.collect();
                // A device, such as /dev/stdout, has no place beside it.
                let page = args
                    .output
                    .path()
                    .filter(|path| path.is_file() || !path.exists());
                let history = page.map(|path| path.with_extension("history.html"));
                let name = history.as_ref().and_then(|path| path.file_name());
                options.history = name.map(|name| name.to_string_lossy().into_owned());
                args.output.write_pieces(report.html(&options)?, context)?;
                match history {
                    Some(path) => (report.history_html(&options)?)
                        .map_or(Ok(()), |pieces| write_pieces(&path, pieces, context)),
                    None => Ok(()),
                }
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
