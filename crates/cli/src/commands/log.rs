//! `bench log`.

use std::mem::ManuallyDrop;

use benchclaim_claim::{Entry, Filter, History, Status, Trend};
use benchclaim_report::Report;

use crate::context::Context;
use crate::exit::{Exit, Result};
use crate::filter::FilterArgs;
use crate::print;

#[derive(clap::Args)]
pub struct Args {
    /// Only the latest N lines
    #[arg(short = 'n', long, value_name = "N", conflicts_with = "trend")]
    limit: Option<usize>,
    /// Show each claim's paired ratios over time, with change points marked
    #[arg(long)]
    trend: bool,
    #[command(flatten)]
    filter: FilterArgs,
}

pub fn run(args: Args, context: &Context) -> Result {
    // The program is about to end, and freeing a long history piece by piece would only delay that.
    let history = ManuallyDrop::new(History::recall(&context.ledger())?);
    let filter = Filter::from(args.filter);
    history.problems().iter().for_each(print::warning);
    let chosen = filter.select(&history);
    let chosen = &chosen[args
        .limit
        .map_or(0, |limit| chosen.len().saturating_sub(limit))..];
    match (args.trend, context.json) {
        (true, true) => print::pieces(Report::new(&history, &filter, &[]).trends_json())?,
        (false, true) => lines(chosen, &history)?,
        _ if history.entries().is_empty() => print::note(format_args!(
            "{} has no lines yet; `bench claim` adds one.",
            context.ledger_path.display()
        )),
        _ if chosen.is_empty() => print::note("No line matches."),
        (true, false) => match Trend::all(
            &chosen
                .iter()
                .filter_map(|entry| entry.run())
                .collect::<Vec<_>>(),
        ) {
            trends if trends.is_empty() => print::note(
                "A trend needs two runs of one engine against one reference on a holdout.",
            ),
            trends => print::view(benchclaim_report::trends(&trends))?,
        },
        (false, false) => print::rows(benchclaim_report::log(chosen))?,
    }
    Ok(Exit::Yes)
}

/// The lines themselves, less any run that does not verify, whose verdict a script would believe.
fn lines(chosen: &[&Entry], history: &History) -> Result<()> {
    let sound = |entry: &&&Entry| match entry {
        Entry::Run(run) => run.status() != Status::Unverified,
        Entry::Remark(..) => true,
        _ => false,
    };
    let line = |entry: &&Entry| Ok(format!("{}\n", history.line(entry.id())?));
    print::pieces(chosen.iter().filter(sound).map(line))
}
