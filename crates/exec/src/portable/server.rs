//! A job that is a server under load, where no table says who listens on a port.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use benchclaim_load::{Load, Outcome, Room};
use benchclaim_types::Nanos;

use crate::End;

const LOOK_EVERY: Duration = Duration::from_millis(10);

/// Waits until the server that `began` then listens, and sends it `load`. `look` tends it, and gives its
/// end if it has ended. The port was free just before the start, so the listener is taken to be the server.
pub(super) fn under_load(
    load: &Load,
    began: Instant,
    look: &mut dyn FnMut() -> Option<End>,
) -> (End, Outcome) {
    let hosts: [IpAddr; 2] = [Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()];
    let address = loop {
        thread::sleep(LOOK_EVERY);
        if let Some(end) = look() {
            return (end, Outcome::default());
        }
        let mut addresses = hosts
            .into_iter()
            .map(|host| SocketAddr::new(host, load.port));
        if let Some(address) =
            addresses.find(|it| TcpStream::connect_timeout(it, LOOK_EVERY).is_ok())
        {
            break address;
        }
        if Nanos::from(began.elapsed()) > load.ready_timeout {
            return (End::Exited(0), Outcome::unready(Outcome::NO_LISTENER));
        }
    };
    let room = Room::Shared(thread::available_parallelism().map_or(1, Into::into));
    let (stop, mut end) = (AtomicBool::new(false), None);
    let outcome = thread::scope(|scope| {
        let generator = scope.spawn(|| benchclaim_load::run(load, (address, began), room, &stop));
        while end.is_none() && !generator.is_finished() {
            thread::sleep(LOOK_EVERY);
            end = look();
        }
        stop.store(true, Ordering::Relaxed);
        (generator.join()).unwrap_or_else(|it| std::panic::resume_unwind(it))
    });
    (end.unwrap_or(End::Exited(0)), outcome)
}
