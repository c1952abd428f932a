//! Shards as a Slurm job array. Slurm does the scheduling; this submits, watches and merges.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use benchclaim_claim::{Plan, Record};
use benchclaim_corpus::Corpus;
use benchclaim_exec::{Host, interrupt};
use benchclaim_types::{Bytes, Digest, text};

use super::Merge;
use crate::base::{Event, RunError, Shard, Warning, scratch};
use crate::flows::Runner;
use crate::flows::prepare::prepare;
use crate::measure::Subject;
use crate::plan::corpus::{clips_of, task_of};
use crate::plan::{Choice, Config};
use crate::record::conclude::{machine, unmeasured};
use crate::record::{Finished, journal, record_abandoned};
use crate::site::Context;

/// The job. All that varies is in its arguments, so that nothing is ever quoted for a shell.
const SCRIPT: &str = r#"#!/bin/sh
folder=$1 count=$2 number=$SLURM_ARRAY_TASK_ID
shift 2
exec "$@" --skip-setup --shard "$number/$count" --output "$folder/shard-$number-of-$count.json"
"#;
/// The queue is asked this often at first, and less often as a run grows long.
const POLL: (Duration, Duration) = (Duration::from_secs(1), Duration::from_secs(30));
/// How long a shared file system may take to show the file of a job that has ended.
const FILE_LAG: Duration = Duration::from_secs(3);
/// How long the controller may fail to answer.
const OUTAGE: Duration = Duration::from_secs(600);

/// How to run a claim's shards through Slurm.
pub struct Slurm {
    /// How many shards.
    pub shards: u32,
    /// How often a shard that gave no result is submitted again.
    pub retries: u32,
    /// More options for `sbatch`.
    pub options: Vec<String>,
    /// The `bench claim` command of the whole claim, to which each job adds its shard.
    pub command: Vec<OsString>,
}

/// The jobs of one claim. Those that are left when it is dropped are cancelled.
struct Array<'a> {
    slurm: &'a Slurm,
    folder: &'a Path,
    name: String,
    /// The id of each job, and its cluster if Slurm named one.
    jobs: Vec<(String, Option<String>)>,
    /// The shards that have no result yet.
    open: BTreeMap<u32, Tries>,
}

#[derive(Default)]
struct Tries {
    count: u32,
    /// Since when it has been out of the queue.
    gone: Option<Instant>,
}

/// Runs one of Slurm's commands, and gives what it printed.
fn ask(command: &mut Command) -> Result<String, RunError> {
    let program = command.get_program().to_string_lossy().into_owned();
    let problem = match command.stdin(Stdio::null()).output() {
        Ok(seen) if seen.status.success() => {
            return Ok(String::from_utf8_lossy(&seen.stdout).into_owned());
        }
        Ok(seen) => text::tail(String::from_utf8_lossy(&seen.stderr).trim(), 1000),
        Err(error) => format!("{error}; run this where Slurm's commands are on PATH"),
    };
    Err(RunError::config(program, problem))
}

/// One of Slurm's commands for `clusters`, less the variables by which a user narrows what it sees.
fn unfiltered(program: &str, clusters: Option<&str>) -> Command {
    let (mut command, prefix) = (Command::new(program), program.to_uppercase() + "_");
    for (name, _) in std::env::vars_os() {
        if name.as_encoded_bytes().starts_with(prefix.as_bytes()) {
            command.env_remove(name);
        }
    }
    command.args(clusters.map(|names| format!("--clusters={names}")));
    command
}

