//! `function_command`: one process that loads a clip, calls a function on it as often as it is told, and
//! hands over the result. Only the calls are timed.
//!
//! An untimed pass makes one call on each clip. A timed pass makes batches of calls, in turns with the
//! other tools, and gives the result of the last call. Every pass starts the tool afresh.

use std::path::PathBuf;
use std::{env, fs, thread};

use benchclaim_claim::Cache;
use benchclaim_exec::{Answer, End, Executor, Job, Session, Waits};
use benchclaim_gate::{Fault, Summary};
use benchclaim_scoring::Flaw;
use benchclaim_types::Nanos;
use serde_json::{Value, json};

use super::collector::{Collector, Kept, Process};
use super::driver::Turns;
use super::serve::{await_ready, read_reply, request_for};
use super::{Driver, Items, Rules, Work, take_turns};
use crate::base::{RunError, scratch};
use crate::measure::first_calls::FirstCall;
use crate::measure::pass::{Pass, Repeated, Times};
use crate::measure::stage::Stage;

/// Every function tool can import this as `benchclaim`, so a replay needs no package for it.
const PYTHON_ADAPTER: &str = include_str!("../../../adapter/python");

/// A batch counts if it takes this many times a request that makes no call...
const OVER_PROTOCOL: u64 = 200;
/// ...and this long, since a process that has slept is slower to wake than such a request shows.
const SHORTEST_BATCH: Nanos = Nanos::millis(4);
/// So many requests that make no call are timed in each pass.
const EMPTY_REQUESTS: usize = 9;
/// The clips of a pass share this time, and each has at least one batch.
const PASS: Nanos = Nanos::millis(60);
/// No processor makes so many calls within a batch.
const MOST_CALLS: u64 = 1 << 32;

pub(super) struct Function<'a> {
    process: Process<'a>,
    /// The folder that holds the adapter for Python.
    modules: PathBuf,
    /// The calls in a batch on each clip, as the last round left them.
    batches: Vec<u64>,
    timed_passes: u32,
}

/// One pass, between two turns.
struct Calls<'t, 'i> {
    run: Collector<'t>,
    session: Box<dyn Session + 't>,
    items: Items<'i>,
    batches: &'t mut [u64],
    /// This clip is called once before all others, so that the first of them meets warm code.
    primer: Option<usize>,
    /// The time of a request that makes no call.
    protocol: Option<Nanos>,
    /// The counted calls on the present clip and their time, once it is loaded.
    counted: Option<(u64, Nanos)>,
    /// The time of one call on each clip so far, in nanoseconds.
    sum: f64,
    /// The time of all requests so far.
    busy: Nanos,
}

/// A reply with its time and what came on standard error, or the flaw of the clip.
type Asked = Result<(Value, Nanos, String), Flaw>;

impl<'a> Function<'a> {
    pub(super) fn new(process: Process<'a>) -> Result<Self, RunError> {
        let modules = process.site.aside.join("modules");
        let file = modules.join("benchclaim.py");
        let written = fs::create_dir_all(&modules).and_then(|()| fs::write(&file, PYTHON_ADAPTER));
        written.map_err(RunError::io(&file))?;
        Ok(Self {
            process,
            modules,
            batches: Vec::new(),
            timed_passes: 0,
        })
    }

    fn job(&self, rules: Rules<'_>) -> Job {
        let (mut job, spec) = (
            self.process.program.job(&|_| None),
            self.process.program.spec,
        );
        let mut take = |name: &str| job.env.extract_if(.., |(own, _)| own == name).last();
        let own = take("PYTHONPATH").map(|(_, own)| own);
        let fixed = take("PYTHONHASHSEED").filter(|_| spec.env.contains_key("PYTHONHASHSEED"));
        let folders = own.iter().flat_map(env::split_paths);
        let path = env::join_paths(folders.chain([self.modules.clone()]));
        let seed = rules.padding.unwrap_or_default().hash_seed().to_string();
        job.env.extend([
            ("PYTHONPATH".into(), path.unwrap_or_default()),
            fixed.unwrap_or(("PYTHONHASHSEED".into(), seed.into())),
        ]);
        job
    }
}

impl Driver for Function<'_> {
    fn pass(&mut self, work: Work<'_, '_>) -> Result<Pass, RunError> {
        let own = self.turns(work.executor, work.stage.len(), work.items, work.rules)?;
        Ok((take_turns(Vec::from_iter(own), work.stage)?.pop()).unwrap_or_default())
    }

    fn takes_turns(&self) -> bool {
        true
    }

    fn turns<'t, 'i: 't>(
        &'t mut self,
        executor: &'t mut dyn Executor,
        clips: usize,
        items: Items<'i>,
        rules: Rules<'t>,
    ) -> Result<Option<Box<dyn Turns + 't>>, RunError> {
        let mut job = self.job(rules);
        let mut run = Collector::new(&self.process, clips, items, rules)?;
        job.outputs.push(run.output.clone());
        run.prepare(&mut job)?;
        let mut session = executor.serve(&job)?;
        if let Some(flaw) = await_ready(&mut run, &mut *session)? {
            run.pass.interrupted |= benchclaim_exec::interrupt::requested();
            run.fail_rest(&flaw)?;
        }
        self.batches.resize(clips.max(self.batches.len()), 1);
        self.timed_passes += u32::from(rules.is_timed);
        let is_primed = rules.is_timed && clips > 1 && self.timed_passes % 2 == 1;
        Ok(Some(Box::new(Calls {
            run,
            session,
            items,
            batches: &mut self.batches,
            primer: is_primed.then(|| clips - 1),
            protocol: None,
            counted: None,
            sum: 0.0,
            busy: Nanos(0),
        })))
    }
}

