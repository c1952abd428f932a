//! The finished passes of a run, kept so that it can be resumed.
//!
//! The file has a header, and then a line for each step of the run loop: one tool's warm-up, one
//! pass of a judge or decoder, or one round of all tools. A resumed run goes through the same loop
//! and takes each step from here for as long as there is one. A round is one line, so it is kept
//! whole or not at all.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use benchclaim_claim::{Machine, Plan, Record, Seeds};
use benchclaim_ledger::{Ledger, Store};
use benchclaim_types::Digest;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::pass::{Pass, Reply};
use crate::base::{RunError, Shard, scratch};
use crate::plan::{first_difference, portable};

/// A reboot loses at most the steps of this long. Syncing each would disturb short rounds.
const SYNC_EVERY: Duration = Duration::from_secs(5);

/// What a machine must share with the one whose rounds it goes on from.
const HARDWARE: [&str; 6] = ["os", "arch", "cpu", "cores", "cpu_limit", "memory_limit"];

#[derive(Serialize, Deserialize)]
struct Header {
    /// The plan is only compared, so it is never read back into its type.
    plan: Value,
    seeds: Seeds,
    machine: Machine,
}

/// A pass, less the outputs that the run has already. Most of a round is then only its times.
#[derive(Serialize, Deserialize)]
struct Packed<P, R> {
    pass: P,
    replies: Vec<PackedReply<R>>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum PackedReply<R> {
    /// The clip's first output again, after so long.
    Same(Option<benchclaim_types::Nanos>),
    Other(R),
}

/// Gives a tool's first reply to a clip, if it has made one.
pub(crate) type First<'a> = &'a dyn Fn(usize, usize) -> Option<Reply>;

/// One run's file of steps, locked while this lives.
pub(crate) struct Checkpoint {
    path: PathBuf,
    file: BufReader<File>,
    /// The next step that is kept, and where its line begins.
    ahead: Option<(u64, String)>,
    synced: Instant,
}

/// The folder for runs of these tools on these clips.
fn folder(ledger: &Ledger, plan: &Plan, shard: Option<Shard>) -> Result<PathBuf, RunError> {
    let tools: Vec<_> = plan.tools.iter().map(|tool| &tool.spec.name).collect();
    let name = ledger.path().file_name().map(|name| name.to_string_lossy());
    let corpus = &plan.corpus;
    let subject = json!([name, corpus.name, corpus.split, corpus.only, tools, shard]).to_string();
    let resume = ledger.ensure_state_dir()?.join("resume");
    Ok(resume.join(Digest::of(subject).short()))
}

/// The files of `folder` that no live run holds, newest first, each with the time of its run.
fn abandoned(folder: &Path) -> impl Iterator<Item = (DateTime<Utc>, PathBuf, File)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let timed = entries.filter_map(|entry| {
        let micros = entry.file_name().to_str()?.parse().ok()?;
        Some((DateTime::from_timestamp_micros(micros)?, entry.path()))
    });
    let mut timed: Vec<_> = timed.collect();
    timed.sort();
    timed.into_iter().rev().filter_map(|(started, path)| {
        let file = File::options().read(true).write(true).open(&path).ok()?;
        file.try_lock().ok()?;
        Some((started, path, file))
    })
}

impl Header {
    fn of(record: &Record) -> Self {
        let mut plan = portable(&record.plan);
        plan["seeds"].take();
        Self {
            plan,
            seeds: record.plan.seeds,
            machine: record.machine.clone(),
        }
    }

    /// Why the run of the header `next` cannot go on from this one.
    fn objection(&self, next: &Self) -> Option<String> {
        let changed = |key: &&&str| self.machine.get(**key) != next.machine.get(**key);
        let machine = || Some(format!("machine.{}", HARDWARE.iter().find(changed)?));
        first_difference(&self.plan, &next.plan).or_else(machine)
    }
}

impl Checkpoint {
    fn new(path: PathBuf, file: BufReader<File>) -> Self {
        Self {
            path,
            file,
            ahead: None,
            synced: Instant::now(),
        }
    }

    /// Begins the file of the run `record`.
    pub(crate) fn begin(
        ledger: &Ledger,
        record: &Record,
        shard: Option<Shard>,
    ) -> Result<Self, RunError> {
        let folder = folder(ledger, &record.plan, shard)?;
        let path = folder.join(record.started.timestamp_micros().to_string());
        let header = json!(Header::of(record));
        let create = || {
            fs::create_dir_all(&folder)?;
            let mut file = File::create_new(&path)?;
            file.lock()?;
            file.write_all(format!("{header}\n").as_bytes())?;
            Ok(file)
        };
        let file = create().map_err(RunError::io(&path))?;
        Ok(Self::new(path, BufReader::new(file)))
    }

