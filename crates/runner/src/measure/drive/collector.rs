//! Turns what a tool's process does into the replies of a pass, for every way that starts one.

use std::borrow::Cow;
use std::fs;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use benchclaim_claim::race::Run;
use benchclaim_claim::{Cache, Drive, Spec};
use benchclaim_corpus::Tree;
use benchclaim_corpus::tree::{self, Kind};
use benchclaim_exec::{End, Executor, Job, LONGEST_LINE, Observation, Tracing};
use benchclaim_gate::Fault;
use benchclaim_ledger::BlobRef;
use benchclaim_scoring::{Flaw, Task};
use benchclaim_types::{Bytes, Digest, Nanos};
use serde_json::Value;

use super::{Items, Rules, Work, machine};
use crate::base::{RunError, scratch};
use crate::measure::pass::{Pass, Reply};
use crate::measure::stage::Stage;
use crate::measure::{Subject, guard, stored};
use crate::site::{Program, Site};

/// After this many timeouts in a row, the rest of a pass is not tried.
const PATIENCE: usize = 5;
/// How much of standard output is read to show its end.
const TAIL_BYTES: u64 = 2048;
/// An output up to this size is read whole, and so is not stored again if another tool gave the same.
const READ_WHOLE: Bytes = Bytes::mib(1);
/// Of a tree, at most so many files of at most this size are kept to be shown.
const MOST_MEMBERS: usize = 2000;
const MEMBER_BYTES: u64 = 256 << 10;

/// An output in the store, or the reason why a clip has none.
pub(super) type Kept = Result<BlobRef, Flaw>;

/// A tool that is a program, and the place where it runs.
pub(super) struct Process<'a> {
    pub(super) site: &'a Site<'a>,
    pub(super) program: Program<'a>,
}

impl<'a> Process<'a> {
    /// Finds the program of `spec`, which has the cache of `tool`.
    pub(super) fn find(
        site: &'a Site<'a>,
        spec: &'a Spec,
        tool: Option<usize>,
    ) -> Result<Self, RunError> {
        let program = site.program(spec, &spec.command, tool)?;
        Ok(Self { site, program })
    }
}

/// An untimed job beside a run.
#[derive(Clone, Copy)]
pub(super) enum Step {
    Prepare,
    Check,
}

/// One pass of a process, as far as it has come.
pub(super) struct Collector<'a> {
    site: &'a Site<'a>,
    pub(super) program: &'a Program<'a>,
    pub(super) rules: Rules<'a>,
    clips: usize,
    /// This holds until a process has been accounted for.
    is_first: bool,
    /// The file that `{output}` names.
    pub(super) output: PathBuf,
    pub(super) pass: Pass,
}

impl<'a> Collector<'a> {
    pub(super) fn begin<'w: 'a>(
        process: &'a Process<'a>,
        work: &Work<'w, '_>,
    ) -> Result<Self, RunError> {
        Self::new(process, work.stage.len(), work.items, work.rules)
    }

    pub(super) fn new(
        Process { site, program }: &'a Process<'a>,
        clips: usize,
        items: Items<'_>,
        rules: Rules<'a>,
    ) -> Result<Self, RunError> {
        let mut collector = Self {
            site,
            program,
            rules,
            clips,
            is_first: true,
            output: site.out.join(format!("output.{}", items.extension)),
            pass: Pass::default(),
        };
        collector.pass.replies.reserve_exact(collector.clips);
        collector.clear_out()?;
        Ok(collector)
    }

    /// The index of the next clip, unless the pass is over.
    pub(super) fn next_clip(&mut self) -> Option<usize> {
        let pass = &mut self.pass;
        pass.interrupted |= benchclaim_exec::interrupt::requested();
        let timed_out =
            |reply: &Reply| matches!(&reply.output, Err(flaw) if flaw.fault == Fault::TimedOut);
        let last = pass.replies.last_chunk::<PATIENCE>();
        let is_hopeless = last.is_some_and(|last| last.iter().all(timed_out));
        let is_over = pass.interrupted || pass.stopped || is_hopeless;
        Some(pass.replies.len()).filter(|&next| next < self.clips && !is_over)
    }

    pub(super) fn clear_out(&self) -> Result<(), RunError> {
        machine::require_room(&self.site.out)?;
        scratch::clear(&self.site.out)
    }

    /// Applies the rules to a job that is about to start.
    pub(super) fn prepare(&self, job: &mut Job) -> Result<(), RunError> {
        job.watch_memory = self.rules.watch_memory;
        job.watch_waits = self.rules.is_timed;
        job.tracing = self.rules.tracing;
        if let Some(padding) = self.rules.padding {
            padding.apply(job);
        }
        let cache = self
            .program
            .cache
            .as_deref()
            .filter(|_| self.rules.cache == Some(Cache::Cold));
        cache.map_or(Ok(()), scratch::clear)
    }

