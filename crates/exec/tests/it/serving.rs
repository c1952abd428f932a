use std::path::Path;

use benchclaim_exec::{Answer, End, Executor, Job, Session};
use benchclaim_types::{Bytes, Nanos};

use crate::{alive, executors, local, shell};

const PATIENT: Nanos = Nanos::secs(30);

fn line(session: &mut dyn Session, request: Option<&str>) -> (String, Nanos) {
    match session.ask(request, PATIENT).unwrap() {
        Answer::Line { bytes, wall, .. } => (String::from_utf8(bytes).unwrap(), wall),
        Answer::Ended(seen) => panic!("{seen:?}"),
    }
}

fn end(session: &mut dyn Session, timeout: Nanos) -> End {
    match session.ask(Some("anyone?"), timeout).unwrap() {
        Answer::Ended(seen) => seen.end,
        line => panic!("{line:?}"),
    }
}

#[test]
fn the_load_is_timed_from_the_spawn_and_each_line_from_its_request() {
    let script =
        "sleep 0.1; echo ready; while read x; do echo thinking; sleep 0.05; echo \"got $x\"; done";
    for mut executor in executors() {
        let mut session = executor.serve(&shell(script, Path::new("/"))).unwrap();
        let (ready, load) = line(&mut *session, None);
        assert!(ready == "ready" && load >= Nanos::millis(100));
        assert_eq!(line(&mut *session, Some("a")).0, "thinking");
        let (answer, wall) = line(&mut *session, None);
        assert!(answer == "got a" && wall >= Nanos::millis(50));
        let seen = session.close().unwrap();
        assert!(seen.end.is_success() && seen.wall >= load + wall);
    }
}

#[test]
fn a_request_larger_than_the_pipe_does_not_deadlock() {
    let request = "x".repeat(300_000);
    for mut executor in executors() {
        let mut session = executor.serve(&shell("cat", Path::new("/"))).unwrap();
        assert_eq!(line(&mut *session, Some(&request)).0, request);
    }
}

#[test]
fn lines_printed_before_an_exit_are_all_delivered() {
    for mut executor in executors() {
        let mut session = executor
            .serve(&shell("printf 'a\\nb\\nc'; exit 4", Path::new("/")))
            .unwrap();
        assert_eq!(
            [(); 3].map(|()| line(&mut *session, None).0),
            ["a", "b", "c"]
        );
        assert_eq!(end(&mut *session, PATIENT), End::Exited(4));
        assert_eq!(end(&mut *session, PATIENT), End::Exited(4));
        assert_eq!(session.close().unwrap().end, End::Exited(4));
    }
}

#[test]
fn a_silent_endless_or_missing_server_ends_and_the_executor_goes_on() {
    for mut executor in executors() {
        let root = Path::new("/");
        let silent = shell("exec sleep 100", root);
        assert_eq!(
            end(&mut *executor.serve(&silent).unwrap(), Nanos::millis(50)),
            End::TimedOut
        );
        let mut endless = shell("exec cat /dev/zero", root);
        endless.max_output = Bytes(100_000);
        assert_eq!(
            end(&mut *executor.serve(&endless).unwrap(), PATIENT),
            End::Flooded
        );
        let missing = Job::new(["/no/such/program"], root);
        assert!(matches!(
            end(&mut *executor.serve(&missing).unwrap(), PATIENT),
            End::NotStarted(_)
        ));
        assert!(executor.run(&shell("true", root)).unwrap().end.is_success());
    }
}

#[test]
fn each_answer_carries_only_its_own_error_text() {
    let mut local = local();
    let mut session = local
        .serve(&shell(
            "while read x; do echo $x >&2; echo ok; done",
            Path::new("/"),
        ))
        .unwrap();
    for word in ["one", "two"] {
        let answer = session.ask(Some(word), PATIENT).unwrap();
        assert!(
            matches!(&answer, Answer::Line { stderr_tail, .. } if stderr_tail.trim() == word),
            "{answer:?}"
        );
    }
    assert_eq!(session.close().unwrap().stderr_tail, "one\ntwo\n");
}

#[test]
fn closing_or_dropping_a_session_ends_a_tool_that_will_not_leave() {
    let folder = tempfile::tempdir().unwrap();
    let job = shell("echo $$ > pid; echo ready; exec sleep 100", folder.path());
    let mut local = local();
    for close in [true, false] {
        let mut session = local.serve(&job).unwrap();
        line(&mut *session, None);
        if close {
            assert_eq!(session.close().unwrap().end, End::TimedOut);
        } else {
            drop(session);
        }
        assert!(!alive(&folder.path().join("pid")));
    }
}
