//! One pass of one tool over all clips, in any of the three ways to drive a tool.

mod batch;
mod command;
mod serve;

use std::collections::BTreeMap;
use std::fs;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use benchclaim_claim::{Drive, Guard};
use benchclaim_exec::{End, Executor, LONGEST_LINE, Memory, Observation};
use benchclaim_gate::Fault;
use benchclaim_ledger::{BlobRef, Store};
use benchclaim_scoring::Flaw;
use benchclaim_types::{Bytes, Digest, Nanos};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::observed::ClipRun;
use crate::program::Program;
use crate::stage::Stage;
use crate::{Event, RunError, Watcher, guard, scratch};

#[cfg(fuzzing)]
pub use serve::properties::check_reply;

/// After this many timeouts in a row, the rest of a pass is not tried.
const PATIENCE: usize = 5;
/// How much of standard output is read to show its end.
const TAIL_BYTES: u64 = 2048;

/// What one clip gave in one pass.
#[derive(Serialize, Deserialize)]
pub(crate) struct Reply {
    /// The output, which is now in the store, or why there is none.
    pub(crate) output: Result<BlobRef, Flaw>,
    /// How long it took, where the harness could see that.
    pub(crate) wall: Option<Nanos>,
}

/// The times of one pass.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Times {
    /// From end to end, loading included.
    pub(crate) wall: Nanos,
    pub(crate) cpu: Option<Nanos>,
    /// Until a served tool was ready.
    pub(crate) load: Option<Nanos>,
}

/// All that was seen of one pass.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Pass {
    /// A reply for each clip in order. Fewer if the pass was cut short.
    #[serde(skip)]
    pub(crate) replies: Vec<Reply>,
    /// What a guard made of each clip that had no output before.
    pub(crate) digests: Vec<(usize, Digest)>,
    /// Whether a guard has ended it.
    pub(crate) stopped: bool,
    pub(crate) times: Times,
    /// The time to first audio, of each request for which the tool signalled it.
    pub(crate) first_audio: Vec<Nanos>,
    /// Of each process, if memory was watched.
    pub(crate) memory: Vec<Memory>,
    /// Seconds that the tool reported of itself, summed by name.
    pub(crate) self_reported: BTreeMap<String, f64>,
    pub(crate) interrupted: bool,
}

/// What a scenario asks of a pass.
#[derive(Default)]
pub(crate) struct Rules<'a> {
    /// Whether the cache is emptied before every start of the tool.
    pub(crate) cold: bool,
    pub(crate) guard: Option<&'a Guard>,
    /// The earlier outputs, which the guard compares with.
    pub(crate) seen: &'a [ClipRun],
}

/// All that a pass needs beside an executor and its inputs.
pub(crate) struct Driver<'a> {
    pub(crate) program: &'a Program<'a>,
    pub(crate) drive: Drive,
    /// The id of each input.
    pub(crate) id: &'a dyn Fn(usize) -> &'a str,
    /// The task's further fields for each input.
    pub(crate) fields: &'a dyn Fn(usize) -> BTreeMap<String, String>,
    /// Whether an output is in the store already.
    pub(crate) is_known: &'a dyn Fn(usize, &BlobRef) -> bool,
    /// The folder that the tool writes to.
    pub(crate) out: &'a Path,
    pub(crate) extension: &'a str,
    pub(crate) store: &'a Store,
    pub(crate) watch_memory: bool,
    pub(crate) rules: Rules<'a>,
    pub(crate) watcher: Watcher<'a>,
}

