use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStringExt;
use std::path::Path;
use std::{env, fs};

use benchclaim_exec::{End, Executor, Job, Local, LocalOptions, Portable, find_program};
use benchclaim_types::{Bytes, Nanos};

use crate::{alive, executors, local, shell};

#[test]
fn a_job_gets_its_files_folder_and_environment_and_nothing_else() {
    for mut executor in executors() {
        let folder = tempfile::tempdir().unwrap();
        let input = folder
            .path()
            .join(OsString::from_vec(b"-in \xff'".to_vec()));
        fs::write(&input, "hello ").unwrap();
        let mut job = shell(
            "cat; echo $WORD$HOME; test -f /dev/stdout && touch captured; printf 'oh\\377' >&2; exit 3",
            folder.path(),
        );
        job.env.push(("WORD".into(), "there".into()));
        job.stdin = Some(input);
        job.stdout = Some(folder.path().join("out"));
        let seen = executor.run(&job).unwrap();
        assert_eq!(seen.end, End::Exited(3));
        assert_eq!(seen.stderr_tail, "oh\u{fffd}");
        assert_eq!(
            fs::read_to_string(folder.path().join("out")).unwrap(),
            "hello there\n"
        );
        assert!(folder.path().join("captured").exists());
    }
}

#[test]
fn crashes_hangs_and_missing_programs_are_observations() {
    for mut executor in executors() {
        let root = Path::new("/");
        assert_eq!(
            executor.run(&shell("kill -SEGV $$", root)).unwrap().end,
            End::Signalled(11)
        );
        let mut hang = shell("exec sleep 100", root);
        hang.timeout = Nanos::millis(50);
        let seen = executor.run(&hang).unwrap();
        assert_eq!(seen.end, End::TimedOut);
        assert!(seen.wall >= hang.timeout);
        let missing = executor.run(&Job::new(["/no/such/program"], root)).unwrap();
        assert!(matches!(missing.end, End::NotStarted(_)));
        assert_eq!(
            executor
                .run(&shell("cat; echo fine", root))
                .unwrap()
                .stdout_tail,
            "fine\n"
        );
    }
}

#[test]
fn a_flood_is_ended_wherever_it_goes() {
    let stubborn = "trap '' XFSZ; while :; do head -c 99999 /dev/zero >> named 2>&-; done";
    for mut executor in executors() {
        for (script, to_file) in [
            ("exec yes", false),
            ("exec yes", true),
            ("exec yes >&2", false),
            (stubborn, false),
        ] {
            let folder = tempfile::tempdir().unwrap();
            let mut job = shell(script, folder.path());
            job.max_output = Bytes::mib(1);
            job.stdout = to_file.then(|| folder.path().join("out"));
            job.outputs = vec![folder.path().join("named")];
            let seen = executor.run(&job).unwrap();
            assert_eq!(seen.end, End::Flooded, "{script}");
            assert!(seen.stdout_tail.len() + seen.stderr_tail.len() <= 2048);
        }
    }
}

#[test]
fn no_file_grows_past_the_limit_and_one_that_just_fits_is_no_flood() {
    let folder = tempfile::tempdir().unwrap();
    let mut local = local();
    for (script, end) in [
        ("yes > file; exit $?", End::Flooded),
        ("head -c 5000 /dev/zero | tee file", End::Exited(0)),
    ] {
        let mut job = shell(script, folder.path());
        job.max_output = Bytes(5000);
        assert_eq!(local.run(&job).unwrap().end, end);
        assert!(fs::metadata(folder.path().join("file")).unwrap().len() <= 5001);
    }
}

#[test]
fn a_link_left_in_place_of_the_output_is_not_followed() {
    let folder = tempfile::tempdir().unwrap();
    let (kept, out) = (folder.path().join("kept"), folder.path().join("out"));
    fs::write(&kept, "precious").unwrap();
    std::os::unix::fs::symlink(&kept, &out).unwrap();
    let mut job = shell("echo new", folder.path());
    job.stdout = Some(out.clone());
    assert!(local().run(&job).unwrap().end.is_success());
    assert_eq!(
        [kept, out].map(|file| fs::read_to_string(file).unwrap()),
        ["precious", "new\n"]
    );
}

#[test]
fn a_timeout_ends_children_in_other_sessions_too() {
    let folder = tempfile::tempdir().unwrap();
    let mut job = shell(
        "setsid sleep 100 & echo $! > pid; while :; do sleep 100 & sleep 0.05; done",
        folder.path(),
    );
    job.timeout = Nanos::secs(2);
    assert_eq!(local().run(&job).unwrap().end, End::TimedOut);
    assert!(!alive(&folder.path().join("pid")));
}

#[test]
fn cpu_time_covers_orphans_and_leaves_out_sleep() {
    let mut local = local();
    let spin = "(i=0; while [ $i -lt 100000 ]; do i=$((i+1)); done; echo done)";
    let orphan = local
        .run(&shell(&format!("({spin} &) | cat"), Path::new("/")))
        .unwrap();
    let sleep = local.run(&shell("sleep 0.2", Path::new("/"))).unwrap();
    assert!(sleep.wall >= Nanos::millis(200));
    assert!(
        orphan.cpu > sleep.cpu.map(|cpu| Nanos(cpu.0 * 3)),
        "{orphan:?} {sleep:?}"
    );
}

#[test]
fn the_portable_executor_claims_nothing_that_it_cannot_measure() {
    let mut job = shell("true", Path::new("/"));
    job.watch_waits = true;
    let seen = Portable.run(&job).unwrap();
    assert_eq!((seen.waits, seen.memory), (None, None));
    job.sandbox = Some(Default::default());
    assert!(Portable.run(&job).is_err());
}

#[test]
fn a_cpuset_pins_jobs_and_one_that_is_not_there_is_refused() {
    let start = |cpus: &str| {
        Local::start(
            &env::current_exe().unwrap(),
            LocalOptions {
                cpuset: cpus.parse().ok(),
            },
        )
    };
    let host = local().machine().unwrap();
    assert!(host.kernel.is_some() && host.memory.is_some() && host.load.is_some());
    let cpu = host.affinity.unwrap().iter().last().unwrap().to_string();
    let mut pinned = start(&cpu).unwrap();
    assert_eq!(pinned.machine().unwrap().affinity.unwrap().to_string(), cpu);
    assert_eq!(
        pinned
            .run(&shell("nproc", Path::new("/")))
            .unwrap()
            .stdout_tail,
        "1\n"
    );
    let error = start(&format!("{cpu},1023")).err().unwrap();
    assert!(
        error.to_string().contains("choose a cpuset within"),
        "{error}"
    );
}

#[test]
fn a_program_that_is_no_launcher_is_an_error() {
    assert!(Local::start(Path::new("/bin/true"), LocalOptions::default()).is_err());
    assert!(Local::start(Path::new("/no/such/program"), LocalOptions::default()).is_err());
}

#[test]
fn programs_are_found_as_the_job_would_find_them() {
    let folder = tempfile::tempdir().unwrap();
    let cwd = folder.path();
    fs::write(cwd.join("sh"), "not executable").unwrap();
    std::os::unix::fs::symlink("/bin/sh", cwd.join("tool")).unwrap();
    let find = |name| find_program(name, cwd, OsStr::new(".:/bin"));
    assert_eq!(find("sh").unwrap(), Path::new("/bin/sh"));
    assert_eq!(find("./tool").unwrap(), cwd.join("tool"));
    assert_eq!(
        [find("./sh"), find(""), find("no-such-tool")],
        [None, None, None]
    );
}
