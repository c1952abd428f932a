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

use clap::{CommandFactory, Parser};

use crate::context::Context;
use crate::exit::{EXIT_CODES, Result};

/// Benchmark claims that a stranger can check.
///
/// bench runs an engine against reference tools on hash-pinned data, judges correctness, quality,
/// speed and footprint, and appends the verdict to a ledger. Begin with `bench race`, or with `bench init`.
#[derive(Parser)]
#[command(name = "bench", version, after_help = EXIT_CODES)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    context: Context,
}

#[derive(clap::Subcommand)]
#[allow(clippy::large_enum_variant, reason = "there is one, made once")]
enum Command {
    /// Time commands against each other, and check that their outputs agree; needs no config
    Race(race::Args),
    /// Write a commented bench.toml, or a whole example, and the git settings for the ledger
    Init(init::Args),
    /// Pin, check and describe the data that claims are made on
    #[command(subcommand)]
    Corpus(corpus::Args),
    /// Measure an engine against references, judge it, and append the verdict
    Claim(claim::Args),
    /// Run a claim over values of a parameter or of a clip property
    Sweep(sweep::Args),
    /// Check one line or the whole ledger; runs nothing
    Verify(verify::Args),
    /// Run a line's claim again, and say whether the result agrees
    Replay(replay::Args),
    /// Run a line's claim again against a rival that you set up yourself
    Challenge(challenge::Args),
    /// Say whether the ledger supports a release of this checkout
    Gate(gate::Args),
    /// List the ledger's lines
    Log(log::Args),
    /// Show one line in full
    Show(show::Args),
    /// Compare two lines: what was changed, the figures, and the clips that got worse
    Diff(diff::Args),
    /// Write a page, a table or a badge, or keep the claims in a document true
    Report(report::Args),
    /// Merge, repair, sign, import and export lines
    #[command(subcommand)]
    Ledger(ledger::Args),
    /// Repair a Rholang program
    #[cfg(feature = "repair")]
    Repair(repair::Args),
    /// Measure the repair engine's cache and layers under a Zipf load
    #[cfg(feature = "repair")]
    RepairLoad(repair_load::Args),
    /// Run a built-in rival of the repair engine
    #[cfg(feature = "repair")]
    Reference(reference::Args),
    /// Score predictions against truth, with no run
    Score(score::Args),
    /// Read code-generation results and problems
    #[cfg(feature = "codegen")]
    #[command(subcommand)]
    Codegen(codegen::Args),
    /// Ask a language model
    #[cfg(feature = "codegen")]
    #[command(subcommand)]
    Model(model::Args),
    /// Normalise text as the speech scorers do, line by line, from standard input
    #[cfg(feature = "speech")]
    Normalize(normalize::Args),
    /// Print the JSON Schema of a manifest, of bench.toml or of a ledger line
    Schema(schema::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
    /// Print the manual page, or write one for every command
    Man(man::Args),
}

impl Arguments {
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