impl Array<'_> {
    fn shard(&self, number: u32) -> Shard {
        let count = self.slurm.shards;
        Shard { number, count }
    }

    fn submit(&mut self, numbers: &[u32]) -> Result<(), RunError> {
        if numbers.is_empty() {
            return Ok(());
        }
        let list: Vec<_> = numbers.iter().map(u32::to_string).collect();
        let logs = self.folder.to_string_lossy().replace('%', "%%");
        let printed = ask(Command::new("sbatch")
            .env_remove("SBATCH_WAIT")
            .args(&self.slurm.options)
            .args(["--parsable", "--open-mode=append"])
            .arg(format!("--job-name={}", self.name))
            .arg(format!("--array={}", list.join(",")))
            .arg(format!("--output={logs}/%a.log"))
            .args([&self.folder.join("job.sh"), self.folder])
            .arg(self.slurm.shards.to_string())
            .args(&self.slurm.command))?;
        let mut parts = printed.trim().split(';').map(str::to_owned);
        self.jobs
            .push((parts.next().unwrap_or_default(), parts.next()));
        for number in numbers {
            let tries = self.open.entry(*number).or_default();
            (tries.count, tries.gone) = (tries.count + 1, None);
        }
        Ok(())
    }

    /// The shards that are in the queue, and whether each is still waiting.
    fn queued(&self) -> Result<BTreeMap<u32, bool>, RunError> {
        let clusters: BTreeSet<_> = self
            .jobs
            .iter()
            .filter_map(|job| job.1.as_deref())
            .collect();
        let clusters = Vec::from_iter(clusters).join(",");
        let printed = ask(
            unfiltered("squeue", Some(&*clusters).filter(|it| !it.is_empty()))
                .args(["--noheader", "--all", "--array", "--format=%K %T"])
                .arg(format!("--name={}", self.name)),
        )?;
        let row = |line: &str| {
            let (number, state) = line.trim().split_once(' ')?;
            Some((number.parse().ok()?, state == "PENDING"))
        };
        Ok(printed.lines().filter_map(row).collect())
    }

    /// Closes the shards that have ended with a file, and gives those that have ended with none.
    fn sort_out(&mut self, queued: &BTreeMap<u32, bool>) -> Vec<u32> {
        // Listing the folder also makes NFS look at it again.
        let entries = fs::read_dir(self.folder).into_iter().flatten().flatten();
        let written: Vec<_> = entries.map(|entry| entry.file_name()).collect();
        let (count, mut lost) = (self.slurm.shards, Vec::new());
        self.open.retain(|&number, tries| {
            if queued.contains_key(&number) {
                tries.gone = None;
            } else if written.contains(&Shard { number, count }.file_name().into()) {
                return false;
            } else if tries.gone.get_or_insert_with(Instant::now).elapsed() >= FILE_LAG {
                lost.push(number);
            }
            true
        });
        lost
    }

    /// Waits until every shard has its file, or until Ctrl-C.
    fn watch(&mut self, context: Context<'_>) -> Result<(), RunError> {
        let (began, mut answered) = (Instant::now(), Instant::now());
        while !self.open.is_empty() {
            let next = Instant::now() + (began.elapsed() / 50).clamp(POLL.0, POLL.1);
            while Instant::now() < next {
                if interrupt::requested() {
                    return Ok(());
                }
                std::thread::sleep(Duration::from_millis(100));
            }
            let queued = match self.queued() {
                Err(_) if answered.elapsed() < OUTAGE => continue,
                other => other?,
            };
            answered = Instant::now();
            let lost = self.sort_out(&queued);
            for &number in &lost {
                let log = fs::read(self.folder.join(format!("{number}.log"))).unwrap_or_default();
                let said = text::tail(String::from_utf8_lossy(&log).trim(), 600);
                let (shard, tries) = (self.shard(number), self.open[&number].count);
                if tries > self.slurm.retries {
                    let problem = format!(
                        "it gave no result in {tries} tries; mend the cause, and add --resume to keep the other shards. Its log ends:\n{said}"
                    );
                    return Err(RunError::config(format!("shard {shard}"), problem));
                }
                context.warn(Warning::ShardLost(shard, said));
            }
            self.submit(&lost)?;
            context.tell(Event::Shards {
                done: self.slurm.shards - self.open.len() as u32,
                running: queued.values().filter(|waiting| !**waiting).count() as u32,
                total: self.slurm.shards,
            });
        }
        Ok(())
    }
}

impl Drop for Array<'_> {
    fn drop(&mut self) {
        for (job, cluster) in self.jobs.iter().filter(|_| !self.open.is_empty()) {
            // Slurm ends it at its time limit, if it cannot be told now.
            let _ = ask(unfiltered("scancel", cluster.as_deref()).arg(job));
        }
    }
}

