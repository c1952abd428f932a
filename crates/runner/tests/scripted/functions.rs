//! Functions, whose calls take scripted times.

use std::fs;
use std::sync::{Arc, Mutex};

use benchclaim_claim::Record;
use benchclaim_exec::{Answer, End, ExecError, Executor, Host, Job, Observation, Session};
use benchclaim_gate::{GateOutcome, Reason};
use benchclaim_runner::{RunError, Runner};
use benchclaim_types::Nanos;
use serde_json::{Value, json};

use crate::lab::{Lab, RACE};

/// The time of a request beside its calls.
const PROTOCOL: u64 = 30_000;

/// The nanoseconds of a call, from its tool's name, its clip's number in the process, and whether it is the clip's first.
type Cost = fn(&str, u32, bool) -> f64;

/// Each batch so far: the tool, its hash seed, and the time of its calls.
type Log = Arc<Mutex<Vec<(String, String, u64)>>>;

struct Functions(Cost, Log);

struct Process<'a> {
    world: &'a Functions,
    tool: String,
    seed: String,
    input: String,
    loads: u32,
    is_first: bool,
}

impl Executor for Functions {
    fn run(&mut self, _: &Job) -> Result<Observation, ExecError> {
        panic!("a function is only served")
    }

    fn serve(&mut self, job: &Job) -> Result<Box<dyn Session + '_>, ExecError> {
        let seed = job.env.iter().find(|(name, _)| name == "PYTHONHASHSEED");
        Ok(Box::new(Process {
            world: self,
            tool: job.argv[0]
                .to_str()
                .unwrap()
                .rsplit('/')
                .next()
                .unwrap()
                .into(),
            seed: seed.unwrap().1.to_str().unwrap().into(),
            input: String::new(),
            loads: 0,
            is_first: true,
        }))
    }

    fn machine(&mut self) -> Result<Host, ExecError> {
        Ok(Host::default())
    }
}

impl Session for Process<'_> {
    fn ask(&mut self, request: Option<&str>, _: Nanos) -> Result<Answer, ExecError> {
        let request: Value = request.map_or(Value::Null, |text| text.parse().unwrap());
        let mut reply = json!({ "ready": true, "id": request["id"], "calls": request["calls"] });
        // Loading and handing over take long, and must count in no figure.
        let mut time = 1_000_000_000;
        match (request["step"].as_str(), request["calls"].as_u64()) {
            (Some("load"), _) => {
                self.input = fs::read_to_string(request["input"].as_str().unwrap()).unwrap();
                (self.loads, self.is_first) = (self.loads + 1, true);
            }
            (_, Some(0)) => time = 0,
            (_, Some(calls)) => {
                let cost = |is_first| self.world.0(&self.tool, self.loads, is_first);
                time = (cost(self.is_first) + cost(false) * (calls - 1) as f64) as u64;
                self.is_first = false;
                let mut log = self.world.1.lock().unwrap();
                log.push((self.tool.clone(), self.seed.clone(), time));
            }
            _ => reply["text"] = self.input.clone().into(),
        }
        Ok(Answer::Line {
            bytes: reply.to_string().into(),
            wall: Nanos(PROTOCOL + time),
            stderr_tail: String::new(),
        })
    }

    fn close(self: Box<Self>) -> Result<Observation, ExecError> {
        Ok(Observation::new(End::Exited(0), Nanos(0)))
    }
}

fn try_claim(clips: usize, config: &str, cost: Cost) -> Result<(Record, Log), RunError> {
    let (lab, log) = (Lab::new(clips, config), Log::default());
    let executors = || Box::new(Functions(cost, log.clone())) as Box<dyn Executor>;
    let run = lab.with_runner(|usual, config, corpus| {
        let mut runner: Runner<'_> = usual.clone();
        runner.executors = Some(&executors);
        runner.claim(config, corpus, &lab.choice)
    })?;
    run.record.check().unwrap();
    Ok((run.record, log))
}

