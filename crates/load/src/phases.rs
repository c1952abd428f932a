//! From a server that listens to its figures: the first response, the warm-up, and the timed load.

use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{io, slice, thread};

use benchclaim_types::Nanos;

use crate::load::{Load, MOST_BYTES, Request, Shape};
use crate::outcome::{Failure, Outcome, Responses, Timed};
use crate::schedule::{Pace, Schedule};
use crate::tally::{MOST_OTHER_BYTES, Tally};
use crate::worker::{MOST_HELD, Phase};

/// The pause before a server that is still loading is asked again.
const ASK_AGAIN_AFTER: Duration = Duration::from_millis(20);
/// The timed load lasts for at least so many responses a connection, however slow they are.
const LEAST_A_CONNECTION: u64 = 4;
/// One thread is enough for a fixed rate up to this.
const RATE_A_THREAD: f64 = 20_000.0;
/// A generator that is at work for this share of its time is the limit...
const SATURATED: f64 = 0.95;
/// ...and for this share, if it takes its time from the server's only processor.
const IN_THE_WAY: f64 = 0.25;
/// At a fixed rate, it is the limit if this share of the latency is its own lateness.
const LATE: f64 = 0.25;

/// The processors that the generator may use.
#[derive(Clone, Copy)]
pub enum Room {
    /// So many are its own.
    Own(usize),
    /// So many are also the server's.
    Shared(usize),
}

struct Generator<'a> {
    load: &'a Load,
    address: SocketAddr,
    room: Room,
    stop: &'a AtomicBool,
}

/// Sends `load` to the server that was `started` then and listens at `address`, unless it is told to `stop`.
pub fn run(
    load: &Load,
    (address, started): (SocketAddr, Instant),
    room: Room,
    stop: &AtomicBool,
) -> Outcome {
    let generator = Generator {
        load,
        address,
        room,
        stop,
    };
    let mut outcome = Outcome::default();
    outcome.breakdown = (generator.run(started, &mut outcome).err()).map(|it| it.to_string());
    outcome
}

fn has_failed(responses: &[Responses]) -> bool {
    (responses.iter()).any(|own| own.failure.is_some() || own.bodies.is_empty())
}

