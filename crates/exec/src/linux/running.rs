//! One job in the launcher, from its spawn until its whole tree is gone.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{mem, thread};

use benchclaim_types::{Bytes, Nanos};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use signal_hook::consts::{SIGKILL, SIGXFSZ};

use super::cgroup::OomKills;
use super::confine::Cell;
use super::meter::{Floor, Meter};
use super::shared::{self, SharedMemory};
use super::streams::{Streams, named};
use super::sys;
use super::threads::Threads;
use super::tracer::Tracer;
use super::tree::Tree;
use super::waits::{Processors, WaitWatch};
use super::wire::{self, Request, Spec};

use crate::portable::end_of;
use crate::{Answer, CpuSet, End, Observation, Trace, Tracing};

/// How often the limits that the kernel does not report are checked.
const CHECK_EVERY: Duration = Duration::from_millis(20);

/// How long to stay awake for the next request, or a traced job's next stop. It comes sooner than an idle processor can be woken.
const EAGER_TIME: Duration = Duration::from_micros(100);

/// How long to keep killing a tree. Only a process that is stuck in the kernel, or that has
/// changed its user, lasts so long.
const KILLING_TIME: Duration = Duration::from_secs(10);

/// What the launcher keeps from job to job.
pub(super) struct Surroundings {
    pub requests: BufReader<File>,
    pub replies: File,
    /// Readable after a SIGCHLD.
    pub child_ended: UnixStream,
    pub tree: Tree,
    pub processors: Processors,
    pub floor: Floor,
    pub oom_kills: OomKills,
    pub cell: Option<Cell>,
    /// The processors that it had before its jobs were pinned to some.
    pub unpinned: Option<CpuSet>,
}

/// Why a wait is over.
#[allow(clippy::large_enum_variant, reason = "events are taken one at a time")]
pub(super) enum Event {
    Over(End),
    Line(Answer),
    /// The harness wants the job ended.
    Stop,
}

pub(super) struct Running<'a> {
    around: &'a mut Surroundings,
    streams: Streams,
    pid: i32,
    began: Instant,
    /// How and when the first process ended, or was found to have broken a limit.
    ended: Option<(End, Instant)>,
    childless: bool,
    cpu: Nanos,
    system: Option<Nanos>,
    max_rss: Bytes,
    oom_kills_before: Option<u64>,
    meter: Option<Meter>,
    threads: Threads,
    waits: Option<WaitWatch>,
    /// If the job is to be traced, this is its tracer or the reason why it has none.
    tracer: Option<Result<Tracer, String>>,
    /// When a traced thread was last let go on.
    resumed: Option<Instant>,
    next_check: Instant,
}

impl<'a> Running<'a> {
    /// The error says what could not be opened or run.
    pub(super) fn start(
        around: &'a mut Surroundings,
        mut spec: Spec,
        served: bool,
    ) -> Result<Self, String> {
        let (program, arguments) = spec.argv.split_first().ok_or("the command is empty")?;
        let mut command = Command::new(program);
        command
            .args(arguments)
            .current_dir(&spec.cwd)
            .process_group(0);
        command.env_clear().envs(mem::take(&mut spec.env));

        let mut streams = Streams::attach(&mut command, &spec, served)?;
        let shared = spec.watch_memory.then(|| {
            let files = spec.stdin.iter().chain(&spec.stdout).chain(&spec.outputs);
            let given = files.chain([&spec.cwd, program]).map(Path::new);
            SharedMemory::before(shared::FOLDER.as_ref(), given)
        });
        if spec.watch_memory {
            sys::start_small(&mut command);
        }
        let oom_kills_before = around.oom_kills.count();
        let waits = (spec.watch_waits)
            .then(|| WaitWatch::begin(&around.processors))
            .flatten();

        let began = Instant::now();
        let tracer = (spec.tracing != Tracing::Off)
            .then(|| Tracer::spawn(&mut command, spec.tracing, began));
        let spawned = match &tracer {
            Some(Ok(tracer)) => Ok(tracer.first()),
            _ => command.spawn().map(|child| child.id().cast_signed()),
        };
        let pid = spawned.map_err(|error| {
            named(
                if Path::new(&spec.cwd).is_dir() {
                    program
                } else {
                    &spec.cwd
                },
                error,
            )
        })?;
        streams.spawned_at(began);
        Ok(Self {
            pid,
            resumed: tracer.is_some().then(Instant::now),
            tracer,
            meter: shared.map(|shared| Meter::new(began, shared)),
            threads: Threads::new(began),
            waits,
            next_check: began + CHECK_EVERY,
            ended: None,
            childless: false,
            cpu: Nanos(0),
            system: None,
            max_rss: Bytes(0),
            around,
            streams,
            began,
            oom_kills_before,
        })
    }

    /// Writes a request to a served tool, and starts its clock.
    pub(super) fn write_request(&mut self, line: String) {
        if let Some(waits) = self.waits.as_mut().filter(|waits| waits.is_loading()) {
            self.threads.read(&mut self.around.tree);
            waits.ready(self.threads.total());
        }
        self.threads.postpone();
        self.streams.write_line(line);
    }

