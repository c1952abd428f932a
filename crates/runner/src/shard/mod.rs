//! One claim in parts, each run on a machine of its own.
//!
//! A shard runs every tool on its share of the clips, so that ratios stay paired, and writes what it
//! saw to a file. The merge pools and judges those as a run on one machine does its own.

mod file;
mod merge;
mod slurm;

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use benchclaim_claim::{Drive, HelperKind, Plan};
use benchclaim_corpus::Corpus;
use benchclaim_exec::interrupt;
use benchclaim_gate::Standing;
use serde::{Deserialize, Serialize};

use self::file::ShardFile;
pub use self::merge::Merge;
pub use self::slurm::Slurm;
use crate::difference::Difference;
use crate::planning::clips_of;
use crate::rounds::PLAIN_ROUNDS;
use crate::run::Order;
use crate::{Choice, Config, RunError, Runner};

/// A line describes the machine of each shard.
pub const MOST_SHARDS: u32 = 1000;
/// The rounds of a sharded race, unless they are given. At 0.99 it may lose two.
const RACE_ROUNDS: u32 = 20;
/// The variables in which a scheduler names the machine.
const NODE_NAMES: [&str; 2] = ["BENCH_NODE", "SLURMD_NODENAME"];

/// Shard `number` of `count`, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    number: u32,
    count: u32,
}

impl Shard {
    /// Its share of `all`. They are dealt out in turn, so that each shard has some of every kind.
    pub(crate) fn pick<T: Copy>(self, all: &[T]) -> Vec<T> {
        let own = all.iter().skip(self.number as usize - 1);
        own.step_by(self.count as usize).copied().collect()
    }

    /// The usual name of its file.
    pub fn file_name(self) -> String {
        format!("shard-{}-of-{}.json", self.number, self.count)
    }

    fn is_sound(self) -> bool {
        (1..=self.count).contains(&self.number) && self.count <= MOST_SHARDS
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let shard = text.split_once('/').and_then(|(number, count)| {
            Some(Self {
                number: number.trim().parse().ok()?,
                count: count.trim().parse().ok()?,
            })
        });
        shard.filter(|shard| shard.is_sound()).ok_or_else(|| {
            format!(
                "write I/N, such as 1/4, where I counts from 1 to N and N is at most {MOST_SHARDS}"
            )
        })
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

/// Says why `plan` cannot be run in `count` shards, if it cannot.
pub(crate) fn check(plan: &Plan, corpus: &Corpus, count: u32) -> Result<(), RunError> {
    let refuse = |problem: String| Err(RunError::config("shards", problem));
    let clips = clips_of(&plan.corpus, corpus)?.len();
    if clips < count as usize {
        return refuse(format!(
            "{count} shards need as many clips, and there are {clips}; use fewer shards"
        ));
    }
    if let Some(tool) = plan.tools.iter().find(|tool| tool.spec.drive == Drive::Api) {
        return refuse(format!(
            "{:?} is a model, and a shard that is run again would pay for its answers twice; run it on one machine",
            tool.spec.name
        ));
    }
    if let Some(scorer) = plan.helper(HelperKind::Scorer) {
        return refuse(format!(
            "the scorer {:?} needs all outputs in one place; run it on one machine",
            scorer.spec.name
        ));
    }
    Ok(())
}

/// Gives `plan` a number of rounds, since no shard can know when the whole race is decided.
pub(crate) fn fix_rounds(plan: &mut Plan) {
    let is_race = (plan.tools.iter())
        .any(|tool| matches!(tool.standing, Standing::Rival | Standing::Baseline));
    let usual = if is_race { RACE_ROUNDS } else { PLAIN_ROUNDS };
    let policy = &mut plan.policy;
    let own = policy.scenarios.values_mut().map(|own| &mut own.speed);
    for speed in own.chain([&mut policy.speed]) {
        speed.rounds.get_or_insert(usual.min(speed.max_rounds));
    }
}

/// The first part in which two plans differ. What only describes a machine or a clone is passed over.
pub(crate) fn plan_difference(a: &Plan, b: &Plan) -> Option<String> {
    let portable = |plan: &Plan| {
        let mut plan = plan.clone();
        plan.conditions.max_memory = None;
        if let Some(container) = &mut plan.conditions.container {
            (container.engine, container.registry_digest) = (None, None);
        }
        // The digest of the tree stands for the commit, to which a ledger line may have been added.
        if let Some(source) = &mut plan.source {
            (source.repository, source.commit) = (None, String::new());
        }
        serde_json::to_value(plan).unwrap_or_default()
    };
    let (a, b) = (portable(a), portable(b));
    Difference::first(&a, &b, |_| true).map(|found| format!("plan{}", found.dotted()))
}

impl Runner<'_> {
    /// Measures one shard of a claim and writes it to `path`. It judges nothing and appends nothing.
    #[doc(hidden)]
    pub fn shard(
        &self,
        config: &Config,
        corpus: &Corpus,
        choice: &Choice,
        shard: Shard,
        path: &Path,
    ) -> Result<(), RunError> {
        let choice = Choice {
            shards: Some(shard.count),
            ..choice.clone()
        };
        let ready = self.ready(config, corpus, &choice, Some(shard))?;
        let runner = Runner {
            project: &ready.project,
            recorded: false,
            ..*self
        };
        let order = Order {
            log: &ready.log,
            answers: None,
            shard: Some(shard),
            resume: choice.resume,
        };
        let (finished, parts) = runner.measure(ready.plan, corpus, &order, |_| ())?;
        if parts.iter().flatten().any(|tool| tool.broken) {
            // A scheduler that ends a job may signal the tool first. That is no fault of the tool.
            std::thread::sleep(std::time::Duration::from_millis(500));
        }
        if finished.record.evidence.interrupted || interrupt::requested() {
            return Err(RunError::ShardStopped(shard));
        }
        let node = NODE_NAMES.iter().find_map(|name| std::env::var(name).ok());
        let file = ShardFile {
            shard,
            node,
            log: ready.log,
            record: finished.record,
            parts,
        };
        file.write(path)?;
        finished.checkpoint.map_or(Ok(()), |kept| kept.finish())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_clip_is_in_exactly_one_shard() {
        for clips in 1..20 {
            let all: Vec<u32> = (0..clips).collect();
            for count in 1..=clips {
                let shares = (1..=count).map(|number| Shard { number, count }.pick(&all));
                assert_eq!(merge::interleave(shares.collect()), all);
            }
        }
    }
}
