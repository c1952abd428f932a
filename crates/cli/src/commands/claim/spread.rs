//! The flags that spread a claim over several machines.

use std::ffi::OsString;

use benchclaim_runner::{MOST_SHARDS, Shard, Slurm};
use clap::value_parser;

use crate::choice::ChoiceArgs;
use crate::context::this_program;
use crate::exit::Result;

pub const HEADING: &str = "Shards and clusters";

/// The flags that concern the submitting process alone, with a value and without.
const OWN_WITH_VALUE: [&str; 6] = [
    "--executor",
    "--shards",
    "--retries",
    "--sbatch",
    "--output",
    "--sign",
];
const OWN_SWITCHES: [&str; 4] = ["--json", "--no-append", "--resume", "--skip-setup"];

/// Every flag that shapes a run. A merge runs nothing, and must not seem to have heeded one.
fn not_with_merge() -> Vec<clap::Id> {
    let choice = <ChoiceArgs as clap::Args>::augment_args(clap::Command::new("claim"));
    let flags = choice.get_arguments().map(|flag| flag.get_id().clone());
    flags.chain(["executor".into(), "resume".into()]).collect()
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Executor {
    Slurm,
}

#[derive(clap::Args)]
pub struct SpreadArgs {
    /// Measure only shard I of N, and write it to --output [default: shard-I-of-N.json]
    #[arg(long, help_heading = HEADING, value_name = "I/N", conflicts_with_all = ["executor", "merge", "sign", "no_append"])]
    pub shard: Option<Shard>,
    /// Run nothing: judge these shard files, or folders of them, by the plan that they hold
    #[arg(long, help_heading = HEADING, value_name = "PATH", num_args = 1.., conflicts_with_all = not_with_merge())]
    pub merge: Vec<std::path::PathBuf>,
    /// Run the claim in shards on a cluster, and merge them
    #[arg(long, help_heading = HEADING)]
    executor: Option<Executor>,
    /// How many shards the cluster runs [default: 4]
    #[arg(long, help_heading = HEADING, value_name = "N", requires = "executor", value_parser = value_parser!(u32).range(1..=i64::from(MOST_SHARDS)))]
    shards: Option<u32>,
    /// How often a shard that gave no result is submitted again [default: 2]
    #[arg(long, help_heading = HEADING, value_name = "N", requires = "executor")]
    retries: Option<u32>,
    /// An option for sbatch, such as --sbatch=--exclusive; repeat for more
    #[arg(
        long, help_heading = HEADING,
        value_name = "OPTION",
        requires = "executor",
        allow_hyphen_values = true
    )]
    sbatch: Vec<String>,
}

impl SpreadArgs {
    /// How to run on Slurm, if that is asked for. Each job gets this process's own command.
    pub fn slurm(&self) -> Result<Option<Slurm>> {
        let Some(Executor::Slurm) = self.executor else {
            return Ok(None);
        };
        let mut command: Vec<OsString> = vec![this_program()?.into()];
        let mut arguments = std::env::args_os().skip(1);
        while let Some(argument) = arguments.next() {
            let text = argument.to_string_lossy();
            let flag = text.split('=').next().unwrap_or_default();
            if OWN_WITH_VALUE.contains(&&*text) {
                arguments.next();
            } else if !OWN_WITH_VALUE.contains(&flag) && !OWN_SWITCHES.contains(&flag) {
                command.push(argument);
            }
        }
        Ok(Some(Slurm {
            shards: self.shards.unwrap_or(4),
            retries: self.retries.unwrap_or(2),
            options: self.sbatch.clone(),
            command,
        }))
    }
}
