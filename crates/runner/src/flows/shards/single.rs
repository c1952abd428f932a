//! Measures one shard.

use std::path::Path;

use benchclaim_claim::Record;
use benchclaim_corpus::Corpus;
use benchclaim_exec::interrupt;

use super::file::ShardFile;
use crate::base::{RunError, Shard};
use crate::flows::Runner;
use crate::flows::prepare::prepare;
use crate::flows::run::{Order, run};
use crate::plan::{Choice, Config};
use crate::site::Context;

/// The variables in which a scheduler names the machine.
const NODE_NAMES: [&str; 2] = ["BENCH_NODE", "SLURMD_NODENAME"];

impl Runner<'_> {
    /// Measures one shard of a claim and writes it to `path`. It judges nothing and appends nothing.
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
        let ready = prepare(self.context(), config, corpus, &choice, Some(shard))?;
        let context = Context {
            recorded: false,
            ..self.context().within(&ready.project)
        };
        let order = Order {
            log: &ready.log,
            prepared: Some(ready.began),
            public: ready.public,
            repository: ready.repository.as_ref(),
            answers: None,
            shard: Some(shard),
            resume: choice.resume,
            is_race: false,
        };
        let note = |record: &mut Record| record.replayable = Some(ready.replayable.clone());
        let (finished, parts) = run(context, ready.plan, corpus, &order, &note)?;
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
