//! What is chosen for one claim.

use std::hash::{BuildHasher, RandomState};

use benchclaim_corpus::{Corpus, Split};
use benchclaim_gate::Policy;
use benchclaim_scoring::Options;
use benchclaim_types::Nanos;

use super::{Parameter, Pinning};

/// What the command line chooses for one claim. The default leaves all to `bench.toml`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Choice {
    /// The engine.
    pub engine: Option<String>,
    /// Measure the references alone.
    pub no_engine: bool,
    /// The references; if none are named, all of the task's.
    pub references: Vec<String>,
    /// With `languages`: a tool for each pair, of which the first is the engine.
    pub models: Vec<String>,
    /// The languages that `models` write.
    pub languages: Vec<String>,
    /// How many replies a model may give to one problem.
    pub attempts: Option<std::num::NonZeroU32>,
    /// The git ref at which the engine is built again, as a rival.
    pub baseline: Option<String>,
    /// The judge, for a task that has one.
    pub judge: Option<String>,
    /// The split; by default the holdout.
    pub split: Option<Split>,
    /// The ids of the clips to run, if not all.
    pub only: Option<Vec<String>>,
    /// Task options, over the manifest's.
    pub options: Options,
    /// The value of a swept parameter.
    pub(crate) parameter: Option<Parameter>,
    /// Exactly this many rounds.
    pub rounds: Option<u32>,
    /// The time allowed for rounds.
    pub budget: Option<Nanos>,
    /// The number of warm-ups.
    pub warmups: Option<u32>,
    /// What the seeds are drawn from; by default a random number.
    pub seed: Option<u64>,
    /// Run the tools as a replay does: no network, no home folder, no truths.
    pub confined: bool,
    /// Publish the content of the clips, even if git does not track them.
    pub public: bool,
    /// The container and processors, over those of `bench.toml`.
    pub pinning: Pinning,
    /// Go on from the last run of this plan that was stopped.
    pub resume: bool,
    /// The tools are built already, so their setup commands are not run.
    #[doc(hidden)]
    pub skip_setup: bool,
    /// How many shards the claim is run in.
    pub(crate) shards: Option<u32>,
    /// Whether the plan is that of a race, which claims nothing.
    pub(crate) is_race: bool,
}

impl Choice {
    /// Lays the flags over the bounds of `bench.toml`.
    pub(crate) fn apply(&self, policy: &mut Policy) {
        policy.speed.rounds = self.rounds.or(policy.speed.rounds);
        policy.speed.budget = self.budget.unwrap_or(policy.speed.budget);
    }

    /// What the seeds are drawn from. Shards cannot tell each other a random number.
    pub(super) fn root_seed(&self, corpus: &Corpus) -> u64 {
        self.seed.unwrap_or_else(|| match self.shards {
            Some(_) => {
                (corpus.digest().0.iter()).fold(0, |seed, &byte| seed << 8 | u64::from(byte))
            }
            None => RandomState::new().hash_one(0),
        })
    }
}
