//! The kernel's tables of sockets, such as `/proc/net/tcp`.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::net::{IpAddr, SocketAddr};
use std::path::Path;

/// The state of a listening socket, as the tables have it.
const LISTENING: &str = "0A";

/// A line of a table.
pub(super) struct Row {
    pub address: SocketAddr,
    pub is_listening: bool,
    pub inode: u64,
}

/// The rows of the table at `path`. Those of listening sockets come first.
pub(super) fn rows(path: impl AsRef<Path>) -> impl Iterator<Item = Row> {
    (File::open(path).into_iter())
        .flat_map(|table| BufReader::new(table).lines().map_while(Result::ok))
        .filter_map(|line| Row::parse(&line))
}

impl Row {
    fn parse(line: &str) -> Option<Self> {
        let fields: Vec<&str> = line.split_ascii_whitespace().collect();
        let (host, port) = fields.get(1)?.split_once(':')?;
        // The host is printed as 32-bit words in this machine's byte order.
        let mut bytes = Vec::new();
        for word in host.as_bytes().chunks(8) {
            let word = u32::from_str_radix(str::from_utf8(word).ok()?, 16).ok()?;
            bytes.extend(word.to_ne_bytes());
        }
        Some(Self {
            address: SocketAddr::new(host_of(&bytes)?, u16::from_str_radix(port, 16).ok()?),
            is_listening: *fields.get(3)? == LISTENING,
            inode: fields.get(9)?.parse().ok()?,
        })
    }
}

pub(super) fn host_of(bytes: &[u8]) -> Option<IpAddr> {
    let ipv4 = <[u8; 4]>::try_from(bytes).map(IpAddr::from);
    let host = ipv4.or_else(|_| <[u8; 16]>::try_from(bytes).map(IpAddr::from));
    Some(host.ok()?.to_canonical())
}
