//! Runs that are stopped are claims too.

use std::process::{Child, Stdio};
use std::time::Duration;

use crate::support::{BENCH, Project, Ran, shell_tool};

/// Its fourth run, which is round 3, hangs.
const HANGS: &str = r#"echo >> runs; [ $(wc -l < runs) = 4 ] && echo $$ > pid && mv pid hanging && exec sleep 60; cat "$1""#;

pub fn wait_until(done: impl Fn() -> bool) {
    let came = (0..3000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        done()
    });
    assert!(came, "it never happened");
}

fn hanging_claim() -> (Project, Child) {
    let project = Project::with_corpus(1, &shell_tool("engine", "ours", HANGS));
    let mut claim = project.command(BENCH, &["claim", "--corpus", "corpora/c.toml", "--json"]);
    let child = claim
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    wait_until(|| project.path("hanging").exists());
    (project, child)
}

pub fn signal(project: &Project, signal: &str, pid: &str) -> bool {
    project
        .command("sh", &["-c", &format!("kill -{signal} {pid}")])
        .output()
        .unwrap()
        .status
        .success()
}

#[test]
fn ctrl_c_ends_the_tool_and_appends_the_rounds_so_far() {
    let (project, child) = hanging_claim();
    assert!(signal(&project, "INT", &child.id().to_string()));
    let ran = Ran::from(child.wait_with_output().unwrap()).exits(3);
    assert_eq!(ran.json()["body"]["verdict"]["outcome"], "interrupted");
    assert_eq!(ran.tool(0)["rounds_ns"].as_array().unwrap().len(), 2);
    assert!(!signal(&project, "0", &project.read("hanging")));
    project.claim(&["--rounds", "1"]).exits(3);
    assert_eq!(project.ledger().len(), 2, "it is recorded once");
    project.bench(&["verify", "--deep"]).exits(0);
}

#[test]
fn the_next_writer_records_a_killed_run_and_leaves_a_live_one_alone() {
    let (project, mut child) = hanging_claim();
    project.claim(&["--rounds", "1"]).exits(3);
    assert_eq!(project.ledger().len(), 1);

    child.kill().unwrap();
    child.wait().unwrap();
    let next = project
        .claim(&["--rounds", "1"])
        .says("an earlier run was killed")
        .json();
    let killed = &project.ledger()[1]["body"];
    assert_eq!(killed["verdict"]["outcome"], "interrupted");
    assert_eq!(
        killed["evidence"]["tools"][0]["rounds_ns"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
    assert_eq!(next["body"]["attempt"]["number"], 3);
    wait_until(|| !signal(&project, "0", &project.read("hanging")));
    project.bench(&["verify", "--deep"]).exits(0);
}

#[test]
fn the_release_gate_records_a_killed_run_and_counts_it() {
    let (project, mut child) = hanging_claim();
    child.kill().unwrap();
    child.wait().unwrap();
    let config = project.read("bench.toml") + "[release]\nrequire = ['c']\n";
    project.write("bench.toml", config);
    let gate = project.bench(&["gate", "--json"]).exits(1).json();
    assert_eq!(gate["requirements"][0]["attempts"], 1);
    assert_eq!(
        project.ledger()[0]["body"]["verdict"]["outcome"],
        "interrupted"
    );
}

#[test]
fn a_run_of_one_clip_leaves_the_saved_rounds_of_a_whole_run() {
    let (project, mut child) = hanging_claim();
    child.kill().unwrap();
    child.wait().unwrap();
    project.claim(&["--clip", "0", "--rounds", "1"]).exits(3);
    let resumed = project.claim(&["--resume"]).exits(3).json();
    assert_eq!(resumed["body"]["resumes"], project.ledger()[0]["id"]);
}
