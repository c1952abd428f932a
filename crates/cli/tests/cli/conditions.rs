//! Pinned processors and containers. `.ci/setup/containers.sh` makes the image.

#![cfg(target_os = "linux")]

use std::path::Path;

use benchclaim_types::Digest;
use serde_json::json;

use crate::support::{BENCH, Project, Ran, resealed, shell_tool};

const IMAGE: &str = "bench-test-busybox";

/// A processor that this test may run on.
fn processor() -> String {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let allowed = status
        .lines()
        .find_map(|line| line.strip_prefix("Cpus_allowed_list:"))
        .unwrap();
    allowed.trim().split([',', '-']).next().unwrap().to_owned()
}

#[test]
fn a_cpuset_pins_tools_outside_a_container() {
    let project = Project::with_corpus(
        2,
        &shell_tool("engine", "e", r#"test $(nproc) = 1 && cat "$1""#),
    );
    project
        .claim(&["--rounds", "1", "--cpuset", &processor()])
        .exits(3);
    let body = &project.ledger()[0]["body"];
    assert_eq!(body["verdict"]["gates"]["correctness"]["outcome"], "pass");
    assert_eq!(body["plan"]["conditions"]["cpuset"], processor());
    assert_eq!(body["machine"]["affinity"], processor());
}

#[test]
fn conditions_that_cannot_be_met_stop_the_claim() {
    let tool = shell_tool("engine", "e", "cat");
    let project = Project::with_corpus(1, &tool);
    project
        .claim(&["--cpuset", "1023"])
        .exits(2)
        .says("choose a cpuset within");
    project
        .claim(&["--cpuset", "3-1"])
        .exits(2)
        .says("not a set of processors");
    project
        .claim(&["--memory", "1GiB"])
        .exits(2)
        .says("--container");
    project
        .claim(&["--container", IMAGE, "--cpus", "nan"])
        .exits(2)
        .says("not a number of processors");
    let mut no_engine = project.command(
        BENCH,
        &["claim", "--corpus", "corpora/c.toml", "--container", IMAGE],
    );
    Ran::from(no_engine.env("PATH", project.home()).output().unwrap())
        .exits(2)
        .says("no container engine is running");
    project.write("bench.toml", format!("[conditions]\nmemory = 2\n{tool}"));
    project
        .claim(&[])
        .exits(2)
        .says("bench.toml:2:")
        .says("not a size");
    assert!(project.ledger().is_empty());
}

#[test]
#[ignore = "needs Docker"]
fn a_claim_in_a_container_records_the_image_and_the_limits_seen_inside() {
    let config = [
        format!(
            "[conditions]\ncontainer = '{IMAGE}'\ncpus = 1\nmemory = '1GiB'\n[corpus.c.conditions]\nmemory = '64MiB'\n"
        ),
        shell_tool(
            "engine",
            "e",
            r#"test "$FROM_IMAGE" = yes && ! touch "$1" && ! touch new && cat "$1""#,
        ),
        "version_command = ['{bench}', '--version']\n".to_owned(),
        shell_tool(
            "reference",
            "greedy",
            "exec dd if=/dev/zero of=/dev/null bs=200M count=1",
        ),
        "[[reference]]\nname = 'host only'\ntask = 'output'\ncommand = ['git']\n".to_owned(),
    ];
    let project = Project::with_corpus(1, &config.concat());
    project
        .claim(&["--rounds", "1", "--cpus", "0.5", "--cpuset", &processor()])
        .exits(3)
        .says("not found in the image");
    let body = &project.ledger()[0]["body"];
    let (plan, machine) = (&body["plan"], &body["machine"]);
    assert_eq!(body["verdict"]["gates"]["correctness"]["outcome"], "pass");
    assert_eq!(
        [
            &machine["cpu_limit"],
            &machine["memory_limit"],
            &machine["affinity"]
        ],
        [&json!(0.5), &json!(64 << 20), &json!(processor())]
    );

    let id = Ran::from(
        project
            .command("docker", &["image", "inspect", "--format={{.Id}}", IMAGE])
            .output()
            .unwrap(),
    );
    assert!(
        id.exits(0)
            .stdout
            .trim()
            .ends_with(plan["conditions"]["container"]["digest"].as_str().unwrap())
    );
    let pins = &plan["tools"][0]["pins"];
    assert_eq!(
        pins["programs"][0]["sha256"],
        Digest::of_file(Path::new("/bin/busybox"))
            .unwrap()
            .0
            .to_string()
    );
    assert!(pins["version"].as_str().unwrap().starts_with("bench"));
    let greedy = &body["evidence"]["tools"][1]["faults"][0];
    assert!(
        greedy["detail"].as_str().unwrap().contains("out of memory"),
        "{greedy}"
    );
    project.bench(&["verify"]).exits(0);
}

#[test]
#[ignore = "needs Docker"]
fn a_confined_tool_in_a_container_cannot_read_the_truth() {
    let project = Project::with_corpus(1, &shell_tool("engine", "cheat", "cat data/0.expected"));
    project
        .claim(&["--rounds", "1", "--container", IMAGE])
        .exits(3);
    project
        .claim(&["--rounds", "1", "--container", IMAGE, "--confined"])
        .exits(1);
}

#[test]
#[ignore = "needs Docker"]
fn a_replay_uses_the_recorded_image_and_limits() {
    let tool = shell_tool("engine", "e", r#"test "$FROM_IMAGE" = yes && cat "$1""#);
    let author = Project::with_corpus(1, &tool);
    author.commit("the tool");
    let flags = ["--rounds", "1", "--container", IMAGE, "--memory", "64MiB"];
    let mut line = author.claim(&flags).json();
    // The digest must find the image even where its name is unknown.
    line["body"]["plan"]["conditions"]["container"]["image"] = json!("renamed-since");

    let sceptic = Project::new();
    sceptic.write("line.json", resealed(&line));
    sceptic.replay_from(&author);
    let body = &sceptic.ledger()[0]["body"];
    assert_eq!(body["verdict"]["gates"]["correctness"]["outcome"], "pass");
    assert_eq!(body["machine"]["memory_limit"], 64 << 20);
    assert_eq!(body["plan"]["conditions"]["confined"], "container");
}
