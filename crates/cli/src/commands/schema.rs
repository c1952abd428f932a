//! `bench schema`. A test generates the files from the types that read what they describe.

use crate::exit::{Exit, Result};
use crate::print;

#[derive(clap::Args)]
pub struct Args {
    /// What the schema describes
    of: Subject,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Subject {
    /// A corpus's manifest
    Manifest,
    /// bench.toml
    Config,
    /// One line of a ledger
    Line,
}

pub fn run(args: &Args) -> Result {
    let schema = match args.of {
        Subject::Manifest => include_str!("../../schemas/manifest.json"),
        Subject::Config => include_str!("../../schemas/config.json"),
        Subject::Line => include_str!("../../schemas/line.json"),
    };
    print::exact(schema.trim_end())?;
    Ok(Exit::Yes)
}