impl Driver<'_> {
    pub(crate) fn pass(
        &self,
        executor: &mut dyn Executor,
        stage: &mut Stage<'_>,
    ) -> Result<Pass, RunError> {
        let mut pass = Pass::default();
        pass.replies.reserve_exact(stage.len());
        self.clear_out()?;
        match self.drive {
            Drive::Command => self.each_process(executor, stage, &mut pass)?,
            Drive::Serve => self.served(executor, stage, &mut pass)?,
            Drive::Batch => self.batch(executor, stage, &mut pass)?,
            _ => {
                return Err(RunError::tool(
                    &self.program.spec.name,
                    "a model cannot take this part; give it a command",
                ));
            }
        }
        Ok(pass)
    }

    fn clear_out(&self) -> Result<(), RunError> {
        scratch::clear(self.out)
    }

    /// Empties the cache, if the tool must start cold.
    fn chill(&self) -> Result<(), RunError> {
        let cache = self.program.cache.as_deref().filter(|_| self.rules.cold);
        cache.map_or(Ok(()), scratch::clear)
    }

    /// Under a guard, takes the ends of both streams from `seen`, to show if the run has failed.
    /// `printed` is the file that standard output went to.
    fn streams(&self, seen: &mut Observation, printed: Option<&Path>) -> String {
        if self.rules.guard.is_none() {
            return String::new();
        }
        let stdout = printed.map_or_else(|| seen.stdout_tail.clone(), tail_of);
        let [stdout, stderr] = [stdout, std::mem::take(&mut seen.stderr_tail)]
            .map(|text| self.program.project.detail(self.program.spec, &text));
        format!("\nstdout: {stdout}\nstderr: {stderr}")
    }

    fn output_file(&self) -> std::path::PathBuf {
        self.out.join(format!("output.{}", self.extension))
    }

    fn flaw(&self, fault: Fault, what: &str, stderr: &str) -> Flaw {
        let said = self.program.project.detail(self.program.spec, stderr);
        Flaw {
            fault,
            detail: if said.is_empty() {
                what.to_owned()
            } else {
                format!("{what}: {said}")
            },
        }
    }

    /// The flaw of a process that ended when, or as, it should not have.
    fn ended(&self, seen: &Observation) -> Flaw {
        let spec = self.program.spec;
        let (fault, what) = match &seen.end {
            End::TimedOut => (
                Fault::TimedOut,
                format!("{}; its timeout is {} a clip", seen.end, spec.timeout_ns),
            ),
            End::Flooded if self.drive == Drive::Serve => (
                Fault::Flooded,
                format!(
                    "{}; its max_output is {}, and a reply's line may have {}",
                    seen.end,
                    spec.max_output,
                    Bytes(LONGEST_LINE)
                ),
            ),
            End::Flooded => (
                Fault::Flooded,
                format!("{}; its max_output is {}", seen.end, spec.max_output),
            ),
            End::OutOfMemory => (Fault::OutOfMemory, seen.end.to_string()),
            end => (
                Fault::Crashed,
                self.program.project.detail(spec, &end.to_string()),
            ),
        };
        self.flaw(fault, &what, &seen.stderr_tail)
    }

    /// Takes the file that the tool wrote into the store, and removes it.
    fn keep_file(
        &self,
        index: usize,
        path: &Path,
        stderr: &str,
    ) -> Result<Result<BlobRef, Flaw>, RunError> {
        // A link is not followed: the harness can read much that the tool must not.
        let kept = match fs::symlink_metadata(path)
            .is_ok_and(|found| found.is_file())
            .then(|| Digest::of_file(path))
        {
            Some(Ok((sha256, size))) if (self.is_known)(index, &BlobRef { sha256, size }) => {
                Ok(BlobRef { sha256, size })
            }
            Some(Ok(_)) => Ok(self.store.put_file(path)?),
            _ => Err(self.flaw(Fault::NoOutput, "wrote no output file", stderr)),
        };
        scratch::remove(path).map_err(RunError::io(path))?;
        Ok(kept)
    }

    /// Takes a reply's `text` into the store. Any value but a string is kept as JSON.
    fn keep_text(&self, index: usize, text: &Value) -> Result<BlobRef, RunError> {
        let text = text
            .as_str()
            .map_or_else(|| text.to_string().into(), std::borrow::Cow::Borrowed);
        let blob = BlobRef::of(text.as_bytes());
        Ok(if (self.is_known)(index, &blob) {
            blob
        } else {
            self.store.put(text.as_bytes())?
        })
    }

    /// The flaw in a reply that has an `error`.
    fn refusal(&self, reply: &Value) -> Option<Flaw> {
        let error = reply.get("error").filter(|error| !error.is_null())?;
        let error = error.as_str().map_or_else(|| error.to_string(), Into::into);
        Some(self.flaw(Fault::Refused, "answered with an error", &error))
    }

    /// `blob` if it passes the guard, or the clip's first output if the guard takes it for that.
    fn guarded(&self, pass: &mut Pass, blob: BlobRef) -> Result<Result<BlobRef, Flaw>, RunError> {
        let Some(guard) = self.rules.guard else {
            return Ok(Ok(blob));
        };
        let clip = pass.replies.len();
        let first = self
            .rules
            .seen
            .get(clip)
            .and_then(|run| run.outputs.first());
        Ok(
            match (guard::check(guard, self.store, blob, first)?, first) {
                (Ok(_), Some(first)) => Ok(first.blob),
                (Ok(digest), None) => {
                    pass.digests.push((clip, digest));
                    Ok(blob)
                }
                (Err(Flaw { fault, detail }), _) => Err(Flaw {
                    fault,
                    detail: self.program.project.scrub(self.program.spec, &detail),
                }),
            },
        )
    }

    /// Adds the reply to the next clip, which fails if the tool has changed that clip's input, or
    /// if the guard refuses it.
    fn reply(
        &self,
        pass: &mut Pass,
        stage: &Stage<'_>,
        mut reply: Reply,
        stderr: &str,
    ) -> Result<(), RunError> {
        if let Ok(blob) = reply.output {
            reply.output = match stage.is_intact(pass.replies.len()) {
                true => self.guarded(pass, blob)?,
                false => {
                    Err(self.flaw(Fault::ChangedInput, "deleted or rewrote its input", stderr))
                }
            };
        }
        pass.stopped |= reply.output.is_err() && self.rules.guard.is_some();
        pass.replies.push(reply);
        (self.watcher)(Event::Advance {
            done: pass.replies.len() as u64,
            total: stage.len() as u64,
        });
        Ok(())
    }
}

