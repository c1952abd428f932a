//! One connection, which carries one request at a time and is opened again whenever it was closed.

use std::io::{self, ErrorKind, Read, Write};
use std::net::SocketAddr;
use std::time::Instant;

use benchclaim_types::Nanos;
use mio::net::TcpStream;
use mio::{Interest, Registry, Token};

use crate::load::Request;
use crate::outcome::Failure;
use crate::response::Response;

/// A request that is under way.
#[derive(Clone, Copy)]
pub(crate) struct Flight {
    /// Its index among the requests.
    pub(crate) index: usize,
    /// Its latency counts from this time.
    pub(crate) due: Instant,
}

/// What all connections of one thread share.
pub(crate) struct Route<'a> {
    pub(crate) registry: &'a Registry,
    pub(crate) address: SocketAddr,
    pub(crate) notes_arrivals: bool,
}

/// How a request has ended. The error of the outer result is the generator's own.
pub(crate) type Progress = io::Result<Option<Result<(), Failure>>>;

pub(crate) struct Connection {
    token: Token,
    stream: Option<TcpStream>,
    /// Whether the stream has carried an earlier request, so that the server was free to close it.
    is_reused: bool,
    written: usize,
    pub(crate) flight: Option<Flight>,
    /// When its last request ended.
    pub(crate) free_since: Instant,
    pub(crate) response: Response,
    pub(crate) arrivals: Vec<(usize, Nanos)>,
}

fn must_wait(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::WouldBlock | ErrorKind::NotConnected
    )
}

impl Connection {
    pub(crate) fn new(token: Token, now: Instant) -> Self {
        Self {
            token,
            stream: None,
            is_reused: false,
            written: 0,
            flight: None,
            free_since: now,
            response: Response::default(),
            arrivals: Vec::new(),
        }
    }

    pub(crate) fn close(&mut self) {
        (self.stream, self.is_reused) = (None, false);
    }

    /// Begins to send `request`.
    pub(crate) fn send(&mut self, route: &Route<'_>, request: &Request) -> Progress {
        self.written = 0;
        self.response.reset();
        self.arrivals.clear();
        if self.stream.is_none() {
            let mut stream = match TcpStream::connect(route.address) {
                Ok(stream) => stream,
                Err(error) if error.kind() == ErrorKind::ConnectionRefused => {
                    return Ok(Some(Err(Failure::Connection(error.to_string()))));
                }
                Err(error) => return Err(error),
            };
            // This fails only on a connection that is broken already, which the write will show.
            let _ = stream.set_nodelay(true);
            let interest = Interest::READABLE | Interest::WRITABLE;
            route.registry.register(&mut stream, self.token, interest)?;
            self.stream = Some(stream);
        }
        match self.write(request) {
            Ok(()) => Ok(None),
            Err(error) => self.broken(route, request, &error),
        }
    }

    /// Goes on with `request`, since the socket has something to say.
    pub(crate) fn tend(
        &mut self,
        route: &Route<'_>,
        request: &Request,
        can_read: bool,
    ) -> Progress {
        // A server may answer, and stop reading, before it has the whole request.
        let written = self.write(request);
        while let (Some(stream), Some(flight)) = (&mut self.stream, self.flight)
            && (can_read || written.is_err())
        {
            let count = match self.response.fill(stream) {
                Ok(0) if !self.response.has_begun() => {
                    return self.broken(route, request, &"it was closed with no response");
                }
                Ok(count) => count,
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                Err(error) if must_wait(&error) => break,
                Err(error) => return self.broken(route, request, &error),
            };
            let is_whole = self.response.advance(request.is_head(), count == 0);
            if route.notes_arrivals {
                let length = self.response.body().len();
                self.arrivals.push((length, flight.due.elapsed().into()));
            }
            if is_whole != Ok(false) {
                self.is_reused = true;
                let is_sent = self.written == request.bytes.len();
                if is_whole.is_err() || !self.response.keeps_alive || !is_sent {
                    self.close();
                }
                return Ok(Some(is_whole.map(drop)));
            }
        }
        match written {
            Ok(()) => Ok(None),
            Err(error) => self.broken(route, request, &error),
        }
    }

    /// Closes an idle connection on which anything has come, so that this is not taken for the next response.
    pub(crate) fn tend_idle(&mut self) {
        let read = self.stream.as_mut().map(|stream| stream.read(&mut [0]));
        if !matches!(read, Some(Err(error)) if must_wait(&error)) {
            self.close();
        }
    }

    fn write(&mut self, request: &Request) -> io::Result<()> {
        while let Some(stream) = &mut self.stream
            && self.written < request.bytes.len()
        {
            match stream.write(&request.bytes[self.written..]) {
                Ok(count) => self.written += count,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) if must_wait(&error) => return stream.take_error()?.map_or(Ok(()), Err),
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// A server may close an idle connection as a request is on its way. That request goes again, and its clock runs on.
    fn broken(&mut self, route: &Route<'_>, request: &Request, why: &dyn ToString) -> Progress {
        let goes_again = self.is_reused && !self.response.has_begun();
        self.close();
        match goes_again {
            true => self.send(route, request),
            false => Ok(Some(Err(Failure::Connection(why.to_string())))),
        }
    }
}
