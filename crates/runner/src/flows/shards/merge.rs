//! From the files of all shards to one record.

use std::collections::BTreeMap;
use std::path::PathBuf;

use benchclaim_claim::{Plan, Record, ShardRun};
use benchclaim_corpus::Corpus;
use benchclaim_ledger::Ledger;
use benchclaim_types::fs::entries;
use serde::Deserialize;

use super::file::ShardFile;
use crate::base::RunError;
use crate::flows::Runner;
use crate::measure::{Observed, Subject, check_whole};
use crate::plan::corpus::{clips_of, require_corpus, task_of};
use crate::plan::{first_difference, portable};
use crate::record::conclude::{conclude, unmeasured};
use crate::record::journal::keep_inputs;
use crate::record::{Finished, record_abandoned};

/// Every shard of one claim, once each and in order.
pub struct Merge(Vec<ShardFile>);

/// Undoes the dealing out of clips.
fn interleave<T>(shares: Vec<Vec<T>>) -> Vec<T> {
    let total = shares.iter().map(Vec::len).sum();
    let mut shares: Vec<_> = shares.into_iter().map(Vec::into_iter).collect();
    let (count, mut all) = (shares.len(), Vec::with_capacity(total));
    all.extend((0..total).map_while(|index| shares[index % count].next()));
    all
}

/// Files as they are, and the `*.json` files of folders.
fn files_of(paths: &[PathBuf]) -> Result<Vec<PathBuf>, RunError> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let within = entries(path).map_err(RunError::io(path))?.into_iter();
        files.extend(within.filter(|file| file.extension() == Some("json".as_ref())));
    }
    Ok(files)
}

impl Merge {
    /// Reads the shards in `paths`, which are files or folders. It refuses a set in which one is
    /// missing, repeated, damaged or of another plan.
    pub fn read(paths: &[PathBuf]) -> Result<Self, RunError> {
        let mut read = BTreeMap::<u32, (PathBuf, ShardFile)>::new();
        for path in files_of(paths)? {
            let file = ShardFile::read(&path)?;
            let refuse = |problem| Err(RunError::config(path.display(), problem));
            if let Some((other, first)) = read.values().next() {
                let count =
                    (first.shard.count != file.shard.count).then(|| "the number of shards".into());
                if let Some(what) = count.or_else(|| {
                    first_difference(&portable(&first.record.plan), &portable(&file.record.plan))
                }) {
                    return refuse(format!(
                        "it does not match {}, as {what} differs; run all shards with the same commit, programs and flags",
                        other.display()
                    ));
                }
            }
            if let Some((other, _)) = read.get(&file.shard.number) {
                return refuse(format!(
                    "shard {} is repeated, and is also in {}; give each shard once",
                    file.shard,
                    other.display()
                ));
            }
            read.insert(file.shard.number, (path, file));
        }
        let refuse = |problem: String| RunError::config("shards", problem);
        let count = read.values().next().map(|(_, file)| file.shard.count);
        let count = count.ok_or_else(|| refuse("none was found; name their files".into()))?;
        let missing = (1..=count).filter(|number| !read.contains_key(number));
        let missing: Vec<_> = missing.map(|number| format!("{number}/{count}")).collect();
        if !missing.is_empty() {
            return Err(refuse(format!(
                "missing {}; run each with `bench claim --shard`, and merge them all",
                missing.join(", ")
            )));
        }
        Ok(Self(read.into_values().map(|(_, file)| file).collect()))
    }

    /// The plan that the shards share.
    pub(crate) fn plan(&self) -> &Plan {
        &self.0[0].record.plan
    }

