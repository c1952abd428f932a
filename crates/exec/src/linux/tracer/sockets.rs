//! The addresses of a stopped thread's sockets.
//!
//! What the kernel knows of a socket is read from `/proc`, since containers forbid borrowing a descriptor.

use std::ffi::OsStr;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::{fs, io};

use super::fact::Endpoint;
use super::tracee::{Found, Tracee, place};
use crate::platform::sockets::{Row, host_of, rows};

/// A call that a signal cut short shows this error to the tracer alone.
const ERESTARTSYS: i32 = 512;

/// One of a thread's sockets.
pub(super) struct Socket {
    tracee: Tracee,
    link: PathBuf,
    /// The kernel's tables that may list it. A socket that is neither TCP nor UDP has none.
    tables: &'static [&'static str],
}

impl Socket {
    pub(super) fn of(tracee: Tracee, fd: i32) -> Self {
        let link = tracee.descriptor(fd);
        let mut protocol = [0; 32];
        let _ = rustix::fs::getxattr(&link, "system.sockprotoname", &mut protocol);
        let tables: &[&str] = match protocol.split(|&byte| byte == 0).next() {
            Some(b"TCP") => &["net/tcp", "net/tcp6"],
            Some(b"TCPv6") => &["net/tcp6", "net/tcp"],
            Some(b"UDP") => &["net/udp"],
            Some(b"UDPv6") => &["net/udp6"],
            _ => &[],
        };
        Self {
            tracee,
            link,
            tables,
        }
    }

    pub(super) fn is_stream(&self) -> bool {
        self.tables.contains(&"net/tcp")
    }

    fn inode(&self) -> Option<u64> {
        Some(fs::metadata(&self.link).ok()?.ino())
    }

    fn rows(&self) -> impl Iterator<Item = Row> {
        (self.tables.iter()).flat_map(|table| rows(self.tracee.entry(table)))
    }

    /// The address of a TCP socket that listens, or of a UDP socket that is bound.
    pub(super) fn own_endpoint(&self) -> Option<Endpoint> {
        let inode = self.inode()?;
        Some(Endpoint::Internet {
            address: self.rows().find(|row| row.inode == inode)?.address,
            is_stream: self.is_stream(),
            is_local: true,
        })
    }

    /// Whether a `connect` that gave `result` has reached `endpoint`, or may yet do so.
    pub(super) fn has_reached(&self, endpoint: &Endpoint, result: i64) -> bool {
        let is_under_way = [libc::EINPROGRESS, libc::EINTR, ERESTARTSYS]
            .iter()
            .any(|&errno| result == -i64::from(errno));
        match endpoint {
            // Resolvers connect to port 0 to learn of a route, and send nothing.
            Endpoint::Internet { address, .. } if address.port() == 0 => false,
            // This machine refuses before the call returns, and the socket then leaves the table.
            Endpoint::Internet { address, .. } if is_under_way && self.is_stream() => {
                let inode = self.inode();
                self.rows().any(|row| {
                    Some(row.inode) == inode
                        || row.is_listening && row.address.port() == address.port()
                })
            }
            Endpoint::Internet { .. } => result == 0 || is_under_way,
            Endpoint::Unix(_) => result == 0,
        }
    }
}

/// The `sockaddr` of `length` bytes at `address`, if it is of a Unix, IPv4 or IPv6 socket.
pub(super) fn endpoint(
    tracee: Tracee,
    socket: &Socket,
    address: u64,
    length: u64,
) -> io::Result<Option<Endpoint>> {
    let mut buffer = [0; size_of::<libc::sockaddr_storage>()];
    let length = (length as u32 as usize).min(buffer.len());
    let bytes = tracee.memory(address, &mut buffer[..length])?;
    let Some((&family, rest)) = bytes.split_first_chunk() else {
        return Ok(None);
    };
    let host = match i32::from(u16::from_ne_bytes(family)) {
        libc::AF_UNIX => return unix(tracee, rest),
        libc::AF_INET => rest.get(2..6),
        libc::AF_INET6 => rest.get(6..22),
        _ => None,
    };
    let parts = host.and_then(host_of).zip(rest.first_chunk());
    Ok(parts.map(|(host, &port)| {
        // A connection to no host in particular goes to the loopback interface.
        let host = match host {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
            host => host,
        };
        Endpoint::Internet {
            address: SocketAddr::new(host, u16::from_be_bytes(port)),
            is_stream: socket.is_stream(),
            is_local: host.is_loopback() || UdpSocket::bind((host, 0)).is_ok(),
        }
    }))
}

fn unix(tracee: Tracee, name: &[u8]) -> io::Result<Option<Endpoint>> {
    let name = match name {
        [] => None,
        [0, name @ ..] => {
            let name = String::from_utf8_lossy(name);
            Some(format!("@{}", name.trim_end_matches('\0')).into())
        }
        _ => {
            let path = name.split(|&byte| byte == 0).next().unwrap_or_default();
            let route = tracee.route(libc::AT_FDCWD, OsStr::from_bytes(path).as_ref());
            match Found::at(&route, true)? {
                Some(found) => Some(found.path.into()),
                None => place(&route)?.map(PathBuf::into_os_string),
            }
        }
    };
    Ok(name.map(Endpoint::Unix))
}
