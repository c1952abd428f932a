//! `bench diff`.

use benchclaim_claim::{Entry, History, Outline, Run};
use benchclaim_ledger::Line;
use benchclaim_report::Diff;

use crate::context::{Context, record_of};
use crate::exit::{Exit, Failure, Result};
use crate::print;
use crate::stored::{Telling, clips_of};

#[derive(clap::Args)]
pub struct Args {
    /// The earlier line: an id or its prefix, a file that holds one line, or -
    was: String,
    /// The later line
    now: String,
    /// Show at most this many of the clips that got worse
    #[arg(long, value_name = "N", default_value_t = 10)]
    clips: usize,
}

pub fn run(args: Args, context: &Context) -> Result {
    let lines = [context.line(&args.was)?, context.line(&args.now)?];
    let history = History::read(&context.ledger(), &lines)?;
    let (was, now) = (&run_of(&lines[0], &history)?, &run_of(&lines[1], &history)?);
    let mut diff = Diff::between(was, now);
    if let Err(why) = compare_clips(&mut diff, was, now, context) {
        print::warning(format_args!("clips are not compared: {why}"));
    }
    if context.json {
        print::json(&diff)?;
    } else {
        print::view(diff.text(args.clips))?;
    }
    Ok(Exit::Yes)
}

fn run_of(line: &Line, history: &History) -> Result<Run> {
    let id = line.id().short();
    match history.get(line.id()).and_then(Entry::run) {
        Some(Outline {
            refutation: Some(why),
            ..
        }) => Err(Failure::of(
            true,
            format_args!("line {id} does not verify: {why}"),
        )),
        Some(run) => Ok(history.load(run)?),
        None => record_of(line).and(Err(Failure::new(format_args!("line {id} records no run")))),
    }
}

/// Pairs the engines with each other, and any other tool with its namesake.
fn compare_clips(
    diff: &mut Diff,
    was: &Run,
    now: &Run,
    context: &Context,
) -> std::result::Result<(), String> {
    let scoring = |run: &Run| {
        (
            run.record.plan.corpus.task.clone(),
            run.record.evidence.metric.clone(),
        )
    };
    if scoring(was) != scoring(now) {
        return Err("the two lines have different tasks or metrics".into());
    }
    let earlier = clips_of(was, context, usize::MAX, Telling::Briefly)?;
    for tool in clips_of(now, context, usize::MAX, Telling::Wholly)? {
        let name = was
            .engine()
            .filter(|_| now.engine() == Some(&tool.tool))
            .unwrap_or(&tool.tool);
        if let Some(before) = earlier.iter().find(|before| before.tool == name) {
            diff.compare_clips(before, tool);
        }
    }
    Ok(())
}
