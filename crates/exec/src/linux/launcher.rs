//! The launcher's life: set up, take requests until the pipe closes, exit.

use std::fs::File;
use std::io::{self, BufReader};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;
use std::{env, process};

use benchclaim_types::Digest;
use rustix::process::{
    self as proc, DumpableBehavior, Resource, Rlimit, getpid, set_child_subreaper, setrlimit,
    setsid,
};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGPIPE, SIGTERM};

use super::cgroup::OomKills;
use super::confine::Cell;
use super::meter::Floor;
use super::running::{Event, Running, Surroundings};
use super::tree::Tree;
use super::waits::Processors;
use super::wire::{self, HIDDEN_ARGUMENT, Reply, Request, Setup, Spec};
use super::{machine, server, sys};
use crate::executor::CLOSING_TIME;
use crate::{Answer, End, Observation, Program, find_program};

/// Becomes the launcher, and never returns, if this process was started as one.
///
/// Call it first in `main`, while the process is small and has one thread.
pub fn launcher_entry() {
    if env::args_os()
        .nth(1)
        .is_some_and(|first| first == HIDDEN_ARGUMENT)
    {
        let Err(error) = launch();
        process::exit(i32::from(error.kind() != io::ErrorKind::UnexpectedEof));
    }
}

fn launch() -> io::Result<std::convert::Infallible> {
    // In a session of its own the terminal's signals pass it by. A container's is one already.
    let _ = setsid();
    let mut requests = BufReader::new(File::from(io::stdin().as_fd().try_clone_to_owned()?));
    let mut replies = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    let setup = wire::receive(&mut requests)?;
    let mut around = match prepare(setup, requests, replies.try_clone()?) {
        Ok(around) => around,
        Err(error) => {
            wire::send(&mut replies, &Reply::Refused(error.to_string()))?;
            return Err(error);
        }
    };
    wire::send(&mut replies, &Reply::Ready)?;
    loop {
        let reply = match wire::receive(&mut around.requests)? {
            Request::Run(spec) => Reply::Answer(Answer::Ended(run(&mut around, spec)?)),
            Request::Serve(spec) => {
                Reply::Answer(Answer::Ended(serve(&mut around, spec, &mut replies)?))
            }
            Request::Load(spec, load) => {
                let (seen, outcome) = server::under_load(&mut around, spec, &load)?;
                Reply::Loaded(seen, Box::new(outcome))
            }
            Request::Machine => Reply::Machine(crate::Host::here()),
            Request::Find { name, cwd, path } => {
                Reply::Found(find_program(&name, cwd.as_ref(), &path).and_then(identify))
            }
            Request::Stop => continue,
            Request::Ask { .. } | Request::Close => return Err(io::ErrorKind::InvalidData.into()),
        };
        wire::send(&mut replies, &reply)?;
    }
}

fn identify(path: PathBuf) -> Option<Program> {
    let (digest, size) = Digest::of_file(&path).ok()?;
    Some(Program { path, digest, size })
}

fn prepare(setup: Setup, requests: BufReader<File>, replies: File) -> io::Result<Surroundings> {
    let unpinned = machine::affinity();
    if let Some(cpus) = &setup.cpuset {
        machine::pin(cpus)?;
    }
    // Kernels before 5.11 cannot do this, and jobs then inherit what a shell's would.
    let _ = sys::seal_descriptors();
    let oom_kills = OomKills::open();
    let cell = setup.sandbox.as_ref().map(Cell::enter).transpose()?;
    set_child_subreaper(Some(getpid()))?;
    if getpid().is_init() {
        // A confined job must not reach these pipes through `/proc`.
        proc::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
    }
    if setup.guest {
        proc::umask(rustix::fs::Mode::empty());
    }
    // A crash must not leave a core file in the user's project.
    setrlimit(
        Resource::Core,
        Rlimit {
            current: Some(0),
            maximum: Some(0),
        },
    )?;
    // Caught rather than ignored, since jobs would inherit the ignoring.
    for signal in [SIGINT, SIGTERM, SIGHUP, SIGPIPE] {
        signal_hook::flag::register(signal, Arc::default())?;
    }
    let (child_ended, bell) = UnixStream::pair()?;
    signal_hook::low_level::pipe::register(SIGCHLD, bell)?;
    Ok(Surroundings {
        requests,
        replies,
        child_ended,
        tree: Tree::new(),
        processors: Processors::open(),
        floor: Floor::default(),
        oom_kills,
        cell,
        unpinned,
    })
}

fn run(around: &mut Surroundings, spec: Spec) -> io::Result<Observation> {
    let timeout = spec.timeout.into();
    match Running::start(around, spec, false) {
        Ok(job) => {
            let deadline = Instant::now().checked_add(timeout);
            see_out(job, deadline)
        }
        Err(why) => Ok(Observation::never_ran(End::NotStarted(why))),
    }
}

fn see_out(mut job: Running<'_>, deadline: Option<Instant>) -> io::Result<Observation> {
    loop {
        match job.wait(deadline, false)? {
            Event::Over(end) => return job.finish(end),
            Event::Stop => return job.finish(End::Interrupted),
            Event::Line(_) => {}
        }
    }
}

/// Holds a session. The result is the reply to its last request.
fn serve(around: &mut Surroundings, spec: Spec, replies: &mut File) -> io::Result<Observation> {
    let (seen, awaited) = match Running::start(around, spec, true) {
        Ok(job) => converse(job, replies)?,
        Err(why) => (Observation::never_ran(End::NotStarted(why)), false),
    };
    while !awaited && matches!(wire::receive(&mut around.requests)?, Request::Stop) {}
    Ok(seen)
}

/// Answers requests until the tool ends, and says whether the harness is waiting for a reply then.
fn converse(mut job: Running<'_>, replies: &mut File) -> io::Result<(Observation, bool)> {
    loop {
        let (line, timeout) = match job.next_request()? {
            Request::Ask { line, timeout } => (line, timeout),
            Request::Close => {
                job.close_input();
                return Ok((see_out(job, Some(Instant::now() + CLOSING_TIME))?, true));
            }
            _ => return Ok((job.finish(End::Interrupted)?, false)),
        };
        if let Some(line) = line {
            job.write_request(line);
        }
        match job.wait(Instant::now().checked_add(timeout.into()), true)? {
            Event::Line(answer) => wire::send(replies, &Reply::Answer(answer))?,
            Event::Over(end) => return Ok((job.finish(end)?, true)),
            Event::Stop => return Ok((job.finish(End::Interrupted)?, true)),
        }
    }
}
