//! Waits for a server to listen, and sends it a load while it is tended. Each platform supplies the server.

use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{io, thread};

use benchclaim_load::{Load, Outcome, Room};
use benchclaim_types::Nanos;

use crate::End;

/// How long a server is tended between two looks at its port, or at the generator.
pub(crate) const LOOK_EVERY: Duration = Duration::from_millis(10);

/// A server that has been started.
pub(crate) trait Server {
    /// Tends the server for about [`LOOK_EVERY`], and gives its end if it has ended.
    fn tend(&mut self) -> io::Result<Option<End>>;

    /// Where the server listens on `port` of loopback, or why nothing may be sent there yet.
    fn address(&mut self, port: u16) -> Result<SocketAddr, &'static str>;
}

/// Sends `load` to the `server` that `began` then. A server that outlasts the load counts as having succeeded.
///
/// The generator's thread first calls `own_processors`, which may move it to processors that no job uses, and gives their number.
pub(crate) fn under_load(
    server: &mut impl Server,
    began: Instant,
    load: &Load,
    own_processors: impl FnOnce() -> Option<usize> + Send,
) -> io::Result<(End, Outcome)> {
    let address = loop {
        if let Some(end) = server.tend()? {
            return Ok((end, Outcome::default()));
        }
        match server.address(load.port) {
            Ok(address) => break address,
            Err(why) if Nanos::from(began.elapsed()) > load.ready_timeout => {
                return Ok((End::Exited(0), Outcome::unready(why)));
            }
            Err(_) => {}
        }
    };
    let stop = AtomicBool::new(false);
    let generate = || {
        let shared = || Room::Shared(thread::available_parallelism().map_or(1, Into::into));
        let room = own_processors().map_or_else(shared, Room::Own);
        benchclaim_load::run(load, (address, began), room, &stop)
    };
    thread::scope(|scope| {
        let generator = thread::Builder::new().spawn_scoped(scope, generate)?;
        let mut end = Ok(None);
        while matches!(end, Ok(None)) && !generator.is_finished() {
            end = server.tend();
        }
        stop.store(true, Ordering::Relaxed);
        let outcome = (generator.join()).unwrap_or_else(|it| std::panic::resume_unwind(it));
        Ok((end?.unwrap_or(End::Exited(0)), outcome))
    })
}
