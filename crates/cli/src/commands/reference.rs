//! `bench reference`: the rivals of the repair engine that are built in.

use std::io;
use std::path::PathBuf;

use benchclaim_tasks::repair::{Speller, cpct};
use benchclaim_types::fs::read_encoded;
use serde_json::json;

use crate::context::Context;
use crate::exit::{Exit, Failure, Result};
use crate::options::EncodingFlag;
use crate::print;
use crate::serve::serve;

#[derive(clap::Args)]
pub struct Args {
    name: Name,
    /// Print the repair of this program [default: answer the serve protocol]
    file: Option<PathBuf>,
    #[command(flatten)]
    encoding: EncodingFlag,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Name {
    /// Leaves the program as it is
    Identity,
    /// CPCT+ error recovery, from lrpar
    Cpct,
    /// The spellbook spell checker, given the language's words
    Spellbook,
    /// The same with aspell, which must be installed
    Aspell,
    /// The same with hunspell, which must be installed
    Hunspell,
}

impl Name {
    fn candidates(self, source: &str) -> io::Result<Vec<String>> {
        match self {
            Self::Identity => Ok(vec![source.into()]),
            Self::Cpct => Ok(cpct(source)),
            Self::Spellbook => Speller::Spellbook.repair(source),
            Self::Aspell => Speller::Aspell.repair(source),
            Self::Hunspell => Speller::Hunspell.repair(source),
        }
    }
}

pub fn run(args: Args, context: &Context) -> Result {
    let (name, encoding) = (args.name, args.encoding.get());
    let Some(file) = args.file else {
        return serve(encoding, |source| {
            Ok(json!({"candidates": name.candidates(source)?}))
        });
    };
    let candidates = read_encoded(&file, encoding).and_then(|source| name.candidates(&source));
    let candidates = candidates.map_err(Failure::io(&file))?;
    match candidates.first() {
        Some(best) if !context.json => print::exact(best.strip_suffix('\n').unwrap_or(best))?,
        _ => print::json(&json!({ "candidates": candidates }))?,
    }
    Ok(Exit::Yes)
}