    /// The record of all shards together, with nothing pooled.
    fn record(&self, subject: Subject<'_>) -> Record {
        let records = || self.0.iter().map(|file| &file.record);
        let size = records().map(|own| own.evidence.input_bytes).sum();
        let first = &self.0[0].record;
        let mut record = unmeasured(first.plan.clone(), first.machine.clone(), subject, size);
        record.started = records()
            .map(|own| own.started)
            .fold(first.started, Ord::min);
        record.finished = records().filter_map(|own| own.finished).max();
        record.public = records().all(|own| own.public);
        let reasons: Option<Vec<_>> = records()
            .map(|own| Some(own.replayable.clone()?.why))
            .collect();
        record.replayable = reasons.map(|why| benchclaim_claim::Replayable::unless(why.concat()));
        let describe = |file: &ShardFile| ShardRun {
            node: file.node.clone(),
            machine: file.record.machine.clone(),
            clips: file.record.evidence.clips,
            started: file.record.started,
            finished: file.record.finished,
        };
        record.shards = self.0.iter().map(describe).collect();
        record
    }

    /// What each tool did in each scenario, over all clips.
    fn join(self) -> Vec<Vec<Observed>> {
        let (parts, tools) = (self.0[0].parts.len(), self.plan().tools.len());
        let mut shards: Vec<_> = (self.0.into_iter())
            .map(|file| file.parts.into_iter().flatten())
            .collect();
        let mut next = |_| {
            let mut shares: Vec<_> = shards.iter_mut().filter_map(Iterator::next).collect();
            let clips = shares.iter_mut().map(|own| std::mem::take(&mut own.clips));
            let clips = interleave(clips.collect());
            let mut whole = shares
                .into_iter()
                .reduce(Observed::beside)
                .unwrap_or_default();
            whole.clips = clips;
            whole
        };
        (0..parts)
            .map(|_| (0..tools).map(&mut next).collect())
            .collect()
    }
}

/// Refuses a shard that a line has already, or its rounds would count as those of two attempts.
fn refuse_merged(ledger: &Ledger, shards: &[ShardRun]) -> Result<(), RunError> {
    let reused = ledger.sift(&["/shards"], |values| {
        let earlier = Vec::<ShardRun>::deserialize(values.first()?).ok()?;
        shards
            .iter()
            .zip(earlier)
            .position(|(own, earlier)| own.started == earlier.started)
    })?;
    reused.first().map_or(Ok(()), |(id, index)| {
        let problem = format!(
            "it is in the ledger already, in line {}; run it again",
            id.short()
        );
        Err(RunError::config(
            format!("shard {}/{}", index + 1, shards.len()),
            problem,
        ))
    })
}

impl Runner<'_> {
    /// Pools and judges the shards of one claim. It runs nothing, and reads only `corpus`'s manifest.
    pub fn merge(&self, shards: Merge, corpus: &Corpus) -> Result<Finished, RunError> {
        let (context, plan) = (self.context(), shards.plan());
        require_corpus(&plan.corpus, corpus)?;
        let clips = clips_of(&plan.corpus, corpus)?;
        let task = task_of(&plan.corpus)?;
        for file in &shards.0 {
            let share = file.shard.pick(&clips).len();
            if file
                .parts
                .iter()
                .flatten()
                .any(|tool| tool.clips.len() != share)
            {
                let problem = "its clips are not its share of the corpus; run it again";
                return Err(RunError::config(format!("shard {}", file.shard), problem));
            }
        }
        let subject = Subject {
            task: &*task,
            clips: &clips,
        };
        let mut record = shards.record(subject);
        if self.recorded {
            record_abandoned(context.ledger, context.watcher)?;
            refuse_merged(context.ledger, &record.shards)?;
            keep_inputs(context, &mut record, corpus, &shards.0[0].log)?;
        }
        let mut parts = shards.join();
        for tool in parts.iter_mut().flatten() {
            check_whole(&*task, &mut tool.clips)?;
        }
        record.evidence.interrupted = false;
        conclude(context, subject, &parts, &mut record)?;
        Ok(Finished::new(record))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Shard;

    #[test]
    fn every_clip_is_in_exactly_one_shard() {
        for clips in 1..20 {
            let all: Vec<u32> = (0..clips).collect();
            for count in 1..=clips {
                let shares = (1..=count).map(|number| Shard { number, count }.pick(&all));
                assert_eq!(interleave(shares.collect()), all);
            }
        }
    }
}
