//! One thread's loop over its connections.

use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use benchclaim_types::Bytes;
use mio::{Events, Poll, Token};

use crate::connection::{Connection, Flight, Progress, Route};
use crate::load::Request;
use crate::outcome::{Failure, Responses};
use crate::schedule::{Next, Schedule};
use crate::tally::Tally;

/// How often timeouts, and the wish to stop, are looked at.
const CHECK_EVERY: Duration = Duration::from_millis(50);
/// A sleep may last this much longer than asked, so the last stretch before a request is due is spent awake.
const SLEEP_SLACK: Duration = Duration::from_millis(2);

/// How long a thread stays awake for the next response. Waking it would take the server's time.
const EAGER_TIME: Duration = Duration::from_micros(50);

/// The most memory that the responses on all connections may take together.
pub(crate) const MOST_HELD: Bytes = Bytes::mib(2 * 1024);

/// What all threads of one phase share.
pub(crate) struct Phase<'a> {
    pub(crate) address: SocketAddr,
    pub(crate) requests: &'a [Request],
    /// What earlier phases got for each request.
    pub(crate) known: &'a [Responses],
    pub(crate) schedule: Schedule,
    pub(crate) timeout: Duration,
    pub(crate) notes_arrivals: bool,
    /// Each thread's share of [`MOST_HELD`].
    pub(crate) most_held: u64,
    pub(crate) stop: &'a AtomicBool,
}

struct Worker<'a> {
    phase: &'a Phase<'a>,
    route: Route<'a>,
    connections: Vec<Connection>,
    /// The indices of those that carry no request.
    free: Vec<usize>,
    /// The size of the buffers of all its connections.
    held: usize,
    tally: Tally,
}

impl Phase<'_> {
    /// Runs one thread's share over so many `connections`, with `room` for so many bytes of bodies.
    pub(crate) fn work(&self, connections: usize, room: u64) -> io::Result<Tally> {
        let (mut poll, mut events) = (Poll::new()?, Events::with_capacity(connections));
        let (registry, began) = (poll.registry().try_clone()?, Instant::now());
        let mut worker = Worker {
            phase: self,
            route: Route {
                registry: &registry,
                address: self.address,
                notes_arrivals: self.notes_arrivals,
            },
            connections: Vec::from_iter(
                (0..connections).map(|it| Connection::new(Token(it), began)),
            ),
            free: (0..connections).collect(),
            held: 0,
            tally: Tally::new(self.requests.len(), room)?,
        };
        let (mut idle, mut next_check, mut last_event) = (Duration::ZERO, began, began);
        // After a look that has found nothing to do, the time until the next event is idle.
        let mut idle_since: Option<Instant> = None;
        while !self.stop.load(Relaxed) && !self.schedule.is_given_up() {
            let due = worker.send_due()?;
            if due.is_none() && worker.free.len() == connections {
                break;
            }
            let now = Instant::now();
            if now >= next_check {
                worker.time_out(now);
                next_check = now + CHECK_EVERY;
            }
            let nap = match due {
                _ if idle_since.is_none() || now - last_event < EAGER_TIME => Duration::ZERO,
                Some(due) => (due - now).saturating_sub(SLEEP_SLACK).min(CHECK_EVERY),
                None => CHECK_EVERY,
            };
            if idle_since.is_some() && nap.is_zero() {
                thread::yield_now();
            }
            match poll.poll(&mut events, Some(nap)) {
                Err(error) if error.kind() != ErrorKind::Interrupted => return Err(error),
                _ => {}
            }
            let now = Instant::now();
            idle += idle_since.map_or(Duration::ZERO, |since| now - since);
            idle_since = events.is_empty().then_some(now);
            for event in &events {
                let can_read = event.is_readable() || event.is_read_closed() || event.is_error();
                worker.tend(event.token().0, can_read)?;
                worker.send_due()?;
                last_event = Instant::now();
            }
        }
        let whole = began.elapsed().max(Duration::from_nanos(1));
        worker.tally.busy = 1.0 - idle.div_duration_f64(whole);
        Ok(worker.tally)
    }
}

impl Worker<'_> {
    /// Sends what is due over the free connections, and says when the next request is due if one of them waits for it.
    fn send_due(&mut self) -> io::Result<Option<Instant>> {
        while let Some(&own) = self.free.last() {
            let now = Instant::now();
            let (index, due) = match self.phase.schedule.next(now) {
                Next::Send(index, due) => (index, due),
                Next::At(due) => return Ok(Some(due)),
                Next::Over => break,
            };
            // The connection that has been free the longest could have taken it.
            let free_since = self.connections[self.free[0]].free_since;
            self.tally.own_delay += now.saturating_duration_since(due.max(free_since));
            self.free.pop();
            let connection = &mut self.connections[own];
            connection.flight = Some(Flight { index, due });
            let progress = connection.send(&self.route, &self.phase.requests[index]);
            self.settle(own, progress)?;
        }
        Ok(None)
    }

    fn tend(&mut self, own: usize, can_read: bool) -> io::Result<()> {
        let connection = &mut self.connections[own];
        let Some(flight) = connection.flight else {
            connection.tend_idle();
            return Ok(());
        };
        let before = connection.response.held();
        let progress = connection.tend(&self.route, &self.phase.requests[flight.index], can_read);
        self.held += connection.response.held() - before;
        if self.held as u64 > self.phase.most_held {
            return Err(io::Error::other(format!(
                "the responses on all connections take more than the limit of {MOST_HELD}"
            )));
        }
        self.settle(own, progress)
    }

    /// Takes in the request of the connection `own`, if it has ended.
    fn settle(&mut self, own: usize, progress: Progress) -> io::Result<()> {
        let connection = &mut self.connections[own];
        let Some((ended, Flight { index, due })) = progress?.zip(connection.flight) else {
            return Ok(());
        };
        let (now, response) = (Instant::now(), &connection.response);
        self.tally.time(index, now - due);
        match ended {
            Ok(()) if self.phase.requests[index].accepts(response.status) => {
                let known = self.phase.known.get(index).and_then(|it| it.bodies.first());
                (self.tally).check(index, known, response, &connection.arrivals);
            }
            Ok(()) => (self.tally).fail_by_status(index, response.status, response.body()),
            Err(failure) => self.tally.fail(index, failure),
        }
        (connection.flight, connection.free_since) = (None, now);
        self.free.push(own);
        self.phase.schedule.note_end(now);
        Ok(())
    }

    /// Gives the phase up if a request is overdue, since waiting for each of the others would take too long.
    fn time_out(&mut self, now: Instant) {
        let flights = self.connections.iter().filter_map(|it| it.flight);
        for flight in flights.filter(|flight| now - flight.due > self.phase.timeout) {
            self.tally.fail(flight.index, Failure::TimedOut);
            self.phase.schedule.give_up();
        }
    }
}
