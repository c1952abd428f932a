//! `server_command`: an HTTP server, which every pass starts afresh on a free port and puts under load.
//!
//! For the task `http` the clips are requests, which are sent over and over. For a model each clip is put
//! into its prompt and sent once, and the reply is streamed.

use std::borrow::Cow;
use std::io::Read;
use std::net::{Ipv4Addr, TcpListener};

use benchclaim_claim::CorpusPlan;
use benchclaim_exec::{End, Observation, Tracing};
use benchclaim_gate::Fault;
use benchclaim_ledger::BlobRef;
use benchclaim_load::{Body, Failure, Load, MOST_BYTES, Outcome, Request, Responses, Shape};
use benchclaim_scoring::{Flaw, Streamer, TaskError, own_options};
use benchclaim_tasks::http::{Head, Pacing};
use benchclaim_types::text::Encoding;
use benchclaim_types::{Bytes, Limit, Nanos, slots};
use flate2::read::MultiGzDecoder;

use super::collector::{Collector, Kept, Process};
use super::{Driver, Work};
use crate::base::RunError;
use crate::measure::Subject;
use crate::measure::pass::{Pass, Repeated, Times};
use crate::measure::served::{Served, ServedRound};
use crate::site::secret;

/// What a model is asked before its clips.
const GREETING: &str = "Hello.";
/// This stands for the bodies that were not kept. Only a task that compares nothing takes it for the first.
const NOT_KEPT: &[u8] = b"\0 not kept \0";

pub(super) struct Server<'a> {
    process: Process<'a>,
    subject: Subject<'a>,
    client: Client,
}

/// What is asked of a server.
enum Client {
    /// Each clip is a request with this head.
    Http(Pacing, Vec<Head>),
    Model(Box<dyn Streamer>, Encoding),
}

impl<'a> Server<'a> {
    pub(super) fn new(
        process: Process<'a>,
        subject: Subject<'a>,
        corpus: &CorpusPlan,
    ) -> Result<Self, RunError> {
        let spec = process.program.spec;
        let (options, encoding) = own_options(&corpus.options)?;
        let client = match spec.settings.is_empty() {
            true => {
                let heads = subject.clips.iter().map(|clip| {
                    let head = Head::of(clip)?;
                    let checked = with_secrets(head, &process)
                        .and_then(|head| request(&head, b"", 0).map(|_| head));
                    checked.map_err(|why| TaskError::clip(&clip.id, why))
                });
                Client::Http(Pacing::of(&options)?, heads.collect::<Result<_, _>>()?)
            }
            false => {
                let streamer = benchclaim_tasks::stream_model(subject.task, &spec.settings);
                let streamer = streamer.map_err(|error| RunError::tool(&spec.name, error))?;
                Client::Model(streamer, encoding)
            }
        };
        Ok(Self {
            process,
            subject,
            client,
        })
    }

