//! The `bench` command: arguments, progress and exit codes. The work is done by the libraries.

mod commands;
mod context;
mod exit;
mod filter;
mod job_summary;
mod options;
mod print;
mod progress;
mod running;
#[cfg(any(feature = "codegen", feature = "repair"))]
mod serve;
mod task_context;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::Command;
use crate::context::Context;

const EXIT_CODES: &str = "\
Exit codes:
  0  yes: the claim holds, the ledger is intact, the replay agrees, the release may go
  1  no: a gate failed, the replay disagrees, the release is blocked
  2  the job could not be done: bad arguments or input
  3  undecided: no gate failed, but one was skipped or inconclusive
  4  integrity: a ledger, corpus or evidence file is not what its hash says";

/// Benchmark claims that a stranger can check.
///
/// bench runs an engine against reference tools on hash-pinned data, judges correctness, quality,
/// speed and footprint, and appends the verdict to a ledger. Begin with `bench init`.
#[derive(Parser)]
#[command(name = "bench", version, after_help = EXIT_CODES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    context: Context,
}

fn main() -> ExitCode {
    benchclaim_exec::launcher_entry();
    let Arguments { command, context } = Arguments::parse();
    let exit = command
        .run(&context)
        .unwrap_or_else(|failure| failure.report());
    ExitCode::from(exit as u8)
}
