//! A job that is a server under load.
//!
//! The load comes from threads of the launcher, which shares the server's network even in a sandbox or a
//! container, and is no part of its tree. The launcher's first thread tends the job meanwhile.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use benchclaim_load::{Load, Outcome, Room};
use benchclaim_types::Nanos;

use super::machine::{affinity, pin};
use super::running::{Running, Surroundings};
use super::sockets::{Row, rows};
use super::wire::Spec;
use crate::{CpuSet, End, Observation};

/// How long the job is tended between two looks at its port, or at the generator.
const LOOK_EVERY: Duration = Duration::from_millis(10);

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
    let address = loop {
        if let Some(end) = job.tend_server(LOOK_EVERY)? {
            return Ok((job.finish(end)?, Outcome::default()));
        }
        let why = match own_address(&mut job, load.port) {
            Ok(address) => break address,
            Err(why) => why,
        };
        if Nanos::from(started.elapsed()) > load.ready_timeout {
            return Ok((job.finish(End::Exited(0))?, Outcome::unready(why)));
        }
    };
    let stop = AtomicBool::new(false);
    let generate = || {
        let room = match spare.filter(|cpus| pin(cpus).is_ok()) {
            Some(cpus) => Room::Own(cpus.iter().len()),
            None => Room::Shared(thread::available_parallelism().map_or(1, Into::into)),
        };
        benchclaim_load::run(load, (address, started), room, &stop)
    };
    let (end, outcome) = thread::scope(|scope| -> io::Result<_> {
        let generator = thread::Builder::new().spawn_scoped(scope, generate)?;
        let mut end = Ok(None);
        while matches!(end, Ok(None)) && !generator.is_finished() {
            end = job.tend_server(LOOK_EVERY);
        }
        stop.store(true, Ordering::Relaxed);
        let outcome = generator.join();
        Ok((
            end?,
            outcome.unwrap_or_else(|it| std::panic::resume_unwind(it)),
        ))
    })?;
    Ok((job.finish(end.unwrap_or(End::Exited(0)))?, outcome))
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
