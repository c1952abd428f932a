//! `bench claim`.

mod pinning;
mod spread;

use std::path::{Path, PathBuf};

use benchclaim_corpus::{Corpus, Split};
use benchclaim_ledger::Line;
use benchclaim_runner::{Choice, Merge};
use benchclaim_types::{Nanos, fs};
use clap::value_parser;

use super::ledger::SignArgs;
use crate::context::Context;
use crate::exit::{Exit, Failure, Result};
use crate::options::TaskOptions;
use crate::print;

/// The version of what `--output` writes.
const SCHEMA_VERSION: u32 = 1;

#[derive(clap::Args)]
pub struct Args {
    /// The corpus's manifest
    #[arg(long, value_name = "MANIFEST")]
    corpus: PathBuf,
    /// Judge, and write nothing to the ledger
    #[arg(long, conflicts_with = "sign")]
    no_append: bool,
    /// Also write the line to this file, as indented JSON
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Go on from the last run of this claim that was stopped, keeping its finished rounds
    #[arg(long, conflicts_with = "no_append")]
    resume: bool,
    /// Do not run the tools' setup commands, since they are built already
    #[arg(long, requires = "shard")]
    skip_setup: bool,
    #[command(flatten)]
    spread: spread::SpreadArgs,
    #[command(flatten)]
    sign: SignArgs,
    #[command(flatten)]
    choice: ChoiceArgs,
}

/// The flags that shape a plan.
#[derive(clap::Args)]
pub struct ChoiceArgs {
    /// The tool that the claim is about [default: the task's only engine]
    #[arg(long, value_name = "NAME")]
    engine: Option<String>,
    /// Measure the references alone, as a baseline that claims nothing
    #[arg(long, conflicts_with = "engine")]
    no_engine: bool,
    /// A tool to compare with; repeat for more [default: all of the task's references]
    #[arg(long = "reference", value_name = "NAME")]
    references: Vec<String>,
    /// A `[[model]]` to ask; repeat for more. Each is paired with each language, and the first pair is the engine
    #[arg(long = "model", value_name = "NAME", value_delimiter = ',', conflicts_with_all = ["engine", "references"])]
    models: Vec<String>,
    /// A language for the models to write; repeat for more
    #[arg(long = "language", value_name = "NAME", value_delimiter = ',', conflicts_with_all = ["engine", "references"])]
    languages: Vec<String>,
    /// How many answers a model gives to each problem [default: 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=10_000))]
    samples: Option<u32>,
    /// How many tries a model has at each answer, seeing its error after each [default: 1]
    #[arg(long, value_name = "N")]
    attempts: Option<std::num::NonZeroU32>,
    /// Also build the engine at this git ref, and hold today's to it
    #[arg(long, value_name = "REF", conflicts_with = "no_engine")]
    baseline: Option<String>,
    /// The judge, for a task that needs one
    #[arg(long, value_name = "NAME")]
    judge: Option<String>,
    /// `train` is for tuning, and can never hold as a claim [default: holdout]
    #[arg(long)]
    split: Option<Split>,
    /// Run this clip alone; repeat for more. Such a run can never hold as a claim
    #[arg(long = "clip", visible_alias = "problem", value_name = "ID")]
    clips: Vec<String>,
    /// Run exactly this many rounds, and judge them at the end
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=100_000))]
    rounds: Option<u32>,
    /// Stop the rounds after this long, such as 90s or 10m
    #[arg(long, value_name = "DURATION")]
    budget: Option<Nanos>,
    /// Untimed passes before the rounds; memory is taken in these [default: 1]
    #[arg(long, alias = "warmup", value_name = "N", value_parser = value_parser!(u32).range(1..=1000))]
    warmups: Option<u32>,
    /// Draw the order of rounds, the bootstrap samples and models' answers from this number [default: a random one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Run the tools as a replay does: no network, no home folder, no truths
    #[arg(long)]
    confined: bool,
    #[command(flatten)]
    pinning: pinning::PinningArgs,
    #[command(flatten)]
    options: TaskOptions,
}

impl ChoiceArgs {
    pub fn into_choice(self) -> Choice {
        let mut choice = Choice::default();
        choice.engine = self.engine;
        choice.no_engine = self.no_engine;
        choice.references = self.references;
        choice.baseline = self.baseline;
        choice.judge = self.judge;
        choice.split = self.split;
        choice.only = Some(self.clips).filter(|clips| !clips.is_empty());
        choice.options = self.options.to_map();
        choice.options.extend(
            self.samples
                .map(|samples| ("samples".into(), samples.into())),
        );
        choice.models = self.models;
        choice.languages = self.languages;
        choice.attempts = self.attempts;
        choice.rounds = self.rounds;
        choice.budget = self.budget;
        choice.warmups = self.warmups;
        choice.seed = self.seed;
        choice.pinning = self.pinning.into();
        choice.confined = self.confined;
        choice
    }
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
        match (slurm, args.spread.merge.as_slice()) {
            (Some(slurm), _) => runner.claim_on_slurm(&config, &corpus, &choice, &slurm),
            (None, []) => runner.claim(&config, &corpus, &choice),
            (None, shards) => runner.merge(Merge::read(shards)?, &corpus),
        }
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
    if context.json {
        print::exact(&line)?;
    } else {
        print::view(benchclaim_report::summary(
            record,
            (!args.no_append).then(|| line.id()),
            record.attempt,
        ))?;
    }
    written.transpose()?;
    Ok(record.verdict.outcome.into())
}

/// Writes `line` indented. The version lies outside its id, so the file still verifies.
fn write_result(line: &Line, path: &Path) -> Result<()> {
    let mut result: serde_json::Value = serde_json::from_str(&line.to_string())?;
    result["schema_version"] = SCHEMA_VERSION.into();
    fs::write_atomic(path, format!("{result:#}\n").as_bytes()).map_err(Failure::io(path))
}