fn functions() -> String {
    RACE.replace("command", "function_command")
}

fn claim(clips: usize, cost: Cost) -> (Record, Log) {
    try_claim(clips, &functions(), cost).unwrap()
}

#[test]
fn calls_of_a_few_nanoseconds_are_compared_to_within_one_percent() {
    let (record, _) = claim(2, |tool, _, _| if tool == "ours" { 2.4 } else { 2.6 });
    let ratio = record.verdict.against[0].time.unwrap().ratio;
    assert!((ratio / (2.4 / 2.6) - 1.0).abs() < 0.01, "{ratio}");
    let rounds = &record.evidence.tools[0].rounds_ns;
    assert!(
        rounds.iter().all(|time| (4800..4848).contains(&time.0)),
        "{rounds:?}"
    );
    assert_eq!(
        record.evidence.tools[0].timing.rounds.unwrap().median_ns,
        Nanos(5)
    );
    assert_eq!(record.verdict.gates.speed.outcome, GateOutcome::Pass);
}

#[test]
fn tools_take_short_turns_and_each_round_has_another_hash_seed() {
    let (record, log) = claim(1, |tool, _, _| if tool == "ours" { 100.0 } else { 300.0 });
    let log = log.lock().unwrap();
    let counted = Vec::from_iter(log.iter().filter(|batch| batch.2 >= 200 * PROTOCOL));
    let rounds = Vec::from_iter(counted.chunk_by(|a, b| a.1 == b.1));
    assert_eq!(rounds.len(), record.evidence.tools[0].rounds_ns.len());
    for round in rounds {
        let turns = Vec::from_iter(round.chunk_by(|a, b| a.0 == b.0).map(<[_]>::len));
        assert!(
            turns.len() >= 6 && turns.iter().all(|batches| *batches <= 2),
            "{turns:?}"
        );
    }
}

#[test]
fn a_function_that_remembers_its_answers_wins_only_with_a_warm_cache_declared() {
    let cost: Cost = |tool, _, is_first| {
        if tool == "ours" && !is_first {
            50.0
        } else {
            1e6
        }
    };
    let speed = claim(2, cost).0.verdict.gates.speed;
    assert_eq!(speed.outcome, GateOutcome::Skipped);
    assert_eq!(
        speed.checks[0].reason,
        Reason::Remembers {
            first_call_ns: Nanos::millis(2)
        }
    );

    let warm = functions() + "[[scenario]]\nname = 'warm'\ncache = 'warm'";
    let (record, _) = try_claim(2, &warm, cost).unwrap();
    assert_eq!(record.verdict.gates.speed.outcome, GateOutcome::Pass);
}

#[test]
fn a_start_that_only_the_first_clip_pays_for_is_not_taken_for_memory() {
    let (record, _) = claim(2, |tool, clip, is_first| match (tool, clip, is_first) {
        ("ours", 1, true) => 1e8,
        ("ours", ..) => 50.0,
        _ => 500.0,
    });
    assert_eq!(record.verdict.gates.speed.outcome, GateOutcome::Pass);
}

#[test]
fn calls_that_the_optimiser_has_removed_fail() {
    let (record, _) = claim(1, |tool, _, _| if tool == "ours" { 0.0 } else { 5.0 });
    assert_eq!(record.verdict.gates.correctness.outcome, GateOutcome::Fail);
}

#[test]
fn a_call_is_never_set_against_a_process_nor_timed_by_the_cpu_clock() {
    for (config, why) in [
        (
            RACE.replacen("command", "function_command", 1),
            "do not compare",
        ),
        (
            functions() + "[gate]\nspeed.clock = 'cpu'",
            "remove speed.clock",
        ),
    ] {
        let error = try_claim(1, &config, |_, _, _| 1.0).err().unwrap();
        assert!(error.to_string().contains(why), "{error}");
    }
}