impl Calls<'_, '_> {
    /// Sends `request` for the clip at `index`. A tool that ends or breaks the protocol is asked no more.
    fn ask(&mut self, index: usize, mut request: Value) -> Result<Asked, RunError> {
        let (id, timeout) = ((self.items.id)(index), self.run.program.spec.timeout_ns);
        request["id"] = id.into();
        let flaw = match self.session.ask(Some(&request.to_string()), timeout)? {
            Answer::Line {
                bytes,
                wall,
                stderr_tail,
            } => match read_reply(&bytes, id) {
                Ok(reply) => {
                    self.busy += wall;
                    let error = json!({ "error": reply["error"] });
                    let refusal = self.run.keep_inline(index, &error)?.and_then(Result::err);
                    return Ok(refusal.map_or(Ok((reply, wall, stderr_tail)), Err));
                }
                Err(what) => self.run.flaw(Fault::Protocol, what, &stderr_tail),
            },
            Answer::Ended(seen) => {
                self.run.pass.interrupted |= seen.end == End::Interrupted;
                self.run.ended(&seen)
            }
        };
        self.run.pass.stopped = true;
        Ok(Err(flaw))
    }

    /// The time of so many `calls`. The tool must say that it has made them.
    fn call(&mut self, index: usize, calls: u64) -> Result<Result<Nanos, Flaw>, RunError> {
        let asked = self.ask(index, json!({ "step": "call", "calls": calls }))?;
        Ok(asked.and_then(|(reply, wall, stderr)| match reply["calls"] == calls {
            true => Ok(wall),
            false => {
                let what = "answered without the number of calls; a function_command needs an adapter for functions";
                Err(self.run.flaw(Fault::Protocol, what, &stderr))
            }
        }))
    }

    /// Loads the clip at `index` and calls the function once, and gives the time of that call.
    fn load(
        &mut self,
        stage: &mut Stage<'_>,
        index: usize,
    ) -> Result<Result<Nanos, Flaw>, RunError> {
        stage.restore(index)?;
        let mut request = request_for(&self.run, stage, self.items, index);
        request.insert("step".into(), "load".into());
        if let Err(flaw) = self.ask(index, request.into())? {
            return Ok(Err(flaw));
        }
        if self.protocol.is_none() && self.run.rules.is_timed {
            let times = (0..EMPTY_REQUESTS).map(|_| self.call(index, 0));
            match times.collect::<Result<Result<Vec<_>, _>, _>>()? {
                Ok(times) => self.protocol = Summary::median(&times),
                Err(flaw) => return Ok(Err(flaw)),
            }
        }
        let protocol = self.protocol.unwrap_or_default();
        Ok((self.call(index, 1)?).map(|wall| Nanos(wall.0.saturating_sub(protocol.0))))
    }

    /// Makes one batch of calls. It counts if it is long enough, and otherwise the next is made longer.
    fn batch(&mut self, index: usize) -> Result<Result<(), Flaw>, RunError> {
        let (calls, protocol) = (self.batches[index], self.protocol.unwrap_or_default());
        let wall = match self.call(index, calls)? {
            Ok(wall) => wall,
            Err(flaw) => return Ok(Err(flaw)),
        };
        let least = SHORTEST_BATCH.max(Nanos(protocol.0.saturating_mul(OVER_PROTOCOL)));
        if let Some((made, time)) = self.counted.as_mut().filter(|_| wall >= least) {
            (*made, *time) = (*made + calls, *time + wall);
            return Ok(Ok(()));
        }
        if calls >= MOST_CALLS {
            let what = "made billions of calls in no time, so it does not make them; use an adapter, which keeps the optimiser from leaving them out";
            return Ok(Err(self.run.flaw(Fault::Protocol, what, "")));
        }
        // The aim is half as long again, so that hardly a quick batch is left out and the slow ones kept.
        let growth = 1.5 * least.0 as f64 / wall.0.saturating_sub(protocol.0).max(1) as f64;
        self.batches[index] = ((calls as f64 * growth.min(100.0)).ceil() as u64).min(MOST_CALLS);
        Ok(Ok(()))
    }