    /// Adds the CPU time, waits, memory and trace of a process that has ended.
    pub(super) fn account(&mut self, seen: &mut Observation) {
        let times = &mut self.pass.times;
        if std::mem::take(&mut self.is_first) {
            (times.cpu, times.waits) = (seen.cpu, seen.waits);
        } else {
            times.add_use(seen.cpu, seen.waits);
        }
        self.pass.lacks_cpu |= seen.cpu.is_none() && seen.end.is_success();
        self.pass.max_rss = self.pass.max_rss.max(seen.max_rss);
        self.pass.memory.extend(seen.memory.take());
        self.pass.interrupted |= seen.end == End::Interrupted;
        let has_run = !matches!(seen.end, End::Interrupted | End::NotStarted(_));
        if self.rules.tracing != Tracing::Off && (has_run || seen.trace.is_some()) {
            self.pass.traces.add(seen);
        }
        if self.rules.keeps_all {
            self.pass.runs.push((
                self.pass.replies.len(),
                Run {
                    wall: seen.wall,
                    cpu: seen.cpu,
                    system: seen.system,
                    max_rss: seen.max_rss,
                    status: match seen.end {
                        End::Exited(status) => Some(status),
                        _ => None,
                    },
                },
            ));
        }
    }

    /// Runs `job`, whose time and memory are not the tool's, and gives its flaw if it fails.
    pub(super) fn untimed(
        &mut self,
        executor: &mut dyn Executor,
        step: Step,
        mut job: Job,
    ) -> Result<Result<(), Flaw>, RunError> {
        job.tracing = self.rules.tracing;
        let mut seen = executor.run(&job)?;
        self.pass.interrupted |= seen.end == End::Interrupted;
        let trace = seen.trace.take().and_then(Result::ok);
        let name = match step {
            Step::Prepare => {
                trace
                    .into_iter()
                    .for_each(|it| self.pass.traces.add_prepared(it));
                "prepare"
            }
            Step::Check => {
                trace
                    .into_iter()
                    .for_each(|it| self.pass.traces.add_checked(it));
                "check"
            }
        };
        if seen.end.is_success() {
            return Ok(Ok(()));
        }
        let mut flaw = self.ended(&seen);
        flaw.detail.insert_str(0, &format!("its {name} command "));
        Ok(Err(flaw))
    }

    /// Under a guard, takes the ends of both streams from `seen`, to show if the run has failed.
    /// `printed` is the file that standard output went to.
    pub(super) fn streams(&self, seen: &mut Observation, printed: Option<&Path>) -> String {
        if self.rules.guard.is_none() {
            return String::new();
        }
        let stdout = printed.map_or_else(|| seen.stdout_tail.clone(), tail_of);
        let [stdout, stderr] = [stdout, std::mem::take(&mut seen.stderr_tail)]
            .map(|text| self.program.project.detail(self.program.spec, &text));
        format!("\nstdout: {stdout}\nstderr: {stderr}")
    }

    /// Adds `streams` to the last reply, if that has failed with no difference to show.
    pub(super) fn show(&mut self, streams: &str) {
        if let Some(Err(flaw)) = self.pass.replies.last_mut().map(|reply| &mut reply.output)
            && flaw.fault != Fault::Unstable
        {
            flaw.detail += streams;
        }
    }

