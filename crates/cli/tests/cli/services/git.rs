//! Submodules, Git LFS, partial clones, tags and other owners.

use super::{bench, sh};
use crate::support::{BUDGETS, Project, Ran, shell_tool};

const CLAIM: &str = "claim --corpus corpora/c.toml --rounds 1 --json";

/// A project whose engine is `lib/tool.sh`, which `script` puts there.
fn project(script: &str) -> Project {
    let engine = shell_tool("engine", "ours", ". lib/tool.sh");
    let project = Project::with_corpus(1, &format!("{engine}files = ['lib/tool.sh']\n{BUDGETS}"));
    project.commit("first");
    sh(&project, script);
    project.commit("the tool");
    project
}

const PLAIN: &str = "mkdir lib; echo 'cat $1' >lib/tool.sh";
const SUBMODULE: &str = "git init -q ../lib; echo 'cat $1' >../lib/tool.sh; git -C ../lib add -A; git -C ../lib commit -qm a
    git -c protocol.file.allow=always submodule add -q ../lib lib; git config -f .gitmodules submodule.lib.ignore dirty";

fn is_dirty(project: &Project) -> bool {
    bench(project, CLAIM, &[]).json()["body"]["plan"]["source"]["dirty"] == true
}

fn baseline_works(project: &Project, name: &str) {
    let ran = bench(
        project,
        &format!("{CLAIM} --no-append --baseline {name}"),
        &[],
    );
    assert_eq!(ran.tool(1)["clips"]["good"], 1, "{ran:?}");
}

/// Replays a claim of `author` from the repository at `from`, in an empty folder.
fn replayed(author: &Project, from: &str) -> Ran {
    let other = Project::new();
    other.write("line.json", bench(author, CLAIM, &[]).exits(0).stdout);
    let plan = other
        .bench(&["replay", "line.json", "--plan", "--json"])
        .json();
    let (from, digest) = (author.path(from), plan["digest"].as_str().unwrap());
    bench(
        &other,
        &format!(
            "replay line.json --unconfined --allow {digest} --from {}",
            from.display()
        ),
        &[],
    )
}

#[test]
fn a_submodule_is_clean_until_it_is_edited_and_is_checked_out() {
    let project = project(SUBMODULE);
    assert!(!is_dirty(&project));
    baseline_works(&project, "HEAD");
    sh(&project, "git clone -q --bare . ../bare.git");
    replayed(&project, "../bare.git").exits(0);
    project.write("lib/tool.sh", "true; cat $1");
    assert!(is_dirty(&project));
}

#[test]
#[ignore = "needs git-lfs"]
fn files_in_git_lfs_reach_a_baseline_a_replay_and_a_corpus() {
    let track = "git lfs install --local; git lfs track tool.sh 'data/*'; git add --renormalize .";
    let project = project(&format!("{PLAIN}; {track}"));
    assert!(
        project
            .git(&["show", "HEAD:data/0.txt"])
            .contains("git-lfs")
    );
    baseline_works(&project, "HEAD");
    replayed(&project, "").exits(0);

    let (other, commit) = (Project::new(), project.git(&["rev-parse", "HEAD"]));
    let source = format!(
        "\n[[source]]\ngit = '{}'\ncommit = '{commit}'\nmember = 'data'",
        project.path("").display()
    );
    other.write("corpora/c.toml", project.read("corpora/c.toml") + &source);
    sh(
        &other,
        "mkdir bin; printf '#!/bin/sh\\nexit 1' >bin/git-lfs; chmod +x bin/git-lfs",
    );
    let path = format!(
        "{}:{}",
        other.path("bin").display(),
        std::env::var("PATH").unwrap()
    );
    let fetch = "corpus fetch corpora/c.toml";
    bench(&other, fetch, &[("PATH", &path)])
        .exits(2)
        .says("install git-lfs");
    bench(&other, fetch, &[]).exits(0);
    assert_eq!(other.read("data/0.txt"), "clip 0\n");
}

#[test]
fn a_baseline_is_found_in_a_partial_clone_and_in_the_checkout_of_a_tag() {
    let (origin, clone) = (project(PLAIN), Project::new());
    origin.write("lib/tool.sh", "true; cat $1");
    origin.commit("a change");
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    let url = format!("file://{}", origin.path("").display());
    clone.git(&["clone", "-q", "--filter=blob:none", &url, "."]);
    baseline_works(&clone, "HEAD~1");
    sh(&clone, "git checkout -q --detach; git branch -qD main");
    baseline_works(&clone, "main");
}

#[test]
fn git_s_own_reason_is_given_for_a_repository_of_another_owner() {
    let project = project(PLAIN);
    project.write(
        "bench.toml",
        project.read("bench.toml") + "[release]\nrequire = ['c']",
    );
    let env = [("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")];
    for (words, code) in [
        (CLAIM, 0),
        (&format!("{CLAIM} --baseline main"), 2),
        ("gate", 2),
    ] {
        bench(&project, words, &env)
            .exits(code)
            .says("safe.directory");
    }
}

#[test]
fn a_merge_that_is_killed_leaves_no_file_for_git_to_add() {
    let project = project(PLAIN);
    bench(&project, CLAIM, &[]).exits(0);
    project.commit("a claim");
    // The kernel kills it as it writes the new ledger.
    let mut merge = project.command(
        "sh",
        &[
            "-c",
            r#"ulimit -f 1; exec "$0" ledger merge"#,
            crate::support::BENCH,
        ],
    );
    assert_eq!(merge.output().unwrap().status.code(), None);
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn an_edit_that_git_is_told_to_overlook_is_dirt() {
    let nested = "git init -q ../lib; git init -q ../in; echo 'cat $1' >../in/t.sh; git -C ../in add -A; git -C ../in commit -qm a
        git() { command git -c protocol.file.allow=always \"$@\"; }
        cd ../lib; echo '. lib/in/t.sh' >tool.sh; git submodule add -q ../in in; git config -f .gitmodules submodule.in.ignore dirty
        git add -A; git commit -qm a; cd ../project; git submodule add -q ../lib lib; git submodule update -q --init --recursive";
    let marked = |flag| format!("{PLAIN}; git add -A; git update-index {flag} lib/tool.sh");
    for (script, file) in [
        (nested.to_owned(), "lib/in/t.sh"),
        (marked("--assume-unchanged"), "lib/tool.sh"),
        (marked("--skip-worktree"), "lib/tool.sh"),
    ] {
        let project = project(&script);
        assert!(!is_dirty(&project), "{script}");
        project.write(file, "true; cat $1");
        assert!(is_dirty(&project), "{script}");
    }
}
