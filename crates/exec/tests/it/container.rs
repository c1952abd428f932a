//! These need the image that `.ci/setup/containers.sh` makes: a static BusyBox, and no C library.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::{env, fs};

use benchclaim_exec::{
    Answer, Container, ContainerOptions, End, Engine, Executor, Job, Sandbox, Tracing, interrupt,
};
use benchclaim_types::{Bytes, Digest, Nanos};
use rustix::process::Signal;

use crate::memory::hold;
use crate::stopping::{harness_folder, signal_harness};
use crate::tracing::{folder_with, trace_of, uses};
use crate::{eventually, local, shell};

const IMAGE: &str = "bench-test-busybox";

fn engine() -> Engine {
    env::var("BENCH_CONTAINER_ENGINE").map_or(Engine::Docker, |name| name.parse().unwrap())
}

fn options() -> ContainerOptions {
    ContainerOptions {
        images: vec![IMAGE.to_owned()],
        engine: Some(engine()),
        ..ContainerOptions::default()
    }
}

fn start(options: ContainerOptions) -> Container {
    Container::start(&env::current_exe().unwrap(), options).unwrap()
}

fn writing_in(folder: &Path, script: &str) -> Job {
    let sandbox = Sandbox {
        write: vec![folder.to_owned()],
        ..Sandbox::default()
    };
    Job {
        sandbox: Some(Arc::new(sandbox)),
        ..shell(script, folder)
    }
}

#[test]
#[ignore = "needs Docker"]
fn limits_are_seen_from_inside_and_an_out_of_memory_kill_is_named() {
    let cpu = local()
        .machine()
        .unwrap()
        .affinity
        .unwrap()
        .iter()
        .next()
        .unwrap();
    let cpuset = cpu.to_string().parse().ok();
    let mut container = start(ContainerOptions {
        cpuset: cpuset.clone(),
        cpus: Some(0.5),
        memory: Some(Bytes::mib(64)),
        ..options()
    });
    let inside = container.machine().unwrap();
    assert_eq!(
        (inside.affinity, inside.cpu_limit, inside.memory_limit),
        (cpuset, Some(0.5), Some(Bytes::mib(64)))
    );

    let mut run = |script: &str| {
        container
            .run(&Job {
                watch_memory: true,
                ..shell(script, Path::new("/"))
            })
            .unwrap()
    };
    assert_eq!(
        run("exec dd if=/dev/zero of=/dev/null bs=200M count=1").end,
        End::OutOfMemory
    );
    assert_eq!(run("kill -KILL $$").end, End::Signalled(9));
    let peak = run(&hold(30, "true")).memory.unwrap().peak;
    assert!((Bytes::mib(30)..Bytes::mib(40)).contains(&peak), "{peak}");
}

#[test]
#[ignore = "needs Docker"]
fn a_job_sees_the_image_its_sandbox_and_no_network() {
    let top = tempfile::Builder::new()
        .prefix("a \"b\",é")
        .tempdir()
        .unwrap();
    let at = |name| top.path().join(name);
    for name in [
        "in/clip",
        "in/truth",
        "in/answers/a",
        "out/.keep",
        "private",
    ] {
        benchclaim_types::fs::write_atomic(&at(name), name.as_bytes()).unwrap();
    }
    let sandbox = Sandbox {
        read: vec![at("in")],
        write: vec![at("out")],
        hide: vec![at("in/truth"), at("in/answers")],
        ..Sandbox::default()
    };
    let script = "cat - truth answers/a ../private; echo x >> clip; echo \" $(id -u) $FROM_IMAGE\" $(ls /sys/class/net)";
    let mut job = Job {
        sandbox: Some(Arc::new(sandbox)),
        ..shell(script, &at("in"))
    };
    (job.stdin, job.stdout) = (Some(at("in/clip")), Some(at("out/text")));
    let mut container = start(options());
    let seen = container.run(&job).unwrap();
    let user = rustix::process::geteuid().as_raw();
    assert_eq!(
        fs::read_to_string(at("out/text")).unwrap(),
        format!("in/clip {user} yes lo\n"),
        "{seen:?}"
    );
    assert_eq!(fs::read_to_string(at("in/clip")).unwrap(), "in/clip");

    let path = container.path().to_owned();
    let mut find = |name| {
        container
            .find_program(name, Path::new("/"), path.as_ref(), None)
            .unwrap()
    };
    assert_eq!(
        find("cat").unwrap().digest,
        Digest::of_file(Path::new("/bin/busybox")).unwrap().0
    );
    assert_eq!(find("git"), None);

    let mut session = container.serve(&shell("cat", Path::new("/"))).unwrap();
    assert!(
        matches!(session.ask(Some("hi"), Nanos::secs(30)).unwrap(), Answer::Line { bytes, .. } if bytes == b"hi")
    );
    assert!(session.close().unwrap().end.is_success());
}

