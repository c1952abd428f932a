//! A job that is a server under load.
//!
//! The load comes from threads of the launcher, which shares the server's network even in a sandbox or a
//! container, and is no part of its tree. The launcher's first thread tends the job meanwhile.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Instant;
use std::{fs, io};

use benchclaim_load::{Load, Outcome};

use super::machine::{affinity, pin};
use super::running::{Running, Surroundings};
use super::sockets::{Row, rows};
use super::wire::Spec;
use crate::under_load::{self, LOOK_EVERY, Server};
use crate::{CpuSet, End, Observation};

impl Server for Running<'_> {
    fn tend(&mut self) -> io::Result<Option<End>> {
        self.tend_server(LOOK_EVERY)
    }

    fn address(&mut self, port: u16) -> Result<SocketAddr, &'static str> {
        own_address(self, port)
    }
}

/// Starts the server of `spec`, waits until it listens, sends it `load`, and ends it.
pub(super) fn under_load(
    around: &mut Surroundings,
    spec: Spec,
    load: &Load,
) -> io::Result<(Observation, Outcome)> {
    let (spare, started) = (spare(around.unpinned.as_ref()), Instant::now());
    let mut job = match Running::start(around, spec, false) {
        Ok(job) => job,
        Err(why) => {
            let seen = Observation::never_ran(End::NotStarted(why));
            return Ok((seen, Outcome::default()));
        }
    };
    let own_processors = || Some(spare.filter(|cpus| pin(cpus).is_ok())?.iter().len());
    let (end, outcome) = under_load::under_load(&mut job, started, load, own_processors)?;
    Ok((job.finish(end)?, outcome))
}

/// The processors that pinning has left free of jobs, if there are any.
fn spare(unpinned: Option<&CpuSet>) -> Option<CpuSet> {
    let pinned = affinity()?;
    let free = (unpinned?.iter()).filter(|cpu| pinned.iter().all(|other| other != *cpu));
    Vec::from_iter(free.map(|cpu| cpu.to_string()))
        .join(",")
        .parse()
        .ok()
}

/// Where `job` listens on `port` of loopback. Nothing is sent while any other process listens there too.
fn own_address(job: &mut Running<'_>, port: u16) -> Result<SocketAddr, &'static str> {
    let tables = ["/proc/self/net/tcp", "/proc/self/net/tcp6"].into_iter();
    let is_wanted = |row: &Row| {
        let host = row.address.ip();
        row.address.port() == port && (host.is_loopback() || host.is_unspecified())
    };
    let listening = tables.flat_map(|table| rows(table).take_while(|row| row.is_listening));
    let listening: Vec<Row> = listening.filter(is_wanted).collect();
    let first = (listening.first()).ok_or(Outcome::NO_LISTENER)?;
    let descriptors =
        (job.pids().into_iter()).flat_map(|it| fs::read_dir(format!("/proc/{it}/fd")));
    let own: Vec<_> = (descriptors.flatten().flatten())
        .flat_map(|entry| fs::read_link(entry.path()))
        .collect();
    let is_own = |row: &Row| own.contains(&format!("socket:[{}]", row.inode).into());
    if !listening.iter().all(is_own) {
        return Err("its {port} is held by a process that the command did not start");
    }
    Ok(match first.address {
        SocketAddr::V4(any) if any.ip().is_unspecified() => (Ipv4Addr::LOCALHOST, port).into(),
        SocketAddr::V6(any) if any.ip().is_unspecified() => {
            (std::net::Ipv6Addr::LOCALHOST, port).into()
        }
        address => address,
    })
}
