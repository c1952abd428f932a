//! `bench ledger`.

mod bundle;
mod export;
mod import;
mod remark;
mod upkeep;

use crate::context::Context;
use crate::exit::Result;

#[derive(clap::Subcommand)]
pub enum Args {
    /// Add the lines of other copies; with none, resolve git's conflict markers
    Merge(upkeep::MergeArgs),
    /// Set torn and unreadable lines aside, losing no byte
    Repair,
    /// Bring back the lines that git's history has and the file has lost, with their evidence
    Restore,
    /// Write what the ledger holds now, for `verify --since` to compare with later
    Checkpoint(upkeep::CheckpointArgs),
    /// Withdraw a line without removing it
    Retract(remark::RetractArgs),
    /// Vouch for lines with an SSH key
    Attest(remark::AttestArgs),
    /// Put a line and all that its replay needs into one file
    Bundle(bundle::Args),
    /// Take in somebody else's replays and challenges, or another tool's records
    Import(import::Args),
    /// Write claims in another tool's format
    Export(export::Args),
}

pub fn run(args: Args, context: &Context) -> Result {
    match args {
        Args::Merge(args) => upkeep::merge(args, context),
        Args::Repair => upkeep::repair(context),
        Args::Restore => upkeep::restore(context),
        Args::Checkpoint(args) => upkeep::checkpoint(args, context),
        Args::Retract(args) => remark::retract(args, context),
        Args::Attest(args) => remark::attest(args, context),
        Args::Bundle(args) => bundle::run(args, context),
        Args::Import(args) => import::run(args, context),
        Args::Export(args) => export::run(args, context),
    }
}