    pub(super) fn flaw(&self, fault: Fault, what: &str, stderr: &str) -> Flaw {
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
    pub(super) fn ended(&self, seen: &Observation) -> Flaw {
        let spec = self.program.spec;
        let (fault, what) = match &seen.end {
            End::TimedOut => (
                Fault::TimedOut,
                format!("{}; its timeout is {} a clip", seen.end, spec.timeout_ns),
            ),
            End::Flooded if matches!(spec.drive, Drive::Serve | Drive::Function) => (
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

    /// Fails if `flaw` is the machine's fault, which must not become the tool's loss.
    pub(super) fn acquit(&self, flaw: &Flaw) -> Result<(), RunError> {
        machine::require_room(&self.site.out)?;
        let folders = [
            &*self.site.out,
            Path::new("/tmp"),
            &self.program.project.folder,
        ];
        machine::acquit(flaw, self.program.spec, &folders)
    }

    /// Whether the store has `blob` from an earlier pass over the same clip.
    fn is_known(&self, index: usize, blob: BlobRef) -> bool {
        let earlier = self.rules.seen.get(index);
        earlier.is_some_and(|run| run.outputs.iter().any(|known| known.blob == blob))
    }

    /// Takes the file that the tool wrote into the store, and removes it.
    pub(super) fn keep_file(
        &self,
        index: usize,
        path: &Path,
        stderr: &str,
    ) -> Result<Kept, RunError> {
        machine::require_room(&self.site.out)?;
        // A link is not followed: the harness can read much that the tool must not.
        let is_file = fs::symlink_metadata(path).is_ok_and(|found| found.is_file());
        let found = is_file.then(|| Digest::of_file(path).ok()).flatten();
        let kept = match found.map(|(sha256, size)| BlobRef { sha256, size }) {
            Some(blob) if self.is_known(index, blob) => Ok(blob),
            Some(blob) => Ok(match self.unpadded(blob.size, || fs::read(path).ok()) {
                Some(output) => self.keep_bytes(index, &output)?,
                None if blob.size <= READ_WHOLE || self.lenient_task().is_some() => {
                    self.keep_bytes(index, &fs::read(path).map_err(RunError::io(path))?)?
                }
                None => self.site.outputs.put_file(path)?,
            }),
            None => Err(self.flaw(Fault::NoOutput, "wrote no output file", stderr)),
        };
        scratch::remove(path)?;
        Ok(kept)
    }

    /// Takes the `error` or the `text` of a reply in JSON. With neither, the output is in a file.
    pub(super) fn keep_inline(
        &self,
        index: usize,
        reply: &Value,
    ) -> Result<Option<Kept>, RunError> {
        // Any value but a string is kept as JSON.
        let field = |name: &str| match &reply[name] {
            Value::Null => None,
            Value::String(text) => Some(Cow::Borrowed(text.as_str())),
            other => Some(other.to_string().into()),
        };
        if let Some(error) = field("error") {
            return Ok(Some(Err(self.flaw(
                Fault::Refused,
                "answered with an error",
                &error,
            ))));
        }
        let Some(text) = field("text") else {
            return Ok(None);
        };
        let text = text.as_bytes();
        let unpadded = self.unpadded(Bytes(text.len() as u64), || Some(text));
        let blob = self.keep_bytes(index, unpadded.as_deref().unwrap_or(text))?;
        Ok(Some(Ok(blob)))
    }

    /// Whether another tool's output is all that the clip at `index` is checked by.
    pub(super) fn is_compared(&self, index: usize) -> bool {
        let lacks_truth =
            |it: Subject<'_>| it.task.truth_from_reference() && it.clips[index].truth.is_none();
        self.rules.subject.is_some_and(lacks_truth)
    }

    /// Takes the file or the folder `path` into the store, a folder as its listing.
    ///
    /// Two tools that do nothing must not pass for two that agree. So where a clip has no truth, an output
    /// counts as empty if its [`content`] is still what `before` gives.
    pub(super) fn keep_changed(
        &self,
        index: usize,
        path: &Path,
        before: &dyn Fn() -> Option<Digest>,
        stderr: &str,
    ) -> Result<Kept, RunError> {
        let is_idle = |now: &dyn Fn() -> Option<Digest>| {
            self.is_compared(index) && before().is_some_and(|was| Some(was) == now())
        };
        if !path.is_dir() {
            return match is_idle(&|| content(path)) {
                true => self.keep_bytes(index, b"").map(Ok),
                false => self.keep_file(index, path, stderr),
            };
        }
        machine::require_room(&self.site.out)?;
        let Ok(listing) = tree::result_listing(path) else {
            return Ok(Err(self.flaw(
                Fault::Malformed,
                "left a tree that cannot be read",
                "",
            )));
        };
        let blob = BlobRef::of(listing.as_bytes());
        if self.is_known(index, blob) {
            return Ok(Ok(blob));
        }
        if is_idle(&|| Some(blob.sha256)) {
            return self.keep_bytes(index, b"").map(Ok);
        }
        if self.rules.keeps_all && self.lenient_task().is_none() {
            self.keep_members(path)?;
        }
        self.keep_bytes(index, listing.as_bytes()).map(Ok)
    }

    /// Takes the small files of a tree into the store, so that a difference within one can be shown.
    fn keep_members(&self, top: &Path) -> Result<(), RunError> {
        let entries = tree::entries(top, Tree::AsIs, tree::is_cache).map_err(RunError::io(top))?;
        let files = entries.iter().filter(|entry| entry.kind == Kind::File);
        let is_small = |path: &PathBuf| path.metadata().is_ok_and(|it| it.len() <= MEMBER_BYTES);
        for path in files
            .map(|it| top.join(&it.name))
            .filter(is_small)
            .take(MOST_MEMBERS)
        {
            self.site
                .outputs
                .put(&fs::read(&path).map_err(RunError::io(&path))?)?;
        }
        Ok(())
    }

    fn lenient_task(&self) -> Option<&'a dyn Task> {
        Some(self.rules.subject?.task).filter(|task| task.is_lenient())
    }

    /// `output` as it is kept, given the tool's `first` answer to the same clip.
    pub(super) fn steadied<'o>(
        &self,
        output: &'o [u8],
        first: Option<BlobRef>,
    ) -> Result<Cow<'o, [u8]>, RunError> {
        let first = first.map(|first| stored(&self.site.outputs, first));
        Ok(match self.lenient_task() {
            Some(task) => task.steadied(output.to_vec(), first.as_ref())?.into(),
            None => output.into(),
        })
    }

    pub(super) fn keep_bytes(&self, index: usize, output: &[u8]) -> Result<BlobRef, RunError> {
        let first = self.rules.seen.get(index).and_then(|it| it.outputs.first());
        let output = &*self.steadied(output, first.map(|first| first.blob))?;
        let blob = BlobRef::of(output);
        if !self.is_known(index, blob) {
            self.site.outputs.put(output)?;
        }
        Ok(blob)
    }

    /// The output of `size` bytes that `read` gives, less this round's padding, if it has that.
    fn unpadded<T: AsRef<[u8]>>(
        &self,
        size: Bytes,
        read: impl FnOnce() -> Option<T>,
    ) -> Option<Vec<u8>> {
        let padding = self.rules.padding.filter(|it| it.may_be_in(size))?;
        padding.remove_from(read()?.as_ref())
    }

    /// `blob` if it passes the guard, or the clip's first output if the guard takes it for that.
    fn guarded(&mut self, clip: usize, blob: BlobRef) -> Result<Kept, RunError> {
        let Some(guard) = self.rules.guard else {
            return Ok(Ok(blob));
        };
        let first = self
            .rules
            .seen
            .get(clip)
            .and_then(|run| run.outputs.first());
        let checked = guard::check(guard, &self.site.outputs, blob, first)?;
        Ok(match (checked, first) {
            (Ok(_), Some(first)) => Ok(first.blob),
            (Ok(digest), None) => {
                self.pass.digests.push((clip, digest));
                Ok(blob)
            }
            (Err(Flaw { fault, detail }), _) => Err(Flaw {
                fault,
                detail: self.program.project.scrub(self.program.spec, &detail),
            }),
        })
    }

    /// Gives `flaw` to each clip that has no reply yet, since the tool never got so far.
    pub(super) fn fail_rest(&mut self, flaw: &Flaw) -> Result<(), RunError> {
        if !self.pass.interrupted {
            self.acquit(flaw)?;
            self.pass.replies.resize_with(self.clips, || Reply {
                output: Err(flaw.clone()),
                wall: None,
            });
        }
        Ok(())
    }

    /// As [`reply`](Self::reply), but a job that was interrupted has given none.
    pub(super) fn reply_unless_interrupted(
        &mut self,
        stage: &Stage<'_>,
        kept: Kept,
        wall: Option<Nanos>,
        stderr: &str,
    ) -> Result<(), RunError> {
        match self.pass.interrupted {
            true => Ok(()),
            false => self.reply(stage, kept, wall, stderr),
        }
    }

    /// Adds the reply to the next clip, which fails if the tool has changed that clip's input, or
    /// if the guard refuses it.
    pub(super) fn reply(
        &mut self,
        stage: &Stage<'_>,
        kept: Kept,
        wall: Option<Nanos>,
        stderr: &str,
    ) -> Result<(), RunError> {
        let clip = self.pass.replies.len();
        let output = match kept {
            Ok(blob) if stage.is_intact(clip) => self.guarded(clip, blob)?,
            Ok(_) => Err(self.flaw(Fault::ChangedInput, "deleted or rewrote its input", stderr)),
            flawed => flawed,
        };
        if let Err(flaw) = &output {
            self.acquit(flaw)?;
        }
        self.pass.stopped |= output.is_err() && self.rules.guard.is_some();
        self.pass.replies.push(Reply { output, wall });
        self.site.context.advance(clip + 1, self.clips);
        Ok(())
    }
}

/// The digest of a file, or of the listing of a folder.
pub(super) fn content(path: &Path) -> Option<Digest> {
    match path.is_dir() {
        true => tree::result_listing(path).ok().map(Digest::of),
        false => Some(Digest::of_file(path).ok()?.0),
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
