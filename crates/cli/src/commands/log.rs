//! `bench log`.

use std::collections::HashSet;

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
    #[arg(long, alias = "trends")]
    trend: bool,
    #[command(flatten)]
    filter: FilterArgs,
}

pub fn run(args: Args, context: &Context) -> Result {
    let (history, filter) = (
        History::read(&context.ledger(), &[])?,
        Filter::from(args.filter),
    );
    history.problems().iter().for_each(print::warning);
    let chosen = filter.select(&history);
    let chosen = &chosen[args
        .limit
        .map_or(0, |limit| chosen.len().saturating_sub(limit))..];
    match (args.trend, context.json) {
        (true, true) => print::json(&Report::new(&history, &filter, &[]).trends_json())?,
        (false, true) => lines(chosen, context)?,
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
        (false, false) => print::view(benchclaim_report::log(chosen))?,
    }
    Ok(Exit::Yes)
}

/// The lines themselves, less any run that does not verify, whose verdict a script would believe.
fn lines(chosen: &[&Entry], context: &Context) -> Result<()> {
    let sound = |entry: &&&Entry| match entry {
        Entry::Run(run) => run.status() != Status::Unverified,
        Entry::Remark(..) => true,
        Entry::Unread(..) => false,
    };
    let wanted: HashSet<_> = chosen
        .iter()
        .filter(sound)
        .map(|entry| entry.id())
        .collect();
    let lines = context.ledger().read()?.lines;
    lines
        .iter()
        .map(|(_, line)| line)
        .filter(|line| wanted.contains(&line.id()))
        .try_for_each(print::exact)
}