    fn result(&mut self, index: usize) -> Result<Kept, RunError> {
        let request = json!({ "step": "result", "output": self.run.output.to_string_lossy() });
        let kept = match self.ask(index, request)? {
            Ok((reply, _, stderr)) => {
                if let Some(first) = self.run.pass.first_calls.get_mut(index) {
                    first.reported = Nanos(
                        reply["first_call_ns"]
                            .as_u64()
                            .unwrap_or(0)
                            .min(self.run.program.spec.timeout_ns.0),
                    );
                }
                match self.run.keep_inline(index, &reply)? {
                    Some(kept) => kept,
                    None => self.run.keep_file(index, &self.run.output, &stderr)?,
                }
            }
            Err(flaw) => Err(flaw),
        };
        scratch::remove(&self.run.output)?;
        Ok(kept)
    }

    /// Does the next piece of work on the clip at `index`, and says whether the clip has had enough.
    fn step(
        &mut self,
        stage: &mut Stage<'_>,
        index: usize,
    ) -> Result<Result<bool, Flaw>, RunError> {
        let rules = self.run.rules;
        if self.counted.is_some() {
            let share = Nanos(PASS.0 / stage.len() as u64);
            return Ok((self.batch(index)?).map(|()| self.counted.is_some_and(|it| it.1 > share)));
        }
        // A flaw of the primer shows when its own turn comes, unless the tool has ended.
        if let Some(primer) = self.primer.filter(|_| index == 0)
            && let Err(flaw) = self.load(stage, primer)?
            && self.run.pass.stopped
        {
            return Ok(Err(flaw));
        }
        let first = self.load(stage, index)?;
        if rules.is_timed && rules.cache != Some(Cache::Warm) {
            let is_new = self.primer != Some(index);
            self.run.pass.first_calls.push(FirstCall {
                timed: first.as_ref().ok().copied().filter(|_| is_new),
                reported: Nanos(0),
            });
        }
        self.counted = Some((0, Nanos(0)));
        Ok(first.map(|_| !rules.is_timed))
    }
}

impl Turns for Calls<'_, '_> {
    fn progress(&mut self) -> Option<(usize, Nanos)> {
        // A clip that is yet to be loaded comes first, so that all tools time it together.
        let time = self.counted.map_or(Nanos(0), |(_, time)| time + Nanos(1));
        Some((self.run.next_clip()?, time))
    }

    fn take(&mut self, stage: &mut Stage<'_>) -> Result<(), RunError> {
        let index = self.run.pass.replies.len();
        let kept = match self.step(stage, index)? {
            // The tools share one copy, so a change must be found before another has its turn.
            Ok(false) if stage.is_intact(index) => return Ok(()),
            Ok(_) => self.result(index)?,
            Err(flaw) => Err(flaw),
        };
        let counted = self.counted.take().filter(|(calls, _)| *calls > 0);
        let time = counted.map(|(calls, time)| time.0 as f64 / calls as f64);
        self.sum += time.unwrap_or_default();
        let wall = time.map(|time| Nanos(time.round() as u64));
        self.run.reply_unless_interrupted(stage, kept, wall, "")?;
        stage.forget();
        stage.restore(index)
    }

    fn end(self: Box<Self>) -> Result<Pass, RunError> {
        let mut run = self.run;
        run.account(&mut self.session.close()?);
        let wall = run.pass.times.wall;
        let processors = thread::available_parallelism().map_or(1, usize::from);
        let share = share_lost(run.pass.times, self.busy, processors as u64);
        let (ready, spent) = (wall, wall + self.busy);
        run.pass.times = Times::repeated(self.sum, share, Repeated { ready, spent });
        run.pass.show_replies_as_runs();
        Ok(run.pass)
    }
}

/// The share of the time `busy` of a process's requests that it may have lost to other work. The `wall` of
/// its `times` is that of its start.
///
/// A process also waits after it has replied, so its waits can outlast its requests. But it cannot have answered
/// faster than all `processors` together could do the work.
fn share_lost(times: Times, busy: Nanos, processors: u64) -> Option<f64> {
    let Waits { whole, loading } = times.waits?;
    let start = times.wall.0.saturating_sub(loading.0);
    let fastest = times.cpu.unwrap_or_default().0.saturating_sub(start) / processors;
    let waited = whole.0.saturating_sub(loading.0);
    Some(waited.min(busy.0.saturating_sub(fastest)) as f64 / busy.0.max(1) as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_never_take_all_the_time_of_a_function_that_computes() {
        // The start takes 100 ms, of which 70 are waits. The requests take 300 ms, with 60 of CPU time.
        let share = |waited: u64| {
            let times = Times {
                wall: Nanos::millis(100),
                cpu: Some(Nanos::millis(30 + 60)),
                waits: Some(Waits {
                    whole: Nanos::millis(70 + waited),
                    loading: Nanos::millis(70),
                }),
                ..Times::default()
            };
            share_lost(times, Nanos::millis(300), 2).unwrap()
        };
        assert_eq!([0, 240, 400].map(share), [0.0, 0.8, 0.9]);
    }
}
