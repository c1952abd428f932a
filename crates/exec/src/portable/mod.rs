//! An executor for any platform.

#[cfg_attr(not(unix), path = "alone.rs")]
mod family;
mod server;

// The module of the platforms that are no Unix is compiled with the tests too.
#[cfg(all(test, unix))]
#[allow(dead_code)]
mod alone;

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use benchclaim_load::{Load, Outcome};
use benchclaim_types::Nanos;

use self::family::Family;
use crate::executor::{CLOSING_TIME, LONGEST_LINE};
use crate::tail::Tail;
use crate::under_load::under_load;
use crate::{Answer, End, ExecError, Executor, Host, Job, Observation, Session};
use crate::{Unavailable, interrupt};

/// Runs jobs on any platform, and cannot confine them.
///
/// On a Unix it measures the CPU time and the memory of a job's tree, and ends that tree. Elsewhere
/// it measures wall time alone, and ends only the first process.
#[derive(Clone, Copy, Debug, Default)]
pub struct Portable;

impl Executor for Portable {
    fn run(&mut self, job: &Job) -> Result<Observation, ExecError> {
        refuse_sandbox(job)?;
        Ok(match Process::start(job, false) {
            Ok(mut process) => process.wait(job.timeout.into()),
            Err(end) => Observation::never_ran(end),
        })
    }

    fn serve(&mut self, job: &Job) -> Result<Box<dyn Session + '_>, ExecError> {
        refuse_sandbox(job)?;
        Ok(Box::new(match Process::start(job, true) {
            Ok(process) => Served::Running(Box::new(Dialogue::new(process))),
            Err(end) => Served::Ended(Observation::never_ran(end)),
        }))
    }

    fn load(&mut self, job: &Job, load: &Load) -> Result<(Observation, Outcome), ExecError> {
        refuse_sandbox(job)?;
        Ok(match Process::start(job, false) {
            Ok(mut process) => {
                let began = process.began;
                let mut server = server::Polled(|| process.look(began, Duration::MAX));
                let (end, outcome) =
                    under_load(&mut server, began, load, || None).map_err(|why| {
                        ExecError::Refused(format!("cannot start the load generator: {why}"))
                    })?;
                (process.finish(end), outcome)
            }
            Err(end) => (Observation::never_ran(end), Outcome::default()),
        })
    }

    fn machine(&mut self) -> Result<Host, ExecError> {
        Ok(Host::portable())
    }
}

fn refuse_sandbox(job: &Job) -> Result<(), Unavailable> {
    match job.sandbox {
        Some(_) => Err(Unavailable::not_linux()),
        None => Ok(()),
    }
}

/// A stream that a thread reads to its end.
#[derive(Default)]
struct Drain {
    /// All of the stream, and the part since the last answer.
    tails: Arc<Mutex<[Tail; 2]>>,
    reader: Option<JoinHandle<()>>,
}

impl Drain {
    fn new(stream: Option<impl Read + Send + 'static>) -> Self {
        let tails = Arc::<Mutex<[Tail; 2]>>::default();
        let shared = Self {
            tails: Arc::clone(&tails),
            reader: None,
        };
        let reader = stream.map(|mut stream| {
            thread::spawn(move || {
                let mut buffer = [0; 16 << 10];
                while let Ok(count @ 1..) = stream.read(&mut buffer) {
                    shared
                        .tails()
                        .iter_mut()
                        .for_each(|tail| tail.push(&buffer[..count]));
                }
            })
        });
        Self { tails, reader }
    }

    fn tails(&self) -> MutexGuard<'_, [Tail; 2]> {
        self.tails.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits only briefly for the stream's end, since a daemon may keep it open.
    fn finish(&self) -> String {
        let began = Instant::now();
        while self
            .reader
            .as_ref()
            .is_some_and(|reader| !reader.is_finished())
            && began.elapsed() < Duration::from_millis(500)
        {
            thread::sleep(Duration::from_micros(100));
        }
        self.tails()[0].text()
    }
}

struct Process {
    family: Family,
    job: Job,
    began: Instant,
    stdout: Drain,
    stderr: Drain,
}

impl Process {
    fn start(job: &Job, served: bool) -> Result<Self, End> {
        if interrupt::requested() {
            return Err(End::Interrupted);
        }
        Self::spawn(job, served).map_err(|error| End::NotStarted(error.to_string()))
    }

