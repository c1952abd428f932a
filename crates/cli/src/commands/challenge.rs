//! `bench challenge`.

use benchclaim_runner::Consent;

use super::replay;
use crate::context::{Context, record_of, require_sound};
use crate::exit::{Exit, Failure, Result};
use crate::print;

#[derive(clap::Args)]
pub struct Args {
    /// Your rival, by its name in your bench.toml; repeat for more
    #[arg(long = "reference", value_name = "NAME", required = true)]
    references: Vec<String>,
    #[command(flatten)]
    replay: replay::Args,
}

pub fn run(
    Args {
        references,
        replay: args,
    }: Args,
    context: &Context,
) -> Result {
    let line = context.line(&args.line)?;
    require_sound(&line)?;
    let original = record_of(&line)?;
    if !context.config_path.exists() {
        return Err(Failure::new(format_args!(
            "{}: there is no such file; describe your rival there, as\n\n[[reference]]\nname = {:?}\ntask = {:?}\ncommand = [\"PROGRAM\", \"{{input}}\"]",
            context.config_path.display(),
            references[0],
            original.plan.corpus.task,
        )));
    }
    let plan = (context.config()?).challenge(&context.project()?, &original, &references)?;
    let consent = Consent::of_challenge(line.id(), &plan);
    let Some((options, signer)) = args.agreed(&consent, &plan, context)? else {
        return Ok(Exit::Yes);
    };
    let mut finished = context.with_runner(true, |runner| {
        runner.challenge(line.id(), &original, &plan, &options)
    })?;
    let appended = context.append(&mut finished, signer.as_ref())?;
    let record = &finished.record;
    crate::job_summary::add_run(&appended, None, true);
    context.tell(&appended, record, |it| {
        benchclaim_report::summary(it, Some(appended.id()), None)
            + &benchclaim_report::challenged(it, Some(&original))
    })?;
    if !context.json {
        print::note(format_args!(
            "Send the claim's author what `bench show {} --json` prints. `bench ledger import` takes it.",
            appended.id().short()
        ));
    }
    Ok(record.verdict.outcome.into())
}