impl Generator<'_> {
    fn run(&self, started: Instant, outcome: &mut Outcome) -> io::Result<()> {
        let (requests, connections) = (&self.load.requests[..], self.load.connections.max(1));
        let first = match &self.load.shape {
            Shape::Once { warmer } => slice::from_ref(warmer),
            Shape::Sustained { .. } => &requests[..requests.len().min(1)],
        };
        outcome.unready = self.await_response(first, started)?;
        if outcome.unready.is_some() || self.stop.load(Relaxed) {
            return Ok(());
        }
        outcome.ready_after = Some(started.elapsed().into());
        let (responses, kinds) = (&mut outcome.responses, requests.len() as u64);
        let Shape::Sustained {
            rate,
            warmup,
            duration,
        } = self.load.shape
        else {
            let each = Pace::Count(connections.into());
            self.phase(first, each, connections, &mut Vec::new())?;
            outcome.timed = self.phase(requests, Pace::Count(kinds), connections, responses)?;
            return Ok(());
        };
        self.phase(requests, Pace::Count(kinds), 1, responses)?;
        let pace = |time: Nanos, least: u64| match rate {
            Some(rate) => {
                let total = (rate * time.as_secs_f64()).ceil() as u64;
                Pace::Rate(total.next_multiple_of(kinds.max(1)), rate)
            }
            None => Pace::Closed(time.into(), least),
        };
        if duration.0 > 0 && warmup.0 > 0 && !has_failed(responses) {
            self.phase(requests, pace(warmup, 0), connections, responses)?;
        }
        if duration.0 > 0 && !has_failed(responses) {
            let pace = pace(duration, LEAST_A_CONNECTION * u64::from(connections));
            outcome.timed = self.phase(requests, pace, connections, responses)?;
        }
        Ok(())
    }

    /// Sends one request until it is answered by anything but "not yet", or says why it never was.
    fn await_response(&self, request: &[Request], started: Instant) -> io::Result<Option<String>> {
        loop {
            let mut responses = Vec::new();
            self.phase(request, Pace::Count(1), 1, &mut responses)?;
            let why = match responses.pop().and_then(|own| own.failure) {
                Some(Failure::Status(status @ (502 | 503), _)) => format!("it answers {status}"),
                Some(Failure::Connection(why)) => why,
                Some(Failure::TimedOut) => return Ok(Some("it gives no response".into())),
                _ => return Ok(None),
            };
            if Nanos::from(started.elapsed()) > self.load.ready_timeout || self.stop.load(Relaxed) {
                return Ok(Some(why));
            }
            thread::sleep(ASK_AGAIN_AFTER);
        }
    }

    fn threads(&self, pace: Pace) -> usize {
        let most = match self.room {
            Room::Own(count) => count,
            Room::Shared(count) => count / 2,
        };
        match pace {
            Pace::Count(_) => 1,
            Pace::Rate(_, rate) => most.min((rate / RATE_A_THREAD).ceil() as usize),
            Pace::Closed(..) => most,
        }
    }

    /// Runs one phase, and adds what came back to `responses`. It gives figures if it came to its end.
    fn phase(
        &self,
        requests: &[Request],
        pace: Pace,
        connections: u32,
        responses: &mut Vec<Responses>,
    ) -> io::Result<Option<Timed>> {
        let connections = connections as usize;
        let threads = self.threads(pace).clamp(1, connections);
        // The warm-up and the timed load each have half of the room for other bodies.
        let room = match responses.is_empty() {
            true => MOST_BYTES.0,
            false => MOST_OTHER_BYTES.0 / 2 / threads as u64,
        };
        responses.resize_with(requests.len(), Responses::default);
        let phase = Phase {
            address: self.address,
            requests,
            known: responses,
            schedule: Schedule::new(pace, requests.len(), Instant::now()),
            timeout: self.load.timeout.into(),
            notes_arrivals: matches!(self.load.shape, Shape::Once { .. }),
            most_held: MOST_HELD.0 / threads as u64,
            stop: self.stop,
        };
        let work = |nth: usize| {
            let own = (connections + nth) / threads;
            (phase.work(own, room)).inspect_err(|_| phase.schedule.give_up())
        };
        let mut tallies = thread::scope(|scope| {
            let spawn = |nth| thread::Builder::new().spawn_scoped(scope, move || work(nth));
            let others: Vec<_> = (1..threads).map(spawn).collect();
            let join = |other: io::Result<thread::ScopedJoinHandle<'_, _>>| {
                (other?.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            };
            let all = [work(0)].into_iter().chain(others.into_iter().map(join));
            all.collect::<io::Result<Vec<_>>>()
        })?;
        let timed = (phase.schedule.window()).map(|window| self.timed(pace, window, &tallies));
        Tally::add_to(&mut tallies, responses);
        Ok(timed)
    }

    fn timed(&self, pace: Pace, (answered, elapsed): (u64, Duration), tallies: &[Tally]) -> Timed {
        let sum = |part: fn(&Tally) -> Duration| tallies.iter().map(part).sum::<Duration>();
        let buckets = tallies.iter().flat_map(|it| it.latencies.iter_recorded());
        let latencies: Vec<_> = buckets
            .map(|it| (Nanos(it.value_iterated_to()), it.count_at_value()))
            .collect();
        let count: u64 = latencies.iter().map(|bucket| bucket.1).sum();
        let generator_busy = tallies.iter().map(|it| it.busy).fold(0.0, f64::max);
        let is_generator_bound = match (pace, self.room) {
            (Pace::Rate(..), _) => sum(|it| it.own_delay) > sum(|it| it.latency).mul_f64(LATE),
            (_, Room::Shared(..=1)) => generator_busy >= IN_THE_WAY,
            _ => generator_busy >= SATURATED,
        };
        Timed {
            answered,
            elapsed: elapsed.into(),
            latencies,
            mean: sum(|it| it.latency).as_nanos() as f64 / count.max(1) as f64,
            generator_busy,
            is_generator_bound,
        }
    }
}
