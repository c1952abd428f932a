//! One job in the launcher, from its spawn until its whole tree is gone.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{mem, thread};

use benchclaim_types::{Bytes, Nanos};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Resource, getrlimit, setrlimit};
use signal_hook::consts::{SIGKILL, SIGXFSZ};

use super::cgroup::OomKills;
use super::confine::Cell;
use super::meter::Meter;
use super::streams::{self, Capture, Dialogue};
use super::sys;
use super::tree::Tree;
use super::wire::{self, Request, Spec};
use crate::executor::LONGEST_LINE;
use crate::portable::end_of;
use crate::{Answer, End, Observation};

/// How often the limits that the kernel does not report are checked.
const CHECK_EVERY: Duration = Duration::from_millis(20);

/// How long to keep killing a tree. Only a process that is stuck in the kernel, or that has
/// changed its user, lasts so long.
const KILLING_TIME: Duration = Duration::from_secs(10);

/// What the launcher keeps from job to job.
pub(super) struct Surroundings {
    pub requests: BufReader<File>,
    /// Readable after a SIGCHLD.
    pub child_ended: UnixStream,
    pub tree: Tree,
    pub oom_kills: OomKills,
    pub cell: Option<Cell>,
}

/// Why a wait is over.
pub(super) enum Event {
    Over(End),
    Line(Answer),
    /// The harness wants the job ended.
    Stop,
}

pub(super) struct Running<'a> {
    around: &'a mut Surroundings,
    spec: Spec,
    pid: i32,
    began: Instant,
    /// How and when the first process ended, or was found to have broken a limit.
    ended: Option<(End, Instant)>,
    childless: bool,
    cpu: Nanos,
    max_rss: Bytes,
    oom_kills_before: Option<u64>,
    stdout_file: Option<File>,
    stdout: Option<Capture>,
    stderr: Capture,
    dialogue: Option<Dialogue>,
    meter: Option<Meter>,
    next_check: Instant,
}

impl<'a> Running<'a> {
    /// The error says what could not be opened or run.
    pub fn start(
        around: &'a mut Surroundings,
        mut spec: Spec,
        served: bool,
    ) -> Result<Self, String> {
        let plain = |error: io::Error| error.to_string();
        let named =
            |path: &std::ffi::OsStr, error: io::Error| format!("{}: {error}", path.display());
        let (program, arguments) = spec.argv.split_first().ok_or("the command is empty")?;
        let mut command = Command::new(program);
        command
            .args(arguments)
            .current_dir(&spec.cwd)
            .process_group(0);
        command.env_clear().envs(mem::take(&mut spec.env));

        let (mut dialogue, mut stdout, mut stdout_file) = (None, None, None);
        match &spec.stdin {
            _ if served => {
                let (opened, reader) = Dialogue::open().map_err(plain)?;
                dialogue = Some(opened);
                command.stdin(reader)
            }
            Some(path) => command.stdin(File::open(path).map_err(|error| named(path, error))?),
            None => {
                command.stdin(File::open("/dev/null").map_or_else(|_| Stdio::null(), Stdio::from))
            }
        };
        if let Some(path) = spec.stdout.as_ref().filter(|_| !served) {
            let file = streams::replace(Path::new(path)).map_err(|error| named(path, error))?;
            command.stdout(file.try_clone().map_err(plain)?);
            stdout_file = Some(file);
        } else {
            let (capture, writer) = Capture::open().map_err(plain)?;
            command.stdout(writer);
            stdout = Some(capture);
        }
        let (stderr, writer) = Capture::open().map_err(plain)?;
        command.stderr(writer);
        spec.max_output = limit_file_size(spec.max_output).map_err(plain)?;
        if spec.watch_memory {
            sys::start_small(&mut command);
        }
        let oom_kills_before = around.oom_kills.count();

        let began = Instant::now();
        let child = command.spawn().map_err(|error| {
            named(
                if Path::new(&spec.cwd).is_dir() {
                    program
                } else {
                    &spec.cwd
                },
                error,
            )
        })?;
        if let Some(dialogue) = &mut dialogue {
            dialogue.asked = began;
        }
        Ok(Self {
            pid: child.id().cast_signed(),
            meter: spec.watch_memory.then(|| Meter::new(began)),
            next_check: began + CHECK_EVERY,
            ended: None,
            childless: false,
            cpu: Nanos(0),
            max_rss: Bytes(0),
            around,
            spec,
            began,
            oom_kills_before,
            stdout_file,
            stdout,
            stderr,
            dialogue,
        })
    }

