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
mod help;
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

fn main() -> ExitCode {
    benchclaim_exec::launcher_entry();
    #[cfg(feature = "parquet")]
    refuse_damaged_parquet();
    let exit = commands::Arguments::of_process()
        .run()
        .unwrap_or_else(|failure| {
            print::error(failure.message);
            failure.exit
        });
    ExitCode::from(exit as u8)
}

/// A panic aborts this program, and the reader of Parquet panics on some damaged files. That is bad input.
#[cfg(feature = "parquet")]
fn refuse_damaged_parquet() {
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let Some(failure) = benchclaim_tasks::parquet_fault().map(exit::Failure::new) else {
            return usual(panic);
        };
        print::error(failure.message);
        std::process::exit(failure.exit as i32);
    }));
}
