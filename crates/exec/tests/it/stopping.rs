//! Signals to the harness, which here is this test binary run again.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use benchclaim_exec::{End, Executor, Tracing, interrupt};
use rustix::process::{Pid, Signal, kill_process_group};

use crate::{alive, eventually, local, shell};

const FOLDER: &str = "BENCH_TEST_HARNESS_FOLDER";

/// The folder to work in, if this process is the harness of a test.
pub fn harness_folder() -> Option<std::path::PathBuf> {
    env::var_os(FOLDER).map(Into::into)
}

/// Runs the current test again as a harness, and signals its group once the job has made `pid`.
pub fn signal_harness(folder: &Path, signal: Signal) -> Child {
    let harness = Command::new(env::current_exe().unwrap())
        .args([
            "--exact",
            "--include-ignored",
            std::thread::current().name().unwrap(),
        ])
        .env(FOLDER, folder)
        .stdout(Stdio::null())
        .process_group(0)
        .spawn()
        .unwrap();
    eventually("the job starts", || {
        fs::read(folder.join("pid")).is_ok_and(|pid| !pid.is_empty())
    });
    kill_process_group(Pid::from_child(&harness), signal).unwrap();
    harness
}

#[test]
fn no_job_outlives_an_interrupted_or_killed_harness() {
    stop_harness(Tracing::Off);
}

#[test]
fn no_traced_job_outlives_an_interrupted_or_killed_harness() {
    stop_harness(Tracing::Opens);
}

fn stop_harness(tracing: Tracing) {
    if let Some(folder) = harness_folder() {
        interrupt::install();
        let mut local = local();
        let mut job = shell("setsid sleep 100 & echo $! > pid; wait", &folder);
        job.tracing = tracing;
        assert_eq!(local.run(&job).unwrap().end, End::Interrupted);
        assert!(interrupt::requested());
        assert_eq!(local.run(&job).unwrap().end, End::Interrupted);
        assert!(local.machine().is_ok(), "the launcher has survived");
        return;
    }
    for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
        let folder = tempfile::tempdir().unwrap();
        let status = signal_harness(folder.path(), signal).wait().unwrap();
        assert_eq!(status.success(), signal != Signal::KILL);
        eventually("the daemon ends", || !alive(&folder.path().join("pid")));
    }
}
