//! A traced job behaves, ends and is measured as an untraced one.

use std::collections::BTreeMap;
use std::env::consts::ARCH;
use std::path::Path;
use std::{env, fs, thread};

use benchclaim_exec::{End, Executor, Job, Tracing};
use benchclaim_types::{Bytes, Nanos};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use crate::memory::hold;
use crate::tracing::{folder_with, run, trace_of, traced, uses};
use crate::{alive, eventually, local};

/// A traced job that finds its programs as this process does.
pub fn with_own_path(script: &str, cwd: &Path) -> Job {
    Job {
        env: env::vars_os().collect(),
        ..traced(script, cwd)
    }
}

#[test]
fn a_traced_job_ends_as_an_untraced_one_does() {
    let (_temp, folder) = folder_with(&[]);
    let mut local = local();
    for (script, end) in [
        ("exit 3", End::Exited(3)),
        ("kill -SEGV $$", End::Signalled(libc::SIGSEGV)),
        ("kill -TRAP $$", End::Signalled(libc::SIGTRAP)),
        ("trap 'exit 4' USR1; kill -USR1 $$; sleep 9", End::Exited(4)),
        ("sleep 9 & kill -KILL $!; wait $!", End::Exited(137)),
        ("yes | head -n 1", End::Exited(0)),
        ("yes", End::Flooded),
        ("exec yes >file", End::Flooded),
    ] {
        let mut job = traced(script, &folder);
        job.max_output = Bytes::mib(1);
        let seen = local.run(&job).unwrap();
        assert_eq!(seen.end, end, "{script}");
        assert!(matches!(seen.trace, Some(Ok(_))), "{script}");
    }
}

#[test]
fn a_timeout_ends_a_tree_that_keeps_the_tracer_busy() {
    let (_temp, folder) = folder_with(&["a"]);
    let script = "for n in 1 2 3 4; do setsid sh -c 'while :; do : <a; done' & done
        echo $! >pid; echo ready; wait";
    let mut local = local();
    let mut session = local.serve(&traced(script, &folder)).unwrap();
    session.ask(None, Nanos::secs(30)).unwrap();
    session.ask(None, Nanos::millis(300)).unwrap();
    assert_eq!(session.close().unwrap().end, End::TimedOut);
    assert!(!alive(&folder.join("pid")));
}

#[test]
fn a_stopped_process_stays_stopped_until_it_is_continued() {
    let (_temp, folder) = folder_with(&[]);
    let script = "sh -c ': >ready; kill -STOP $$; : >went' &
        until test -e ready; do sleep 0.01; done; sleep 0.3; test -e went && exit 1
        until test -e went; do kill -CONT $!; sleep 0.01; done; wait $!";
    assert_eq!(
        uses(&run(&traced(script, &folder)), &folder),
        "ready:w went:w"
    );
}

#[test]
fn memory_is_measured_and_cpu_time_is_counted_once() {
    let mut local = local();
    let seen = local
        .run(&traced(&hold(100, "true"), "/".as_ref()))
        .unwrap();
    let peak = seen.memory.unwrap().peak;
    assert!((Bytes::mib(100)..Bytes::mib(130)).contains(&peak), "{peak}");

    let nested = "( ( (i=0; while [ $i -lt 100000 ]; do i=$((i+1)); done); : ); : ); :";
    let seen = local.run(&traced(nested, "/".as_ref())).unwrap();
    let plausible = Nanos::millis(20)..seen.wall + Nanos::millis(20);
    assert!(plausible.contains(&seen.cpu.unwrap()), "{seen:?}");
}

#[test]
fn a_small_tool_is_no_larger_for_being_traced() {
    let mut local = local();
    let [untraced, traced] = [Tracing::Off, Tracing::Opens].map(|tracing| {
        let mut job = Job::new(["/bin/true"], "/");
        (job.watch_memory, job.tracing) = (true, tracing);
        let peaks = (0..10).map(|_| local.run(&job).unwrap().memory.unwrap().peak);
        peaks.min().unwrap()
    });
    assert!(traced < untraced + Bytes(512 << 10), "{traced}, {untraced}");
}

#[test]
fn the_launcher_stays_small_however_many_files_a_job_opens() {
    let (_temp, folder) = folder_with(&[]);
    let name = "x".repeat(200);
    let script = format!("i=0; while [ $i -lt 20000 ]; do : >{name}$i; i=$((i+1)); done; : >done");
    let mut local = local();
    let launcher_peak = |local: &mut dyn Executor| {
        let seen = local.run(&traced("grep VmHWM /proc/$PPID/status", &folder));
        let line = seen.unwrap().stdout_tail;
        Bytes(
            1024 * line
                .split_whitespace()
                .nth(1)
                .unwrap()
                .parse::<u64>()
                .unwrap(),
        )
    };
    let most = launcher_peak(&mut local) + Bytes::mib(1);

    let trace = trace_of(local.run(&traced(&script, &folder)).unwrap());
    assert!(trace.files.len() > 20_000);
    assert!(launcher_peak(&mut local) < most);

    // While no request is open, the launcher has to keep what it sees.
    fs::remove_file(folder.join("done")).unwrap();
    let session = local.serve(&traced(&script, &folder)).unwrap();
    eventually("the files are written", || folder.join("done").exists());
    assert!(trace_of(session.close().unwrap()).files.len() > 20_000);
    assert!(launcher_peak(&mut local) < most);
}

