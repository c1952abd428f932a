//! A job that is a server under load, where no table says who listens on a port.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream};
use std::{io, thread};

use benchclaim_load::Outcome;

use crate::End;
use crate::under_load::{LOOK_EVERY, Server};

/// A server, with the function that looks whether it has ended.
pub(super) struct Polled<F>(pub(super) F);

impl<F: FnMut() -> Option<End>> Server for Polled<F> {
    fn tend(&mut self) -> io::Result<Option<End>> {
        thread::sleep(LOOK_EVERY);
        Ok((self.0)())
    }

    /// The port was free just before the start, so whoever listens there is taken to be the server.
    fn address(&mut self, port: u16) -> Result<SocketAddr, &'static str> {
        let hosts: [IpAddr; 2] = [Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()];
        let mut addresses = hosts.into_iter().map(|host| SocketAddr::new(host, port));
        let listening = addresses.find(|it| TcpStream::connect_timeout(it, LOOK_EVERY).is_ok());
        listening.ok_or(Outcome::NO_LISTENER)
    }
}