    /// Tells a served tool that there are no more requests.
    pub(super) fn close_input(&mut self) {
        self.threads.read(&mut self.around.tree);
        if let Some(waits) = &mut self.waits {
            waits.closing(self.threads.total());
        }
        if let Some(meter) = &mut self.meter {
            meter.sample_at_rest(&mut self.around.tree);
        }
        self.streams.end_dialogue();
    }

    /// Tends the job until it is over, the harness speaks or, if one is wanted, there is a line.
    pub(super) fn wait(&mut self, deadline: Option<Instant>, for_line: bool) -> io::Result<Event> {
        loop {
            if for_line && let Some(answer) = self.streams.take_answer() {
                return Ok(Event::Line(answer));
            }
            if let Some((end, _)) = &self.ended {
                return Ok(Event::Over(end.clone()));
            }
            if deadline.is_some_and(|deadline| deadline <= Instant::now()) {
                return Ok(Event::Over(End::TimedOut));
            }
            self.report_facts()?;
            let eager = self.resumed.filter(|at| at.elapsed() < EAGER_TIME);
            if eager.is_some() {
                thread::yield_now();
            }
            if self.turn(eager.or(deadline))? {
                return wire::receive(&mut self.around.requests).map(|_: Request| Event::Stop);
            }
        }
    }

    /// Tends a server for a while, and gives its end if it has ended. One that has forked and left lives on.
    pub(super) fn tend_server(&mut self, time: Duration) -> io::Result<Option<End>> {
        let event = self.wait(Some(Instant::now() + time), false)?;
        self.ended.take_if(|(end, _)| end.is_success());
        Ok(match (event, &self.ended) {
            (Event::Stop, _) => Some(End::Interrupted),
            (_, Some((end, _))) => Some(end.clone()),
            (_, None) => self.childless.then_some(End::Exited(0)),
        })
    }

    /// The processes of its tree.
    pub(super) fn pids(&mut self) -> Vec<i32> {
        let members = self.around.tree.members();
        members.iter().map(|member| member.pid).collect()
    }

    /// Tends a served tool between requests. If it ends meanwhile, the next wait says so.
    pub(super) fn next_request(&mut self) -> io::Result<Request> {
        let since = Instant::now();
        while !self.childless {
            let is_eager = since.elapsed() < EAGER_TIME;
            if self.turn(is_eager.then_some(since))? {
                break;
            }
            thread::yield_now();
        }
        wire::receive(&mut self.around.requests)
    }

    /// Passes on what the tracer has seen. The harness must be waiting for a reply.
    fn report_facts(&mut self) -> io::Result<()> {
        match &mut self.tracer {
            Some(Ok(tracer)) => tracer.report(&mut self.around.replies),
            _ => Ok(()),
        }
    }

    /// Sleeps until something happens and deals with it. True if the harness has spoken or gone.
    fn turn(&mut self, deadline: Option<Instant>) -> io::Result<bool> {
        if !self.around.requests.buffer().is_empty() {
            return Ok(true);
        }
        let [child_ended, request, ready @ ..] = self.sleep(deadline)?;
        if child_ended {
            let _ = self.around.child_ended.read(&mut [0; 256]);
            self.reap();
        }
        self.streams.tend(ready);
        if let Some(meter) = self.meter.as_mut().filter(|_| !self.childless)
            && meter.sample_if_due(&mut self.around.tree)
        {
            self.threads.read(&mut self.around.tree);
        }
        if self.ended.is_none() && self.next_check <= Instant::now() {
            self.threads.read_if_due(&mut self.around.tree);
            if let Some(waits) = &mut self.waits {
                waits.still_running(&self.around.processors);
            }
        }
        if let Some(end) = self.broken_limit() {
            self.ended.get_or_insert((end, Instant::now()));
            self.end_tree();
        }
        Ok(request)
    }

    fn sleep(&self, deadline: Option<Instant>) -> io::Result<[bool; 5]> {
        let [stderr, stdout, stdin] = self.streams.sources();
        let child_ended = (self.around.child_ended.as_fd(), PollFlags::IN);
        let requests = (self.around.requests.get_ref().as_fd(), PollFlags::IN);
        let sources = [Some(child_ended), Some(requests), stderr, stdout, stdin];
        let unused = (self.around.child_ended.as_fd(), PollFlags::empty());
        let mut polled = sources.map(|source| {
            let (fd, flags) = source.unwrap_or(unused);
            PollFd::from_borrowed_fd(fd, flags)
        });
        let alarms = deadline
            .into_iter()
            .chain(self.meter.as_ref().map(Meter::due));
        let nap = alarms
            .fold(self.next_check, Instant::min)
            .saturating_duration_since(Instant::now());
        loop {
            match poll(&mut polled, Timespec::try_from(nap).ok().as_ref()) {
                Err(rustix::io::Errno::INTR) => {}
                Err(error) => return Err(error.into()),
                Ok(_) => return Ok(polled.map(|fd| !fd.revents().is_empty())),
            }
        }
    }

