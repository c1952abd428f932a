//! The flags that shape a plan, for `claim` and `sweep`.

use benchclaim_corpus::Split;
use benchclaim_exec::CpuSet;
use benchclaim_runner::{Choice, Pinning};
use benchclaim_types::{Bytes, Nanos};
use clap::value_parser;

use crate::options::TaskOptions;

const HEADING: &str = "Containers and processors";
const MODELS: &str = "Language models";

/// The flags that shape a plan.
#[derive(clap::Args)]
pub struct ChoiceArgs {
    /// Your tool, by its name in bench.toml [default: the task's only engine]
    #[arg(long, value_name = "NAME")]
    engine: Option<String>,
    /// Measure only the references, and claim nothing
    #[arg(long, conflicts_with = "engine")]
    no_engine: bool,
    /// A tool to compare with; repeat for more [default: all of the task's references]
    #[arg(long = "reference", value_name = "NAME")]
    references: Vec<String>,
    /// A `[[model]]` to ask; repeat for more. Each is paired with each language, and the first pair is the engine
    #[arg(long = "model", help_heading = MODELS, value_name = "NAME", value_delimiter = ',', conflicts_with_all = ["engine", "references"])]
    models: Vec<String>,
    /// A language for the models to write; repeat for more
    #[arg(long = "language", help_heading = MODELS, value_name = "NAME", value_delimiter = ',', conflicts_with_all = ["engine", "references"])]
    languages: Vec<String>,
    /// How many answers a model gives to each problem [default: 1]
    #[arg(long, help_heading = MODELS, value_name = "N", value_parser = value_parser!(u32).range(1..=10_000))]
    samples: Option<u32>,
    /// How many tries a model has at each answer, seeing its error after each [default: 1]
    #[arg(long, help_heading = MODELS, value_name = "N")]
    attempts: Option<std::num::NonZeroU32>,
    /// Also build the engine at this git ref, and compare the current engine with that build
    #[arg(long, value_name = "REF", conflicts_with = "no_engine")]
    baseline: Option<String>,
    /// The judge, for a task that needs one
    #[arg(long, value_name = "NAME")]
    judge: Option<String>,
    /// Which inputs to use: `holdout` for a claim, or `train` for tuning [default: holdout]
    #[arg(long)]
    split: Option<Split>,
    /// Run only this input; repeat for more. The claim then cannot hold
    #[arg(long = "clip", visible_alias = "problem", value_name = "ID")]
    clips: Vec<String>,
    /// Run exactly this many rounds, and judge them at the end
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=100_000))]
    rounds: Option<u32>,
    /// Stop the rounds after this long, such as 90s or 10m
    #[arg(long, value_name = "DURATION")]
    budget: Option<Nanos>,
    /// Untimed runs before the timed rounds, which also measure memory [default: 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1000))]
    warmups: Option<u32>,
    /// Draw the order of rounds, the bootstrap samples and models' answers from this number [default: a random one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Run the tools as a replay does, with no network, no home folder and no access to the right answers
    #[arg(long)]
    confined: bool,
    /// Publish prompts and answers in evidence/, although the inputs are not in git
    #[arg(long)]
    public: bool,
    /// Run the tools in this Docker or Podman image, with no network
    #[arg(long, help_heading = HEADING, value_name = "IMAGE")]
    container: Option<String>,
    /// Pin the tools to these processors, such as 0 or 0-3,8
    #[arg(long, help_heading = HEADING, value_name = "LIST")]
    cpuset: Option<CpuSet>,
    /// Let confined tools, or those in a container, use this machine's GPUs
    #[arg(long, help_heading = HEADING)]
    gpu: bool,
    /// The container's quota of processors, such as 1 or 0.5
    #[arg(long, help_heading = HEADING, value_name = "N", value_parser = Pinning::parse_cpus)]
    cpus: Option<f64>,
    /// The container's memory limit, such as 2GiB
    #[arg(long, help_heading = HEADING, value_name = "SIZE")]
    memory: Option<Bytes>,
    /// Who to run as in the container [default: your own uid:gid]
    #[arg(long, help_heading = HEADING, value_name = "USER[:GROUP]")]
    container_user: Option<String>,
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
        choice.pinning.container = self.container;
        choice.pinning.cpuset = self.cpuset;
        choice.pinning.gpu = self.gpu.then_some(true);
        choice.pinning.cpus = self.cpus;
        choice.pinning.memory = self.memory;
        choice.pinning.user = self.container_user;
        choice.confined = self.confined;
        choice.public = self.public;
        choice
    }
}