/// The end of a file that a tool wrote, unless it is a link.
fn tail_of(path: &Path) -> String {
    let size = fs::symlink_metadata(path)
        .ok()
        .filter(fs::Metadata::is_file);
    let read = |size: fs::Metadata| {
        let (mut file, mut tail) = (fs::File::open(path).ok()?, Vec::new());
        file.seek(SeekFrom::Start(size.len().saturating_sub(TAIL_BYTES)))
            .ok()?;
        file.take(TAIL_BYTES).read_to_end(&mut tail).ok()?;
        Some(String::from_utf8_lossy(&tail).into_owned())
    };
    size.and_then(read).unwrap_or_default()
}

impl Pass {
    /// Adds `streams` to the last reply, if that has failed with no difference to show.
    fn show(&mut self, streams: &str) {
        if let Some(Reply {
            output: Err(flaw), ..
        }) = self.replies.last_mut()
            && flaw.fault != Fault::Unstable
        {
            flaw.detail += streams;
        }
    }

    /// Adds the CPU time and memory of a process that has ended.
    fn account(&mut self, seen: &mut Observation) {
        if let Some(cpu) = seen.cpu {
            *self.times.cpu.get_or_insert_default() += cpu;
        }
        self.memory.extend(seen.memory.take());
        self.interrupted |= seen.end == End::Interrupted;
    }

    /// Sums the fields of `reply` in which a tool times itself.
    fn note_own_times(&mut self, reply: &Value) {
        for (name, value) in reply.as_object().into_iter().flatten() {
            let is_time =
                name.len() <= 40 && (name.ends_with("_secs") || name.ends_with("_seconds"));
            let room = self.self_reported.len() < 8 || self.self_reported.contains_key(name);
            if let Some(seconds) = value
                .as_f64()
                .filter(|seconds| is_time && room && (0.0..1e8).contains(seconds))
            {
                *self.self_reported.entry(name.clone()).or_default() += seconds;
            }
        }
    }

    /// Whether to go on to another clip.
    fn goes_on(&mut self, clips: usize) -> bool {
        self.interrupted |= benchclaim_exec::interrupt::requested();
        let timed_out = |reply: &&Reply| {
            reply
                .output
                .as_ref()
                .is_err_and(|flaw| flaw.fault == Fault::TimedOut)
        };
        let hopeless = self
            .replies
            .iter()
            .rev()
            .take(PATIENCE)
            .take_while(timed_out)
            .count()
            == PATIENCE;
        self.replies.len() < clips && !self.interrupted && !self.stopped && !hopeless
    }
}
