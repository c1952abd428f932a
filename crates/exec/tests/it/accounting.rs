//! Time and memory that a plain `wait4` or a sample of PSS would miss.

use std::path::Path;
use std::sync::Arc;
use std::{env, fs};

use benchclaim_exec::{Executor, Host, Job, Local, LocalOptions, Observation, Sandbox, Waits};
use benchclaim_types::{Bytes, Nanos};

use crate::memory::hold;
use crate::{local, shell};

const SPIN: &str = "i=0; while [ $i -lt 100000 ]; do i=$((i+1)); done";

fn run(mut local: Local, job: &Job) -> Observation {
    let seen = local.run(job).unwrap();
    assert!(seen.end.is_success(), "{seen:?}");
    seen
}

fn watched(argv: [&str; 3]) -> Job {
    let mut job = Job::new(["/usr/bin/env"].into_iter().chain(argv), "/");
    (job.env, job.watch_memory) = (env::vars_os().collect(), true);
    job
}

#[track_caller]
fn assert_peak(job: &Job, mib: u64) {
    let peak = run(local(), job).memory.unwrap().peak;
    let about = Bytes::mib(mib)..Bytes::mib(mib + 30);
    assert!(about.contains(&peak), "{peak} is not about {mib} MiB");
}

/// An executor whose jobs all share one processor.
fn on_one_processor() -> Local {
    let first = Host::here().affinity.unwrap().iter().next().unwrap();
    let cpuset = Some(first.to_string().parse().unwrap());
    Local::start(&env::current_exe().unwrap(), LocalOptions { cpuset }).unwrap()
}

pub fn counts_waits() -> bool {
    fs::read_to_string("/proc/self/schedstat").is_ok_and(|text| text.trim() != "0 0 0")
}

#[test]
fn a_child_that_shares_its_processor_with_other_work_has_waited() {
    let mut other = on_one_processor();
    let busy = shell("echo ready; while :; do :; done", Path::new("/"));
    let mut busy = other.serve(&busy).unwrap();
    busy.ask(None, Nanos::secs(30)).unwrap();
    let mut job = shell(&format!("({SPIN}); true"), Path::new("/"));
    job.watch_waits = true;
    let seen = run(on_one_processor(), &job);
    assert_eq!(seen.waits.is_some(), counts_waits());
    let is_long = |waits: Waits| waits.whole.0 > seen.cpu.unwrap().0 / 10;
    assert!(seen.waits.is_none_or(is_long), "{seen:?}");
}

#[test]
fn processes_that_wait_for_each_other_lose_none_of_their_own_cpu_time() {
    let script = format!("for n in 1 2 3 4; do ({SPIN}) & done; wait");
    let mut job = shell(&script, Path::new("/"));
    assert_eq!(run(local(), &job).waits, None);
    job.watch_waits = true;
    let seen = run(on_one_processor(), &job);
    let spare = Nanos(seen.wall.0.saturating_sub(seen.cpu.unwrap().0));
    assert!(seen.waits.unwrap_or_default().whole <= spare, "{seen:?}");
}

#[test]
#[ignore = "needs Perl"]
fn cpu_time_is_unknown_if_the_kernel_discards_a_child() {
    let work = "if (!fork) { 1 while (times)[0] < 0.2; exit } wait";
    let no_wait = "use POSIX; sigaction SIGCHLD, POSIX::SigAction->new('DEFAULT', POSIX::SigSet->new, SA_NOCLDWAIT);";
    for (before, is_known) in [
        ("", true),
        ("$SIG{CHLD} = 'IGNORE';", false),
        (no_wait, false),
        ("if (fork) { wait; exit } $SIG{CHLD} = 'IGNORE';", false),
    ] {
        let mut job = watched(["perl", "-e", &format!("{before} {work}")]);
        job.watch_memory = false;
        assert_eq!(run(local(), &job).cpu.is_some(), is_known, "{before}");
    }
}

#[test]
fn a_timed_run_gives_its_own_largest_process_and_never_the_launchers() {
    let large = run(local(), &shell(&hold(100, "true"), Path::new("/")));
    assert!((Bytes::mib(100)..Bytes::mib(130)).contains(&large.max_rss.unwrap()));

    // A long line makes the launcher large.
    let mut local = local();
    let mut echo = local.serve(&Job::new(["/bin/cat"], "/")).unwrap();
    echo.ask(Some(&"x".repeat(8 << 20)), Nanos::secs(60))
        .unwrap();
    drop(echo);
    assert_eq!(run(local, &Job::new(["/bin/true"], "/")).max_rss, None);
}

#[test]
#[ignore = "needs Python"]
fn a_memfd_counts_once_whether_it_is_written_or_mapped() {
    let fill = "import mmap, os, time\nf = os.memfd_create('held')\nfor _ in range(100): os.write(f, bytes(1 << 20))";
    for then in ["", "m = mmap.mmap(f, 0); m[::4096]"] {
        let program = format!("{fill}\n{then}\ntime.sleep(1)");
        assert_peak(&watched(["python3", "-c", &program]), 100);
    }
}

#[test]
#[ignore = "needs user namespaces"]
fn files_in_dev_shm_count_although_they_are_closed() {
    let script = "for n in a b; do head -c 30M /dev/zero > /dev/shm/$n; done";
    let mut job = shell(script, Path::new("/"));
    (job.watch_memory, job.sandbox) = (true, Some(Arc::new(Sandbox::default())));
    assert_peak(&job, 60);
    job.tracing = benchclaim_exec::Tracing::Opens;
    assert_peak(&job, 60);
}

#[test]
#[ignore = "needs Perl and user namespaces"]
fn a_system_v_segment_counts_although_it_is_detached() {
    let script =
        "perl -e '$id = shmget 0, 60 << 20, 0600; shmwrite $id, q(), $_ << 20, 1 << 20 for 0..59'";
    let mut job = shell(script, Path::new("/"));
    (job.watch_memory, job.sandbox) = (true, Some(Arc::new(Sandbox::default())));
    assert_peak(&job, 60);
}