    /// Takes over the newest stopped run that `record` can go on from, and gives `record` its seeds.
    /// Gives the time at which that run began.
    pub(crate) fn resume(
        ledger: &Ledger,
        record: &mut Record,
        shard: Option<Shard>,
    ) -> Result<(Self, DateTime<Utc>), RunError> {
        let folder = folder(ledger, &record.plan, shard)?;
        let (own, mut objection) = (Header::of(record), None);
        for (started, old, file) in abandoned(&folder) {
            let mut kept = Self::new(old, BufReader::new(file));
            kept.read_ahead();
            let header = kept.ahead.take();
            let Some(header) =
                header.and_then(|(_, line)| serde_json::from_str::<Header>(&line).ok())
            else {
                continue;
            };
            if let Some(why) = header.objection(&own) {
                objection.get_or_insert(why);
                continue;
            }
            record.plan.seeds = header.seeds;
            let path = folder.join(record.started.timestamp_micros().to_string());
            fs::rename(&kept.path, &path).map_err(RunError::io(&path))?;
            kept.path = path;
            kept.read_ahead();
            return Ok((kept, started));
        }
        let problem = objection.map_or(
            "no run of these tools on this corpus was stopped here; leave out --resume".into(),
            |why| format!("{why} has changed since the run was stopped; put it back, or leave out --resume to begin again"),
        );
        Err(RunError::config("--resume", problem))
    }

    fn read_ahead(&mut self) {
        let (start, mut line) = (self.file.stream_position(), String::new());
        let is_whole = self.file.read_line(&mut line).is_ok() && line.ends_with('\n');
        if !is_whole {
            line.clear();
        }
        self.ahead = start.ok().map(|start| (start, line));
    }

    /// Whether a step other than `step` comes next, so that the stopped run never took `step`.
    pub(crate) fn passed_over(&self, step: &str) -> bool {
        let next = self
            .ahead
            .as_ref()
            .and_then(|(_, line)| line.split_once('\t'));
        next.is_some_and(|(next, _)| next != step)
    }

    /// The passes of `step`, a tool each, if it comes next and its outputs are intact. If not, all
    /// from here on is dropped, and is run again.
    pub(crate) fn take(
        &mut self,
        step: &str,
        wanted: &[bool],
        first: First<'_>,
        store: &Store,
    ) -> Result<Option<Vec<Option<Pass>>>, RunError> {
        let Some((start, line)) = self.ahead.take() else {
            return Ok(None);
        };
        let passes = (line.split_once('\t'))
            .filter(|(next, _)| *next == step)
            .and_then(|(_, packed)| unpack(packed, first, store))
            .filter(|passes| {
                passes
                    .iter()
                    .map(Option::is_some)
                    .eq(wanted.iter().copied())
            });
        if passes.is_some() {
            self.read_ahead();
        } else {
            let cut = self.file.get_ref().set_len(start);
            cut.and_then(|()| self.file.seek(SeekFrom::Start(start)))
                .map_err(RunError::io(&self.path))?;
        }
        Ok(passes)
    }

    /// Adds the passes of a step, unless it was cut short.
    pub(crate) fn put(
        &mut self,
        step: &str,
        passes: &[Option<Pass>],
        first: First<'_>,
    ) -> Result<(), RunError> {
        if benchclaim_exec::interrupt::requested()
            || passes.iter().flatten().any(|pass| pass.interrupted)
        {
            return Ok(());
        }
        let packed: Vec<_> = (passes.iter().enumerate())
            .map(|(tool, pass)| Some(pack(pass.as_ref()?, |clip| first(tool, clip))))
            .collect();
        let mut write = || {
            let mut file = BufWriter::new(self.file.get_ref());
            write!(file, "{step}\t")?;
            serde_json::to_writer(&mut file, &packed)?;
            file.write_all(b"\n")?;
            file.flush()?;
            if self.synced.elapsed() >= SYNC_EVERY {
                self.file.get_ref().sync_data()?;
                self.synced = Instant::now();
            }
            Ok(())
        };
        write().map_err(RunError::io(&self.path))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Removes this file, and those of the stopped runs that it has made needless.
    pub(crate) fn finish(self) -> Result<(), RunError> {
        let stale = abandoned(benchclaim_types::fs::folder_of(&self.path)).map(|(_, path, _)| path);
        stale
            .chain([self.path.clone()])
            .try_for_each(|path| scratch::remove(&path))
    }
}

fn pack(pass: &Pass, first: impl Fn(usize) -> Option<Reply>) -> Packed<&Pass, &Reply> {
    let replies = pass.replies.iter().enumerate().map(|(clip, reply)| {
        match first(clip).is_some_and(|first| first.output == reply.output) {
            true => PackedReply::Same(reply.wall),
            false => PackedReply::Other(reply),
        }
    });
    Packed {
        pass,
        replies: replies.collect(),
    }
}

fn unpack(text: &str, first: First<'_>, store: &Store) -> Option<Vec<Option<Pass>>> {
    let packed: Vec<Option<Packed<Pass, Reply>>> = serde_json::from_str(text).ok()?;
    let whole = |tool, Packed { pass, replies }: Packed<Pass, Reply>| {
        let reply = |(clip, reply)| match reply {
            PackedReply::Same(wall) => Some(Reply {
                wall,
                ..first(tool, clip)?
            }),
            // Outputs are not synced, so a reboot may have emptied one.
            PackedReply::Other(reply) => Some(reply)
                .filter(|reply: &Reply| reply.output.iter().all(|blob| store.get(blob).is_ok())),
        };
        let replies = replies.into_iter().enumerate().map(reply);
        Some(Pass {
            replies: replies.collect::<Option<_>>()?,
            ..pass
        })
    };
    (packed.into_iter().enumerate())
        .map(|(tool, pass)| pass.map_or(Some(None), |pass| whole(tool, pass).map(Some)))
        .collect()
}