    fn spawn(job: &Job, served: bool) -> io::Result<Self> {
        let (program, arguments) = job.argv.split_first().ok_or(io::ErrorKind::InvalidInput)?;
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&job.cwd);
        command.env_clear().envs(job.env.iter().cloned());
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        if !served {
            let stdin = job.stdin.as_ref().map(File::open).transpose()?;
            command.stdin(stdin.map_or_else(Stdio::null, Stdio::from));
            if let Some(path) = &job.stdout {
                command.stdout(File::create(path)?);
            }
        }
        let began = Instant::now();
        let mut family = Family::spawn(&mut command, job.watch_memory)?;
        Ok(Self {
            stdout: Drain::new(family.first.stdout.take_if(|_| !served)),
            stderr: Drain::new(family.first.stderr.take()),
            job: job.clone(),
            family,
            began,
        })
    }

    fn flooded(&self) -> bool {
        let files = self.job.stdout.iter().chain(&self.job.outputs);
        let sizes = files.filter_map(|path| Some(fs::metadata(path).ok()?.len()));
        let streams = [&self.stdout, &self.stderr].map(|drain| drain.tails()[1].total());
        sizes
            .chain(streams)
            .any(|size| size > self.job.max_output.0)
    }

    fn reason_to_stop(&self, since: Instant, timeout: Duration) -> Option<End> {
        if interrupt::requested() {
            Some(End::Interrupted)
        } else if self.flooded() {
            Some(End::Flooded)
        } else {
            (since.elapsed() >= timeout).then_some(End::TimedOut)
        }
    }

    /// Its end, if it has ended or must be stopped. Otherwise its memory is sampled.
    fn look(&mut self, since: Instant, timeout: Duration) -> Option<End> {
        let exited = self.family.status().map(end_of);
        let end = self.reason_to_stop(since, timeout).or(exited);
        if end.is_none() {
            self.family.sample_if_due();
        }
        end
    }

    fn wait(&mut self, timeout: Duration) -> Observation {
        let since = Instant::now();
        loop {
            if let Some(end) = self.look(since, timeout) {
                return self.finish(end);
            }
            // `Child` has no timed wait. Naps of a hundredth of the time so far bound the error.
            thread::sleep((since.elapsed() / 100).min(Duration::from_millis(1)));
        }
    }

    fn finish(&mut self, end: End) -> Observation {
        let wall = self.began.elapsed().into();
        self.family.end();
        let mut seen = Observation {
            stdout_tail: self.stdout.finish(),
            stderr_tail: self.stderr.finish(),
            ..Observation::new(end, wall)
        };
        self.family.describe(&mut seen);
        seen
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.family.end();
    }
}

pub(crate) fn end_of(status: ExitStatus) -> End {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return End::Signalled(signal);
    }
    End::Exited(status.code().unwrap_or(-1))
}

/// A served process, with a thread on each of its pipes so that neither can block the harness.
struct Dialogue {
    process: Process,
    requests: Sender<String>,
    lines: Receiver<(Vec<u8>, Instant)>,
    longest: u64,
    asked: Instant,
}

impl Dialogue {
    fn new(mut process: Process) -> Self {
        let longest = process.job.max_output.0.min(LONGEST_LINE);
        let (requests, to_write) = mpsc::channel::<String>();
        let (read, lines) = mpsc::sync_channel(1);
        if let Some(mut stdin) = process.family.first.stdin.take() {
            thread::spawn(move || {
                to_write
                    .iter()
                    .try_for_each(|line| stdin.write_all(line.as_bytes()))
            });
        }
        if let Some(mut stdout) = process.family.first.stdout.take().map(BufReader::new) {
            thread::spawn(move || {
                let mut line = Vec::new();
                while let Ok(1..) = stdout
                    .by_ref()
                    .take(longest + 1)
                    .read_until(b'\n', &mut line)
                {
                    line.pop_if(|last| *last == b'\n');
                    if read
                        .send((std::mem::take(&mut line), Instant::now()))
                        .is_err()
                    {
                        break;
                    }
                }
            });
        }
        Self {
            asked: process.began,
            process,
            requests,
            lines,
            longest,
        }
    }

    fn ask(&mut self, request: Option<&str>, timeout: Duration) -> Answer {
        let since = Instant::now();
        if let Some(request) = request {
            self.asked = since;
            // A tool that has closed its input shows as one that does not answer.
            let _ = self.requests.send(format!("{request}\n"));
        }
        Answer::Ended(loop {
            self.process.family.sample_if_due();
            match self.lines.recv_timeout(timeout.min(interrupt::PATIENCE)) {
                Ok((line, _)) if line.len() as u64 > self.longest => {
                    break self.process.finish(End::Flooded);
                }
                Ok((bytes, at)) => {
                    let wall = at
                        .checked_duration_since(self.asked)
                        .unwrap_or_else(|| self.asked.elapsed());
                    let stderr_tail = std::mem::take(&mut self.process.stderr.tails()[1]).text();
                    return Answer::Line {
                        bytes,
                        wall: wall.into(),
                        stderr_tail,
                    };
                }
                Err(RecvTimeoutError::Disconnected) => {
                    break self.process.wait(timeout.saturating_sub(since.elapsed()));
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
            if let Some(end) = self.process.reason_to_stop(since, timeout) {
                break self.process.finish(end);
            }
        })
    }
}

#[allow(clippy::large_enum_variant, reason = "a session is boxed as a whole")]
enum Served {
    Running(Box<Dialogue>),
    Ended(Observation),
}

impl Session for Served {
    fn ask(&mut self, request: Option<&str>, timeout: Nanos) -> Result<Answer, ExecError> {
        let answer = match self {
            Self::Running(dialogue) => dialogue.ask(request, timeout.into()),
            Self::Ended(seen) => Answer::Ended(seen.clone()),
        };
        if let Answer::Ended(seen) = &answer {
            *self = Self::Ended(seen.clone());
        }
        Ok(answer)
    }

    fn close(self: Box<Self>) -> Result<Observation, ExecError> {
        Ok(match *self {
            Self::Running(mut dialogue) => {
                dialogue.process.family.sample();
                drop(dialogue.requests);
                // A tool that prints on its way out must not block.
                let lines = dialogue.lines;
                std::thread::spawn(move || lines.iter().for_each(drop));
                dialogue.process.wait(CLOSING_TIME)
            }
            Self::Ended(seen) => seen,
        })
    }
}