    /// The load of one pass, on a port that is free now. With `is_brief` each request is sent only once.
    fn load(&self, work: &mut Work<'_, '_>, is_brief: bool) -> Result<Load, RunError> {
        let spec = self.process.program.spec;
        let free = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).and_then(|it| it.local_addr());
        let no_port = |error| RunError::Machine(format!("no port of loopback is free: {error}"));
        let port = free.map_err(no_port)?.port();
        let refuse = |why: String| RunError::tool(&spec.name, why);
        let asking = |streamer: &dyn Streamer, input: &str| {
            let (path, headers, body) = streamer.request(input);
            let headers = headers.iter().map(|(name, value)| (*name, value.as_str()));
            Request::new(("POST", path), headers, body.as_bytes(), None, port).map_err(refuse)
        };
        let (mut requests, mut size) = (Vec::new(), Bytes(0));
        for index in 0..work.stage.len() {
            work.stage.restore(index)?;
            let path = work.stage.path(index);
            let own = match &self.client {
                Client::Http(_, heads) => {
                    let body = Limit::FILE.read(path).map_err(RunError::io(path))?;
                    request(&heads[self.clip_of(work, index)], &body, port).map_err(refuse)?
                }
                Client::Model(streamer, encoding) => {
                    let input = benchclaim_types::fs::read_encoded(path, *encoding);
                    let id = (work.items.id)(index);
                    asking(&**streamer, &input.map_err(|why| TaskError::clip(id, why))?)?
                }
            };
            size += own.size();
            if size > MOST_BYTES {
                let why = format!(
                    "its requests may hold {MOST_BYTES} in all; use fewer or smaller clips"
                );
                return Err(refuse(why));
            }
            requests.push(own);
        }
        let (connections, shape) = match &self.client {
            Client::Http(pacing, _) => {
                let shape = Shape::Sustained {
                    rate: pacing.rate,
                    warmup: pacing.warmup,
                    duration: if is_brief { Nanos(0) } else { pacing.duration },
                };
                (pacing.connections, shape)
            }
            Client::Model(streamer, _) => {
                let warmer = asking(&**streamer, GREETING)?;
                (streamer.concurrency(), Shape::Once { warmer })
            }
        };
        Ok(Load {
            port,
            requests,
            connections,
            shape,
            timeout: spec.timeout_ns,
            ready_timeout: spec.load_timeout_ns,
        })
    }

    /// The clip whose head the item at `index` has. An item that is no clip has the fields of one.
    fn clip_of(&self, work: &Work<'_, '_>, index: usize) -> usize {
        let Subject { task, clips } = self.subject;
        let has_fields = |clip: &&_| task.fields(clip) == (work.items.fields)(index);
        match work.rules.subject {
            Some(_) => index,
            None => clips.iter().position(has_fields).unwrap_or(0),
        }
    }

    /// Keeps the answer to the request at `index`. A model's reply also adds to `served` and to the count of `tokens`.
    fn keep(
        &self,
        run: &Collector<'_>,
        (index, responses): (usize, &Responses),
        served: &mut Served,
        tokens: &mut u64,
    ) -> Result<Kept, RunError> {
        if let Some(failure) = &responses.failure {
            return Ok(Err(flaw_of(run, failure, responses.errors)));
        }
        let Some(first) = responses.bodies.first() else {
            let why = "the load was given up before it was answered";
            return Ok(Err(Flaw::unchecked(why)));
        };
        let Client::Model(streamer, _) = &self.client else {
            return keep_bodies(run, index, first, responses);
        };
        match streamer.read(&first.bytes) {
            Ok(reply) => {
                *tokens += reply.tokens;
                let arrival = (first.arrivals.iter()).find(|it| it.0 >= reply.first_token_end);
                served.first_tokens.extend(arrival.map(|it| it.1));
                run.keep_bytes(index, reply.output.as_bytes()).map(Ok)
            }
            Err((fault, what, said)) => {
                served.errors += 1;
                Ok(Err(run.flaw(fault, what, &said)))
            }
        }
    }

    /// Starts the server once, and gives what came of that. With `is_brief` each request is sent only once, and none is timed.
    fn start(&self, work: &mut Work<'_, '_>, is_brief: bool) -> Result<Pass, RunError> {
        let (load, program) = (self.load(work, is_brief)?, &self.process.program);
        let words = |word: &str| (word == "port").then(|| load.port.to_string().into());
        let mut job = program.job(&words);
        job.cwd = program.working_folder(&words);
        let mut run = Collector::begin(&self.process, work)?;
        run.prepare(&mut job)?;
        let (mut seen, outcome) = work.executor.load(&job, &load)?;
        run.account(&mut seen);
        if let Some(why) = &outcome.breakdown {
            return Err(RunError::Machine(format!(
                "the load generator could not go on ({why}); use fewer connections, or raise `ulimit -n`"
            )));
        }
        let mut served = Served {
            connections: load.connections,
            errors: outcome.responses.iter().map(|own| own.errors).sum(),
            ..Served::default()
        };
        if let Shape::Sustained { rate, .. } = load.shape {
            served.rate = rate;
        }
        let mut tokens = 0;
        match flaw_of_all(&run, &seen, &outcome, is_brief) {
            Some(flaw) => run.fail_rest(&flaw)?,
            None => {
                for (index, own) in outcome.responses.iter().enumerate() {
                    let kept = self.keep(&run, (index, own), &mut served, &mut tokens)?;
                    run.reply_unless_interrupted(work.stage, kept, own.latency, "")?;
                }
            }
        }
        let (ready, spent) = (outcome.ready_after.unwrap_or_default(), seen.wall);
        let mut time = 0.0;
        if let Some(timed) = outcome.timed {
            let seconds = timed.elapsed.as_secs_f64().max(1e-9);
            time = served
                .rate
                .map_or(1e9 * seconds / timed.answered as f64, |_| timed.mean);
            for (latency, count) in timed.latencies {
                *served.latencies.entry(latency).or_default() += count;
            }
            served.rounds.push(ServedRound {
                requests_per_second: timed.answered as f64 / seconds,
                tokens_per_second: (tokens > 0).then(|| tokens as f64 / seconds),
                generator_busy: timed.generator_busy,
                is_generator_bound: timed.is_generator_bound,
            });
        }
        let share = (seen.waits).map(|waits| waits.whole.0 as f64 / spent.0.max(1) as f64);
        run.pass.times = Times::repeated(time, share, Repeated { ready, spent });
        run.pass.served = Some(served);
        run.pass.show_replies_as_runs();
        Ok(run.pass)
    }
}

impl Driver for Server<'_> {
    fn pass(&mut self, mut work: Work<'_, '_>) -> Result<Pass, RunError> {
        let rules = work.rules;
        let is_brief = rules.tracing != Tracing::Off && matches!(self.client, Client::Http(..));
        let first = self.start(&mut work, is_brief)?;
        if !(is_brief && rules.watch_memory) || first.has_failed() {
            return Ok(first);
        }
        // A tracer slows a server so much that its memory under load needs a start of its own.
        work.rules.tracing = Tracing::Off;
        let loaded = self.start(&mut work, false)?;
        Ok(Pass {
            traces: first.traces,
            ..loaded
        })
    }
}

