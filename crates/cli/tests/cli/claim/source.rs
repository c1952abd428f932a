//! What a claim gives its tools, and what it records of the project.

use benchclaim_types::Digest;

use crate::support::{BENCH, Project, Ran, shell_tool};

#[test]
fn a_tool_gets_the_fixed_environment_and_what_it_declares() {
    let script =
        r#"echo "$TZ $LC_ALL $PYTHONHASHSEED $OWN $KEY ${HOME:-none} $(ls "${1%/*}")" >&2; exit 1"#;
    let project = Project::with_corpus(
        1,
        &(shell_tool("engine", "ours", script) + "env.OWN = 'x'\nsecrets = ['KEY']\n"),
    );
    project
        .claim(&[])
        .exits(2)
        .says("its secret KEY is not set");
    let mut claim = project.command(BENCH, &["claim", "--corpus", "corpora/c.toml", "--json"]);
    let ran = Ran::from(claim.env("KEY", "s3cr3t-value").output().unwrap());
    ran.says("exited with status 1: UTC C.UTF-8 0 x {secret:KEY} none 0.txt\n");
}

#[test]
fn no_home_folder_or_credential_reaches_the_ledger_or_its_evidence() {
    let project = Project::with_corpus(1, "");
    let home = project.home().display().to_string();
    project.write(
        "bench.toml",
        shell_tool(
            "engine",
            "ours",
            &format!("echo cannot open {home}/model, /home/bob/x in $PWD >&2; exit 1"),
        )
        .replace("/home/bob", "/ho${X}me/bob"),
    );
    project.commit("start");
    project.git(&[
        "remote",
        "add",
        "origin",
        "https://alice:token@example.org/a.git",
    ]);
    let said = "exited with status 1: cannot open {home}/model, {home}/x in {project}\n";
    let ran = project.claim(&[]).exits(1).says(said);
    assert_eq!(
        ran.json()["body"]["plan"]["source"]["repository"],
        "https://example.org/a.git"
    );
    let found = project
        .command("grep", &["-r", "alice", "ledger.jsonl", "evidence"])
        .output()
        .unwrap();
    assert_eq!(found.status.code(), Some(1), "{found:?}");
}

#[test]
fn only_files_that_the_claim_uses_make_the_tree_dirty() {
    let project = Project::with_corpus(
        1,
        &(shell_tool("engine", "ours", r#"cat "$1""#) + "files = ['model']\n"),
    );
    let dirty = || {
        let ran = project
            .claim(&["--rounds", "1"])
            .says("cannot be replayed elsewhere");
        assert_eq!(
            ran.stderr.contains("the tree is dirty"),
            ran.json()["body"]["plan"]["source"]["dirty"] == true
        );
        ran.stderr.contains("the tree is dirty")
    };
    project.commit("start");
    project.write("model", "1");
    assert!(dirty(), "a declared file is untracked");
    project.commit("the model, and the ledger so far");
    project.write("notes.txt", "untracked");
    assert!(
        !dirty() && !dirty(),
        "neither the ledger nor an unused file counts"
    );
    project.write("model", "2");
    assert!(dirty());
}

#[test]
fn setup_builds_a_tool_before_it_is_hashed() {
    let config = "[[engine]]\nname = 'ours'\ntask = 'output'\ncommand = ['./built']\nversion_command = ['sh', '-c', 'echo v1 >&2']\n\
                  setup = [['cp', 'source.sh', 'built'], ['chmod', '+x', 'built']]\n";
    let project = Project::with_corpus(1, config);
    project
        .claim(&[])
        .exits(2)
        .says("its setup command")
        .says("source.sh");
    project.write("source.sh", "#!/bin/sh\ncat\n");
    let pins =
        project.claim(&["--rounds", "1"]).exits(3).json()["body"]["plan"]["tools"][0]["pins"]
            .clone();
    assert_eq!(pins["version"], "v1");
    assert_eq!(
        pins["programs"][0]["sha256"],
        Digest::of("#!/bin/sh\ncat\n").to_string()
    );
}
