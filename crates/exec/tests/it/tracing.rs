//! What a traced job is seen to do with files and programs.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use benchclaim_exec::{Answer, End, Executor, Job, Observation, Sandbox, Trace, Tracing};
use benchclaim_types::Nanos;
use tempfile::TempDir;

use crate::{local, shell};

/// A folder in which each of `files` exists, and its canonical path.
pub fn folder_with(files: &[&str]) -> (TempDir, PathBuf) {
    let temp = tempfile::tempdir().unwrap();
    let folder = temp.path().canonicalize().unwrap();
    for file in files {
        fs::create_dir_all(folder.join(file).parent().unwrap()).unwrap();
        fs::write(folder.join(file), "old\n").unwrap();
    }
    (temp, folder)
}

pub fn traced(script: &str, cwd: &Path) -> Job {
    Job {
        tracing: Tracing::Opens,
        watch_memory: true,
        ..shell(script, cwd)
    }
}

pub fn trace_of(seen: Observation) -> Trace {
    assert!(seen.end.is_success(), "{}: {}", seen.end, seen.stderr_tail);
    seen.trace.unwrap().unwrap()
}

pub fn run(job: &Job) -> Trace {
    trace_of(local().run(job).unwrap())
}

/// The files under `folder`, each with a letter for having been read, written and probed.
pub fn uses(trace: &Trace, folder: &Path) -> String {
    let described = trace.files.iter().filter_map(|(path, access)| {
        let ways = [
            (access.read, 'r'),
            (access.written, 'w'),
            (access.probed, 'p'),
        ];
        let letters: String = ways.iter().filter(|it| it.0).map(|it| it.1).collect();
        Some(format!(
            "{}:{letters}",
            path.strip_prefix(folder).ok()?.display()
        ))
    });
    described.collect::<Vec<_>>().join(" ")
}

#[test]
fn a_file_is_read_only_while_it_holds_what_it_had_before() {
    let (_temp, folder) = folder_with(&["a", "b", "c", "d", "e", "unused"]);
    let script = "cat a missing | cat >new; cat new; echo >b; cat b; cat c; echo >>c
        : <>d; : <>made; rm e; echo >e; cat e /proc/self/stat /dev/null";
    let trace = run(&traced(script, &folder));
    assert_eq!(uses(&trace, &folder), "a:r b:w c:rw d:rw e:w made:w new:w");
    assert_eq!(uses(&trace, "/proc".as_ref()), "");
    assert!(trace.devices.contains(Path::new("/dev/null")));
}

#[test]
fn paths_are_canonical_whatever_they_were_relative_to() {
    let (_temp, folder) = folder_with(&["deep/a", "deep/b", "tree/c"]);
    symlink("deep", folder.join("link")).unwrap();
    let script =
        r#"cat link/a; cd link; cat ../link/b; grep -r old ../tree; : >"$(printf '\377')""#;
    let trace = run(&traced(script, &folder));
    let expected = "deep/a:r deep/b:r deep/\u{fffd}:w tree/c:r";
    assert_eq!(uses(&trace, &folder), expected);
}

#[test]
fn a_new_name_is_written_and_what_is_read_through_it_is_the_old_file() {
    let (_temp, folder) = folder_with(&["a", "b", "c", "dir/kept"]);
    let script = "mv a a2; ln b b2; cat b2; touch -c c; echo >dir/x; mv dir moved; cat moved/x";
    let trace = run(&traced(script, &folder));
    assert_eq!(uses(&trace, &folder), "a2:w b:r b2:w c:w dir/x:w moved/x:w");
}

#[test]
fn probes_are_seen_only_when_asked_for() {
    let (_temp, folder) = folder_with(&["a", "b"]);
    let mut job = traced("test -e a; test -r b; test -e no; : >c; test -e c", &folder);
    assert_eq!(uses(&run(&job), &folder), "c:w");
    job.tracing = Tracing::Probes;
    assert_eq!(uses(&run(&job), &folder), "a:p b:p c:w");
}

#[test]
fn a_script_comes_before_its_interpreter() {
    let (_temp, folder) = folder_with(&[]);
    fs::write(folder.join("text"), "#! /bin/sh -e\ncat /dev/null\n:\n").unwrap();
    symlink("tool", folder.join("alias")).unwrap();
    // A file that this process wrote might still be open in a child that another test is starting.
    fs::set_permissions(folder.join("text"), Permissions::from_mode(0o755)).unwrap();
    run(&traced("cp text tool", &folder));
    let trace = run(&traced("exec ./alias", &folder));
    let starts = trace.starts.iter();
    let names: Vec<_> = starts.map(|it| (&*it.name, it.is_first_process)).collect();
    assert_eq!(
        names,
        [("sh", true), ("alias", true), ("sh", true), ("cat", false)]
    );
    assert_eq!(trace.starts[1].path, folder.join("tool"));
    assert_eq!(trace.starts[2].path, fs::canonicalize("/bin/sh").unwrap());
    assert!(trace.starts.is_sorted_by_key(|start| start.at));
    assert!(trace.starts.iter().all(|it| trace.files[&it.path].read));
}

#[test]
fn an_orphan_is_followed() {
    let (_temp, folder) = folder_with(&["a"]);
    let script = "(setsid sh -c 'sleep 0.05; cat a >b' &); until test -s b; do sleep 0.01; done";
    assert_eq!(uses(&run(&traced(script, &folder)), &folder), "a:r b:w");
}

#[test]
fn a_served_tool_is_traced_for_its_whole_life() {
    let (_temp, folder) = folder_with(&["model", "a", "last"]);
    let job = traced(
        "cat model; while read x; do cat $x || exit 0; done; cat last",
        &folder,
    );
    let mut local = local();
    let mut session = local.serve(&job).unwrap();
    for request in [None, Some("a")] {
        let answer = session.ask(request, Nanos::secs(30)).unwrap();
        assert!(matches!(answer, Answer::Line { .. }));
    }
    let trace = trace_of(session.close().unwrap());
    assert_eq!(uses(&trace, &folder), "a:r last:r model:r");

    let mut session = local.serve(&job).unwrap();
    session.ask(None, Nanos::secs(30)).unwrap();
    let Answer::Ended(seen) = session.ask(Some("missing"), Nanos::secs(30)).unwrap() else {
        panic!("it went on");
    };
    assert_eq!(uses(&trace_of(seen), &folder), "model:r");
}

#[test]
#[ignore = "needs user namespaces"]
fn a_confined_job_is_traced() {
    let (_temp, folder) = folder_with(&["a"]);
    let mut job = traced("cat a | cat >b; mv b c", &folder);
    job.sandbox = Some(Arc::new(Sandbox {
        write: vec![folder.clone()],
        ..Sandbox::default()
    }));
    assert_eq!(uses(&run(&job), &folder), "a:r b:w c:w");
}

#[test]
fn a_program_that_cannot_start_says_why() {
    let mut job = Job::new(["/no/such/program"], "/");
    let untraced = local().run(&job).unwrap().end;
    job.tracing = Tracing::Opens;
    assert!(matches!(untraced, End::NotStarted(_)));
    assert_eq!(local().run(&job).unwrap().end, untraced);
}
