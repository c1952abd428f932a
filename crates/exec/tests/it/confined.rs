use std::net::TcpListener;
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs};

use benchclaim_exec::{Answer, End, Executor, Job, Limits, Local, Observation, Sandbox};
use benchclaim_exec::{confinement, find_program, install_roots};
use benchclaim_types::{Bytes, Nanos};

use crate::memory::hold;
use crate::{local, shell};

/// A readable `project` that holds an input and a hidden truth, a writable `scratch`, and a
/// `private` file beside them.
struct Scene {
    top: tempfile::TempDir,
    sandbox: Sandbox,
    local: Local,
}

impl Scene {
    fn new() -> Self {
        let top = tempfile::tempdir().unwrap();
        let at = |name| top.path().join(name);
        for name in [
            "project/input",
            "project/truth",
            "project/answers/a",
            "scratch/.keep",
            "private",
        ] {
            benchclaim_types::fs::write_atomic(&at(name), name.as_bytes()).unwrap();
        }
        let sandbox = Sandbox {
            read: vec![at("project")],
            write: vec![at("scratch")],
            hide: vec![at("project/truth"), at("project/answers")],
            ..Sandbox::default()
        };
        Self {
            top,
            sandbox,
            local: local(),
        }
    }

    fn at(&self, name: &str) -> PathBuf {
        self.top.path().join(name)
    }

    fn job(&self, script: &str) -> Job {
        Job {
            sandbox: Some(Arc::new(self.sandbox.clone())),
            ..shell(script, &self.at("project"))
        }
    }

    fn run(&mut self, script: &str) -> Observation {
        self.local.run(&self.job(script)).unwrap()
    }

    #[track_caller]
    fn allows(&mut self, script: &str) {
        let seen = self.run(script);
        assert!(seen.end.is_success(), "{script}: {seen:?}");
    }

    /// The script must work unconfined, or its failure would show nothing.
    #[track_caller]
    fn refuses(&mut self, script: &str) {
        let seen = self.run(script);
        assert!(
            matches!(seen.end, End::Exited(1..=126)),
            "{script}: {seen:?}"
        );
        let free = self.local.run(&shell(script, &self.at("project"))).unwrap();
        assert!(free.end.is_success(), "unconfined, {script}: {free:?}");
    }

    /// Lets the sandbox run Python, and returns the command for it.
    fn python(&mut self) -> String {
        let python =
            find_program("python3", Path::new("/"), &env::var_os("PATH").unwrap()).unwrap();
        self.sandbox.read.extend(install_roots(&python));
        python.display().to_string()
    }
}

#[test]
#[ignore = "needs user namespaces"]
fn a_confined_tool_reads_its_inputs_and_writes_its_scratch_folder_only() {
    assert_eq!(confinement(), Ok("namespaces+seccomp"));
    let mut scene = Scene::new();
    let mut job = scene.job("cat; cat input > ../scratch/copy; echo > /dev/null");
    (job.stdin, job.stdout) = (
        Some(scene.at("project/input")),
        Some(scene.at("scratch/out")),
    );
    assert!(scene.local.run(&job).unwrap().end.is_success());
    for written in ["scratch/out", "scratch/copy"] {
        assert_eq!(
            fs::read_to_string(scene.at(written)).unwrap(),
            "project/input"
        );
    }
    job.stdout = Some(scene.at("elsewhere"));
    assert!(scene.local.run(&job).is_err());
    for script in [
        "cat truth",
        "chmod 644 truth; cat truth",
        "cat answers/a",
        "cat ../private",
        "ln -s ../project/truth ../scratch/answer",
        "echo more >> input",
        "touch new",
        "touch ../new",
    ] {
        scene.refuses(script);
    }
}

#[test]
#[ignore = "needs user namespaces"]
fn the_home_folder_other_processes_and_privileges_are_out_of_reach() {
    let mut scene = Scene::new();
    scene.refuses(&format!("ls '{}'", env::home_dir().unwrap().display()));
    scene.refuses(&format!("test -e /proc/{}/exe", std::process::id()));
    scene.refuses("readlink /proc/$PPID/fd/1");
    scene.allows("grep -q 'CapEff:.0*$' /proc/self/status && ! test -r /etc/shadow && ! test -w /proc/sys/kernel/hostname");
}

