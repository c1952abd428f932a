//! `bench corpus`.

mod files;
mod import;
mod lint;
mod meter;
mod reimport;
mod summary;

use benchclaim_corpus::{Corpus, Generator};
use benchclaim_types::text::counted;

use crate::context::Context;
use crate::exit::{Exit, Result};
use crate::print;

#[derive(clap::Subcommand)]
#[allow(clippy::large_enum_variant, reason = "there is one, made once")]
pub enum Args {
    /// Pin the files of a folder in corpora/NAME.toml; copies nothing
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

/// The generators that a manifest's sources may name.
pub fn generators() -> Vec<&'static dyn Generator> {
    vec![
        #[cfg(feature = "repair")]
        &benchclaim_rholang::Generator,
    ]
}

/// Prints a result in the form that was asked for.
fn answer(context: &Context, lines: &[String], json: &serde_json::Value) -> Result {
    if context.json {
        print::json(json)?;
    } else if !lines.is_empty() {
        // Escaped one by one, so that a line end in a name cannot pass for a new line of ours.
        let lines: Vec<_> = lines
            .iter()
            .map(|line| benchclaim_types::text::printable(line))
            .collect();
        print::text(lines.join("\n"))?;
    }
    Ok(Exit::Yes)
}

fn warned(corpus: Corpus) -> Corpus {
    corpus.warnings().iter().for_each(print::warning);
    corpus
}
