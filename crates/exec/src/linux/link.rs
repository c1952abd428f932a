//! The harness's end of the pipes to one launcher.

use std::ffi::OsStr;
use std::io::{self, BufReader, Read};
use std::mem;
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use benchclaim_load::{Load, Outcome};
use benchclaim_types::Nanos;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use serde::Serialize;

use super::gpu_meter::GpuMeter;
use super::tracer::Journal;
use super::wire::{self, Reply, Request, Setup};
use crate::{
    Answer, End, ExecError, Executor, Host, Job, Observation, Program, Session, interrupt,
};

pub(super) struct Link {
    process: Child,
    /// `None` once closed, which tells the launcher to end its job and exit.
    requests: Option<ChildStdin>,
    replies: BufReader<ChildStdout>,
    /// What the present job has done, if it is traced.
    journal: Journal,
    /// The process from which the jobs descend, by its id on this machine, if that is known.
    pub root: Option<i32>,
    /// This watches the present job, if its memory is measured and it can reach a GPU.
    gpu_meter: Option<GpuMeter>,
}

impl Link {
    /// Runs `command`, which must lead to a launcher, and waits until that is ready.
    pub(super) fn open(command: &mut Command, setup: &Setup) -> Result<Self, ExecError> {
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut process = command.spawn().map_err(|cause| ExecError::Start {
            program: command.get_program().into(),
            cause,
        })?;
        let replies = process
            .stdout
            .take()
            .ok_or_else(|| ExecError::Lost("no pipe".to_owned()))?;
        let mut link = Self {
            requests: process.stdin.take(),
            replies: BufReader::new(replies),
            journal: Journal::default(),
            root: Some(process.id().cast_signed()),
            gpu_meter: None,
            process,
        };
        match link.call(setup)? {
            Reply::Ready => Ok(link),
            Reply::Refused(why) => Err(ExecError::Refused(why)),
            other => Err(unexpected(&other)),
        }
    }

    /// Tells the launcher to end its job and exit, without waiting for that.
    pub(super) fn hang_up(&mut self) {
        self.requests = None;
    }

    pub(super) fn find_program(
        &mut self,
        name: &str,
        cwd: &Path,
        path: &OsStr,
    ) -> Result<Option<Program>, ExecError> {
        let (name, cwd, path) = (name.to_owned(), wire::absolute(cwd), path.to_owned());
        match self.call(&Request::Find { name, cwd, path })? {
            Reply::Found(program) => Ok(program),
            other => Err(unexpected(&other)),
        }
    }

    fn watch_gpus(&mut self, job: &Job) {
        let is_wanted = job.watch_memory && job.sandbox.as_ref().is_none_or(|it| it.gpu);
        self.gpu_meter = self.root.filter(|_| is_wanted).and_then(GpuMeter::start);
    }

    fn tell(&mut self, message: &impl Serialize) -> Result<(), ExecError> {
        let sent = match &mut self.requests {
            Some(pipe) => wire::send(pipe, message),
            None => Err(io::ErrorKind::BrokenPipe.into()),
        };
        sent.map_err(|error| self.lost(&error))
    }

    fn call(&mut self, message: &impl Serialize) -> Result<Reply, ExecError> {
        self.tell(message)?;
        loop {
            match self.next_reply()? {
                Reply::Facts(facts) => facts.into_iter().for_each(|fact| self.journal.add(fact)),
                reply => return Ok(reply),
            }
        }
    }

    fn next_reply(&mut self) -> Result<Reply, ExecError> {
        let patience = Timespec::try_from(interrupt::PATIENCE).ok();
        while self.replies.buffer().is_empty() {
            if interrupt::requested() {
                self.tell(&Request::Stop)?;
                break;
            }
            let mut replies = [PollFd::new(self.replies.get_ref(), PollFlags::IN)];
            if let Ok(1..) = poll(&mut replies, patience.as_ref()) {
                break;
            }
        }
        wire::receive(&mut self.replies).map_err(|error| self.lost(&error))
    }

    fn answer(&mut self, request: &Request) -> Result<Answer, ExecError> {
        match self.call(request)? {
            Reply::Answer(Answer::Ended(seen)) => Ok(Answer::Ended(self.completed(seen))),
            Reply::Answer(answer) => Ok(answer),
            other => Err(unexpected(&other)),
        }
    }

