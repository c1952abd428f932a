use std::path::Path;

use benchclaim_exec::{Executor, Job, Memory};
use benchclaim_types::{Bytes, Nanos};

use crate::{alive, local, shell};

/// A command that fills `mib` MiB, holds it while blocked on a pipe, and runs `then` meanwhile.
pub fn hold(mib: u32, then: &str) -> String {
    format!("dd if=/dev/zero bs={mib}M count=1 iflag=fullblock | (head -c 1 > /dev/null; {then})")
}

fn watch(executor: &mut dyn Executor, mut job: Job) -> Memory {
    job.watch_memory = true;
    let seen = executor.run(&job).unwrap();
    assert!(seen.end.is_success(), "{seen:?}");
    seen.memory.unwrap()
}

#[track_caller]
fn assert_about(found: Bytes, mib: u64) {
    assert!(
        (Bytes::mib(mib)..Bytes::mib(mib + 30)).contains(&found),
        "{found} is not about {mib} MiB"
    );
}

#[test]
fn a_small_tool_after_a_large_one_is_small() {
    let (mut local, root) = (local(), Path::new("/"));
    assert_about(watch(&mut local, shell(&hold(200, "true"), root)).peak, 200);
    let small = watch(&mut local, Job::new(["/bin/true"], root)).peak;
    assert!(small > Bytes(0) && small < Bytes::mib(8), "{small}");
}

#[test]
fn children_that_run_at_once_are_added_up() {
    let folder = tempfile::tempdir().unwrap();
    let child = hold(
        100,
        "touch $n; until [ -e a -a -e b -a -e c ]; do sleep 0.05; done; sleep 1",
    );
    let script = format!("for n in a b c; do {child} & done; wait");
    assert_about(watch(&mut local(), shell(&script, folder.path())).peak, 300);
}

#[test]
#[ignore = "needs Python"]
fn pages_that_forked_workers_share_are_counted_once() {
    let program = "import os, time\nheld = b'x' * (200 << 20)\nfor _ in range(5):\n    if os.fork() == 0:\n        time.sleep(1)\n        os._exit(0)\nfor _ in range(5):\n    os.wait()";
    let mut job = Job::new(["/usr/bin/env", "python3", "-c", program], "/");
    job.env = std::env::vars_os().collect();
    assert_about(watch(&mut local(), job).peak, 200);
}

#[test]
fn a_daemon_is_measured_although_its_parent_has_exited_and_is_then_ended() {
    let folder = tempfile::tempdir().unwrap();
    let script = format!(
        "(setsid sh -c 'echo $$ > pid; {}' &)",
        hold(200, "sleep 100")
    );
    assert_about(watch(&mut local(), shell(&script, folder.path())).peak, 200);
    assert!(!alive(&folder.path().join("pid")));
}

#[test]
fn steady_memory_leaves_out_an_early_spike() {
    let script = format!("{}; {}", hold(100, "true"), hold(20, "sleep 2"));
    let memory = watch(&mut local(), shell(&script, Path::new("/")));
    assert_about(memory.peak, 100);
    assert_about(memory.steady.unwrap(), 20);
}

#[test]
fn a_served_tool_is_measured_and_an_unwatched_one_is_not() {
    let mut local = local();
    let mut job = shell(
        &format!("exec 3<&0; {}", hold(50, "echo ready; cat <&3")),
        Path::new("/"),
    );
    assert_eq!(local.run(&job).unwrap().memory, None);
    job.watch_memory = true;
    let mut session = local.serve(&job).unwrap();
    session.ask(None, Nanos::secs(30)).unwrap();
    let memory = session.close().unwrap().memory.unwrap();
    assert_about(memory.peak, 50);
    assert!(memory.steady.is_some());
}
