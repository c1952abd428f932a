//! Real processes under each executor.
#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used)]

mod accounting;
mod confined;
mod container;
mod memory;
mod portable;
mod running;
mod serving;
mod stopping;
mod traced_sockets;
mod traced_trees;
mod tracing;

use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use benchclaim_exec::{Executor, Job, Local, LocalOptions, Portable};

ctor::declarative::ctor! {
    /// Lets this test binary be its own launcher.
    #[ctor]
    unsafe fn before_main() {
        benchclaim_exec::launcher_entry();
    }
}

fn local() -> Local {
    Local::start(&env::current_exe().unwrap(), LocalOptions::default()).unwrap()
}

/// The executors that must behave alike.
fn executors() -> [Box<dyn Executor>; 2] {
    [Box::new(local()), Box::new(Portable)]
}

fn shell(script: &str, cwd: &Path) -> Job {
    let mut job = Job::new(["/bin/sh", "-c", script], cwd);
    job.env.push(("PATH".into(), "/usr/bin:/bin".into()));
    job
}

fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(30), "never: {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

/// Whether the process whose id is in `file` still exists.
fn alive(file: &Path) -> bool {
    let pid: u32 = fs::read_to_string(file).unwrap().trim().parse().unwrap();
    Path::new(&format!("/proc/{pid}")).exists()
}
