//! `bench log`.

use benchclaim_claim::Remarks;

use crate::context::Context;
use crate::exit::{Exit, Result};
use crate::print;

#[derive(clap::Args)]
pub struct Args {
    /// Only the latest N lines
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
}

pub fn run(args: Args, context: &Context) -> Result {
    let contents = context.ledger().read()?;
    contents.problems.iter().for_each(print::warning);
    let all = || contents.lines.iter().map(|(_, line)| line);
    let mut chosen = all().skip(
        args.limit
            .map_or(0, |limit| contents.lines.len().saturating_sub(limit)),
    );
    if context.json {
        chosen.try_for_each(print::exact)?;
    } else if contents.lines.is_empty() {
        print::note(format_args!(
            "{} has no lines yet; `bench claim` adds one.",
            context.ledger_path.display()
        ));
    } else {
        print::view(benchclaim_report::log(chosen, &Remarks::among(all())))?;
    }
    Ok(Exit::Yes)
}