#[test]
#[ignore = "needs user namespaces and Python"]
fn the_hosts_servers_cannot_be_reached_but_the_tools_own_can() {
    let mut scene = Scene::new();
    let python = scene.python();
    let program = |code: &str| format!("{python} -c 'from socket import *; {code}'");
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let _unix = UnixListener::bind(scene.at("project/socket")).unwrap();
    scene.allows(&program(
        "s = create_server((\"127.0.0.1\", 0)); create_connection(s.getsockname()); socketpair()",
    ));
    scene.refuses(&program(&format!(
        "create_connection((\"127.0.0.1\", {}))",
        tcp.local_addr().unwrap().port()
    )));
    scene.refuses(&program("socket(AF_UNIX).connect(\"socket\")"));
}

#[test]
#[ignore = "needs user namespaces"]
fn each_job_gets_an_empty_private_tmp() {
    let mut scene = Scene::new();
    let left = format!(
        "/tmp/{}-left",
        scene.top.path().file_name().unwrap().display()
    );
    for _ in 0..2 {
        scene.allows(&format!(
            "mkdir {left} {left}/a && chmod 0 {left}/a && mkdir /dev/shm/b"
        ));
    }
    assert!(!Path::new(&left).exists());
}

#[test]
#[ignore = "needs user namespaces"]
fn a_scratch_folder_that_was_made_anew_is_the_one_written() {
    let mut scene = Scene::new();
    for _ in 0..2 {
        scene.allows("mkdir ../scratch/made");
        fs::remove_dir(scene.at("scratch/made")).unwrap();
        fs::remove_dir_all(scene.at("scratch")).unwrap();
        fs::create_dir(scene.at("scratch")).unwrap();
    }
}

#[test]
#[ignore = "needs user namespaces"]
fn thousands_of_truths_are_hidden_even_when_named_through_a_link() {
    let mut scene = Scene::new();
    std::os::unix::fs::symlink("project", scene.at("link")).unwrap();
    scene.sandbox.read = vec![scene.at("link")];
    for number in 0..3000 {
        let truth = scene.at(&format!("link/{number}.gt"));
        fs::write(&truth, "secret").unwrap();
        scene.sandbox.hide.push(truth);
    }
    assert_eq!(
        scene.run("cat *.gt ../link/*.gt ../link/input").stdout_tail,
        "project/input"
    );
}

#[test]
#[ignore = "needs user namespaces"]
fn limits_bind_the_whole_tree_and_are_named() {
    let mut scene = Scene::new();
    scene.sandbox.limits = Limits {
        memory: Some(Bytes::mib(100)),
        processes: Some(20),
        file_size: Some(Bytes(1000)),
    };
    scene.allows(&hold(60, "sleep 0.1"));
    let child = hold(60, "sleep 100");
    assert_eq!(
        scene.run(&format!("{child} & {child}")).end,
        End::OutOfMemory
    );
    assert_eq!(
        scene
            .run("for n in $(seq 30); do sleep 100 & done; wait")
            .end,
        End::TooManyProcesses
    );
    assert_eq!(
        scene.run("ulimit -f unlimited; yes > ../scratch/big").end,
        End::Flooded
    );
    assert_eq!(fs::metadata(scene.at("scratch/big")).unwrap().len(), 1001);
    assert!(!scene.run("grow() { [ $1 = 0 ] && exec sleep 100; grow $(($1 - 1)) & grow $(($1 - 1)); }; grow 10").end.is_success());
    assert_eq!(
        scene.run("cd /proc; set -- [0-9]*; echo $#").stdout_tail,
        "2\n"
    );
}

#[test]
#[ignore = "needs user namespaces"]
fn a_confined_tool_can_be_served_and_measured() {
    let mut scene = Scene::new();
    let mut job = scene.job(&format!("exec 3<&0; {}", hold(50, "cat <&3")));
    job.watch_memory = true;
    let mut session = scene.local.serve(&job).unwrap();
    assert!(
        matches!(session.ask(Some("hi"), Nanos::secs(30)).unwrap(), Answer::Line { bytes, .. } if bytes == b"hi")
    );
    assert!(session.close().unwrap().memory.unwrap().peak > Bytes::mib(50));
}