#[test]
fn where_tracing_is_forbidden_the_job_runs_once_and_says_why() {
    let refuse = SeccompAction::Errno(libc::EPERM.unsigned_abs());
    for (call, action, reason) in [
        (libc::SYS_ptrace, refuse.clone(), "ptrace"),
        (libc::SYS_ptrace, SeccompAction::KillProcess, "ptrace"),
        (libc::SYS_seccomp, refuse, "seccomp"),
    ] {
        let (_temp, folder) = folder_with(&[]);
        let job = traced("echo ran >>log", &folder);
        // A filter binds only the thread that applies it, and what that thread starts.
        let restricted = thread::spawn(move || {
            let (rules, arch) = (BTreeMap::from([(call, Vec::new())]), ARCH.try_into());
            let filter = SeccompFilter::new(rules, SeccompAction::Allow, action, arch.unwrap());
            seccompiler::apply_filter(&BpfProgram::try_from(filter.unwrap()).unwrap()).unwrap();
            local().run(&job).unwrap()
        });
        let seen = restricted.join().unwrap();
        assert!(seen.end.is_success() && seen.memory.is_some(), "{seen:?}");
        assert!(seen.trace.unwrap().unwrap_err().contains(reason));
        assert_eq!(fs::read_to_string(folder.join("log")).unwrap(), "ran\n");
    }
}

#[test]
fn a_launcher_that_is_itself_traced_runs_its_job_untraced() {
    const INNER: &str = "BENCH_TEST_IS_TRACED";
    if env::var_os(INNER).is_some() {
        let seen = local().run(&traced("cat a", ".".as_ref())).unwrap();
        assert!(seen.end.is_success() && seen.trace.unwrap().is_err());
        return;
    }
    let (_temp, folder) = folder_with(&["a"]);
    let mut job = Job::new([env::current_exe().unwrap()], &folder);
    job.argv.push(thread::current().name().unwrap().into());
    job.env.push((INNER.into(), "1".into()));
    job.tracing = Tracing::Opens;
    assert_eq!(uses(&run(&job), &folder), "a:r");
}

#[test]
#[ignore = "needs Python"]
fn threads_are_followed_even_when_one_of_them_executes_a_program() {
    let program = r#"
import os, subprocess, threading, time
def work(name):
    open(name).close()
    subprocess.run(["cp", name, name + "2"], check=True)
threads = [threading.Thread(target=work, args=[name]) for name in "ab"]
[thread.start() for thread in threads]
[thread.join() for thread in threads]
unnamed = os.open(".", os.O_TMPFILE | os.O_WRONLY)
os.link(f"/proc/self/fd/{unnamed}", "linked", src_dir_fd=unnamed, follow_symlinks=True)
os.truncate("cut", 1)
threading.Thread(target=os.execvp, args=["cat", ["cat", "c"]]).start()
time.sleep(60)"#;
    let (_temp, folder) = folder_with(&["a", "b", "c", "cut"]);
    let trace = run(&with_own_path(
        &format!("exec python3 -c '{program}'"),
        &folder,
    ));
    assert_eq!(
        uses(&trace, &folder),
        "a:r a2:w b:r b2:w c:r cut:w linked:w"
    );
    let last = trace.starts.last().unwrap();
    assert!(last.name == "cat" && last.is_first_process);
}

#[test]
#[ignore = "needs Perl"]
fn cpu_time_that_the_kernel_discards_is_missed_under_tracing_too() {
    let work = "if (!fork) { 1 while (times)[0] < 0.2; exit } wait";
    let no_wait = "use POSIX; sigaction SIGCHLD, POSIX::SigAction->new(q(DEFAULT), POSIX::SigSet->new, SA_NOCLDWAIT);";
    for (before, is_known) in [
        ("", true),
        ("$SIG{CHLD} = q(IGNORE);", false),
        (no_wait, false),
    ] {
        let job = with_own_path(&format!("perl -e '{before} {work}'"), "/".as_ref());
        assert_eq!(
            local().run(&job).unwrap().cpu.is_some(),
            is_known,
            "{before}"
        );
    }
}

#[test]
#[ignore = "needs a C compiler and make"]
fn a_build_is_traced_and_its_program_finds_no_io_uring() {
    let (_temp, folder) = folder_with(&[]);
    let source = "#include <errno.h>\n#include <sys/syscall.h>\n#include <unistd.h>
        int main(void) { return syscall(SYS_io_uring_setup, 1, 0) != -1 || errno != ENOSYS; }";
    fs::write(folder.join("ring.c"), source).unwrap();
    let mut job = with_own_path("make -j2 ring && ./ring", &folder);
    assert_eq!(uses(&run(&job), &folder), "ring:w ring.c:r");
    job.tracing = Tracing::Probes;
    assert_eq!(uses(&run(&job), &folder), "ring:rp ring.c:p");
}

#[test]
#[cfg(target_arch = "x86_64")]
#[ignore = "needs a C compiler"]
fn a_call_of_another_abi_leaves_no_trace_that_looks_whole() {
    let (_temp, folder) = folder_with(&[]);
    let source = "#include <unistd.h>\nint main(void) { syscall(0x40000000 | 39); return 0; }";
    fs::write(folder.join("x32.c"), source).unwrap();
    let job = with_own_path("cc -o x32 x32.c && ./x32 && cat x32.c", &folder);
    let seen = local().run(&job).unwrap();
    assert!(seen.end.is_success());
    assert!(seen.trace.unwrap().unwrap_err().contains("32-bit"));
}
