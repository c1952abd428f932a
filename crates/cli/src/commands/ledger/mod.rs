//! `bench ledger`, and the flags that other commands take for signatures and history.

mod bundle;
mod export;
pub mod git;
mod import;
mod remark;
mod sqlite;
pub mod trust;
mod upkeep;

use std::io::Write;
use std::path::{Path, PathBuf};

use benchclaim_ledger::{LedgerError, Signer};
use benchclaim_report::Piece;
use benchclaim_types::fs::Replacement;
use benchclaim_types::text::counted;
use chrono::{SecondsFormat, Utc};

use crate::context::Context;
use crate::exit::{Failure, Result};
use crate::print;

#[derive(clap::Subcommand)]
pub enum Args {
    /// Add the lines of other copies; with none, resolve git's conflict markers
    Merge(upkeep::MergeArgs),
    /// Set torn and unreadable lines aside, losing no byte
    Repair,
    /// Write what the ledger holds now, for `verify --since` to compare with later
    Checkpoint(upkeep::CheckpointArgs),
    /// Withdraw a line without removing it
    Retract(remark::RetractArgs),
    /// Vouch for lines with an SSH key
    Attest(remark::AttestArgs),
    /// Put a line and all that its replay needs into one file
    Bundle(bundle::Args),
    /// Take in somebody else's replay lines, or another tool's records
    Import(import::Args),
    /// Write claims in another tool's format
    Export(export::Args),
}

pub fn run(args: Args, context: &Context) -> Result {
    match args {
        Args::Merge(args) => upkeep::merge(args, context),
        Args::Repair => upkeep::repair(context),
        Args::Checkpoint(args) => upkeep::checkpoint(args, context),
        Args::Retract(args) => remark::retract(args, context),
        Args::Attest(args) => remark::attest(args, context),
        Args::Bundle(args) => bundle::run(args, context),
        Args::Import(args) => import::run(args, context),
        Args::Export(args) => export::run(args, context),
    }
}

#[derive(clap::Args)]
pub struct SignArgs {
    /// Sign with this SSH key: a private key, or the public half of one in ssh-agent
    #[arg(long, value_name = "KEY")]
    sign: Option<PathBuf>,
}

impl SignArgs {
    fn signer(&self) -> Option<Signer> {
        self.sign.as_ref().map(Signer::new)
    }

    /// The signer, once it has shown that it can sign. For use before a long run.
    pub fn proven_signer(&self) -> Result<Option<Signer>> {
        let signer = self.signer();
        signer
            .as_ref()
            .map(Signer::probe)
            .transpose()
            .map_err(LedgerError::from)?;
        Ok(signer)
    }
}

#[derive(clap::Args)]
pub struct OutputArgs {
    /// Write to this file [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl OutputArgs {
    /// The file, unless the data goes to standard output.
    pub fn path(&self) -> Option<&Path> {
        self.output
            .as_deref()
            .filter(|path| *path != Path::new("-"))
    }

    /// Writes data, and a line end.
    pub fn write(&self, data: impl std::fmt::Display, context: &Context) -> Result<()> {
        self.write_pieces([Ok(format!("{data}\n"))].into_iter(), context)
    }

    /// Writes long data as it is made.
    pub fn write_pieces(
        &self,
        mut pieces: impl Iterator<Item = Piece>,
        context: &Context,
    ) -> Result<()> {
        let Some(path) = self.path() else {
            return print::pieces(pieces);
        };
        write_file(path, context, |file| {
            pieces
                .try_for_each(|piece| file.write_all(piece?.as_bytes()).map_err(Failure::io(path)))
        })
    }
}

/// Replaces a file in one step by what `fill` writes, unless it is the ledger or the config.
fn write_file(
    path: &Path,
    context: &Context,
    fill: impl FnOnce(&mut Replacement) -> Result<()>,
) -> Result<()> {
    context.check_output(path, None)?;
    let mut file = Replacement::of(path).map_err(Failure::io(path))?;
    fill(&mut file)?;
    file.commit().map_err(Failure::io(path))?;
    print::note(format_args!("Wrote {}", path.display()));
    Ok(())
}

/// The `time` of a new line.
fn now() -> String {
    Utc::now().to_rfc3339_opts(SecondsFormat::Secs, true)
}