/// `head` with the secrets of the server's tool in place of their names.
fn with_secrets(mut head: Head, Process { program, .. }: &Process<'_>) -> Result<Head, String> {
    for text in head.headers.values_mut().chain([&mut head.path]) {
        *text =
            slots::filled(text, |word| secret(program.spec, word)?.into_string().ok()).collect();
        if text.contains("{secret:") {
            let tool = &program.spec.name;
            return Err(format!(
                "it names a secret that {tool:?} does not have; list that under its `secrets`, or in a race add --env NAME"
            ));
        }
    }
    Ok(head)
}

fn request(head: &Head, body: &[u8], port: u16) -> Result<Request, String> {
    let headers = head.headers.iter().map(|(name, value)| (&**name, &**value));
    Request::new((&head.method, &head.path), headers, body, head.status, port)
}

/// The flaw of a server that was never ready, or that did not last. With `is_unloaded` nothing was to be timed.
fn flaw_of_all(
    run: &Collector<'_>,
    seen: &Observation,
    outcome: &Outcome,
    is_unloaded: bool,
) -> Option<Flaw> {
    let has_failure = outcome.responses.iter().any(|own| own.failure.is_some());
    let is_whole = outcome.timed.is_some()
        || (is_unloaded && outcome.responses.iter().all(|own| !own.bodies.is_empty()));
    let (mut flaw, when) = match (&outcome.unready, outcome.ready_after) {
        (Some(why), _) if seen.end == End::Exited(0) => {
            let allowed = run.program.spec.load_timeout_ns;
            let what = format!("was not ready within its load_timeout of {allowed}, since {why}");
            (run.flaw(Fault::TimedOut, &what, &seen.stderr_tail), "")
        }
        (_, None) => (run.ended(seen), "before it was ready, "),
        _ if seen.end.is_success() && (is_whole || has_failure) => return None,
        _ => (run.ended(seen), "under load, "),
    };
    flaw.detail.insert_str(0, when);
    Some(flaw)
}

/// The flaw of a request that has gone wrong `count` times, of which `failure` was the first.
fn flaw_of(run: &Collector<'_>, failure: &Failure, count: u64) -> Flaw {
    let (fault, what, said) = match failure {
        Failure::Status(status, body) => (Fault::Refused, format!("answered {status}"), &**body),
        Failure::Connection(why) => (Fault::NoOutput, "lost the connection".into(), &**why),
        Failure::Malformed(why) => (Fault::Protocol, "did not answer in HTTP".into(), &**why),
        Failure::TimedOut => {
            let allowed = run.program.spec.timeout_ns;
            let what = format!("did not answer within {allowed} of when a request was due");
            (Fault::TimedOut, what, "")
        }
        Failure::TooLarge => {
            let what = format!("answered with over {MOST_BYTES} for all clips together");
            (Fault::Flooded, what, "")
        }
    };
    let often = (count > 1).then(|| format!(", and failed {count} times in all"));
    run.flaw(fault, &(what + &often.unwrap_or_default()), said)
}

/// Keeps the `first` body of the clip at `index`, unless any other of its `responses` is not the same answer.
fn keep_bodies(
    run: &Collector<'_>,
    index: usize,
    first: &Body,
    responses: &Responses,
) -> Result<Kept, RunError> {
    let broken = || {
        Ok(Err(run.flaw(
            Fault::Malformed,
            "sent gzip that is broken or too large",
            "",
        )))
    };
    let Some(first) = decoded(first) else {
        return broken();
    };
    let blob = run.keep_bytes(index, &first)?;
    let others = responses.bodies[1..].iter().map(decoded);
    for other in others.chain(responses.has_more.then_some(Some(NOT_KEPT.into()))) {
        let Some(other) = other else { return broken() };
        if BlobRef::of(&run.steadied(&other, Some(blob))?) != blob {
            let (first, other) = (first.len(), other.len());
            let what = format!(
                "gave another body under load, of {other} bytes where the first had {first}"
            );
            return Ok(Err(run.flaw(Fault::Unstable, &what, "")));
        }
    }
    Ok(Ok(blob))
}

/// The content of `body`, unless it is compressed and cannot be unpacked within the limit.
fn decoded(body: &Body) -> Option<Cow<'_, [u8]>> {
    if !body.is_gzipped || body.bytes.is_empty() {
        return Some(body.bytes[..].into());
    }
    let (mut content, decoder) = (Vec::new(), MultiGzDecoder::new(&body.bytes[..]));
    let size = decoder
        .take(MOST_BYTES.0 + 1)
        .read_to_end(&mut content)
        .ok()?;
    (size as u64 <= MOST_BYTES.0).then_some(content.into())
}