    pub fn write_line(&mut self, line: String) {
        if let Some(dialogue) = &mut self.dialogue {
            dialogue.write_line(line);
        }
    }

    /// Closes a served tool's input. What it prints from now on is no longer split into lines.
    pub fn close_input(&mut self) {
        if let Some(meter) = &mut self.meter {
            meter.sample_at_rest(&mut self.around.tree);
        }
        self.dialogue = None;
    }

    /// Tends the job until it is over, the harness speaks or, if one is wanted, there is a line.
    pub fn wait(&mut self, deadline: Option<Instant>, for_line: bool) -> io::Result<Event> {
        loop {
            if for_line && let Some(answer) = self.take_answer() {
                return Ok(Event::Line(answer));
            }
            if let Some((end, _)) = &self.ended {
                return Ok(Event::Over(end.clone()));
            }
            if deadline.is_some_and(|deadline| deadline <= Instant::now()) {
                return Ok(Event::Over(End::TimedOut));
            }
            if self.turn(deadline)? {
                return wire::receive(&mut self.around.requests).map(|_: Request| Event::Stop);
            }
        }
    }

    /// Tends a served tool between requests. If it ends meanwhile, the next wait says so.
    pub fn next_request(&mut self) -> io::Result<Request> {
        while !self.childless && !self.turn(None)? {}
        wire::receive(&mut self.around.requests)
    }

    fn take_answer(&mut self) -> Option<Answer> {
        let dialogue = self
            .dialogue
            .as_mut()
            .filter(|dialogue| !too_long(dialogue, &self.spec))?;
        let (bytes, wall) = dialogue.take_line()?;
        if let Some(stdout) = &mut self.stdout {
            mem::take(&mut stdout.recent);
        }
        let stderr_tail = mem::take(&mut self.stderr.recent).text();
        Some(Answer::Line {
            bytes,
            wall: wall.into(),
            stderr_tail,
        })
    }

    /// Sleeps until something happens and deals with it. True if the harness has spoken or gone.
    fn turn(&mut self, deadline: Option<Instant>) -> io::Result<bool> {
        if !self.around.requests.buffer().is_empty() {
            return Ok(true);
        }
        let [child_ended, request, stderr, stdout, stdin] = self.sleep(deadline)?;
        if child_ended {
            let _ = self.around.child_ended.read(&mut [0; 256]);
            self.reap();
        }
        if stdout {
            self.read_stdout();
        }
        if stderr {
            self.stderr.drain(|_| ());
        }
        if stdin && let Some(dialogue) = &mut self.dialogue {
            dialogue.flush();
        }
        if let Some(meter) = self.meter.as_mut().filter(|_| !self.childless) {
            meter.sample_if_due(&mut self.around.tree);
        }
        if let Some(end) = self.broken_limit() {
            self.ended.get_or_insert((end, Instant::now()));
            self.end_tree();
        }
        Ok(request)
    }