impl Runner<'_> {
    /// Makes a claim through Slurm, whose nodes must see this folder and this program at the same paths.
    pub fn claim_on_slurm(
        &self,
        config: &Config,
        corpus: &Corpus,
        choice: &Choice,
        slurm: &Slurm,
    ) -> Result<Finished, RunError> {
        ask(Command::new("sbatch").arg("--version"))?;
        let choice = Choice {
            shards: Some(slurm.shards),
            ..choice.clone()
        };
        let ready = prepare(self.context(), config, corpus, &choice, None)?;
        if self.recorded {
            record_abandoned(self.context().ledger, self.watcher)?;
        }
        let mut record = submitted(ready.plan, corpus)?;
        record.public = ready.public;
        let (folder, _lock) = self.job_folder(&mut record, slurm.shards, choice.resume)?;
        let mut array = Array {
            slurm,
            folder: &folder,
            name: format!("bench-{}", record.started.timestamp_micros()),
            jobs: Vec::new(),
            open: BTreeMap::new(),
        };
        let is_open = |number: &u32| !folder.join(array.shard(*number).file_name()).exists();
        let open: Vec<u32> = (1..=slurm.shards).filter(is_open).collect();
        array.submit(&open)?;
        let journal = (self.recorded)
            .then(|| journal::begin(self.context(), &mut record, corpus, &ready.log))
            .transpose()?;
        array.watch(self.context())?;
        let mut finished = Finished::new(record);
        if array.open.is_empty() {
            let merged = self.merge(Merge::read(std::slice::from_ref(&folder))?, corpus)?;
            let own = finished.record;
            finished = merged;
            finished.record.started = own.started;
            (finished.record.resumes, finished.record.files.log) = (own.resumes, own.files.log);
            finished.spent.push(folder.clone());
        }
        finished.journal = journal;
        Ok(finished)
    }

    /// The locked folder for the shards of this plan. It keeps its files only to `resume`.
    fn job_folder(
        &self,
        record: &mut Record,
        shards: u32,
        resume: bool,
    ) -> Result<(PathBuf, File), RunError> {
        let (mut plan, ledger) = (record.plan.clone(), self.context().ledger);
        plan.source
            .iter_mut()
            .for_each(|source| source.commit.clear());
        let name = Digest::of(format!("{} {shards}", plan.to_value())).short();
        let all = ledger.ensure_state_dir()?.join("shards");
        let all = std::path::absolute(&all).map_err(RunError::io(&all))?;
        let (folder, lock) = (all.join(&name), all.join(format!("{name}.lock")));
        let lock = fs::create_dir_all(&all).and_then(|()| File::create(lock));
        let lock = lock.map_err(RunError::io(&all))?;
        if matches!(lock.try_lock(), Err(fs::TryLockError::WouldBlock)) {
            let problem = "this same claim is running already; wait for it, or stop it";
            return Err(RunError::config(folder.display(), problem));
        }
        let mark = folder.join("started");
        if resume {
            let started = fs::read_to_string(&mark)
                .ok()
                .and_then(|text| text.parse().ok());
            let problem =
                "no claim with this plan and these shards was stopped here; leave out --resume";
            let started = started.ok_or_else(|| RunError::config("--resume", problem))?;
            record.resumes = journal::line_begun_at(ledger, started)?;
        } else {
            scratch::empty(&folder)?;
        }
        fs::write(&mark, record.started.to_rfc3339())
            .and_then(|()| fs::write(folder.join("job.sh"), SCRIPT))
            .map_err(RunError::io(&folder))?;
        Ok((folder, lock))
    }
}

/// The record of a claim whose shards have not come back.
fn submitted(plan: Plan, corpus: &Corpus) -> Result<Record, RunError> {
    let subject = Subject {
        task: &*task_of(&plan.corpus)?,
        clips: &clips_of(&plan.corpus, corpus)?,
    };
    Ok(unmeasured(plan, machine(Host::here())?, subject, Bytes(0)))
}
