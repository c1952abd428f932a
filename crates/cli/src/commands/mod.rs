//! The commands: a module each, with its `Args` and its `run`.

mod challenge;
mod claim;
#[cfg(feature = "codegen")]
mod codegen;
mod completions;
mod corpus;
mod diff;
mod gate;
mod init;
mod ledger;
mod log;
mod man;
#[cfg(feature = "codegen")]
mod model;
#[cfg(feature = "speech")]
mod normalize;
mod race;
#[cfg(feature = "repair")]
mod reference;
#[cfg(feature = "repair")]
mod repair;
#[cfg(feature = "repair")]
mod repair_load;
mod replay;
mod report;
mod schema;
mod score;
mod show;
mod sweep;
mod verify;

use clap::{CommandFactory, FromArgMatches, Parser};

use crate::context::Context;
use crate::exit::{EXIT_CODES, Result};

/// Benchmark claims that a stranger can check.
///
/// bench measures your tool against its rivals on the same inputs, judges correctness, quality, speed
/// and memory, and records the verdict in a ledger. Begin with `bench race 'COMMAND' 'RIVAL'`.
/// `bench COMMAND --help` explains a command.
#[derive(Parser)]
#[command(name = "bench", version, after_help = EXIT_CODES)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    context: Context,
}

// The help lists them in this order, under the headings in `crate::help`.
#[derive(clap::Subcommand)]
#[allow(clippy::large_enum_variant, reason = "there is one, made once")]
enum Command {
    /// Time commands against each other, and check that their outputs agree; needs no config
    Race(race::Args),
    /// Write a commented bench.toml to start from, or a whole example
    Init(init::Args),
    /// Import, fetch and check the input files that claims are made on
    #[command(subcommand)]
    Corpus(corpus::Args),
    /// Measure your tool against its rivals, judge it, and record the verdict
    Claim(claim::Args),
    /// Repeat a claim over a range of sizes or settings
    Sweep(sweep::Args),
    /// List the recorded claims
    Log(log::Args),
    /// Show one claim in full
    Show(show::Args),
    /// Compare two claims: what changed, and which inputs got worse
    Diff(diff::Args),
    /// Write a web page, a table or a badge, or update the claims in a document
    Report(report::Args),
    /// Merge, repair, sign, import and export recorded claims
    #[command(subcommand)]
    Ledger(ledger::Args),
    /// Check hashes and verdicts, of one claim or of all; runs nothing
    Verify(verify::Args),
    /// Run a recorded claim again, and say whether the result agrees
    Replay(replay::Args),
    /// Run a recorded claim again, against a rival that you set up yourself
    Challenge(challenge::Args),
    /// Say whether the recorded claims support a release of this checkout
    Gate(gate::Args),
    /// Score a file of predictions against the right answers
    Score(score::Args),
    /// Normalise text as the speech scorers do, line by line, from standard input
    #[cfg(feature = "speech")]
    Normalize(normalize::Args),
    /// Read code-generation results and problems
    #[cfg(feature = "codegen")]
    #[command(subcommand)]
    Codegen(codegen::Args),
    /// Ask a language model
    #[cfg(feature = "codegen")]
    #[command(subcommand)]
    Model(model::Args),
    /// Repair a Rholang program
    #[cfg(feature = "repair")]
    Repair(repair::Args),
    /// Measure the repair engine's cache and layers under a Zipf load
    #[cfg(feature = "repair")]
    RepairLoad(repair_load::Args),
    /// Run a built-in rival of the repair engine
    #[cfg(feature = "repair")]
    Reference(reference::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
    /// Print the manual page, or write one for every command
    Man(man::Args),
    /// Print the JSON Schema of a manifest, of bench.toml or of a ledger line
    Schema(schema::Args),
}

impl Arguments {
    /// Reads the command line, or prints the help or the fault and exits.
    pub fn of_process() -> Self {
        let mut program = crate::help::grouped(Self::command());
        let mut matches = program.get_matches_mut();
        Self::from_arg_matches_mut(&mut matches).unwrap_or_else(|it| it.format(&mut program).exit())
    }

    pub fn run(self) -> Result {
        let context = &self.context;
        match self.command {
            Command::Race(args) => race::run(args, context),
            Command::Init(args) => init::run(args, context),
            Command::Corpus(args) => corpus::run(args, context),
            Command::Claim(args) => claim::run(args, context),
            Command::Sweep(args) => sweep::run(args, context),
            Command::Verify(args) => verify::run(args, context),
            Command::Gate(args) => gate::run(args, context),
            Command::Replay(args) => replay::run(args, context),
            Command::Challenge(args) => challenge::run(args, context),
            Command::Log(args) => log::run(args, context),
            Command::Show(args) => show::run(args, context),
            Command::Diff(args) => diff::run(args, context),
            Command::Report(args) => report::run(args, context),
            Command::Ledger(args) => ledger::run(args, context),
            #[cfg(feature = "repair")]
            Command::Reference(args) => reference::run(args, context),
            #[cfg(feature = "repair")]
            Command::Repair(args) => repair::run(args, context),
            #[cfg(feature = "repair")]
            Command::RepairLoad(args) => repair_load::run(args, context),
            Command::Score(args) => score::run(args, context),
            #[cfg(feature = "codegen")]
            Command::Codegen(args) => codegen::run(args, context),
            #[cfg(feature = "codegen")]
            Command::Model(args) => model::run(args, context),
            #[cfg(feature = "speech")]
            Command::Normalize(args) => normalize::run(args, context),
            Command::Schema(args) => schema::run(&args),
            Command::Completions(args) => completions::run(&args, Self::command()),
            Command::Man(args) => man::run(&args, Self::command(), context),
        }
    }
}