#[test]
#[ignore = "needs Docker"]
fn another_user_can_write_its_outputs_and_run_the_mounted_program() {
    let folder = tempfile::tempdir().unwrap();
    let mut container = start(ContainerOptions {
        user: Some("1234:1234".to_owned()),
        ..options()
    });
    assert!(
        container
            .run(&writing_in(folder.path(), "id -u > who"))
            .unwrap()
            .end
            .is_success()
    );
    assert_eq!(
        fs::read_to_string(folder.path().join("who")).unwrap(),
        "1234\n"
    );
    let itself = Job::new(
        [env::current_exe().unwrap().as_os_str(), "--list".as_ref()],
        "/",
    );
    assert!(container.run(&itself).unwrap().end.is_success());
}

#[test]
#[ignore = "needs Docker"]
fn a_missing_image_is_named_and_not_pulled() {
    let options = ContainerOptions {
        images: vec!["--no-such-image".to_owned()],
        ..options()
    };
    let error = Container::start(&env::current_exe().unwrap(), options)
        .err()
        .unwrap();
    assert!(
        error
            .to_string()
            .contains("has no image \"--no-such-image\""),
        "{error}"
    );
}

#[test]
#[ignore = "needs Docker"]
fn no_container_outlives_an_interrupted_or_killed_harness() {
    if let Some(folder) = harness_folder() {
        interrupt::install();
        // A container's host name is the start of its id.
        let job = writing_in(&folder, "hostname > pid; sleep 100");
        assert_eq!(start(options()).run(&job).unwrap().end, End::Interrupted);
        return;
    }
    for signal in [Signal::INT, Signal::KILL] {
        let folder = tempfile::tempdir().unwrap();
        let status = signal_harness(folder.path(), signal).wait().unwrap();
        assert_eq!(status.success(), signal == Signal::INT);
        let id = fs::read_to_string(folder.path().join("pid")).unwrap();
        assert!(id.trim().len() == 12 && id.trim().bytes().all(|byte| byte.is_ascii_hexdigit()));
        eventually("the container is removed", || {
            let listed = Command::new(engine().to_string())
                .args(["ps", "--all", "--quiet"])
                .output()
                .unwrap();
            listed.status.success() && !String::from_utf8_lossy(&listed.stdout).contains(id.trim())
        });
    }
}

#[test]
#[ignore = "needs Docker"]
fn waits_and_shared_memory_are_measured_inside() {
    let mut job = Job::new(["/bin/dd", "if=/dev/zero", "of=/dev/shm/held"], "/");
    job.argv.extend(["bs=1M".into(), "count=40".into()]);
    (job.watch_memory, job.watch_waits) = (true, true);
    let seen = start(options()).run(&job).unwrap();
    assert!(seen.end.is_success(), "{seen:?}");
    assert_eq!(seen.waits.is_some(), crate::accounting::counts_waits());
    assert!(seen.memory.unwrap().peak >= Bytes::mib(40));
}

#[test]
#[ignore = "needs Docker"]
fn a_job_is_traced_inside_whoever_runs_it() {
    for user in [None, Some("4321:4321".to_owned())] {
        let (_temp, folder) = folder_with(&["a"]);
        let mut job = writing_in(&folder, "cat a | cat >b; mv b c");
        (job.tracing, job.watch_memory) = (Tracing::Opens, true);
        let mut container = start(ContainerOptions { user, ..options() });
        let trace = trace_of(container.run(&job).unwrap());
        assert_eq!(uses(&trace, &folder), "a:r b:w c:w");
        assert_eq!(trace.starts[0].name, "sh");
    }
}
