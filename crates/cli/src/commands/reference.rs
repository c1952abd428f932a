//! `bench reference`: the rivals of the repair engine that are built in.

use std::io;
use std::path::PathBuf;

use benchclaim_cpct::cpct;
use benchclaim_tasks::repair::{Dialect, Speller, error_line};
use benchclaim_types::fs::read_encoded;
use serde_json::{Value, json};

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
    /// An LR parser, which repairs nothing and names the line of the first syntax error
    Parser,
    /// CPCT+ error recovery, from lrpar, with RChain's grammar
    Cpct,
    /// The same with today's grammar
    CpctF1r3fly,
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
            Self::Identity | Self::Parser => Ok(vec![source.into()]),
            Self::Cpct => Ok(cpct(Dialect::Rchain, source)),
            Self::CpctF1r3fly => Ok(cpct(Dialect::F1r3fly, source)),
            Self::Spellbook => Speller::Spellbook.repair(source),
            Self::Aspell => Speller::Aspell.repair(source),
            Self::Hunspell => Speller::Hunspell.repair(source),
        }
    }

    fn answer(self, source: &str) -> io::Result<Value> {
        let mut answer = json!({"candidates": self.candidates(source)?});
        if matches!(self, Self::Parser) {
            answer["line"] = error_line(source).into();
        }
        Ok(answer)
    }
}

pub fn run(args: Args, context: &Context) -> Result {
    let (name, encoding) = (args.name, args.encoding.get());
    let Some(file) = args.file else {
        return serve(encoding, |source| name.answer(source));
    };
    let answer = read_encoded(&file, encoding).and_then(|source| name.answer(&source));
    let answer = answer.map_err(Failure::io(&file))?;
    match answer["candidates"][0].as_str() {
        Some(best) if !context.json => print::exact(best.strip_suffix('\n').unwrap_or(best))?,
        _ => print::json(&answer)?,
    }
    Ok(Exit::Yes)
}