    /// `seen` with what this side has seen of its job.
    fn completed(&mut self, mut seen: Observation) -> Observation {
        let journal = mem::take(&mut self.journal);
        if matches!(seen.trace, Some(Ok(_))) {
            seen.trace = Some(journal.finish());
        }
        let held = self.gpu_meter.take().and_then(GpuMeter::finish);
        if let Some(memory) = &mut seen.memory {
            memory.gpu = held.or(memory.gpu.take());
        }
        seen
    }

    fn observe(&mut self, request: &Request) -> Result<Observation, ExecError> {
        match self.answer(request)? {
            Answer::Ended(seen) => Ok(seen),
            line => Err(unexpected(&Reply::Answer(line))),
        }
    }

    /// Gives up on the launcher, and says what is known of why.
    fn lost(&mut self, error: &io::Error) -> ExecError {
        self.hang_up();
        if !matches!(
            error.kind(),
            io::ErrorKind::BrokenPipe | io::ErrorKind::UnexpectedEof
        ) {
            let _ = self.process.kill();
        }
        let mut said = Vec::new();
        if let Some(stderr) = self.process.stderr.take() {
            let _ = stderr.take(2048).read_to_end(&mut said);
        }
        ExecError::Lost(
            match (String::from_utf8_lossy(&said).trim(), self.process.wait()) {
                // This is how a container engine reports SIGKILL.
                (_, Ok(status)) if status.code() == Some(137) => {
                    "it was killed, most likely for want of memory".to_owned()
                }
                ("", Ok(status)) => status.to_string(),
                ("", Err(_)) => error.to_string(),
                (said, _) => said.to_owned(),
            },
        )
    }
}

fn unexpected(reply: &Reply) -> ExecError {
    ExecError::Lost(format!("it replied {reply:?}"))
}

impl Drop for Link {
    fn drop(&mut self) {
        self.hang_up();
        // Reading on lets a launcher that is in the middle of a reply get to its exit.
        let _ = io::copy(&mut self.replies, &mut io::sink());
        let _ = self.process.wait();
    }
}

impl Executor for Link {
    fn run(&mut self, job: &Job) -> Result<Observation, ExecError> {
        if interrupt::requested() {
            return Ok(Observation::never_ran(End::Interrupted));
        }
        self.watch_gpus(job);
        self.observe(&Request::Run(job.into()))
    }

    fn serve(&mut self, job: &Job) -> Result<Box<dyn Session + '_>, ExecError> {
        self.watch_gpus(job);
        self.tell(&Request::Serve(job.into()))?;
        Ok(Box::new(Remote {
            link: self,
            ended: None,
        }))
    }

    fn load(&mut self, job: &Job, load: &Load) -> Result<(Observation, Outcome), ExecError> {
        self.watch_gpus(job);
        match self.call(&Request::Load(job.into(), Box::new(load.clone())))? {
            Reply::Loaded(seen, outcome) => Ok((self.completed(seen), *outcome)),
            other => Err(unexpected(&other)),
        }
    }

    fn machine(&mut self) -> Result<Host, ExecError> {
        match self.call(&Request::Machine)? {
            Reply::Machine(host) => Ok(host),
            other => Err(unexpected(&other)),
        }
    }
}

/// A session that the launcher holds. It lasts until the launcher has reported the tool's end.
struct Remote<'a> {
    link: &'a mut Link,
    ended: Option<Observation>,
}

impl Remote<'_> {
    fn finish(&mut self, at_once: bool) -> Result<Observation, ExecError> {
        if let Some(seen) = &self.ended {
            return Ok(seen.clone());
        }
        if at_once {
            self.link.tell(&Request::Stop)?;
        } else if let Some(meter) = &self.link.gpu_meter {
            meter.sample_at_rest();
        }
        let seen = self.link.observe(&Request::Close)?;
        Ok(self.ended.insert(seen).clone())
    }
}

impl Session for Remote<'_> {
    fn ask(&mut self, request: Option<&str>, timeout: Nanos) -> Result<Answer, ExecError> {
        if self.ended.is_some() || interrupt::requested() {
            return self.finish(true).map(Answer::Ended);
        }
        let line = request.map(str::to_owned);
        let answer = self.link.answer(&Request::Ask { line, timeout })?;
        if let Answer::Ended(seen) = &answer {
            self.ended = Some(seen.clone());
        }
        Ok(answer)
    }

    fn close(mut self: Box<Self>) -> Result<Observation, ExecError> {
        self.finish(false)
    }
}

impl Drop for Remote<'_> {
    fn drop(&mut self) {
        // If the launcher is lost, the next job says so.
        let _ = self.finish(true);
    }
}