    /// Collects every child that has ended, and resumes every traced thread that has stopped.
    fn reap(&mut self) {
        let mut tracer = self.tracer.as_mut().and_then(|tracer| tracer.as_mut().ok());
        self.childless = loop {
            // Taken first, because reading and freeing a process is not the tool's work.
            let now = Instant::now();
            let (pid, has_ended) = match sys::changed_child() {
                Ok(Some(change)) => change,
                Ok(None) => break false,
                Err(_) => break true,
            };
            if has_ended {
                if let Some(waits) = self.waits.as_mut().filter(|_| pid == self.pid) {
                    waits.ended(&self.around.processors);
                }
                self.threads.read_ended(pid);
            }
            let Ok(Some(reaped)) = sys::reap(pid) else {
                break false;
            };
            match &mut tracer {
                Some(tracer) => {
                    if tracer.note(pid, reaped.status.into_raw()) {
                        continue;
                    }
                    self.cpu = tracer.cpu();
                }
                None => {
                    self.cpu += reaped.cpu;
                    *self.system.get_or_insert_default() += reaped.system;
                }
            }
            self.max_rss = self.max_rss.max(reaped.max_rss);
            if pid == self.pid && self.ended.is_none() {
                self.ended = Some((end_of(reaped.status), now));
                self.streams.end_output();
            }
        };
        if let Some(tracer) = tracer {
            tracer.resume_all();
            if let Some(meter) = &mut self.meter {
                meter.heed_trace(tracer.may_have_shared());
            }
            self.resumed = Some(Instant::now());
        }
    }

    fn broken_limit(&mut self) -> Option<End> {
        if self.streams.pipes_flooded() {
            return Some(End::Flooded);
        }
        if Instant::now() < self.next_check {
            return None;
        }
        let broken = self
            .streams
            .files_flooded()
            .then_some(End::Flooded)
            .or_else(|| {
                self.around
                    .cell
                    .as_ref()?
                    .broken_limit(&mut self.around.tree)
            });
        self.next_check = Instant::now() + CHECK_EVERY;
        broken
    }

    /// Ends the tree and reports. `end` is used unless the job had ended already.
    pub(super) fn finish(mut self, end: End) -> io::Result<Observation> {
        let (end, at) = self.ended.get_or_insert((end, Instant::now())).clone();
        if matches!(end, End::Exited(_)) {
            self.watch_leftovers()?;
        }
        if !self.childless {
            // The threads of what is left cannot be read once it has been killed.
            self.threads.read(&mut self.around.tree);
        }
        self.end_tree();
        let wall = at.duration_since(self.began).into();
        let (processors, seen) = (&self.around.processors, self.threads.total());
        let waits = (self.waits.take()).map(|waits| waits.finish(processors, seen, wall, self.cpu));
        let memory = self.meter.take().map(|meter| meter.finish(self.max_rss));
        self.around.cell.iter().try_for_each(Cell::sweep)?;
        let [stdout_tail, stderr_tail] = self.streams.tails();
        let traced = match self.tracer.take() {
            Some(Ok(tracer)) => Some(tracer.finish(&mut self.around.replies)?),
            untraced => untraced.map(|refused| refused.map(drop)),
        };
        Ok(Observation {
            end: self.explain(end),
            wall,
            cpu: Some(self.cpu).filter(|&cpu| !self.threads.has_lost_time(cpu)),
            system: self.system,
            waits,
            max_rss: Some(self.max_rss).filter(|&most| self.around.floor.is_below(most)),
            stdout_tail,
            stderr_tail,
            memory,
            trace: traced.map(|whole| whole.map(|()| Trace::default())),
        })
    }

    /// Gives daemons time to show their size, since a tool may exit as soon as it has forked one.
    fn watch_leftovers(&mut self) -> io::Result<()> {
        let since = Instant::now();
        while !self.childless
            && self
                .meter
                .as_ref()
                .is_some_and(|meter| meter.may_grow(since))
        {
            self.report_facts()?;
            if self.turn(None)? {
                break;
            }
        }
        Ok(())
    }

    fn end_tree(&mut self) {
        let since = Instant::now();
        while !self.childless && since.elapsed() < KILLING_TIME {
            self.around.tree.kill();
            thread::sleep(since.elapsed().min(CHECK_EVERY) / 4);
            self.reap();
        }
    }

    /// Names the limit behind an end, where there is one. A shell reports a signal as 128 more.
    fn explain(&mut self, end: End) -> End {
        let by = |signal| end == End::Signalled(signal) || end == End::Exited(128 + signal);
        match end {
            End::Interrupted => end,
            _ if self
                .around
                .cell
                .as_ref()
                .is_some_and(|cell| cell.is_over_memory(self.max_rss)) =>
            {
                End::OutOfMemory
            }
            _ if by(SIGXFSZ) || self.streams.pipes_flooded() || self.streams.files_flooded() => {
                End::Flooded
            }
            _ if !end.is_success()
                && (by(SIGKILL) || self.around.oom_kills.are_all_ours())
                && self.around.oom_kills.count() > self.oom_kills_before =>
            {
                End::OutOfMemory
            }
            _ => end,
        }
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.end_tree();
    }
}