    fn sleep(&self, deadline: Option<Instant>) -> io::Result<[bool; 5]> {
        let dialogue = self.dialogue.as_ref();
        // While a line waits to be asked for, the pipe holds the tool back.
        let stdout = self
            .stdout
            .as_ref()
            .filter(|_| !dialogue.is_some_and(Dialogue::has_line));
        let sources = [
            Some((self.around.child_ended.as_fd(), PollFlags::IN)),
            Some((self.around.requests.get_ref().as_fd(), PollFlags::IN)),
            Some((self.stderr.as_fd(), PollFlags::IN)),
            stdout.map(|stdout| (stdout.as_fd(), PollFlags::IN)),
            dialogue
                .and_then(Dialogue::pending_input)
                .map(|stdin| (stdin, PollFlags::OUT)),
        ];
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

    fn read_stdout(&mut self) {
        if let Some(stdout) = &mut self.stdout {
            stdout.drain(|bytes| {
                self.dialogue
                    .iter_mut()
                    .for_each(|dialogue| dialogue.push(bytes))
            });
        }
    }

    /// Collects every child that has ended.
    fn reap(&mut self) {
        // Taken first, because freeing a process is the parent's work and not the tool's.
        let now = Instant::now();
        self.childless = loop {
            let reaped = match sys::reap() {
                Ok(Some(reaped)) => reaped,
                Ok(None) => break false,
                Err(_) => break true,
            };
            self.cpu += reaped.cpu;
            self.max_rss = self.max_rss.max(reaped.max_rss);
            if reaped.pid == self.pid && self.ended.is_none() {
                self.ended = Some((end_of(reaped.status), now));
                self.read_stdout();
                self.dialogue.iter_mut().for_each(Dialogue::end_output);
            }
        };
    }

    fn broken_limit(&mut self) -> Option<End> {
        if self.streams_flooded() {
            return Some(End::Flooded);
        }
        if Instant::now() < self.next_check {
            return None;
        }
        let broken = self.files_flooded().then_some(End::Flooded).or_else(|| {
            self.around
                .cell
                .as_ref()?
                .broken_limit(&mut self.around.tree)
        });
        self.next_check = Instant::now() + CHECK_EVERY;
        broken
    }

    fn streams_flooded(&self) -> bool {
        let mut streams = self.stdout.iter().chain([&self.stderr]);
        streams.any(|stream| stream.recent.total() > self.spec.max_output.0)
            || self
                .dialogue
                .as_ref()
                .is_some_and(|dialogue| too_long(dialogue, &self.spec))
    }

    fn files_flooded(&self) -> bool {
        let outputs = self.spec.outputs.iter().map(fs::metadata);
        let mut files = self
            .stdout_file
            .iter()
            .map(File::metadata)
            .chain(outputs)
            .flatten();
        files.any(|file| file.is_file() && file.len() > self.spec.max_output.0)
    }

    /// Ends the tree and reports. `end` is used unless the job had ended already.
    pub fn finish(mut self, end: End) -> io::Result<Observation> {
        let (end, at) = self.ended.get_or_insert((end, Instant::now())).clone();
        if matches!(end, End::Exited(_)) {
            self.watch_leftovers()?;
        }
        self.end_tree();
        self.around.cell.iter().try_for_each(Cell::sweep)?;
        self.dialogue = None;
        self.read_stdout();
        self.stderr.drain(|_| ());
        Ok(Observation {
            end: self.explain(end),
            wall: at.duration_since(self.began).into(),
            cpu: Some(self.cpu),
            stdout_tail: self
                .stdout
                .as_ref()
                .map(|stdout| stdout.tail.text())
                .unwrap_or_default(),
            stderr_tail: self.stderr.tail.text(),
            memory: self.meter.take().map(|meter| meter.finish(self.max_rss)),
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
            _ if by(SIGXFSZ) || self.streams_flooded() || self.files_flooded() => End::Flooded,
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

fn too_long(dialogue: &Dialogue, spec: &Spec) -> bool {
    dialogue.longest > spec.max_output.0.min(LONGEST_LINE)
}

/// Lets children write files of one byte more than `most`, so that a flood can be told from a
/// perfect fit. Returns `most`, or less if the hard limit demands it.
fn limit_file_size(most: Bytes) -> io::Result<Bytes> {
    let mut limit = getrlimit(Resource::Fsize);
    let allowed = most
        .0
        .saturating_add(1)
        .min(limit.maximum.unwrap_or(i64::MAX.cast_unsigned()));
    if limit.current.replace(allowed) != Some(allowed) {
        setrlimit(Resource::Fsize, limit)?;
    }
    Ok(Bytes(allowed.saturating_sub(1)))
}
