//! `bench gate`. It reads and hashes, and runs only the tools' version commands.

use std::path::PathBuf;

use benchclaim_report::ReleaseReport;
use benchclaim_runner::{ReleaseOptions, Runner};
use benchclaim_types::Nanos;
use serde_json::json;

use crate::context::Context;
use crate::exit::{Exit, Failure, Result};
use crate::progress::Progress;

#[derive(clap::Args)]
pub struct Args {
    /// Know the engine by the source tree, for builds that are not reproducible
    #[arg(long)]
    by_source: bool,
    /// The greatest age of a claim, such as 30d
    #[arg(long, value_name = "DURATION")]
    max_age: Option<Nanos>,
    /// How many imported replays by different people must agree
    #[arg(long, value_name = "N")]
    replays: Option<usize>,
    /// Trust only what a key in this file vouches for. It is read as it is at --base
    #[arg(long, value_name = "FILE", requires = "base")]
    allowed_signers: Option<PathBuf>,
    /// The git ref that the change is based on. Trusted signers are read from it, and not from the change
    #[arg(long, value_name = "REF")]
    base: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result {
    let (config, project, ledger) = (context.config()?, context.project()?, context.ledger());
    let options = ReleaseOptions {
        by_source: args.by_source,
        max_age: args.max_age,
        replays: args.replays.unwrap_or(0),
        allowed_signers: args.allowed_signers,
        base: args.base,
    };
    context.whole_history().map_err(Failure::new)?;
    let (mut runner, mut report) = (Runner::new(&project, &ledger), ReleaseReport::default());
    runner.watcher = &|event| Progress::new().watch(event);
    for (needed, support) in runner.release(&config, &options)? {
        let engine = needed.plan.engine().filter(|_| needed.names_engine);
        let command = context.claim_command(&needed.manifest, engine.map(|it| &*it.spec.name));
        let unhashed = needed.unhashed.map(|why| why.to_string());
        report.add(&needed.plan, support, command, unhashed);
    }
    let ok = report.may_go();
    crate::job_summary::add(|| report.markdown());
    context.answer(&json!({ "ok": ok, "requirements": report }), report.text())?;
    Ok(if ok { Exit::Yes } else { Exit::No })
}
