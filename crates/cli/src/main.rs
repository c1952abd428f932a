//! The `bench` command: arguments, progress and exit codes. The work is done by the libraries.
//!
//! Each module of `commands` has a command's flags, calls a library, and prints what comes back. The
//! modules beside it are what commands share: the `context` of global flags, groups of flags such as
//! `choice` and `filter`, the two streams in `print`, and the errors in `exit`.
//!
//! Start reading at `commands/mod.rs`, and then `commands/claim.rs`.

mod choice;
mod commands;
mod context;
mod exit;
mod filter;
mod job_summary;
mod options;
mod output;
mod print;
mod progress;
mod running;
#[cfg(any(feature = "codegen", feature = "repair"))]
mod serve;
mod signing;
mod stored;
mod task_context;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    benchclaim_exec::launcher_entry();
    let exit = commands::Arguments::parse()
        .run()
        .unwrap_or_else(|failure| {
            print::error(failure.message);
            failure.exit
        });
    ExitCode::from(exit as u8)
}
