//! An executor that starts nothing, and whose clock moves only by the time that its jobs are given.
//!
//! A program is a file that begins with a number of milliseconds. A command takes that long to copy
//! its input to its output. A served program takes that long to load, and as long for each reply.

use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use benchclaim_exec::Waits;
use benchclaim_exec::{Answer, End, ExecError, Executor, Host, Job, Memory, Observation, Session};
use benchclaim_types::{Bytes, Nanos};
use serde_json::{Value, json};

/// One piece of work, as a script may change it before it is reported.
pub struct Act {
    /// The program's file name.
    pub tool: String,
    /// How many pieces of work that program has had, this one included.
    pub nth: usize,
    pub millis: u64,
    /// These microseconds are added to the milliseconds.
    pub micros: u64,
    pub mebibytes: u64,
    /// The milliseconds of CPU time, if they are known.
    pub cpu: Option<u64>,
    /// The milliseconds lost to other work, in all and while loading, if they are known.
    pub waits: Option<(u64, u64)>,
    /// The job's environment, a variable a line.
    pub env: String,
    /// This starts as a copy of the input.
    pub output: String,
    pub end: End,
    /// If this is set, the executor itself fails, as when `bench` is killed.
    pub is_fatal: bool,
}

pub struct State {
    pub script: Box<dyn FnMut(&mut Act) + Send>,
    /// The program of each piece of work so far.
    pub log: Vec<String>,
    pub host: Host,
    pub now: Instant,
}

#[derive(Clone)]
pub struct Fake(pub Arc<Mutex<State>>);

impl Fake {
    pub fn new() -> Self {
        Self(Arc::new(Mutex::new(State {
            script: Box::new(|_| {}),
            log: Vec::new(),
            host: Host::default(),
            now: Instant::now(),
        })))
    }

    fn act(&self, job: &Job, input: String) -> Result<(Observation, String), ExecError> {
        let (mut state, program) = (self.0.lock().unwrap(), Path::new(&job.argv[0]));
        let tool = program.file_name().unwrap().to_str().unwrap().to_owned();
        let text = fs::read_to_string(program).unwrap();
        state.log.push(tool.clone());
        let mut act = Act {
            nth: state.log.iter().filter(|name| **name == tool).count(),
            tool,
            millis: text.split(' ').next().unwrap().parse().unwrap(),
            micros: 0,
            mebibytes: 10,
            cpu: None,
            waits: None,
            env: (job.env.iter())
                .map(|(name, value)| format!("{}={}\n", name.display(), value.display()))
                .collect(),
            output: input,
            end: End::Exited(0),
            is_fatal: false,
        };
        (state.script)(&mut act);
        if act.is_fatal {
            return Err(ExecError::Lost("as scripted".into()));
        }
        let wall = Duration::from_millis(act.millis) + Duration::from_micros(act.micros);
        state.now += wall;
        let mut seen = Observation::new(act.end, wall.into());
        seen.cpu = act.cpu.map(Nanos::millis);
        seen.max_rss = Some(Bytes::mib(act.mebibytes));
        let waits = act.waits.filter(|_| job.watch_waits);
        seen.waits = waits.map(|(whole, loading)| Waits {
            whole: Nanos::millis(whole),
            loading: Nanos::millis(loading),
        });
        seen.memory = job.watch_memory.then(|| Memory {
            peak: Bytes::mib(act.mebibytes),
            steady: None,
            method: "scripted".into(),
            gpu: None,
        });
        Ok((seen, act.output))
    }
}

impl Executor for Fake {
    fn run(&mut self, job: &Job) -> Result<Observation, ExecError> {
        if job.argv[0] == "/usr/bin/true" {
            return Ok(Observation::new(End::Exited(0), Nanos::millis(1)));
        }
        // A step before a run reads nothing, and what it prints is not kept.
        if job.stdin.is_none() {
            return Ok(self.act(job, String::new())?.0);
        }
        let input = fs::read_to_string(job.stdin.as_ref().unwrap()).unwrap();
        // A batch is given a list of paths, and answers each with a line.
        let reply = |path| json!({ "path": path, "text": fs::read_to_string(path).unwrap() });
        let input = match job.stdin.as_ref().unwrap().ends_with("filelist.txt") {
            true => input.lines().map(|it| format!("{}\n", reply(it))).collect(),
            false => input,
        };
        let (seen, output) = self.act(job, input)?;
        fs::write(job.stdout.as_ref().unwrap(), output).unwrap();
        Ok(seen)
    }

    fn serve(&mut self, job: &Job) -> Result<Box<dyn Session + '_>, ExecError> {
        let last = Observation::new(End::Exited(0), Nanos(0));
        Ok(Box::new(Served(self, job.clone(), last)))
    }

    fn machine(&mut self) -> Result<Host, ExecError> {
        Ok(self.0.lock().unwrap().host.clone())
    }

    fn now(&self) -> Instant {
        self.0.lock().unwrap().now
    }
}

struct Served<'a>(&'a Fake, Job, Observation);

impl Session for Served<'_> {
    fn ask(&mut self, request: Option<&str>, _: Nanos) -> Result<Answer, ExecError> {
        let request: Option<Value> = request.map(|text| text.parse().unwrap());
        let input = (request.as_ref()).map(|it| fs::read_to_string(it["input"].as_str().unwrap()));
        let (seen, text) = self
            .0
            .act(&self.1, input.transpose().unwrap().unwrap_or_default())?;
        self.2 = seen.clone();
        let line = request.map_or(
            json!({ "ready": true }),
            |it| json!({ "id": it["id"], "text": text }),
        );
        Ok(match seen.end.is_success() {
            true => Answer::Line {
                bytes: line.to_string().into(),
                wall: seen.wall,
                stderr_tail: String::new(),
            },
            false => Answer::Ended(seen),
        })
    }

    fn close(self: Box<Self>) -> Result<Observation, ExecError> {
        Ok(self.2)
    }
}
