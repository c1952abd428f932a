//! Container stores and clusters, through scripted clients.

use super::{bench, sh};
use crate::interrupted::{signal, wait_until};
use crate::support::{BENCH, BUDGETS, Project, shell_tool};

/// A project with these programs, and the `PATH` that has them first.
fn with_programs(more: &str, programs: &[(&str, &str)]) -> (Project, String) {
    let engine = shell_tool("engine", "ours", "cat $1");
    let project = Project::with_corpus(2, &format!("{engine}{BUDGETS}{more}"));
    for (name, script) in programs {
        project.write(&format!("../bin/{name}"), format!("#!/bin/sh\n{script}"));
    }
    sh(&project, "chmod +x ../bin/*");
    project.commit("first");
    let path = format!(
        "{}:{}",
        project.path("../bin").display(),
        std::env::var("PATH").unwrap()
    );
    (project, path)
}

#[test]
#[ignore = "needs Docker"]
fn an_image_is_the_same_in_a_store_that_gives_it_another_id() {
    let docker = r#"PATH=${PATH#*:}; other=sha256:$(printf %064d 1)
        id=$(docker image inspect --format '{{.Id}}' bench-test-busybox)
        for word; do shift; [ "${word#sha256:}" = ${other#sha256:} ] && word=$id; set -- "$@" "$word"; done
        [ $1 = image ] || exec docker "$@"
        docker "$@" | sed "/\"Id\"/s/$id/$other/; $CHANGE""#;
    let more = "[conditions]\ncontainer = 'bench-test-busybox'\n[release]\nrequire = ['c']";
    let (project, path) = with_programs(more, &[("docker", docker)]);
    let (claim, other) = ("claim --corpus corpora/c.toml", [("PATH", &*path)]);
    bench(
        &project,
        &format!("{claim} --rounds 1 --shard 1/2 --output ../s/1.json"),
        &[],
    )
    .exits(0);
    bench(
        &project,
        &format!("{claim} --rounds 1 --shard 2/2 --output ../s/2.json"),
        &other,
    )
    .exits(0);
    bench(&project, &format!("{claim} --merge ../s"), &[]).exits(0);
    bench(&project, "gate", &other).exits(0);
    bench(
        &project,
        "gate",
        &[other[0], ("CHANGE", "s/FROM_IMAGE=yes/FROM_IMAGE=no/")],
    )
    .exits(1);
}

#[test]
fn jobs_on_another_cluster_are_followed_and_cancelled_there_whatever_the_user_s_filters() {
    let squeue = r#"case "$SQUEUE_USERS$SQUEUE_QOS$SQUEUE_LICENSES $*" in " --clusters=other "*)
        echo 'CLUSTER: other'; echo '1 PENDING'; : >../followed;; esac"#;
    let programs = [
        ("sbatch", "echo '7;other'"),
        ("squeue", squeue),
        ("scancel", r#"echo "$*" >../cancelled"#),
    ];
    let (project, path) = with_programs("", &programs);
    let words = "claim --corpus corpora/c.toml --executor slurm --shards 1";
    let mut claim = project.command(BENCH, &Vec::from_iter(words.split(' ')));
    claim.envs(["SQUEUE_USERS", "SQUEUE_QOS", "SQUEUE_LICENSES"].map(|name| (name, "x")));
    let mut child = claim.env("PATH", path).spawn().unwrap();
    wait_until(|| project.path("../followed").exists());
    assert!(signal(&project, "INT", &child.id().to_string()));
    assert_eq!(child.wait().unwrap().code(), Some(3));
    assert_eq!(project.read("../cancelled"), "--clusters=other 7\n");
}
