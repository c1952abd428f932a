//! `bench claim`.

mod spread;

use std::path::{Path, PathBuf};

use benchclaim_corpus::{Corpus, FetchOptions};
use benchclaim_ledger::Line;
use benchclaim_runner::Merge;
use benchclaim_types::fs;

use crate::choice::ChoiceArgs;
use crate::context::Context;
use crate::exit::{Exit, Failure, Result};
use crate::print;
use crate::signing::SignArgs;

/// The version of what `--output` writes.
const SCHEMA_VERSION: u32 = 1;

const EXAMPLES: &str = "\
Examples:
  bench claim --corpus corpora/mine.toml
  bench claim --corpus corpora/mine.toml --baseline main --no-append

A claim exits 0 if it holds, 1 if it fails, 3 if it is undecided, and 2 if it could not be run.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The file that `bench corpus import` wrote, such as corpora/mine.toml
    #[arg(long, value_name = "MANIFEST")]
    corpus: PathBuf,
    /// Give the verdict without recording it in the ledger
    #[arg(long, conflicts_with = "sign")]
    no_append: bool,
    /// Also write the recorded result to this file, as indented JSON
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Continue an interrupted claim, keeping its finished rounds
    #[arg(long, conflicts_with = "no_append")]
    resume: bool,
    /// Do not run the tools' setup commands, since they are built already
    #[arg(long, help_heading = spread::HEADING, requires = "shard")]
    skip_setup: bool,
    /// Before recording, run the claim once more in a clean checkout, as a stranger would
    #[arg(long, conflicts_with = "shard")]
    rehearse: bool,
    #[command(flatten)]
    spread: spread::SpreadArgs,
    #[command(flatten)]
    sign: SignArgs,
    #[command(flatten)]
    choice: ChoiceArgs,
}

pub fn run(args: Args, context: &Context) -> Result {
    let (config, corpus) = (context.config()?, Corpus::open(&args.corpus)?);
    let mut choice = args.choice.into_choice();
    (choice.resume, choice.skip_setup) = (args.resume, args.skip_setup);
    if let Some(path) = &args.output {
        context.check_output(path, Some(&args.corpus))?;
    }
    let signer = args.sign.proven_signer()?;
    if let Some(shard) = args.spread.shard {
        let path = args.output.unwrap_or_else(|| shard.file_name().into());
        context.with_runner(true, |runner| {
            runner.shard(&config, &corpus, &choice, shard, &path)
        })?;
        print::note(format_args!("Wrote shard {shard} to {}.", path.display()));
        if context.json {
            print::exact(serde_json::json!({ "shard": shard, "file": path.to_string_lossy() }))?;
        }
        return Ok(Exit::Yes);
    }
    let slurm = args.spread.slurm()?;
    let mut finished = context.with_runner(!args.no_append, |runner| {
        let mut finished = match (slurm, args.spread.merge.as_slice()) {
            (Some(slurm), _) => runner.claim_on_slurm(&config, &corpus, &choice, &slurm),
            (None, []) => runner.claim(&config, &corpus, &choice),
            (None, shards) => runner.merge(Merge::read(shards)?, &corpus),
        }?;
        if args.rehearse {
            // With no cache, each source must really deliver.
            let fetch = FetchOptions {
                generators: super::corpus::generators(),
                ..FetchOptions::default()
            };
            runner.rehearse(&mut finished, fetch);
        }
        Ok(finished)
    })?;
    let line = match args.no_append {
        true => Line::seal(finished.record.kind(), &[], finished.record.fields()?)
            .map_err(Failure::new)?,
        false => context.append(&mut finished, signer.as_ref())?,
    };
    let record = &finished.record;
    let written = args.output.map(|path| write_result(&line, &path));
    if record.evidence.interrupted && !args.no_append {
        print::note("To go on from here, run the same command with --resume.");
    }
    crate::job_summary::add_run(&line, record.attempt, !args.no_append);
    let id = (!args.no_append).then(|| line.id());
    context.tell(&line, record, |it| {
        benchclaim_report::summary(it, id, it.attempt)
    })?;
    written.transpose()?;
    Ok(match record.verdict.outcome.into() {
        Exit::Yes if args.rehearse && !record.rehearsed => Exit::Undecided,
        exit => exit,
    })
}

/// Writes `line` indented. The version lies outside its id, so the file still verifies.
fn write_result(line: &Line, path: &Path) -> Result<()> {
    let mut result = line.to_value();
    result["schema_version"] = SCHEMA_VERSION.into();
    fs::write_atomic(path, format!("{result:#}\n").as_bytes()).map_err(Failure::io(path))
}
