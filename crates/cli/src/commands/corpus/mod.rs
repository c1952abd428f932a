//! `bench corpus`.

mod files;
mod import;
mod lint;
mod meter;

mod summary;

use benchclaim_types::text::counted;

pub use self::files::generators;
use self::summary::answer;
use crate::context::Context;
use crate::exit::Result;

#[derive(clap::Subcommand)]
#[allow(clippy::large_enum_variant, reason = "there is one, made once")]
pub enum Args {
    /// Pin the files of a folder, or the rows of a table, in corpora/NAME.toml
    Import(import::Args),
    /// Check every file against its hash
    Verify(files::VerifyArgs),
    /// Summarise the splits, groups, classes and licences
    Show(summary::Args),
    /// Get missing files from the cache, mirrors and the manifest's sources
    Fetch(files::FetchArgs),
    /// Find what would weaken a claim
    Lint(lint::Args),
    /// Add the hashes that a manifest lacks
    Pin(files::PinArgs),
}

pub fn run(args: Args, context: &Context) -> Result {
    match args {
        Args::Import(args) => import::run(&args, context),
        Args::Verify(args) => files::verify(&args, context),
        Args::Show(args) => summary::run(&args, context),
        Args::Fetch(args) => files::fetch(args, context),
        Args::Lint(args) => lint::run(&args, context),
        Args::Pin(args) => files::pin(&args, context),
    }
}
