//! What the portable executor measures on any Unix.

use std::fs;
use std::net::TcpListener;
use std::path::Path;

use benchclaim_exec::{End, Executor, Job, Observation, Portable};
use benchclaim_load::{Load, Request, Shape};
use benchclaim_types::{Bytes, Nanos};

use crate::{eventually, shell};

/// A pipeline whose `dd` holds 100 MiB until its reader, which reads nothing, has ended.
const HOLD: &str = "dd if=/dev/zero bs=100M count=1 2>/dev/null | sleep 3";
const SPIN: &str = "i=0; while [ $i -lt 100000 ]; do i=$((i+1)); done";

fn watched(script: &str) -> Observation {
    let job = Job {
        watch_memory: true,
        ..shell(script, Path::new("/"))
    };
    Portable.run(&job).unwrap()
}

#[test]
fn cpu_time_covers_the_children_and_is_withheld_if_one_is_left_behind() {
    let cpu = |script: &str| Portable.run(&shell(script, Path::new("/"))).unwrap().cpu;
    let (idle, busy) = (
        cpu("sleep 0.2").unwrap(),
        cpu(&format!("({SPIN}) | cat")).unwrap(),
    );
    assert!(busy > Nanos(idle.0 * 3), "{busy} {idle}");
    assert_eq!(cpu("sleep 100 &"), None);
}

#[test]
#[ignore = "needs ps"]
fn memory_is_that_of_the_whole_tree_and_an_orphan_voids_the_cpu_time() {
    let seen = watched(&format!("{HOLD} & setsid sh -c '{HOLD}' & wait"));
    let peak = seen.memory.unwrap().peak;
    assert!((Bytes::mib(200)..Bytes::mib(240)).contains(&peak), "{peak}");
    assert!(seen.cpu.is_some());
    assert_eq!(watched("(sleep 2 &) | cat").cpu, None);
}

#[test]
#[ignore = "needs ps"]
fn a_served_tool_is_sampled_when_it_has_answered() {
    let job = Job {
        watch_memory: true,
        ..shell("echo ready; cat", Path::new("/"))
    };
    let mut portable = Portable;
    let mut session = portable.serve(&job).unwrap();
    session.ask(None, job.timeout).unwrap();
    let peak = session.close().unwrap().memory.unwrap().peak;
    assert!((Bytes(1)..Bytes::mib(20)).contains(&peak), "{peak}");
}

#[test]
#[ignore = "needs ps"]
fn the_whole_tree_ends_with_the_job() {
    for (script, end) in [
        ("sleep 100 & echo $! > pid", End::Exited(0)),
        ("setsid sleep 100 & echo $! > pid; wait", End::TimedOut),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let job = Job {
            timeout: Nanos::secs(2),
            ..shell(script, folder.path())
        };
        assert_eq!(Portable.run(&job).unwrap().end, end);
        let pid = fs::read_to_string(folder.path().join("pid")).unwrap();
        // An orphan that has been killed stays listed until the machine's first process collects it.
        eventually("the child ends", || {
            let stat = fs::read_to_string(format!("/proc/{}/stat", pid.trim()));
            stat.ok().is_none_or(|stat| stat.contains(") Z "))
        });
    }
}

#[test]
#[ignore = "needs Python"]
fn a_server_gets_its_load_once_it_listens_and_one_that_ends_first_gets_none() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("page"), "hello").unwrap();
    let free = TcpListener::bind("127.0.0.1:0").and_then(|it| it.local_addr());
    let port = free.unwrap().port();
    let request = || Request::new(("GET", "/page"), [], b"", None, port).unwrap();
    let load = Load {
        port,
        requests: vec![request()],
        connections: 1,
        shape: Shape::Once { warmer: request() },
        timeout: Nanos::secs(60),
        ready_timeout: Nanos::secs(60),
    };
    let under = |script: &str| Portable.load(&shell(script, folder.path()), &load).unwrap();

    let (seen, outcome) = under(&format!("exec python3 -m http.server -b 127.0.0.1 {port}"));
    assert_eq!(seen.end, End::Exited(0));
    assert_eq!(outcome.responses[0].bodies[0].bytes, b"hello");
    let (seen, outcome) = under("exit 3");
    assert_eq!((seen.end, outcome.ready_after), (End::Exited(3), None));
}
